"""An agent CLI at a pseudo-terminal, as a person uses it."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time

from lab import TIMEOUT_SECONDS

ESCAPES = re.compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\)|[()].|[^\[\]])")
ENTER, DOWN, TAB, ESCAPE = "\r", "\x1b[B", "\t", "\x1b"


class Terminal:
    def __init__(self, lab, *command):
        self.lab, self.output = lab, b""
        self.keyboard, screen = pty.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
        self.process = subprocess.Popen(
            command,
            cwd=lab.project,
            env={**lab.env, "PWD": str(lab.project), "TERM": "xterm-256color"},
            stdin=screen,
            stdout=screen,
            stderr=screen,
            start_new_session=True,
        )
        os.close(screen)
        lab.addCleanup(self.close)

    def close(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            os.close(self.keyboard)

    def shown(self):
        """What was drawn since the last key, without spaces, which are often cursor moves."""
        return squeezed(ESCAPES.sub("", self.output.decode(errors="replace")))

    def wait(self, is_done, what):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not is_done():
            if time.monotonic() > deadline or self.process.poll() is not None:
                self.lab.fail(f"{what} never came:\n{self.shown()[-3000:]}\n{self.lab.logged()}")
            self.draw(0.1)

    def draw(self, seconds):
        """Takes in what is drawn for this long."""
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if select.select([self.keyboard], [], [], left)[0]:
                try:
                    self.output += os.read(self.keyboard, 1 << 16)
                except OSError:
                    return

    def expect(self, text):
        self.wait(lambda: squeezed(text) in self.shown(), repr(text))

    def press(self, *keys):
        for key in keys:
            # A key that follows another at once is taken for part of a paste.
            self.draw(0.7)
            self.output = b""
            os.write(self.keyboard, key.encode())

    def enter(self, text):
        """Types a line, and sends it once it is shown."""
        self.press(text)
        self.expect(text.split()[-1])
        self.press(ENTER)


def squeezed(text):
    return "".join(text.split())
