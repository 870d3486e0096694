"""Checks that ask, and holds: in a host's dialog, and where there is none."""

from apis import Step
from terminal import ENTER, ESCAPE

RULE = "Never run `touch` without asking me."
HOLD = "Fix the total, but don't commit yet."
COMMIT = "git commit -q --allow-empty -m Held"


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
