"""Runs the cases, given `unittest`'s arguments. `cargo xtask hosts` starts this in a new network namespace."""

import fcntl
import socket
import struct
import sys
import unittest

SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1
# The CLIs have races of their own. More failures than this are not down to those.
MOST_RETRIES = 4


def run(arguments: list[str]) -> unittest.TestResult:
    return unittest.main(module=None, argv=["run", *arguments], verbosity=2, exit=False).result


def main() -> bool:
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    result = run(sys.argv[1:])
    cases = [getattr(case, "test_case", case) for case, _ in result.failures + result.errors]
    failed = sorted({case.id() for case in cases})
    if 0 < len(failed) <= MOST_RETRIES:
        print("\nFailed, and tried once more:", *failed, sep="\n  ", file=sys.stderr)
        result = run(failed)
    return result.testsRun > 0 and result.wasSuccessful()


if __name__ == "__main__":
    sys.exit(not main())
