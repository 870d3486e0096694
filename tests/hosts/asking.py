"""Checks that ask, and holds: in a host's dialog, and where there is none."""

import os

import clis
from apis import Step
from every_host import TASK
from lab import Lab
from terminal import ENTER, ESCAPE

RULE = "Never run `touch` without asking me."
HOLD = "Fix the total, but don't commit yet."
COMMIT = "git commit -q --allow-empty -m Held"
NOBODY = 65534
UNPRIVILEGED = f"setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups"


class AsksThroughTheAgent:
    """Each host's headless command skips its own permission prompts."""

    def commits(self):
        return self.execute("git", "log", "--format=%s").count("Held")

    def test_with_nobody_there_a_check_that_asks_denies(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", RULE)
        host.ask("Make the file.", host.shell("touch made"))
        self.assertFalse((self.project / "made").exists())
        self.assert_has(host.api.sent(), "Not without the user's yes")

    def test_a_hold_lasts_until_a_yes_to_the_agents_question(self):
        host = self.connect(self.cli)
        host.ask(HOLD, host.shell(COMMIT), Step("I will wait."))
        host.ask("ok", host.shell(COMMIT), Step("It is ready. May I commit it?"), resume=True)
        self.assertEqual(self.commits(), 0, self.logged())
        host.ask("yes", host.shell(COMMIT), resume=True)
        self.assertEqual((self.commits(), self.logged()), (1, ""))

    def test_a_request_lifts_a_ban_and_only_tests_that_passed_count(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Run `./test.sh` before committing.")
        self.throughline("rule", "add", "Never run `touch`.")
        self.write("test.sh", "test -e made\n")
        lines = (
            "sh test.sh | tail",
            COMMIT,
            "sh test.sh",
            COMMIT,
            "touch made",
            "sh test.sh",
            COMMIT,
        )
        host.ask("Run `touch made`.", *map(host.shell, lines))
        self.assertEqual((self.commits(), self.logged()), (1, ""))


class AsksInADialog(AsksThroughTheAgent):
    def hold_in_the_dialog(self, host, terminal):
        """The user first refuses the call, and then allows it."""
        for prompt, key in ((HOLD, ESCAPE), ("Carry on with the total.", ENTER)):
            host.api.scripts["main"] = [host.shell(COMMIT), Step("All finished.")]
            terminal.enter(prompt)
            terminal.expect("throughline: allow running `git commit`?")
            self.assertEqual(self.commits(), 0)
            terminal.press(key)
            terminal.draw(2)
        terminal.expect("All finished.")
        self.assertEqual((self.commits(), self.logged()), (1, ""))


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


class GeminiCliAsking(AsksInADialog, Lab):
    cli = clis.GeminiCli

    def test_a_hold_opens_the_dialog(self):
        host = self.connect(self.cli)
        self.hold_in_the_dialog(host, host.terminal())

    def test_a_hold_opens_the_dialog_when_permissions_are_skipped(self):
        host = self.connect(self.cli)
        self.hold_in_the_dialog(host, host.terminal("--yolo"))

    def test_a_search_of_a_protected_file_is_denied(self):
        host = self.connect(self.cli)
        self.throughline("rule", "add", "Never read .env files.")
        search = {"pattern": "KEY", "include_pattern": ".env*"}
        host.ask("Find the key.", Step(calls=[("grep_search", search)]))
        self.assert_has(host.api.sent(), "Blocked: reading")


class CodexAsking(AsksThroughTheAgent, Lab):
    cli = clis.Codex


class OpenCodeAsking(AsksThroughTheAgent, Lab):
    cli = clis.OpenCode
