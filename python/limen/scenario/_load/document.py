"""A scenario as it is written: the TOML file, with its CSV files and any overrides worked in."""

from __future__ import annotations

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path

from limen._base.errors import InvalidInput, LimitExceeded
from limen.scenario._load.csv_rows import read_rows
from limen.scenario._load.keys import PARTS, TOP, VERSION
from limen.scenario._load.section import MOST_ROWS, Section, shown, unknown
from limen.scenario._load.toml_file import read_toml

NOUNS = {part: part.removesuffix("s") for part in PARTS} | {"entities": "entity", "boxes": "box"}
_REQUIRED = {"sounds": ["position", "spectrum"], "blocks": ["low", "high"]}
_REQUIRED |= {"boxes": ["center"], "volumes": ["center"]}


class Document:
    """Every key in it is known, and every row has a name. The values are not yet checked.

    Attributes:
        top: The keys at the top of the TOML file.
        parts: The rows of each list, such as "agents".
        files: The TOML file, and then the CSV files of the lists.
    """

    def __init__(self, path: Path, overrides: Mapping[str, object]) -> None:
        self.top, self.files = read_toml(path), [path]
        named = {it: value for it, value in overrides.items() if _names_a_row(it)}
        for address, value in overrides.items():
            if address not in named:
                _override(self.top, address, value, f"override {address}")
        _check_version(self.top)
        self.top.allow(TOP, ["duration", "agents"])
        self.parts = {part: self._rows(part) for part in PARTS}
        for address, value in named.items():
            self._override_rows(address, value)
        for part, rows in self.parts.items():
            for row in rows:
                row.allow(PARTS[part], _REQUIRED.get(part, ["position"]))
        if not self.parts["agents"]:
            raise self.top.error("agents", "needs at least one")

    def _rows(self, part: str) -> list[Section]:
        rows: list[Section] = []
        for section in self.top.listed(part):
            if not isinstance(section, Section):
                raise self.top.error(
                    part, f"must be tables, each under [[{part}]], not {shown(section)}"
                )
            section.allow([*PARTS[part], "file"])
            rows += self._from_file(part, section) if "file" in section.values else [section]
            if len(rows) > MOST_ROWS:
                raise LimitExceeded(f"{section.origin}: {part}: the limit is {MOST_ROWS:,}")
        for number, row in enumerate(rows, 1):
            row.put(
                "name",
                row.text("name") or f"{NOUNS[part]} {number}",
                row.origins.get("name", row.origin),
            )
        return rows

    def _from_file(self, part: str, shared: Section) -> list[Section]:
        """The keys beside `file` hold for each row that leaves them blank."""
        path = shared.path("file")
        self.files.append(path)
        with shared.locating_errors("file"):
            rows = read_rows(path, PARTS[part], shared.folder)
        for row in rows:
            for key in shared.values.keys() - row.values.keys() - {"file"}:
                row.values[key], row.origins[key] = (
                    deepcopy(shared.values[key]),
                    shared.origins[key],
                )
        return rows

    def _override_rows(self, address: str, value: object) -> None:
        origin = f"override {address}"
        part, _, rest = address.partition(".")
        rows = self.parts[part]
        names = [row.text("name") for row in rows]
        # A name may hold dots itself, so the longest that fits is meant.
        fitting = [name for name in ("*", *names) if f"{rest}.".startswith(f"{name}.")]
        if not fitting:
            raise InvalidInput(f"{origin}: {unknown(NOUNS[part], rest.partition('.')[0], names)}")
        name = max(fitting, key=len)
        chosen = [row for row, it in zip(rows, names, strict=True) if name in ("*", it)]
        if key := rest[len(name) + 1 :]:
            for row in chosen:
                _override(row, key, value, origin)
        elif value is None:
            self.parts[part] = [row for row in rows if name not in ("*", row.text("name"))]
        else:
            raise InvalidInput(f"{origin}: needs a key, such as {address}.position")


def _names_a_row(address: str) -> bool:
    part, _, rest = address.partition(".")
    return part in PARTS and bool(rest)


def _override(section: Section, address: str, value: object, origin: str) -> None:
    key, _, rest = address.partition(".")
    if rest:
        if not isinstance(section.values.get(key), Section):
            section.put(key, {}, origin)
        _override(section.table(key), rest, value, origin)
    elif value is None and key not in section.values:
        raise InvalidInput(f"{origin}: nothing to remove: {unknown('key', key, section.values)}")
    else:
        section.put(key, value, origin)


def _check_version(top: Section) -> None:
    if "version" not in top.values:
        top.allow(TOP)
        raise top.error("version", f"is required; start the file with version = {VERSION}")
    version = top.values["version"]
    if version != VERSION or isinstance(version, bool):
        raise top.error("version", f"this release reads version {VERSION}, not {shown(version)}")
