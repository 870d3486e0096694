"""mini-swe-agent's own command, with its own settings, through the proxy and without it."""

import json
import subprocess
import sys
from pathlib import Path

from harness import TASK, ProxyTest
from upstream import Upstream

# With this provider it sends reasoning back, and moves a cache marker at every step.
MODEL = "anthropic/claude-sonnet-4-6"
SUBMIT = ["echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"]


class MiniSweAgent(ProxyTest):
    def mini(self, url):
        """Gives the status with which the agent ended, and the end of its error output."""
        trajectory, strays = self.home / "trajectory.json", self.home / "strays.txt"
        strays.touch()
        environment = {
            **self.environment,
            "ANTHROPIC_API_BASE": url,
            "ANTHROPIC_API_KEY": "dummy",
            "MSWEA_CONFIGURED": "1",
            # This release's way of pricing a reply fails on this litellm, with or without a proxy.
            "MSWEA_COST_TRACKING": "ignore_errors",
            "MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT": "1",
            # litellm would download these two tables.
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
            "PYTHONPATH": str(Path(__file__).parent / "offline"),
            "STRAYS": str(strays),
        }
        flags = ["--yolo", "--exit-immediately", "--cost-limit", "0", "--output", trajectory]
        ended = subprocess.run(
            [Path(sys.executable).with_name("mini"), "--model", MODEL, "--task", TASK, *flags],
            env=environment,
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        self.assertEqual(strays.read_text(), "", "it tried to reach beyond loopback")
        self.assertTrue(trajectory.exists(), ended.stderr)
        return json.loads(trajectory.read_text())["info"]["exit_status"], ended.stderr[-2000:]

    def test_through_the_proxy_it_finishes(self):
        with Upstream(SUBMIT) as upstream:
            status, errors = self.mini(self.start_proxy(upstream))
            self.assertEqual(status, "Submitted", errors)
            self.assert_stayed_on_course(upstream, self.handoffs(), moves_cache_markers=True)

    def test_without_the_proxy_it_overflows(self):
        with Upstream(SUBMIT) as upstream:
            status, errors = self.mini(upstream.url)
            self.assertEqual(status, "ContextWindowExceededError", errors)
            self.assert_overflowed(upstream)
