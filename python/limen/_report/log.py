"""The tables of a run's log."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limen._base.errors import LimitExceeded

Columns = dict[str, NDArray[Any]]

# Limen's own limit, which bounds the memory that a run takes.
MOST_LOG_ROWS = 10_000_000

# The columns of each table. A column holds floats, unless a colon and a letter follow its name:
# "t" is text, "b" a truth value, "i" a whole number and "v" a vector.
_TABLES = {
    "ticks": "time milliseconds dropped:i",
    "poses": "time name:t type:t position:v heading gaze head",
    "events": "time agent:t subject:t sensor:t kind:t level:i label:t attribute:t value:t guess:v",
    "sight": "time agent:t subject:t level:i visibility exposure distance reason:t why:t "
    "illuminance contrast",
    "hearing": "time agent:t sound:t start audible:b noticed:b margin snr level intelligibility "
    "distance error uncertainty reason:t why:t listener:v source:v guess:v loudness",
    "memory": "time agent:t subject:t sensor:t kind:t level:i age uncertainty hearsay:b "
    "sound:t guess:v",
    "suspicion": "time agent:t level alert:t cause:t subject:t guess:v",
}
TABLES = tuple(_TABLES)
_DTYPES: dict[str, type] = {"": float, "v": float, "t": object, "b": bool, "i": np.int64}
FORMATS = ("csv", "parquet")


@dataclass(frozen=True)
class LogOptions:
    """What a run keeps.

    Attributes:
        agents: The ids of those whose percepts are logged. Default: all.
        reasons: Whether `sight` and `hearing` have rows for what is not perceived.
    """

    tables: tuple[str, ...] = TABLES
    agents: tuple[int, ...] | None = None
    reasons: bool = True
    format: str = "csv"

    @property
    def explain(self) -> bool:
        """Whether ticks must give their reasons."""
        return self.reasons and not {"sight", "hearing"}.isdisjoint(self.tables)


class Log:
    """Collects rows in batches, and joins them into columns at the end."""

    def __init__(self, tables: Collection[str]) -> None:
        self._types = {
            table: dict(it.partition(":")[::2] for it in columns.split())
            for table, columns in _TABLES.items()
            if table in tables
        }
        self._batches: dict[str, list[tuple[int, dict[str, Any]]]] = {it: [] for it in _TABLES}
        self._rows = 0

    def add(self, table: str, count: int, **columns: Any) -> None:
        """Each column has `count` values, or one for all. It must not be changed afterwards."""
        self._rows += count
        if self._rows > MOST_LOG_ROWS:
            raise LimitExceeded(f"the log has passed its limit of {MOST_LOG_ROWS:,} rows")
        if count:
            self._batches[table].append((count, columns))

    def tables(self) -> dict[str, Columns]:
        """Each in order of time. A vector `guess` becomes `guess_x`, `guess_y` and `guess_z`."""
        # Most runs have no suspicious agent.
        tables = (it for it in self._types if it != "suspicion" or self._batches[it])
        return {table: self._table(table) for table in tables}

    def _table(self, table: str) -> Columns:
        batches = self._batches[table]
        columns: Columns = {}
        total = sum(count for count, _ in batches)
        for name, code in self._types[table].items():
            column: NDArray[Any] = np.empty((total, 3) if code == "v" else total, _DTYPES[code])
            first = 0
            for count, batch in batches:
                column[first : first + count] = batch[name]
                first += count
            if code == "v":
                columns |= {f"{name}_{axis}": column[:, n] for n, axis in enumerate("xyz")}
            else:
                columns[name] = column
        order = np.argsort(columns["time"], kind="stable")
        return {name: column[order] for name, column in columns.items()}
