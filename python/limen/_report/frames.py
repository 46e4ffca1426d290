"""Reads a timeline frame by frame. Its tables hold only what changes."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from limen._base.arrays import Floats, Ints
from limen._report.changes import pair_keys
from limen._report.timeline import COLUMNS, KEY_WIDTHS, Timeline

Rows = dict[str, Floats]


def points_of(rows: Rows, prefix: str = "") -> Floats:
    """The three columns of a point, as one."""
    return np.column_stack([rows[prefix + axis] for axis in "xyz"])


def taken(rows: Rows, chosen: ArrayLike | slice) -> Rows:
    """Some of the rows."""
    return {name: column[chosen] for name, column in rows.items()}  # type: ignore[index]


def at_each_frame(rows: Rows, ends: Floats) -> Rows:
    """Each row again for every frame from its own to before its end."""
    counts = np.maximum(ends - rows["frame"], 0).astype(np.int64)
    repeated = taken(rows, np.repeat(np.arange(len(counts)), counts))
    repeated["frame"] += np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return repeated


class Frames:
    """Looks things up in one timeline."""

    def __init__(self, timeline: Timeline) -> None:
        self._tables, self.count = timeline.tables, len(timeline.times_s)
        self._keys = {
            table: pair_keys(
                *(timeline.tables[table][it].astype(np.int64) for it in (key, "frame"))
            )
            for table, key in (("poses", "thing"), ("sources", "emission"))
        }

    def rows(self, table: str, number: int) -> Rows:
        """Those with this number in their first column."""
        rows = self._tables[table]
        first = rows[COLUMNS[table].split()[0]]
        return taken(rows, slice(*np.searchsorted(first, [number, number + 1])))

    def ends(self, table: str, rows: Rows) -> Floats:
        """For each row, the frame at which the next with its key replaces it."""
        ends = np.full(len(rows["frame"]), float(self.count))
        keys = np.column_stack([rows[it] for it in COLUMNS[table].split()[: KEY_WIDTHS[table]]])
        replaced = np.flatnonzero((keys[1:] == keys[:-1]).all(axis=1))
        ends[replaced] = rows["frame"][replaced + 1]
        return ends

    def latest(self, table: str, numbers: Floats, frames: Floats) -> Rows:
        """The row of "poses" or "sources" that holds for each. Where none does, all is NaN."""
        keys, rows = self._keys[table], self._tables[table]
        wanted = pair_keys(numbers.astype(np.int64), frames.astype(np.int64))
        places: Ints = np.searchsorted(keys, wanted, "right") - 1
        is_found = places >= 0
        is_found[is_found] = rows[COLUMNS[table].split()[0]][places[is_found]] == numbers[is_found]
        found = {name: np.full(len(wanted), np.nan) for name in rows}
        for name, column in found.items():
            column[is_found] = rows[name][places[is_found]]
        return found
