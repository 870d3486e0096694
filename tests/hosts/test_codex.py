import json
import re

import clis
from apis import Step
from asking import AsksThroughTheAgent
from every_host import RULE, TASK, EveryHost
from jobs import RunsTheRecipe
from judging import Judging
from lab import Lab


class Codex(EveryHost, Judging, Lab):
    cli, other = clis.Codex, clis.ClaudeCode
    always_summarises, mcp_mark = True, "mcp__throughline"
    small_model, judge_bytes, judge_tools = "luna", 17_000, frozenset({"exec", "wait"})

    def test_an_ephemeral_run_makes_no_project_rule(self):
        host = self.connect(self.cli)
        del self.env["THROUGHLINE_ATTENDED"]
        self.execute(*host.command(RULE), "--ephemeral")
        host.ask("Add a new authentication flow.")
        self.assert_lacks(host.api.sent(), RULE)

    def test_only_the_request_in_an_editors_wrapper_is_heard(self):
        host = self.connect(self.cli)
        selection = "# Context from my IDE setup:\n\n## Active selection:\nNever use tabs.\n"
        host.ask(f"{selection}\n## My request for Codex:\n{RULE}")
        self.assertEqual([rule["text"] for rule in self.data("rules", "--all")], [RULE])

    def test_one_forbidden_file_stops_a_whole_patch(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Never edit files under vendor/.")
        host.ask(
            "Add two files.",
            Step(calls=[("apply_patch", clis.patch({"a.txt": "a", "vendor/b.txt": "b"}))]),
        )
        self.assertEqual(list(self.project.glob("[!.]*")), [])

    def test_a_commit_waits_for_tests_that_really_passed(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Always run `make test` before committing.")
        self.write("../../my bin/make", "#!/bin/sh\ntest -e fixed\n")
        (self.bin / "make").chmod(0o755)
        test = "make test"
        commands = [
            test,
            "git commit --allow-empty -m early",
            "touch fixed",
            test,
            "git commit --allow-empty -m tested",
        ]
        host.ask("Commit the work.", host.create("a.txt", "a"), *map(host.shell, commands))
        self.assertEqual(self.execute("git", "log", "--format=%s").split(), ["tested", "Start"])

    def test_a_subagent_gets_the_rules_and_makes_none(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        spawn = Step(
            calls=[
                ("multi_agent_v1.spawn_agent", {"message": "Always use tabs. Write the encoder."})
            ]
        )
        host.api.scripts["subagent"] = [host.shell("touch started")]
        host.ask(
            "Delegate.",
            spawn,
            host.shell("for i in $(seq 90); do [ -e started ] || sleep 0.1; done"),
        )
        self.assert_has(host.api.sent(0, "subagent"), RULE)
        self.assertEqual([rule["text"] for rule in self.data("rules")], [RULE])

    def test_the_handoff_lists_what_a_subagent_changed(self):
        host = self.connect(self.cli)
        spawn = Step(calls=[("multi_agent_v1.spawn_agent", {"message": "Write it."})])
        host.api.scripts["subagent"] = [host.create("theirs.py", "pass"), host.shell("touch over")]
        wait = "for i in $(seq 90); do [ -e over ] || sleep 0.1; done"
        host.ask(TASK, spawn, host.shell(wait, tokens=host.trigger + 1_000))
        self.assert_has(host.api.sent(), "theirs.py (by a subagent)")

    def test_checkpoint_and_once_work_inside_the_workspace_sandbox(self):
        host = self.connect(self.cli)
        host.sandbox = "workspace-write"
        once = "throughline once publish -- sh -c 'echo sent >> outbox'"
        commands = ["touch ../outside", "throughline checkpoint 'drafted the report'", once, once]
        host.api.scripts["main"] = list(map(host.shell, commands))
        run = ["run", "--job", "nightly", "--", *host.command("Publish the report.")]
        self.throughline(*run, code=75)
        self.assert_has(self.data("runs")[0]["reason"], "the sandbox stopped: touch ../outside")
        self.assertFalse((self.home / "outside").exists())
        self.assertEqual((self.project / "outbox").read_text(), "sent\n")
        self.assert_has(json.dumps(self.data("runs")[0]["checkpoints"]), "drafted the report")

    def test_an_mcp_tool_runs_without_approval(self):
        host = self.connect(self.cli)
        host.sandbox = "workspace-write"
        self.throughline("rule", "add", RULE)
        host.ask(
            "Say hello.", Step(calls=[("mcp__throughline.recall", {"task": "add an endpoint"})])
        )
        self.assertEqual(host.api.sent().count(RULE), 2)

    def test_doctor_reports_hooks_that_codex_skips(self):
        host = self.connect(self.cli)
        config = self.home / ".codex/config.toml"
        config.write_text(re.sub(r"sha256:\w+", "sha256:0", config.read_text()))
        host.ask("Say hello.")
        findings = self.findings(host, code=1)
        self.assertEqual((findings["trusted"], findings["fired"]), ("fault", "fault"))
        self.throughline("init", "--host", "codex", "--yes")
        host.ask("Say hello.")
        self.assertEqual(set(self.findings(host).values()), {"ok"})


class CodexJobs(RunsTheRecipe, Lab):
    cli, headless, refused = clis.Codex, "codex exec --sandbox read-only", "echo feed > feed.xml"


class CodexAsking(AsksThroughTheAgent, Lab):
    cli = clis.Codex
