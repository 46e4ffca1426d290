"""Writes a table of a run's log as CSV."""

from __future__ import annotations

import csv
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limen._report.log import Columns

# The characters with which a spreadsheet starts a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
# A spreadsheet that parts cells by semicolons or tabs ignores our quotes, and so starts a cell
# after any of these, too.
_BEFORE_INNER_FORMULA = re.compile(r'[;\t\r\n](?=[ "]*[=+\-@])')
_ROWS_AT_ONCE = 50_000


def write_csv(columns: Columns, path: Path) -> None:
    """UTF-8 with a byte-order mark, without which Excel garbles names."""
    with path.open("w", encoding="utf-8", newline="") as file:
        # By hand, since the codec that adds it is slow.
        file.write("\ufeff")
        writer = csv.writer(file)
        writer.writerow(columns)
        for first in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
            cells = (_cells(it[first : first + _ROWS_AT_ONCE]) for it in columns.values())
            writer.writerows(zip(*cells, strict=True))


def _as_text(text: str) -> str:
    """With a ' before each part that a spreadsheet would run as a formula."""
    mark = "'" if text.lstrip(" ").startswith(_FORMULA_STARTS) else ""
    return mark + _BEFORE_INNER_FORMULA.sub(r"\g<0>'", text)


def _cells(column: NDArray[Any]) -> Any:
    if column.dtype == object:
        risky = {it: safe for it in set(column) if (safe := _as_text(it)) != it}
        return [risky.get(it, it) for it in column] if risky else column.tolist()
    if column.dtype == float:
        # Values repeat from tick to tick, so each is formatted only once.
        values, indices = np.unique(column.round(6) + 0.0, return_inverse=True)
        texts = np.array([repr(it) for it in values.tolist()], object)
        texts[np.isnan(values)] = ""
        return texts[indices].tolist()
    return column.tolist()
