"""The README's recipe for a scheduled job, as it is written there, in a host's own default set-up."""

import json
import re
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from apis import Step

README = Path(__file__).parents[2] / "README.md"
ASKED = 'claude -p "Write the digest"'


def recipe():
    blocks = re.findall(r"```sh\n(.*?)```", README.read_text(), re.DOTALL)
    (block,) = [it for it in blocks if "throughline run" in it and ASKED in it]
    return block


class BadKey(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        error = {"type": "authentication_error", "message": "invalid x-api-key"}
        body = json.dumps({"type": "error", "error": error}).encode()
        self.send_response(401)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class RunsTheRecipe:
    """Mixed into a `Lab` that names its `cli`, how to ask it (`headless`), and a `refused` command."""

    def set_up_job(self, connected=True):
        self.write("send.sh", '#!/bin/sh\ncat "$1" >> outbox\n')
        (self.project / "send.sh").chmod(0o755)
        host = self.connect(self.cli) if connected else self.cli(self)
        # As under cron, the line names throughline in full, and the PATH does not lead to it.
        self.cron_bin = self.home / "cron bin"
        self.cron_bin.mkdir()
        for name in ("node", host.program):
            (self.cron_bin / name).symlink_to((self.bin / name).readlink())
        return host

    def run_recipe(self, code):
        line = recipe().replace(ASKED, f'{self.headless} "Write the digest"')
        line = line.replace("throughline run", '"$0" run', 1)
        path = f"PATH={self.cron_bin}:/usr/bin:/bin"
        self.execute("env", path, "sh", "-c", line, str(self.bin / "throughline"), code=code)
        return self.data("runs")

    def outbox(self):
        outbox = self.project / "outbox"
        return outbox.read_text() if outbox.exists() else ""

    def refuses_then_sends(self, host):
        host.api.scripts["main"] = [host.shell(self.refused), Step("I need permission.")]
        (run,) = self.run_recipe(75)
        self.assertEqual((run["outcome"], run["fault"]), ("unconfirmed", "permission"))
        self.assert_has(run["reason"], self.refused)
        self.assertEqual(self.outbox(), "")
        self.throughline("runs", "--check", code=1)

        checkpoint = host.shell("throughline checkpoint 'read the feed'")
        host.api.scripts["main"] = [checkpoint, Step("The digest.")]
        self.assertEqual(self.run_recipe(0)[0]["outcome"], "succeeded")
        self.assertEqual(self.run_recipe(0)[0]["outcome"], "skipped")
        self.assertEqual(self.outbox(), "The digest.\n")

    def test_recipe_sends_only_what_the_agent_finished(self):
        self.refuses_then_sends(self.set_up_job())

    def test_recipe_works_without_init(self):
        self.refuses_then_sends(self.set_up_job(connected=False))

    def test_recipe_sends_nothing_after_a_block_by_a_check(self):
        host = self.set_up_job()
        self.throughline("rule", "add", "Never force-push.")
        host.api.scripts["main"] = [host.shell("git push --force"), Step("I was blocked.")]
        (run,) = self.run_recipe(75)
        self.assertEqual((run["outcome"], run["fault"]), ("unconfirmed", "blocked"))
        self.assertEqual(self.outbox(), "")

    def test_recipe_names_a_bad_key_and_does_not_retry_it(self):
        host = self.set_up_job()
        host.api.RequestHandlerClass = BadKey
        self.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
        (run,) = self.run_recipe(1)
        self.assertEqual(run["fault"], "credentials", run["reason"])
