"""Reads a CSV file of agents, or of any other part of a scenario, into entries."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from limen.scenario._load.csv_file import Sheet, is_blank, is_remark
from limen.scenario._load.keys import TEXT_KEYS
from limen.scenario._load.section import Entry, unknown
from limen.scenario._load.toml_file import parse_value

# Only the units that keys have anyway, so that "x (ft)" is refused and not misread.
_UNIT = re.compile(r"[(\[](m|m/s|s|y|yrs?|years?|db|db hl|db spl|deg|degrees|°|lx|lux|cd)[)\]]$")
_TOTALS = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_AXES = "xyz"

Column = tuple[str, str | None]
"""A key, and the axis of it that the column holds."""


def _spelling(heading: str) -> str:
    return re.sub(r"[\s_.-]", "", _UNIT.sub("", heading.casefold()))


def _overlap(one: Column, other: Column) -> bool:
    return one[0] == other[0] and (one[1] == other[1] or None in (one[1], other[1]))


def read_rows(path: Path, keys: Collection[str], folder: Path) -> list[Entry]:
    """Each column is one of `keys`, or an axis of one such as `forward_x`; `x` is of the place."""
    place = "position" if "position" in keys else "center"
    columns: dict[str, Column] = {
        _spelling(key) + axis: (key, axis or None) for key in keys for axis in ("", *_AXES)
    }
    if place in keys:
        columns |= {axis: (place, axis) for axis in _AXES}
    sheet = Sheet(
        path, lambda cells: sum(_spelling(it) in columns for it in cells), "name, x and y"
    )
    used: dict[int, Column] = {}
    for index, heading in enumerate(sheet.header):
        column = columns.get(_spelling(heading))
        if column is None:
            _check_unused(sheet, index, [*keys, *_AXES])
        elif any(_overlap(column, it) for it in used.values()):
            raise sheet.error(sheet.header_line, f"the column {heading!r} repeats an earlier one")
        else:
            used[index] = column
    last_line, (label, *_) = sheet.rows[-1]
    if len(sheet.rows) > 1 and _TOTALS.fullmatch(label):
        raise sheet.error(last_line, f"{label!r} looks like a row of totals; remove or rename it")
    return [
        _entry(sheet, line, {it: cells[n] for n, it in used.items()}, folder)
        for line, cells in sheet.rows
    ]


def _check_unused(sheet: Sheet, index: int, known: list[str]) -> None:
    """Only remarks, empty columns, and the row numbers that pandas and R put first may be left."""
    heading = sheet.header[index]
    if heading and not is_remark(heading):
        problem = f"{unknown('column', heading, known)}. Start its heading with # to leave it out"
        raise sheet.error(sheet.header_line, problem)
    for line, cells in sheet.rows:
        if not heading and cells[index] and not (index == 0 and cells[0].isdecimal()):
            raise sheet.error(line, f"{cells[index]!r:.60} is in a column without a heading")


def _entry(sheet: Sheet, line: int, cells: dict[Column, str], folder: Path) -> Entry:
    entry = Entry(f"{sheet.path}:{line}", folder)
    vectors: dict[str, dict[str, Any]] = {}
    for (key, axis), cell in cells.items():
        if key == "name" and cell:
            entry.put(key, cell, entry.origin)
        elif is_blank(cell):
            continue
        elif axis:
            vectors.setdefault(key, {})[axis] = _value(sheet, line, cell)
        else:
            is_text = key in TEXT_KEYS and not cell.startswith("[")
            entry.put(key, cell if is_text else _value(sheet, line, cell), entry.origin)
    for key, parts in vectors.items():
        if missing := {"x", "y"} - parts.keys():
            raise entry.error(key, f"has no {min(missing)}")
        entry.put(key, [parts[axis] for axis in sorted(parts)], entry.origin)
    return entry


def _value(sheet: Sheet, line: int, cell: str) -> object:
    if (number := sheet.number(line, cell)) is not None:
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return parse_value(cell) if cell[0] in "[{" else _TRUTHS.get(cell.casefold(), cell)
