"""Reads users' files, and puts the file's name in what goes wrong with them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from limen._base.errors import InvalidInput, LimitExceeded

PathLike = str | os.PathLike[str]


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """The whole file, unless it is empty or past the limit `file_bytes`."""
    try:
        with path.open("rb") as file:
            too_long = os.fstat(file.fileno()).st_size > most_bytes
            # A pipe has no size, so the read is capped as well.
            data = b"" if too_long else file.read(most_bytes + 1)
    except OSError as error:
        raise InvalidInput(f"cannot read {path.name}: {error.strerror}") from error
    if too_long or len(data) > most_bytes:
        raise LimitExceeded(f"limit `file_bytes` is {most_bytes}, but {path.name} is longer")
    if not data:
        raise InvalidInput(f"{path.name} is empty")
    return data


def absolute_path(field: str, path: PathLike) -> str:
    """One that means the same after a change of directory, and in another process."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidInput(f"{field}: must be a path, not {type(path).__name__}")
    if not os.fspath(path):
        raise InvalidInput(f"{field}: must not be empty")
    return str(Path(os.path.expanduser(os.fsdecode(path))).absolute())


@contextmanager
def errors_naming(path: PathLike) -> Iterator[Path]:
    """Starts the message of any `InvalidInput` with the path."""
    try:
        yield Path(path).expanduser()
    except InvalidInput as error:
        problem = str(error).removeprefix("scene.").removeprefix("file: ")
        raise type(error)(f"{os.fspath(path)}: {problem}") from error.__cause__
