"""Hooks that come with a plugin, or with the files that a team commits."""

import json
import shutil
from itertools import takewhile
from pathlib import Path

import clis
from every_host import RULE, TASK, handoff_in
from lab import Lab

CHECKOUT = Path(__file__).parents[2]
BAN = "Never edit files under vendor/."
PLUGIN = "throughline@throughline"
CLIENT = {"clientInfo": {"name": "test", "version": "1"}}


def call(server, method, params):
    """Makes a request of Codex's app server."""
    request = {"id": method, "method": method, "params": params}
    print(json.dumps(request), file=server.stdin, flush=True)
    return next(it for it in map(json.loads, server.stdout) if it.get("id") == method)["result"]


class Team:
    def trust(self, host):
        """Does what a person does when the host asks about new hooks."""

    def assert_works(self, host):
        host.ask(RULE)
        self.throughline("rule", "add", BAN)
        host.ask("Add an authentication flow.", host.create("vendor/a.txt", "a"))
        self.assertEqual(host.api.sent().count(RULE), 1, self.logged())
        self.assertFalse((self.project / "vendor").exists())
        self.assertEqual([len(rule["sources"]) for rule in self.data("rules")], [1, 1])
        findings = self.findings(host)
        self.assertEqual((findings["installed"], findings["fired"]), ("ok", "ok"))
        self.assertEqual(self.logged(), "")

    def test_a_teams_files_work_with_throughline_and_are_silent_without(self):
        host = self.cli(self)
        self.throughline("init", "--team", "--host", host.name, "--yes")
        self.trust(host)
        self.assert_works(host)
        (self.bin / "throughline").unlink()
        host.api.scripts["main"] = [host.shell("touch made")]
        with self.start(*host.command(TASK)) as process:
            said = "".join(process.communicate(""))
        self.assertTrue((self.project / "made").exists())
        self.assert_lacks(said + host.api.sent(), "not found")


class Plugin(Team):
    def with_plugin(self):
        host, source = self.cli(self), self.home / "source"
        unwanted = shutil.ignore_patterns("target", ".git", "node_modules")
        shutil.copytree(CHECKOUT, source, ignore=unwanted)
        self.install(str(source))
        self.trust(host)
        return host

    def test_the_plugin_works_without_init(self):
        host = self.with_plugin()
        self.assert_works(host)
        self.assert_has(host.api.sent(), self.mcp_mark)

    def test_beside_init_and_a_teams_files_each_event_is_handled_once(self):
        host = self.with_plugin()
        self.throughline("init", "--host", host.name, "--yes")
        self.throughline("init", "--team", "--host", host.name, "--yes")
        self.trust(host)
        self.assert_works(host)
        self.assert_hands_off(host)

    def assert_hands_off(self, host):
        host.ask(TASK, host.shell("true"), host.shell("true", tokens=host.trigger + 1_000))
        self.assertEqual(host.api.sent().count("[throughline]"), 1)
        self.assert_has(handoff_in(host.api.sent()), TASK)

    def test_without_the_binary_it_says_what_to_do_and_blocks_nothing(self):
        host = self.with_plugin()
        (self.bin / "throughline").unlink()
        host.ask(TASK, host.shell("touch made"))
        self.assertTrue((self.project / "made").exists())
        self.assert_shows(host, "command is on PATH")

    def assert_shows(self, host, notice):
        terminal = host.terminal()
        terminal.enter("Say hello.")
        terminal.expect(notice)


class ClaudeCode(Plugin, Lab):
    cli, mcp_mark = clis.ClaudeCode, "mcp__plugin_throughline_throughline__recall"

    def install(self, source):
        self.execute("claude", "plugin", "validate", source)
        self.execute("claude", "plugin", "marketplace", "add", source)
        self.execute("claude", "plugin", "install", PLUGIN)

    def test_the_plugin_hands_off_while_only_another_project_is_connected(self):
        host = self.with_plugin()
        self.execute("git", "init", "-q", "../other")
        self.throughline("init", "--host", host.name, "--yes", cwd=self.home / "other")
        self.assert_hands_off(host)
        self.assertEqual(host.api.requests["summary"], [])


class Codex(Plugin, Lab):
    cli, mcp_mark = clis.Codex, "mcp__throughline"

    def add_to_config(self, text):
        config = self.home / ".codex/config.toml"
        if text not in config.read_text():
            config.write_text(f"{config.read_text()}\n{text}\n")

    def install(self, source):
        config = self.home / ".codex/config.toml"
        config.write_text(config.read_text().replace("plugins = false\n", ""))
        self.execute("codex", "plugin", "marketplace", "add", source)
        self.execute("codex", "plugin", "add", PLUGIN)

    def trust(self, host):
        self.add_to_config(f'[projects."{self.project}"]\ntrust_level = "trusted"')
        with self.start("codex", "app-server") as server:
            call(server, "initialize", CLIENT)
            listed = call(server, "hooks/list", {"cwds": [str(self.project)]})["data"][0]
            state = {it["key"]: {"trusted_hash": it["currentHash"]} for it in listed["hooks"]}
            edit = {"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}
            call(server, "config/batchWrite", {"edits": [edit]})

    def assert_shows(self, host, notice):
        """Its terminal is a client of this server."""
        with self.start("codex", "app-server") as server:
            call(server, "initialize", CLIENT)
            thread = call(server, "thread/start", {"cwd": str(self.project)})["thread"]["id"]
            prompt = [{"type": "text", "text": "Say hello."}]
            call(server, "turn/start", {"threadId": thread, "input": prompt})
            said = "".join(takewhile(lambda line: "turn/completed" not in line, server.stdout))
        self.assert_has(said, notice)


class GeminiCli(Plugin, Lab):
    cli, mcp_mark = clis.GeminiCli, "mcp_throughline_recall"

    def trust(self, host):
        """In GitHub Actions it withholds the variable that makes these prompts count as typed."""
        self.env.pop("GITHUB_SHA", None)

    def assert_shows(self, host, notice):
        with self.start(*host.command("Say hello.")) as process:
            self.assert_has(process.communicate("")[1], notice)

    def install(self, source):
        self.execute("gemini", "extensions", "install", source, "--consent", stdin="y\n")


class Copilot(Team, Lab):
    cli = clis.Copilot
