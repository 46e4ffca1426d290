"""Reads TOML into sections that know their lines."""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Any

from limen._base.errors import InvalidInput
from limen.scenario._load.section import Section
from limen.scenario._load.text import read_text

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# Limen's own limit.
_MOST_BYTES = 1 << 20
_MARK = "--line--"
_STRINGS = (r'"{3}(?:\\.|[^\\])*?"{3,5}', r"'{3}.*?'{3,5}", r'"(?:\\.|[^"\\])*"', r"'[^']*'")
_TOKEN = re.compile(
    rf"(?P<word>{'|'.join(_STRINGS)}|[\w-]+)(?P<equals>[ \t]*=)?|#[^\n]*|[ \t,]+|.", re.DOTALL
)


def parse_value(text: str) -> Any:
    """A TOML value, such as a number or a list; anything else is taken as text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def read_toml(path: Path) -> Section:
    """The file's top table."""
    text = read_text(path, _MOST_BYTES)
    try:
        return _located(tomllib.loads(text), _with_lines(text), path, 1)  # type: ignore[no-any-return]
    except RecursionError:
        raise InvalidInput(f"{path}: is nested too deeply") from None
    except ValueError as error:
        lines = text.rstrip("\n").split("\n")
        found = re.search(r"at line (\d+)", str(error))
        number = min(int(found[1]), len(lines)) if found else len(lines)
        line = lines[number - 1].strip()
        raise InvalidInput(f"{path}:{number}: not TOML: {error}: {line!r:.100}") from None


def _with_lines(text: str) -> dict[str, Any]:
    """Parses the document again, with the line number added to the name of each key.

    The parser gives no positions, so this is how a key's line is found. After each table header
    goes an extra key, whose name is only the header's line.
    """
    parts, line, depth, has_key, has_bracket = [], 1, 0, False, False
    for token in _TOKEN.finditer(f"{text}\n"):
        part, word = token[0], token["word"]
        if token["equals"]:
            quote = word[-1] if word[-1] in "'\"" else ""
            part, has_key = f"{word.removesuffix(quote)}{_MARK}{line}{quote} =", True
        elif part in ("[", "]"):
            depth, has_bracket = depth + (1 if part == "[" else -1), True
        elif part == "\n" and depth == 0:
            if has_bracket and not has_key:
                part += f"{_MARK}{line} = 0\n"
            has_key = has_bracket = False
        parts.append(part)
        line += token[0].count("\n")
    return tomllib.loads("".join(parts))


def _located(value: Any, marked: Any, path: Path, line: int) -> Any:
    """Turns each table in `value` into a section.

    `marked` is the same part of the document from `_with_lines`. `line` is the enclosing key's.
    """
    if isinstance(value, list):
        marked_items = (
            marked
            if isinstance(marked, list) and len(marked) == len(value)
            else [None] * len(value)
        )
        return [
            _located(item, it, path, line) for item, it in zip(value, marked_items, strict=True)
        ]
    if not isinstance(value, dict):
        return value
    by_key = {}
    for key, item in (marked if isinstance(marked, dict) else {}).items():
        by_key[key.partition(_MARK)[0]] = item, _first_line({key: item}) or line
    section = Section(f"{path}:{_first_line(marked) or line}", path.parent)
    for key, item in value.items():
        item_marked, item_line = by_key.get(key, (None, line))
        section.values[key] = _located(item, item_marked, path, item_line)
        section.origins[key] = f"{path}:{item_line}"
    return section


def _first_line(marked: Any) -> int | None:
    if isinstance(marked, list) and marked:
        return _first_line(marked[0])
    if isinstance(marked, dict) and marked:
        key, item = next(iter(marked.items()))
        number = key.rpartition(_MARK)[2]
        return int(number) if _MARK in key and number.isdecimal() else _first_line(item)
    return None
