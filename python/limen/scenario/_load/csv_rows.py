"""Reads a CSV file of agents, or of any other part of a scenario, into sections."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from limen.scenario._load.csv_file import CsvFile, is_blank, is_remark
from limen.scenario._load.keys import TEXT_KEYS
from limen.scenario._load.section import Section, unknown
from limen.scenario._load.toml_file import parse_value

# Only the units that keys have anyway, so that "x (ft)" is refused and not misread.
_UNIT = re.compile(r"[(\[](m|m/s|s|y|yrs?|years?|db|db hl|db spl|deg|degrees|°|lx|lux|cd)[)\]]$")
_TOTALS = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}
_AXES = "xyz"


class _Column(NamedTuple):
    """The key that a column holds. If it holds only one axis of a vector, also that axis."""

    key: str
    axis: str | None


def _normalized(heading: str) -> str:
    return re.sub(r"[\s_.-]", "", _UNIT.sub("", heading.casefold()))


def _overlap(one: _Column, other: _Column) -> bool:
    return one.key == other.key and (one.axis == other.axis or None in (one.axis, other.axis))


def read_rows(path: Path, keys: Collection[str], folder: Path) -> list[Section]:
    """A section for each row.

    Each column is one of `keys`, or an axis of one, such as `forward_x`. A bare `x`, `y` or `z`
    is an axis of the position.
    """
    position_key = "position" if "position" in keys else "center"
    columns: dict[str, _Column] = {
        _normalized(key) + axis: _Column(key, axis or None) for key in keys for axis in ("", *_AXES)
    }
    if position_key in keys:
        columns |= {axis: _Column(position_key, axis) for axis in _AXES}
    file = CsvFile(
        path, lambda cells: sum(_normalized(it) in columns for it in cells), "name, x and y"
    )
    used: dict[int, _Column] = {}
    for index, heading in enumerate(file.header):
        column = columns.get(_normalized(heading))
        if column is None:
            _check_unused(file, index, [*keys, *_AXES])
        elif any(_overlap(column, it) for it in used.values()):
            raise file.error(file.header_line, f"the column {heading!r} repeats an earlier one")
        else:
            used[index] = column
    last_line, (label, *_) = file.rows[-1]
    if len(file.rows) > 1 and _TOTALS.fullmatch(label):
        raise file.error(last_line, f"{label!r} looks like a row of totals; remove or rename it")
    return [
        _section(file, line, {it: cells[n] for n, it in used.items()}, folder)
        for line, cells in file.rows
    ]


def _check_unused(file: CsvFile, index: int, known: list[str]) -> None:
    """Refuses an unknown column, unless it is a remark, empty, or the index of pandas or R."""
    heading = file.header[index]
    if heading and not is_remark(heading):
        problem = f"{unknown('column', heading, known)}. Start its heading with # to leave it out"
        raise file.error(file.header_line, problem)
    for line, cells in file.rows:
        if not heading and cells[index] and not (index == 0 and cells[0].isdecimal()):
            raise file.error(line, f"{cells[index]!r:.60} is in a column without a heading")


def _section(file: CsvFile, line: int, cells: dict[_Column, str], folder: Path) -> Section:
    section = Section(f"{file.path}:{line}", folder)
    vectors: dict[str, dict[str, Any]] = {}
    for (key, axis), cell in cells.items():
        if key == "name" and cell:
            section.put(key, cell, section.origin)
        elif is_blank(cell):
            continue
        elif axis:
            vectors.setdefault(key, {})[axis] = _value(file, line, cell)
        else:
            is_text = key in TEXT_KEYS and not cell.startswith("[")
            section.put(key, cell if is_text else _value(file, line, cell), section.origin)
    for key, parts in vectors.items():
        if missing := {"x", "y"} - parts.keys():
            raise section.error(key, f"has no {min(missing)}")
        section.put(key, [parts[axis] for axis in sorted(parts)], section.origin)
    return section


def _value(file: CsvFile, line: int, cell: str) -> object:
    if (number := file.number(line, cell)) is not None:
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return parse_value(cell) if cell[0] in "[{" else _TRUTHS.get(cell.casefold(), cell)
