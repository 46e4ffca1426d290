"""Reads the cells of a CSV file, however a spreadsheet or a person has saved it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from limen._base.errors import InvalidInput, LimitExceeded
from limen.scenario._load.section import MOST_ROWS
from limen.scenario._load.text import read_text


class Row(NamedTuple):
    """A row's cells, and the line on which it starts."""

    line: int
    cells: list[str]


_DELIMITERS = ",;\t|"
# These three limits are Limen's own.
_MOST_BYTES = 4 << 20
_MOST_COLUMNS = 1000
_MOST_TITLE_ROWS = 30
_BLANKS = {"", "-", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "\\n"}
# A spreadsheet's error, such as #REF!, is no remark.
_REMARK = re.compile(r"#(?!\S+[!?]$).*|notes?|comments?|remarks?|unnamed: \d+", re.I | re.S)
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f")) | {0xA0: " ", 0x202F: " "}
_SIGNS = str.maketrans("\u2212\u2013\u2019", "--'")
# For each decimal mark, a number that may have its thousands grouped.
_NUMBERS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}


def is_blank(cell: str) -> bool:
    """Whether a cell stands for no value."""
    return cell.casefold() in _BLANKS


def is_remark(heading: str) -> bool:
    """Whether a column is meant for people alone."""
    return _REMARK.fullmatch(heading) is not None


def _readings(cell: str) -> dict[str, float]:
    """The cell's value with a decimal point, and with a decimal comma, where it has one."""
    text = cell.translate(_SIGNS).removeprefix("'")
    return {
        mark: float(re.sub(rf"[^\deE+\-{mark}]", "", text).replace(",", "."))
        for mark, pattern in _NUMBERS.items()
        if pattern.fullmatch(text)
    }


def _rows(text: str, delimiter: str, path: Path, most: int | None = None) -> list[Row]:
    """The rows that are not empty. `most` asks for a preview, which forgives stray quotes."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for raw in islice(reader, most):
            if most is None and any(
                it.count("\n") and delimiter in it.split("\n")[-2] for it in raw
            ):
                raise csv.Error("a quote that opens here is not closed")
            cells = [normalize("NFC", cell).translate(_INVISIBLE).strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(line, cells))
            if len(rows) > MOST_ROWS + _MOST_TITLE_ROWS:
                raise LimitExceeded(f"{path}:{line}: too many rows; the limit is {MOST_ROWS:,}")
            line = reader.line_num + 1
    except csv.Error as error:
        raise InvalidInput(f"{path}:{line}: not CSV: {error}") from None
    return rows


class CsvFile:
    """The header and the rows of a CSV file.

    The header is the row near the top that has the most headings. The delimiter is whichever
    gives that row.

    Args:
        path: The file.
        count_headings: How many of a row's cells name columns.
        example: Some headings, for the message when there are none.
    """

    def __init__(
        self, path: Path, count_headings: Callable[[list[str]], int], example: str
    ) -> None:
        self.path, text = path, read_text(path, _MOST_BYTES)
        # The line is negated, so that the earliest of equally good rows wins.
        candidates = [
            (count_headings(cells), -line, delimiter)
            for delimiter in _DELIMITERS
            for line, cells in _rows(text, delimiter, path, _MOST_TITLE_ROWS)
        ]
        headings, negated_line, self._delimiter = max(candidates, default=(0, 0, ""))
        if headings < 2:
            raise InvalidInput(
                f"{path}:1: no row names the columns, such as {example}, "
                "with commas, semicolons or tabs between them"
            )
        rows = [row for row in _rows(text, self._delimiter, path) if row.line >= -negated_line]
        self.header_line, self.header = rows[0]
        if len(self.header) > _MOST_COLUMNS:
            problem = f"too many columns; the limit is {_MOST_COLUMNS:,}"
            raise LimitExceeded(f"{path}:{self.header_line}: {problem}")
        self.rows = [
            Row(line, self._padded(line, cells))
            for line, cells in rows[1:]
            if cells != self.header and not (cells[0].startswith("#") and not any(cells[1:]))
        ]
        if not self.rows:
            raise self.error(self.header_line, "has no rows below its header")
        # The decimal marks that the unambiguous numbers use.
        readings = (_readings(cell) for _, cells in self.rows for cell in cells)
        self._marks = {mark for it in readings if len(it) == 1 for mark in it}

    def _padded(self, line: int, cells: list[str]) -> list[str]:
        width = len(self.header)
        if len(cells) > width:
            problem = f"has {len(cells)} cells, but the header has {width}"
            raise self.error(line, f"{problem}; quote a cell that holds {self._delimiter!r}")
        return cells + [""] * (width - len(cells))

    def error(self, line: int, problem: str) -> InvalidInput:
        """For a mistake on this line."""
        return InvalidInput(f"{self.path}:{line}: {problem}")

    def number(self, line: int, cell: str) -> float | None:
        """None if the cell is not a number. The file's other cells decide what 1,234 means."""
        readings = _readings(cell)
        if len(set(readings.values())) < 2:
            return next(iter(readings.values()), None)
        if len(self._marks) == 1:
            return readings[min(self._marks)]
        if self._delimiter == "," and "." in cell:
            return readings["."]
        small, large = sorted(readings.values(), key=abs)
        problem = f"{cell!r} may be {small:g} or {large:g}; write {cell}0 or {large:g}"
        raise self.error(line, problem)
