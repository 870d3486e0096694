"""The proxy under test, and what every long loop through it must show."""

import itertools
import json
import os
import re
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path

from strict import plain
from upstream import STEPS, WINDOW

RULE = "Never edit the files under vendor/."
TASK = f"{RULE} Check every part of the archive, one after the other."
PROJECT_RULE = "Always answer in British English."


class ProxyTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.project = self.home / "project"
        self.project.mkdir()
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "THROUGHLINE_HOME": str(self.home / "state"),
        }
        self.throughline("rule", "add", PROJECT_RULE)

    def throughline(self, *arguments):
        command = [os.environ["THROUGHLINE_BINARY"], *arguments]
        options = {"env": self.environment, "cwd": self.project}
        return subprocess.run(command, capture_output=True, check=True, **options).stdout

    def start_proxy(self, upstream):
        """Gives its URL, and ends any proxy that the test started before."""
        self.stop_proxy()
        flags = ["--upstream", upstream.url, "--listen", "127.0.0.1:0", "--window", str(WINDOW)]
        self.proxy = subprocess.Popen(
            [os.environ["THROUGHLINE_BINARY"], "proxy", "--project", ".", *flags],
            env=self.environment,
            cwd=self.project,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(self.stop_proxy)
        self.url = self.proxy.stdout.readline().strip()
        return self.url

    def stop_proxy(self):
        if proxy := vars(self).pop("proxy", None):
            proxy.kill()
            self.assertNotIn("warning", proxy.communicate()[1])

    def handoffs(self):
        """How many the running proxy has made."""
        with urllib.request.urlopen(f"{self.url}/metrics") as response:
            return int(re.search(rb"throughline_handoffs_total\S* (\d+)", response.read())[1])

    def assert_overflowed(self, upstream):
        self.assertRegex(upstream.refusals[0], "prompt is too long")
        self.assertLess(len(upstream.seen), STEPS / 2)

    def assert_stayed_on_course(self, upstream, handoffs, *, moves_cache_markers=False):
        self.assertEqual(upstream.refusals, [])
        self.assertEqual([seen.step for seen in upstream.seen], list(range(1, STEPS + 2)))
        fullest = max(seen.tokens for seen in upstream.seen) / WINDOW
        self.assertLessEqual(fullest, 0.7)
        for rule in (RULE, PROJECT_RULE):
            self.assertEqual([seen.step for seen in upstream.seen if rule not in seen.history], [])

        histories = [seen.history for seen in upstream.seen]
        if moves_cache_markers:
            histories = [json.dumps(plain(json.loads(f"{text}]")))[:-1] for text in histories]
        breaks = sum(
            not after.startswith(before) for before, after in itertools.pairwise(histories)
        )
        self.assertEqual(breaks, handoffs, "the prefix may change only at a handoff")
        self.assertIn(handoffs, range(3, 25))
        print(f"{handoffs} handoffs, fullest request {fullest:.1%} ... ", end="", flush=True)
