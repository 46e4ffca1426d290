"""A run as tables of numbers, from which any moment of it can be drawn.

Unlike the log, it stays within a fixed size however long the run is, by keeping fewer ticks.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from limen._base.arrays import Floats, Ints

# Limen's own limit. It keeps the page small enough for a browser.
MOST_ROWS = 2_500_000
# Thinning leaves this share of that, so that it is seldom done.
_SHARE_LEFT = 0.6

# Every table also has the column "frame", which indexes the times that are shown. Points are in
# the axes of the map. "agent", "thing", "emission" and "sound" hold the registry's numbers.
COLUMNS = {
    # A row holds until the next with its key. For what has gone, all but the key is NaN.
    "poses": "thing x y z heading length width height eye_x eye_y eye_z gaze_x gaze_y gaze_z",
    "sources": "emission x y z",
    "sight": "agent thing level reason cause exposure visibility log_lux",
    # The word is JSON, of the kinds and of the teams that the agent's task ignores.
    "ignoring": "agent word",
    "meters": "agent thing awareness",
    "suspicion": "agent suspicion alert cause is_sound subject x y z",
    "hearing": "agent emission time reason cause noticed margin intelligibility uncertainty x y z "
    "ear_x ear_y ear_z blamed",
    # Each frame has all of its rows.
    "memory": "agent is_sound subject level kind age uncertainty teller sound x y z",
    # None is left out.
    "events": "agent time is_sound subject kind level label attribute value x y z",
}
# How many of the first columns make the key.
KEY_WIDTHS = dict.fromkeys(COLUMNS, 1) | {"sight": 2, "meters": 2, "hearing": 2, "memory": 3}


@dataclass(frozen=True)
class Timeline:
    """Each table is sorted by its key, and then by frame.

    Attributes:
        times_s: Of the frames.
        stride: The ticks from one frame to the next.
        words: The text that columns such as "kind", "label" and "alert" index.
    """

    times_s: Floats
    stride: int
    words: list[str]
    tables: dict[str, dict[str, Floats]]


class TimelineBuilder:
    """Collects the rows of each tick in turn."""

    def __init__(self) -> None:
        self._times_s: list[float] = []
        self._words: dict[str, int] = {}
        # The last column of a batch is its tick.
        self._batches = {it: [np.empty((0, len(COLUMNS[it].split()) + 1))] for it in COLUMNS}
        self._stride, self._rows, self._most_rows = 1, 0, MOST_ROWS

    def begin(self, time_s: float) -> None:
        """Starts a tick."""
        if self._rows > self._most_rows:
            self._make_room()
        last, memory = len(self._times_s) - 1, self._batches["memory"]
        # Until now, that tick might have been the run's last.
        if last % self._stride and len(memory) > 1 and memory[-1][0, -1] == last:
            self._rows -= len(memory.pop())
        self._times_s.append(time_s)

    def add(self, table: str, *columns: ArrayLike) -> None:
        """In the order of `COLUMNS`, of which one array may give several."""
        ticks = np.full(len(columns[0]), len(self._times_s) - 1.0)  # type: ignore[arg-type]
        if len(ticks):
            self._batches[table].append(np.column_stack([*columns, ticks]))
            self._rows += len(ticks)

    def add_gone(self, table: str, *keys: Ints) -> None:
        """Ends what the rows with these keys have said."""
        if len(keys[0]):
            width = len(COLUMNS[table].split()) - len(keys)
            self.add(table, *keys, np.full((len(keys[0]), width), np.nan))

    def words(self, texts: ArrayLike) -> list[int]:
        """The index of each text."""
        return [self._words.setdefault(it, len(self._words)) for it in np.ravel(texts)]

    def _make_room(self) -> None:
        self._thin()
        while self._rows > _SHARE_LEFT * self._most_rows and self._stride < len(self._times_s):
            before, self._stride = self._rows, 2 * self._stride
            self._thin()
            # Events and short sounds cannot be thinned.
            if self._rows > (1 + _SHARE_LEFT) / 2 * before:
                self._most_rows = max(self._most_rows, round(self._rows / _SHARE_LEFT) + 1)

    def _frames(self, rows: Floats) -> Floats:
        return np.ceil(rows[:, -1] / self._stride)

    def _thin(self) -> None:
        """Leaves one batch in each table, sorted, with only the rows that some frame shows."""
        for table, batches in self._batches.items():
            rows = np.concatenate(batches)
            if table == "memory":
                ticks = rows[:, -1]
                rows = rows[(ticks % self._stride == 0) | (ticks == len(self._times_s) - 1)]
            width = KEY_WIDTHS[table]
            rows = rows[np.lexsort([rows[:, -1], *rows[:, :width].T[::-1]])]
            if table not in ("memory", "events") and len(rows):
                slots = np.column_stack([rows[:, :width], self._frames(rows)])
                rows = rows[np.append((slots[1:] != slots[:-1]).any(axis=1), True)]
            batches[:] = [rows]
        self._rows = sum(len(it[0]) for it in self._batches.values())

    def finish(self) -> Timeline:
        """The whole timeline."""
        self._thin()
        tables = {
            table: dict(zip(COLUMNS[table].split(), rows.T, strict=False))
            | {"frame": self._frames(rows)}
            for table, (rows,) in self._batches.items()
        }
        count = len(self._times_s)
        ticks = np.minimum(np.arange(0, count + self._stride - 1, self._stride), count - 1)
        return Timeline(np.array(self._times_s)[ticks], self._stride, list(self._words), tables)
