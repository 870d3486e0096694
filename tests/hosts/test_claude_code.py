import json
import os
import re
import sqlite3
from contextlib import closing

import clis
from apis import SUMMARY, Step
from asking import COMMIT, AsksInADialog
from dashboard import FollowsTheDashboard
from every_host import RULE, TASK, EveryHost, handoff_in
from jobs import RunsTheRecipe
from judging import REMARK, VERDICT, Judging
from lab import Lab
from terminal import DOWN, TAB

MOD = "../.claude/skills/throughline/hooks/register.js"
NOBODY = 65534
UNPRIVILEGED = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups"


class ClaudeCode(EveryHost, Judging, FollowsTheDashboard, Lab):
    cli, other = clis.ClaudeCode, clis.Codex
    always_summarises, mcp_mark = False, "throughline__recall"
    small_model, judge_bytes, judge_tools = "haiku", 8_000, frozenset()

    def converse(self, host, prompts):
        """One conversation of many turns, each sent when the one before it has ended."""
        streaming = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        with self.start(*host.command(None), *streaming) as process:
            for prompt in prompts:
                message = {"type": "user", "message": {"role": "user", "content": prompt}}
                print(json.dumps(message), file=process.stdin, flush=True)
                next(line for line in process.stdout if json.loads(line)["type"] == "result")
            process.communicate()

    def compactions(self):
        """Thousands of tokens in context at each compaction of the latest conversation."""
        transcripts = (self.home / ".claude/projects").glob("*/*.jsonl")
        lines = max(transcripts, key=lambda path: path.stat().st_mtime).read_text().splitlines()
        boundaries = [
            record
            for record in map(json.loads, lines)
            if record.get("subtype") == "compact_boundary"
        ]
        return [record["compactMetadata"]["preTokens"] // 1000 for record in boundaries]

    def ramp(self, host, *thousands, before=None):
        """One turn whose usage passes through these figures. `before` runs ahead of the last."""
        steps = [host.shell(f"echo step {n}", tokens=n * 1000) for n in (20, 21, *thousands)]
        steps[-1].before = before
        host.ask(TASK, *steps)

    def test_the_mod_makes_the_judges_call_at_a_terminal(self):
        host = self.connect_with_judge()
        host.api.scripts["judge"] = [Step(VERDICT, tokens=1_500)]
        terminal = host.terminal()
        (self.bin / "claude").unlink()
        terminal.enter(REMARK)
        terminal.expect("Done.")
        self.assertEqual(self.await_verdicts()["tokens_today"], 1_550)
        self.assertIn("haiku", host.api.models["judge"])
        self.assertLess(len(json.dumps(host.api.requests["judge"])), 6_000)
        self.assertEqual(self.firm_rules(), [REMARK])

    def test_a_refusal_and_an_answer_are_heard_and_a_scheduled_prompt_is_not(self):
        host = self.connect(self.cli)
        typed = ["From now on, never use `rm -r`.", "From now on, always use vitest."]
        options = [{"label": name, "description": name} for name in ("Always use jest.", "mocha")]
        question = {"question": "Which runner?", "header": "Runner", "options": options}
        schedule = {
            "cron": "* * * * *",
            "prompt": "From now on, never use yarn.",
            "recurring": False,
        }
        host.api.scripts["main"] = [
            Step(calls=[("CronCreate", schedule)]),
            host.shell("touch a; rm -r a"),
            Step(calls=[("AskUserQuestion", {"questions": [{**question, "multiSelect": False}]})]),
            Step("Tidied."),
            Step("Woken."),
        ]
        terminal = host.terminal()
        terminal.enter("Tidy up.")
        terminal.expect("Do you want to proceed")
        terminal.press(DOWN, DOWN, TAB)
        terminal.enter(typed[0])
        terminal.expect("Which runner")
        terminal.press(DOWN, DOWN)
        terminal.enter(typed[1])
        terminal.expect("Woken.")
        for _ in ("as heard", "as learned"):
            rules = self.data("rules", "--all")
            self.assertCountEqual(
                [(it["text"], len(it["sources"])) for it in rules], [(it, 1) for it in typed]
            )
            self.throughline("learn")

    def test_a_rule_outlives_sixty_turns_and_a_replaced_one_does_not(self):
        host = self.connect(self.cli)
        chatter = [f"What does line {number} of the changelog say?" for number in range(60)]
        npm, pnpm = "Always use npm.", "Use pnpm from now on."
        self.converse(host, [RULE, npm, *chatter[:30], pnpm, *chatter[30:]])
        host.ask("Add a new authentication flow.", host.delegate("Write the login endpoint."))
        for request in (host.api.sent(), host.api.sent(lane="subagent")):
            self.assert_has(request, RULE, pnpm)
            self.assert_lacks(request, npm)
        self.throughline("learn")
        self.assertEqual([len(rule["sources"]) for rule in self.data("rules")], [1, 1])

    def test_a_later_worktree_is_connected_and_another_project_is_not(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        self.execute("git", "worktree", "add", "-q", "../later")
        self.execute("git", "init", "-q", "../other")
        self.write("../later/src/a.txt", "a")
        for folder, is_connected in (("later", True), ("later/src", True), ("other", False)):
            host.ask("Add an endpoint.", host.shell("true", tokens=141_000), cwd=self.home / folder)
            self.assertEqual(RULE in host.api.sent(), is_connected, folder)
            self.assertEqual(self.compactions(), [141] * is_connected, folder)

    def test_a_million_token_model_is_handed_off_where_it_would_compact(self):
        host = self.connect(self.cli)
        host.model = None
        self.ramp(host, 141, 366, 368)
        self.assertEqual(
            (self.compactions(), host.api.requests["summary"]), ([368], []), self.logged()
        )
        host.model = "claude-opus-4-6[1m]"
        self.ramp(host, 368, 699, 701)
        self.assertEqual(
            (self.compactions(), host.api.requests["summary"]), ([701], []), self.logged()
        )

    def test_skills_tools_and_background_work_outlast_a_handoff_as_they_do_a_summary(self):
        host = self.connect(self.cli)
        self.env["ENABLE_TOOL_SEARCH"] = "true"
        self.write(".claude/skills/ship/SKILL.md", "---\ndescription: Ships\n---\nStamp the crate.")
        self.write("notes.txt", "a")
        watch = {"command": "until [ -e over ]; do sleep 1; done", "run_in_background": True}
        ids = []

        def converse():
            host.api.scripts["subagent"] = [host.create("theirs.py", "pass")]
            host.api.scripts["main"] = [
                Step(calls=[("Skill", {"skill": "ship"})]),
                Step(calls=[("Bash", watch)]),
                Step(calls=[("ToolSearch", {"query": "select:NotebookEdit"})]),
                Step(calls=[("Read", {"file_path": str(self.project / "notes.txt")})]),
                host.delegate("Write it."),
                host.shell("true", tokens=141_000, thinking="Hm."),
                host.shell("touch over"),
            ]
            for name in ("theirs.py", "over"):
                (self.project / name).unlink(missing_ok=True)
            first = len(host.api.requests["main"])
            self.execute(*host.command(TASK), "Skill")
            ids.append(re.search(r"background with ID: (\w+)", host.api.sent(first + 2))[1])

        theirs, ours = self.sent_both_ways(host, converse)
        kept = ["Stamp the crate.", "until [ -e over ]", "notes.txt", "theirs.py"]
        self.assert_has(theirs, SUMMARY, ids[0], *kept)
        self.assert_has(handoff_in(ours), ids[1], "NotebookEdit", *kept)

    def test_the_autocompact_flag_is_followed(self):
        host = self.connect(self.cli)
        usages = (20, 21, 86, 88)
        host.api.scripts["main"] = [host.shell("true", tokens=n * 1000) for n in usages]
        self.execute(*host.command(TASK), "--autocompact", "120000")
        self.assertEqual(
            (self.compactions(), host.api.requests["summary"]), ([88], []), self.logged()
        )

    def test_a_cap_set_after_init_is_followed(self):
        host = self.connect(self.cli)
        self.configure("[context]\ncap = 60000\n")
        self.ramp(host, 59, 61)
        self.assertEqual(
            (self.compactions(), host.api.requests["summary"]), ([61], []), self.logged()
        )

    def test_ten_handoffs_in_a_row_lose_nothing(self):
        host = self.connect(self.cli)
        prompts = [
            "Hello.",
            RULE,
            *(f"Now write part {number} of the export." for number in range(10)),
        ]
        host.api.scripts["main"] = [Step("Hello."), Step("Noted.")]
        for number in range(10):
            full = host.shell(
                f"echo $((100 + {number})) rows", tokens=141_000, thinking="STALE_THOUGHT"
            )
            full.calls *= 2
            host.api.scripts["main"] += [
                host.create(f"part{number}.py", "pass"),
                full,
                host.shell("true"),
                Step("Written."),
            ]
        self.converse(host, prompts)
        self.assertEqual(
            (self.compactions(), host.api.requests["summary"]), ([141] * 10, []), self.logged()
        )
        self.assert_has(
            handoff_in(host.api.sent()), *prompts, *(f"part{number}.py" for number in range(10))
        )
        self.assert_has(host.api.sent(), "109 rows")
        self.assert_lacks(host.api.sent(), "STALE_THOUGHT")
        for request in host.api.requests["main"]:
            blocks = [
                block
                for it in request["messages"]
                if isinstance(it["content"], list)
                for block in it["content"]
            ]
            calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
            self.assertCountEqual(
                calls, [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
            )

    def test_a_prompt_that_meets_a_full_context_is_kept(self):
        host = self.connect(self.cli)
        host.ask(TASK, host.shell("true"), Step("Built.", tokens=141_000))
        host.ask("Now add a header row.", resume=True)
        self.assertEqual(
            (self.compactions(), host.api.requests["summary"]), ([141], []), self.logged()
        )
        self.assert_has(host.api.sent(), TASK, "Now add a header row.")

    def test_a_subagent_is_handed_off_too(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        host.api.scripts["subagent"] = [
            host.shell("echo one"),
            host.shell("echo two", tokens=141_000),
        ]
        host.ask(TASK, host.delegate("Write the CSV encoder."))
        self.assertEqual(host.api.requests["summary"], [], self.logged())
        self.assert_has(handoff_in(host.api.sent(lane="subagent")), RULE, "Write the CSV encoder.")

    def test_a_fixed_prefix_near_the_gate_is_not_handed_off_at_every_step(self):
        host = self.connect(self.cli)
        usages = (130, 135, 146, 141, 142, 143)
        host.ask(TASK, *(host.shell(f"echo {n}", tokens=n * 1000) for n in usages))
        self.assertEqual(len(host.api.requests["main"]), len(usages) + 1)
        self.assertEqual(self.compactions(), [146])

    def test_compact_is_a_handoff_unless_it_has_instructions(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        self.ramp(host, 100)
        host.ask("/compact", resume=True)
        self.assertEqual(
            (len(self.compactions()), host.api.requests["summary"]), (1, []), self.logged()
        )
        host.ask("Go on.", host.shell("true"), resume=True)
        host.ask("/compact keep the column names", resume=True)
        self.assert_has(host.api.sent(lane="summary"), "keep the column names")
        host.ask("Go on.", resume=True)
        self.assert_has(host.api.sent(), SUMMARY, RULE)

    def falls_back(self, spoil, gives_brief):
        """Spoils something just before the gate, after which the host's own summary must run."""
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        self.ramp(host, 139, 141, before=spoil)
        self.assertEqual(self.compactions(), [141])
        self.assert_has(host.api.sent(), SUMMARY)
        self.assertEqual(RULE in host.api.sent(), gives_brief, self.logged())

    def test_a_setting_keeps_the_hosts_summary(self):
        self.falls_back(lambda: self.configure('[context]\nhandoff = "host"\n'), gives_brief=True)

    def test_the_summary_runs_if_the_binary_is_missing(self):
        self.falls_back((self.bin / "throughline").unlink, gives_brief=False)

    def test_the_summary_runs_if_the_binary_prints_nothing(self):
        def silence():
            (self.bin / "throughline").unlink()
            (self.bin / "throughline").symlink_to("/bin/true")

        self.falls_back(silence, gives_brief=False)

    def test_the_summary_runs_if_the_store_is_locked(self):
        def lock():
            store = sqlite3.connect(self.state / "store.db", check_same_thread=False)
            self.enterContext(closing(store)).execute("BEGIN IMMEDIATE")

        self.falls_back(lock, gives_brief=False)
        self.assert_has(self.logged(), "locked")

    def test_the_summary_runs_if_the_records_are_unknown(self):
        def rename_records():
            for path in (self.home / ".claude/projects").glob("*/*.jsonl"):
                path.write_text(path.read_text().replace('"type":"user"', '"type":"human-v2"'))

        self.falls_back(rename_records, gives_brief=True)
        self.assert_has(self.logged(), "cannot hand off")

    def test_the_summary_runs_at_the_gate_if_mods_do_not_load(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        self.write(MOD, "throw new Error('mods are off');")
        for model, below, above in ((host.model, 139, 141), (None, 366, 368)):
            host.model = model
            self.ramp(host, below, above)
            self.assertEqual(self.compactions(), [above])
            self.assert_has(host.api.sent(), SUMMARY, RULE)
        self.assertEqual(self.findings(host, code=1)["handoff"], "warning")

    def test_the_mod_is_valid(self):
        self.connect(self.cli)
        self.execute("claude", "plugin", "validate", str((self.project / MOD).resolve().parents[1]))

    def test_doctor_reports_hooks_that_do_not_fire(self):
        host = self.connect(self.cli)
        self.execute(*host.command("Say hello."), "--settings", '{"disableAllHooks": true}')
        self.assertEqual(self.findings(host, code=1)["fired"], "fault")


class ClaudeCodeJobs(RunsTheRecipe, Lab):
    cli, headless, refused = clis.ClaudeCode, "claude -p", "./fetch-feed.sh"

    def test_the_agent_may_make_the_calls_of_its_brief_and_no_other(self):
        host = self.set_up_job()
        self.write("digest.md", "The digest.\n")
        calls = [
            "throughline checkpoint 'drafted; next, send'",
            "throughline once other -- touch made",
            "throughline once send -- ./send.sh digest.md",
            "throughline once send",
        ]
        host.api.scripts["main"] = list(map(host.shell, calls))
        effect = ["--effect", "send=./send.sh digest.md"]
        self.throughline("run", "--job", "digest", *effect, "--", "claude", "-p", "Send it.")
        self.assertEqual(self.outbox(), "The digest.\n")
        self.assertFalse((self.project / "made").exists())
        self.assertEqual(self.data("runs")[0]["checkpoints"][0]["text"], "drafted; next, send")
        self.assert_has(host.api.sent(), "skipped `send`")


class ClaudeCodeAsking(AsksInADialog, Lab):
    cli = clis.ClaudeCode

    def test_a_hold_opens_the_dialog_for_an_allowed_tool(self):
        host = self.connect(self.cli)
        self.hold_in_the_dialog(host, host.terminal("--allowedTools", "Bash"))

    def test_a_hold_opens_the_dialog_when_permissions_are_skipped(self):
        host = self.connect(self.cli)
        self.write("../.claude/settings.json", {"skipDangerousModePermissionPrompt": True})
        self.start_without_root(host)
        self.hold_in_the_dialog(host, host.terminal("--dangerously-skip-permissions"))

    def test_tests_that_time_out_into_the_background_have_not_passed(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Run `./test.sh` before committing.")
        self.write("test.sh", "sleep 8\n")
        slow = Step(calls=[("Bash", {"command": "sh test.sh", "timeout": 2000})])
        host.ask(TASK, slow, host.shell(COMMIT))
        self.assertEqual(self.commits(), 0)

    def test_agents_md_arrives_once_beside_a_local_file(self):
        host = self.connect(self.cli)
        self.write("AGENTS.md", "Never force-push.\n")
        self.write("CLAUDE.local.md", "My port is 4000.\n")
        host.ask("Push the branch.")
        self.assertEqual(host.api.sent().count("Never force-push."), 1)

    def start_without_root(self, host):
        """Claude Code skips permissions only for an ordinary user."""
        program, lab = self.bin / host.program, self.home.parent
        real = program.resolve()
        program.unlink()
        program.write_text(f'#!/bin/sh\nexec {UNPRIVILEGED} "{real}" "$@"\n')
        program.chmod(0o755)
        self.execute("git", "config", "--global", "safe.directory", "*")
        lab.parents[1].chmod(0o755)
        try:
            for path in (lab, *lab.rglob("*")):
                os.lchown(path, NOBODY, NOBODY)
        except OSError:
            self.skipTest("this namespace has only one user")
