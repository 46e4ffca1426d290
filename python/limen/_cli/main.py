"""The entry point of the `limen` command: exit codes, and errors as one line."""

from __future__ import annotations

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence

import limen
from limen import _native

# As shells report a process that SIGINT has ended.
_INTERRUPTED = 130


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"limen: warning: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line, and gives its exit code."""
    argv = list(sys.argv[1:] if argv is None else argv)
    if argv[:1] == ["serve"]:
        # The server drains on Ctrl-C by itself; Python's handler would add a traceback.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        return _native.serve(argv[1:])
    # Imported here, so that a server does not load the scenario code.
    from limen._cli import commands

    options = commands.parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not end a run.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            options.action(options)
        # Flushing now raises the error of a closed pipe here, where it is handled, not at exit.
        sys.stdout.flush()
    except limen.Error as error:
        print(f"limen: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python must not flush to it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0
