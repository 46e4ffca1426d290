"""A server of one's own, for as long as a `with` block lasts."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from limen._base.errors import Unavailable


@contextmanager
def loopback_server(*flags: str) -> Iterator[str]:
    """Starts `limen serve` on a free loopback port, and gives its address."""
    command = [sys.executable, "-m", "limen", "serve", "--listen", "127.0.0.1:0", *flags]
    # Those variables are meant for the user's real server.
    withheld = ("LIMEN_", "OTEL_")
    environment = {name: it for name, it in os.environ.items() if not name.startswith(withheld)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            announcement = server.stdout.readline() if server.stdout else ""
            if not announcement.startswith("listening on "):
                raise Unavailable("the server did not start")
            yield announcement.split()[-1]
        finally:
            server.kill()
