"""A scratch home with a git project, in which throughline and the agent CLIs run."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

TIMEOUT_SECONDS = 300


class Lab(unittest.TestCase):
    """Each case has its own home, left behind for inspection, and an environment made from nothing."""

    def setUp(self):
        if Path("/proc/net/route").read_text().splitlines()[1:]:
            self.fail("the network is reachable; run this through `cargo xtask hosts`")
        root = Path(os.environ["LAB_FOLDER"]) / self._testMethodName[5:45] / type(self).__name__
        shutil.rmtree(root, ignore_errors=True)
        self.home, self.bin, scratch = root / "my home", root / "my bin", root / "tmp"
        self.project, self.state = (self.home / "project", self.home / ".local/share/throughline")
        for folder in (self.project, self.bin, scratch):
            folder.mkdir(parents=True, mode=0o700)
        (self.bin / "throughline").symlink_to(os.environ["LAB_THROUGHLINE"])
        (self.bin / "node").symlink_to(os.environ["LAB_NODE"])
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/local/bin:/usr/bin:/bin",
            "TMPDIR": str(scratch),
            "XDG_RUNTIME_DIR": str(scratch),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "THROUGHLINE_ATTENDED": "1",
        }
        self.write("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        # Codex runs commands in a login shell, which starts from the system's PATH.
        self.write("../.bash_profile", f"PATH='{self.env['PATH']}'\n")
        self.execute("git", "init", "-q", "-b", "main")
        self.execute("git", "commit", "-q", "--allow-empty", "-m", "Start")

    def write(self, path, content):
        """Writes text or JSON, relative to the project."""
        path = self.project / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def start(self, *command, cwd=None):
        folder, pipe = cwd or self.project, subprocess.PIPE
        env = {**self.env, "PWD": str(folder)}
        return subprocess.Popen(
            command,
            cwd=folder,
            env=env,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            text=True,
            start_new_session=True,
        )

    def execute(self, *command, stdin="", cwd=None, code=0):
        """Runs a command to its end and returns its output."""
        with self.start(*command, cwd=cwd) as process:
            try:
                output, errors = process.communicate(stdin, timeout=TIMEOUT_SECONDS)
            finally:
                process.kill()
        self.assertEqual(process.returncode, code, f"{command}\n{output[-2000:]}\n{errors[-2000:]}")
        return output

    def throughline(self, *arguments, **options):
        return self.execute("throughline", *arguments, **options)

    def data(self, *arguments, **options):
        return json.loads(self.throughline(*arguments, "--json", **options))

    def connect(self, cli):
        """Sets up a CLI as its user would have it, and then runs `init` for it."""
        host = cli(self)
        self.throughline("init", "--host", host.name, "--yes")
        return host

    def configure(self, toml):
        self.write("../.config/throughline/throughline.toml", toml)

    def findings(self, host, code=0):
        """The level of each of doctor's findings about a host, by topic."""
        findings = self.data("doctor", code=code)
        return {it["topic"]: it["level"] for it in findings if it["host"] == host.name}

    def logged(self):
        log = self.state / "hooks.log"
        return log.read_text() if log.exists() else ""

    def assert_has(self, text, *parts):
        missing = [part for part in parts if part not in text]
        self.assertFalse(missing, f"in:\n{excerpt(text)}\nlogged:\n{self.logged()}")

    def assert_lacks(self, text, *parts):
        self.assertFalse([part for part in parts if part in text], f"in:\n{excerpt(text)}")


def excerpt(text):
    """From our first brief on, since a request is mostly the host's own prompt."""
    start = text.find("[throughline]")
    return text[start : start + 5000] if start >= 0 else text[-2000:]
