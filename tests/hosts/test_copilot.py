import json

import clis
from apis import SUMMARY, Step
from every_host import RULE, TASK, EveryHost, handoff_in
from lab import Lab
from terminal import ENTER

SKILL = "---\nname: tidy\ndescription: Tidies\n---\nNever use tabs.\n"


class Copilot(EveryHost, Lab):
    cli, other = clis.Copilot, clis.ClaudeCode
    mcp_mark = "throughline-recall"

    def rules(self):
        return [rule["text"] for rule in self.data("rules", "--all")]

    def test_the_handoff_comes_at_the_gate_and_keeps_the_thread(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        host.ask(
            TASK,
            host.create("export.py", "pass"),
            host.shell("echo below the gate", tokens=host.trigger - 2_000),
            host.shell("echo at the gate", tokens=host.trigger + 1_000),
            *host.steps_until_handoff(),
        )
        self.assertEqual(len(host.api.requests["summary"]), 1)
        self.assert_has(host.api.sent(0, "summary"), "at the gate")
        self.assert_has(host.api.sent(), SUMMARY)
        self.assert_has(handoff_in(host.api.sent()), RULE, TASK, "export.py")
        self.assertEqual(host.api.sent().count(RULE), 1)
        host.ask("Now add a header row.", resume=True)
        self.assert_has(handoff_in(host.api.sent()), RULE, TASK)
        self.assertEqual(self.logged(), "")

    def test_only_what_is_typed_at_the_terminal_makes_rules(self):
        host = self.connect(self.cli)
        del self.env["THROUGHLINE_ATTENDED"]
        self.write(".github/skills/tidy/SKILL.md", SKILL)
        terminal = host.terminal()
        for count, line in enumerate(("/tidy everything", RULE), start=1):
            terminal.enter(line)
            host.finish_turns(terminal, count)
        terminal.expect("throughline:")
        self.assert_has(host.api.sent(), "Never use tabs.")
        self.assertEqual(self.rules(), [RULE])
        self.throughline("uninstall", "--purge", "--yes")
        self.throughline("learn")
        self.assertEqual(self.rules(), [RULE])

    def test_a_check_that_asks_gets_a_dialog_only_at_the_terminal(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Ask me before you run `touch`.")
        host.ask(TASK, host.shell("touch made"))
        self.assertFalse((self.project / "made").exists())
        terminal = host.terminal("--allow-all-tools")
        host.api.scripts["main"] = [host.shell("touch made")]
        terminal.enter("Make the file.")
        terminal.expect("Ask me before")
        self.assertFalse((self.project / "made").exists())
        terminal.press(ENTER)
        host.finish_turns(terminal, 2)
        self.assertTrue((self.project / "made").exists())

    def test_edits_patches_and_reads_are_checked(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Never edit files under vendor/.")
        self.throughline("rule", "add", "Never read .env files.")
        self.write("vendor/a.txt", "old")
        self.write(".env", "MARK_SECRET")
        file, secrets = str(self.project / "vendor/a.txt"), str(self.project / ".env")
        search = {"pattern": "MARK", "paths": [secrets], "output_mode": "content"}
        calls = [
            ("edit", {"path": file, "old_str": "old", "new_str": "new"}),
            ("view", {"path": secrets}),
            ("grep", search),
        ]
        host.ask(TASK, *(Step(calls=[call]) for call in calls))
        self.assertEqual(host.api.sent().count("Blocked"), 3)
        self.env["COPILOT_MODEL"] = "gpt-5.5"
        calls = [("apply_patch", {"input": clis.patch({"vendor/b.txt": "b"})}), ("rg", search)]
        host.ask(TASK, *(Step(calls=[call]) for call in calls))
        self.assertEqual(host.api.sent().count("Blocked"), 2)
        self.assertEqual([it.read_text() for it in (self.project / "vendor").iterdir()], ["old"])

    def test_a_commit_waits_for_tests_that_really_passed(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Always run `make test` before committing.")
        self.write("../../my bin/make", "#!/bin/sh\ntest -e fixed\n")
        (self.bin / "make").chmod(0o755)
        commit = "git commit --allow-empty -m"
        commands = ["make test", f"{commit} early", "touch fixed", "make test", f"{commit} tested"]
        host.ask("Commit the work.", host.create("a.txt", "a"), *map(host.shell, commands))
        self.assertEqual(self.execute("git", "log", "--format=%s").split(), ["tested", "Start"])

    def test_a_subagent_gets_the_rules_and_makes_none(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        host.ask("Delegate.", host.delegate("Always use tabs. Write the encoder."))
        self.assert_has(host.api.sent(0, "subagent"), RULE)
        self.throughline("learn")
        self.assertEqual(self.rules(), [RULE])

    def test_the_agent_is_corrected_and_the_correction_is_no_rule(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", 'Never say "delve" in your replies.')
        host.ask(TASK, Step("Let us delve into it."), Step("Let us delve deeper."))
        self.assertEqual(len(host.api.requests["main"]), 2)
        self.assertEqual([len(rule["sources"]) for rule in self.data("rules")], [1])

    def test_a_run_that_was_denied_its_tools_does_not_count_as_a_success(self):
        host = self.connect(self.cli)
        for job, flags in (("plain", []), ("json", ["--output-format", "json"])):
            host.api.scripts["main"] = [host.shell("touch made")]
            command = ["throughline", "run", "--job", job, "--", "copilot", "-p", TASK, *flags]
            with self.start(*command) as run:
                run.communicate("")
            self.assertNotEqual(self.data("runs")[0]["outcome"], "succeeded")
            self.assert_has(json.dumps(self.data("runs")[0]), "permission")

    def test_claude_codes_hooks_serve_it_until_it_has_its_own(self):
        self.connect(clis.ClaudeCode)
        host = self.cli(self)
        del self.env["THROUGHLINE_ATTENDED"]
        self.throughline("rule", "add", "Never edit files under vendor/.")
        for _ in ("borrowed", "both"):
            host.ask(RULE, host.create("vendor/a.txt", "a"))
            self.assert_has(handoff_in(host.api.sent(-2)), "vendor/")
            self.assertFalse((self.project / "vendor").exists())
            self.assertNotIn(RULE, [rule["text"] for rule in self.data("rules")])
            self.throughline("init", "--host", "copilot", "--yes")
        self.assertEqual(self.logged(), "")
        (self.bin / "throughline").unlink()
        # More than a pipe holds, so that the host fails to write it to the hook.
        host.ask(TASK, host.create("made", "x" * 100_000))
        self.assertTrue((self.project / "made").exists())
