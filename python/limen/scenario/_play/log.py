"""The tables of a run's log."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from limen._base.errors import LimitExceeded
from limen.scenario._load.limits import MOST_LOG_ROWS

Columns = dict[str, NDArray[Any]]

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
}
TABLES = tuple(_TABLES)
_DTYPES: dict[str, type] = {"": float, "v": float, "t": object, "b": bool, "i": np.int64}


class Log:
    """Collects rows in batches, and joins them into columns at the end."""

    def __init__(self) -> None:
        self._types = {
            table: dict(it.partition(":")[::2] for it in columns.split())
            for table, columns in _TABLES.items()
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
        return {table: self._table(table) for table in _TABLES}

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
