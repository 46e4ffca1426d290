"""Keys and values that remember where they were written, so that an error can name the line."""

from __future__ import annotations

import difflib
import math
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from limen._base.errors import InvalidInput, is_number

# In one list of a scenario, such as its agents. The limit is Limen's own.
MOST_ROWS = 10_000
# The library speaks of tables and their rows, as in "agents[0].size[1]: must be...".
_CORE_MESSAGE = re.compile(r"(?:\w+(?:\[\d+\])?\.)?(\w+)(?:\[\d+\])*[.:] ?(.*)", re.DOTALL)
_CORE_SHAPE = re.compile(r"must have the shape (?:\[(\d+)\] or )?\[rows.*")


def unknown(what: str, name: str, known: Collection[str]) -> str:
    """Says that `name` is not among `known`, and which of those is nearest."""
    by_spelling = {it.casefold(): it for it in known}
    nearest = difflib.get_close_matches(name[:64].casefold(), by_spelling, 1, cutoff=0)
    hint = f"the nearest is {by_spelling[nearest[0]]!r}" if nearest else "there is none"
    return f"unknown {what} {name[:64]!r}; {hint}"


@dataclass
class Section:
    """The keys and values of one TOML table or one CSV row. Tables within it are sections too.

    Attributes:
        origin: Where it starts, such as "yard.toml:12".
        folder: The folder that its paths are relative to.
        origins: Where each key was written.
    """

    origin: str
    folder: Path
    values: dict[str, Any] = field(default_factory=dict)
    origins: dict[str, str] = field(default_factory=dict)

    def put(self, key: str, value: object, origin: str) -> None:
        """Sets a value that does not come from this section's file. None removes it."""
        self.values.pop(key, None)
        if value is not None:
            self.values[key], self.origins[key] = self._wrapped(value, origin), origin

    def _wrapped(self, value: object, origin: str) -> object:
        """With sections in place of dictionaries, and lists in place of arrays and tuples."""
        if isinstance(value, Mapping):
            table = Section(origin, self.folder)
            for key, item in value.items():
                table.put(str(key), item, origin)
            return table
        if hasattr(value, "tolist"):
            return value.tolist()
        if isinstance(value, list | tuple):
            return [self._wrapped(item, origin) for item in value]
        return value

    def error(self, key: str | None, problem: str) -> InvalidInput:
        """For a mistake in the value of `key`, or in the section as a whole."""
        if key is None:
            return InvalidInput(f"{self.origin}: {problem}")
        return InvalidInput(f"{self.origins.get(key, self.origin)}: {key}: {problem}")

    @contextmanager
    def locating_errors(self, key: str | None = None) -> Iterator[None]:
        """Adds the file and line of `key` to the library's errors, or of the field they name."""
        try:
            yield
        except InvalidInput as error:
            problem = str(error)
            if (parts := _CORE_MESSAGE.match(problem)) and key in (None, parts[1]):
                key, problem = parts[1], parts[2]
            if key in self.values and (shape := _CORE_SHAPE.fullmatch(problem)):
                wanted = f"{shape[1]} numbers" if shape[1] else "one value"
                problem = f"must be {wanted}, not {shown(self.values[key])}"
            raise type(error)(str(self.error(key, problem))) from None

    def allow(self, keys: Collection[str], required: Collection[str] = ()) -> None:
        """Refuses any other key, and the lack of a required one."""
        for key in self.values:
            if key not in keys:
                raise InvalidInput(f"{self.origins[key]}: {unknown('key', key, keys)}")
        for key in required:
            if key not in self.values:
                raise self.error(key, "is required")

    def number(self, key: str, default: float, *, least: float, most: float = math.inf) -> float:
        """The value of `key`, which must lie from `least` to `most`."""
        value = self.values.get(key, default)
        if key in self.values and not (is_number(value) and least <= value <= most):
            upper = "up" if most == math.inf else f"to {most:g}"
            raise self.error(key, f"must be a number from {least:g} {upper}, not {shown(value)}")
        return float(value)

    def text(self, key: str, default: str = "") -> str:
        """The value of `key`, which must be text or a whole number."""
        value = self.values.get(key, default)
        if isinstance(value, bool) or not isinstance(value, str | int):
            raise self.error(key, f"must be text in quotes, not {shown(value)}")
        return str(value)

    def flag(self, key: str, default: bool = False) -> bool:
        """The value of `key`, which must be true or false."""
        value = self.values.get(key, default)
        if value not in (True, False):
            raise self.error(key, f"must be true or false, not {shown(value)}")
        return bool(value)

    def listed(self, key: str) -> list[Any]:
        """The value of `key`, where a lone item is a list of one."""
        value = self.values.get(key, [])
        return value if isinstance(value, list) else [value]

    def chosen(self, key: str, known: Collection[str], what: str) -> list[str]:
        """The names under `key`, each of which must be among `known`."""
        names = [str(it) for it in self.listed(key)]
        for name in names:
            if name not in known:
                raise self.error(key, unknown(what, name, known))
        return names

    def table(self, key: str) -> Section:
        """The table under `key`, which is empty unless given."""
        value = self.values.get(key, Section(self.origin, self.folder))
        if not isinstance(value, Section):
            raise self.error(key, f"must be a table, such as [{key}], not {shown(value)}")
        return value

    def path(self, key: str) -> Path:
        """The file that `key` names, from the scenario's folder, with either kind of slash."""
        value = self.values[key]
        name = str(value) if isinstance(value, Path) else self.text(key)
        if not name.isprintable():
            raise self.error(key, f"{name!r} is not a file's name; write / between folders")
        return self.folder / name.replace("\\", "/")


def plain(value: object) -> Any:
    """With dictionaries in place of sections."""
    if isinstance(value, Section):
        return {key: plain(item) for key, item in value.values.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def shown(value: object) -> str:
    """A value as it appears in a message."""
    return f"{plain(value)!r:.60}"
