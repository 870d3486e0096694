"""Python loads this at start-up. It stops and notes every look-up or connection beyond loopback."""

import os
import sys
from pathlib import Path


def keep_to_loopback(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        with Path(os.environ["STRAYS"]).open("a") as strays:
            print(event, host, file=strays)
        raise OSError(f"{host} is beyond loopback")


sys.addaudithook(keep_to_loopback)
