"""Engines whose calls go to a server."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from limen import _native
from limen._base.errors import InvalidInput
from limen._engine.engine import Engine


class _Secret(str):
    """Stays out of an engine's repr."""

    def __repr__(self) -> str:
        return "'...'"


def connect(
    address: str = "127.0.0.1:50051",
    frame: str = "ros",
    *,
    token: str | None = None,
    ca: str | os.PathLike[str] | None = None,
    certificate: str | os.PathLike[str] | None = None,
    key: str | os.PathLike[str] | None = None,
    timeout: float = 120.0,
    retries: int = 6,
) -> Engine:
    """An `Engine` whose calls go to a server, and give the same results.

    The connection is made at the first call, and again after it breaks. Scenes are uploaded when
    the server lacks them. A pickled engine holds `token`, and the paths of the files.

    Args:
        address: HOST:PORT, or https://HOST:PORT for TLS. Any of the three files turns TLS on too.
        frame: The axes and unit of all lengths: "ros", "unreal", "unity" or "godot".
        token: The bearer token. Default: the variable LIMEN_TOKEN, if it is set.
        ca: A PEM file of the authorities to trust. Default: the system's.
        certificate: A PEM file of this client's certificate, for mutual TLS.
        key: A PEM file of its private key.
        timeout: Seconds for one call, with its retries and uploads. The server then stops too.
        retries: Further tries while the server is away or full. The pause before each doubles,
            from about 0.05 s to 2 s.
    """
    if not isinstance(token, str | None):
        raise InvalidInput(f"token: must be a str, not {type(token).__name__}")
    files = {"ca": ca, "certificate": certificate, "key": key}
    settings: dict[str, Any] = {"address": address, "timeout": timeout, "retries": retries}
    secrets: dict[str, Any] = {name: _pem(name, path) for name, path in files.items()}
    secrets["token"] = os.environ.get("LIMEN_TOKEN", "") if token is None else token
    engine = Engine.__new__(Engine)
    engine._backend = _native.Backend.remote(frame, settings | secrets)
    engine._frame = frame.lower()
    engine._constructor = connect
    engine._arguments = {"address": address, "frame": frame, **settings, **files}
    engine._arguments["token"] = None if token is None else _Secret(token)
    return engine


def _pem(name: str, path: str | os.PathLike[str] | None) -> bytes:
    if path is None:
        return b""
    try:
        contents = Path(path).read_bytes()
    except (OSError, TypeError, ValueError) as error:
        # A key that was given in place of its path must not end up in a traceback.
        cause = error.strerror if isinstance(error, OSError) else "it is not a path"
        raise InvalidInput(f"{name}: the file cannot be read: {cause}") from None
    if b"-----BEGIN" not in contents:
        raise InvalidInput(f"{name}: {path} is not a PEM file")
    return contents
