"""Reads a scenario or CSV file as text."""

from __future__ import annotations

import json
import re
from pathlib import Path

from limen._base.errors import InvalidInput
from limen._base.files import errors_naming, read_bytes


def read_text(path: Path, most_bytes: int) -> str:
    """A scenario or CSV file, with every kind of line end made a line feed."""
    with errors_naming(path):
        data = read_bytes(path, most_bytes)
        if data.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
            raise InvalidInput("is a workbook or an archive, not text; save it as CSV")
    # A detector such as charset-normalizer guesses from statistics, and misreads short files: it
    # takes a row with a UTF-8 "Иван", or a Windows-1252 "Ægir", for UTF-16.
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        # What Excel's plain "CSV" is in Western Europe and the Americas.
        text = data.decode("cp1252", "replace")
    return re.sub("\r+\n|\r", "\n", text).rstrip("\x1a")
