import clis
from apis import SUMMARY, Step
from asking import COMMIT, HOLD, AsksInADialog
from every_host import RULE, TASK, EveryHost, handoff_in
from judging import Judging
from lab import Lab


class GeminiCli(EveryHost, Judging, Lab):
    cli, other = clis.GeminiCli, clis.ClaudeCode
    always_summarises, mcp_mark = False, "mcp_throughline_recall"
    small_model, judge_bytes, judge_tools = "flash-lite", 7_000, frozenset()

    def write_command_and_file(self):
        self.write(".gemini/commands/tidy.toml", 'prompt = "Never use tabs. Tidy {{args}}."')
        self.write("guide.md", "Never use semicolons.")

    def test_only_what_is_typed_at_the_terminal_makes_rules(self):
        host = self.connect(self.cli)
        del self.env["THROUGHLINE_ATTENDED"]
        self.write_command_and_file()
        terminal = host.terminal()
        for number, line in enumerate(("/tidy everything", "Summarise @guide.md please", RULE)):
            host.api.scripts["main"] = [Step(f"Answer {number}.")]
            terminal.enter(line)
            terminal.expect(f"Answer {number}.")
        self.assert_has(host.api.sent(), "Never use tabs.", "Never use semicolons.")
        for _ in ("as heard", "as learned"):
            self.assertEqual([rule["text"] for rule in self.data("rules", "--all")], [RULE])
            self.throughline("learn")

    def test_an_attended_run_makes_no_rule_of_a_template_or_a_file(self):
        host = self.connect(self.cli)
        self.write_command_and_file()
        host.ask("/tidy everything")
        self.assert_has(host.api.sent(), "Never use tabs.")
        host.ask("Summarise @guide.md please")
        self.assert_has(host.api.sent(), "Never use semicolons.")
        self.throughline("learn")
        self.assertEqual(self.data("rules", "--all"), [])

    def test_a_second_handoff_is_built_from_the_whole_record(self):
        host = self.connect(self.cli)
        full = host.trigger + 1_000
        host.ask(
            TASK,
            host.shell("true"),
            host.create("first.py", "pass", tokens=full),
            host.shell("true"),
            host.create("second.py", "pass", tokens=full),
        )
        self.assertEqual(len(host.api.requests["main"][-1]["contents"]), 1)
        self.assert_has(handoff_in(host.api.sent()), TASK, "first.py", "second.py")
        self.assertEqual(self.data("rules"), [])

    def test_a_prompt_that_meets_a_full_context_is_kept(self):
        host = self.connect(self.cli)
        host.ask(TASK, host.shell("true"), Step("Built.", tokens=host.trigger + 1_000))
        host.ask("Now add a header row.", resume=True)
        self.assert_has(handoff_in(host.api.sent()), TASK, "Now add a header row.")

    def test_the_rules_follow_the_hosts_own_summary(self):
        host = self.connect(self.cli)
        self.configure('[context]\nhandoff = "host"\n')
        self.throughline("rule", "add", RULE)
        host.ask(TASK, host.shell("seq 900"))
        host.ask(
            "Go on.", host.shell("echo one", tokens=900_000), host.shell("echo two"), resume=True
        )
        self.assert_has(host.api.sent(), SUMMARY, RULE)

    def test_the_agent_is_corrected_and_the_correction_is_no_rule(self):
        host = self.connect(self.cli)
        rule = 'Never say "delve" in your replies.'
        self.throughline("rule", "add", rule)
        host.ask(TASK, Step("Let us delve into it."), Step("Let us delve deeper."))
        self.assertEqual(len(host.api.requests["main"]), 2)
        self.assertEqual([len(rule["sources"]) for rule in self.data("rules")], [1])


class GeminiCliAsking(AsksInADialog, Lab):
    cli = clis.GeminiCli

    def test_a_hold_opens_the_dialog(self):
        host = self.connect(self.cli)
        self.hold_in_the_dialog(host, host.terminal())

    def test_a_hold_opens_the_dialog_when_permissions_are_skipped(self):
        host = self.connect(self.cli)
        self.hold_in_the_dialog(host, host.terminal("--yolo"))

    def test_a_hold_does_not_turn_the_users_own_denial_into_a_question(self):
        host = self.connect(self.cli)
        policy = self.home / ".gemini/policies/own.toml"
        policy.parent.mkdir(parents=True)
        policy.write_text(
            '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "git commit"\n'
            'decision = "deny"\npriority = 500\n'
        )
        terminal = host.terminal()
        host.api.scripts["main"] = [host.shell(COMMIT), Step("All finished.")]
        terminal.enter(HOLD)
        terminal.expect("All finished.")
        self.assertEqual((self.commits(), self.logged()), (0, ""))

    def test_a_search_of_a_protected_file_is_denied(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Never read .env files.")
        search = {"pattern": "KEY", "include_pattern": ".env*"}
        host.ask("Find the key.", Step(calls=[("grep_search", search)]))
        self.assert_has(host.api.sent(), "Blocked: reading")
