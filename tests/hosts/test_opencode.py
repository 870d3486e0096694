import json
import re

import clis
from apis import SUMMARY, Step
from asking import AsksThroughTheAgent
from every_host import RULE, TASK, EveryHost, handoff_in
from judging import Judging
from lab import Lab


class OpenCode(EveryHost, Judging, Lab):
    cli, other = clis.OpenCode, clis.Codex
    always_summarises, mcp_mark = False, "throughline_recall"
    small_model, judge_bytes, judge_tools = "nano", 6_000, frozenset()

    def connect_with_judge(self):
        host = super().connect_with_judge()
        path = self.home / ".config/opencode/opencode.json"
        settings = json.loads(path.read_text())
        settings["provider"]["mock"]["models"]["gpt-5-nano"] = {}
        self.write(path, settings)
        return host

    def test_a_commands_template_makes_no_rule(self):
        host = self.connect(self.cli)
        self.write("../.config/opencode/commands/tidy.md", "Never use tabs. Tidy $ARGUMENTS.")
        self.execute(*host.command("everything"), "--command", "tidy")
        self.assert_has(host.api.sent(), "Never use tabs. Tidy everything.")
        self.throughline("learn")
        self.assertEqual(self.data("rules", "--all"), [])

    def test_a_subagent_gets_the_rules_and_makes_none(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        host.ask(TASK, host.delegate("Always use tabs. Write the encoder."))
        self.assert_has(host.api.sent(lane="subagent"), RULE)
        self.assertEqual([rule["text"] for rule in self.data("rules")], [RULE])

    def test_the_handoff_lists_what_a_subagent_changed(self):
        host = self.connect(self.cli)
        host.api.scripts["subagent"] = [host.create("theirs.py", "pass")]
        host.ask(TASK, host.delegate("Write it."), host.shell("true", tokens=host.trigger + 1_000))
        self.assert_has(handoff_in(host.api.sent()), "theirs.py (by a subagent)")

    def test_the_handoff_loses_nothing_that_the_hosts_compaction_keeps(self):
        """It compacts only a nearly full window, and keeps the latest steps only of a long turn."""
        host = self.connect(self.cli)
        self.write("AGENTS.md", "KEPT_instructions describe this project.")
        fills = [199_000, host.trigger + 1_000]

        def converse():
            host.ask(
                f"{TASK} KEPT_prompt",
                *[host.shell("seq -f 'Row %g of the invoices was read' 1200") for _ in range(3)],
                host.shell("echo KEPT_step_$((1 + 1))"),
                host.shell("echo KEPT_step_$((1 + 2))", tokens=fills.pop(0)),
            )

        theirs, ours = self.sent_both_ways(host, converse)
        self.assert_has(theirs, SUMMARY, "KEPT_instructions", "KEPT_step_2")
        self.assert_has(handoff_in(ours), "KEPT_prompt")
        self.assert_has(ours, *re.findall(r"KEPT_\w+", theirs))

    def test_a_prompt_that_meets_a_full_context_is_kept(self):
        host = self.connect(self.cli)
        host.ask(TASK, host.shell("true"), Step("Built.", tokens=host.trigger + 1_000))
        host.ask("Now add a header row.", resume=True)
        self.assert_has(handoff_in(host.api.sent()), TASK)
        self.assert_has(host.api.sent(), "Now add a header row.")

    def test_the_rules_follow_the_hosts_own_summary(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        host.ask(TASK, host.shell("echo one"), host.shell("echo two", tokens=199_000))
        self.assert_has(host.api.sent().split(SUMMARY)[-1], RULE)


class OpenCodeAsking(AsksThroughTheAgent, Lab):
    cli = clis.OpenCode
