"""Runs the cases, given `unittest`'s arguments. `cargo xtask hosts` starts this in a new network namespace."""

import fcntl
import socket
import struct
import unittest

SIOCSIFFLAGS, IFF_UP = 0x8914, 0x1

if __name__ == "__main__":
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    unittest.main(module=None, verbosity=2)
