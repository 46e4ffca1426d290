"""Turns results into arrays of fixed shape."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import limen
from limen._base.arrays import Floats, Ints
from limen._base.errors import InvalidInput
from limen.ml._features import FEATURE_SETS, FeatureSet
from limen.ml._tracks import KEY_WIDTH, Tracks

Result = limen.Table | limen.Tick
Arrays = dict[str, NDArray[Any]]

# Limen's own limit.
_MOST_SLOTS = 4096


class _Slots:
    """Where rows go in a padded array. `owners` has each row's agent, in order."""

    def __init__(self, owners: Ints, agents: int, slots: int) -> None:
        ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
        self.fits, self._owners, self._shape = ranks < slots, owners, (agents, slots)
        self._places = owners[self.fits], ranks[self.fits]

    def padded(self, rows: NDArray[Any], dtype: type) -> NDArray[Any]:
        array: NDArray[Any] = np.zeros(self._shape + rows.shape[1:], dtype)
        array[self._places] = rows[self.fits]
        return array

    def dropped(self) -> Ints:
        return np.bincount(self._owners[~self.fits], minlength=self._shape[0]).astype(np.int64)


class Observer:
    """Gives each agent's percepts as padded arrays, with nothing in them that it could not know.

    In place of ids, each agent numbers things from 1 as it comes to perceive them. A thing keeps
    its number for as long as it is in every call of `observe`, whether perceived or remembered.

    Args:
        slots: Rows for each agent in each array.
        kinds: Each adds a feature that is 1 where a thing has been recognised as that kind.
        teams: The same, for a thing's team.
    """

    def __init__(
        self, slots: int = 8, *, kinds: Iterable[str] = (), teams: Iterable[str] = ()
    ) -> None:
        if not (hasattr(slots, "__index__") and 1 <= slots <= _MOST_SLOTS):
            raise InvalidInput(
                f"slots: must be a whole number from 1 to {_MOST_SLOTS}, not {slots!r}"
            )
        self._slots = slots
        self._words = {"kind": _words(kinds), "team": _words(teams)}
        self._tracks = Tracks()

    @property
    def features(self) -> dict[str, list[str]]:
        """For each array, the names along its last axis."""
        return {
            feature_set.name: self._features(feature_set) for feature_set in FEATURE_SETS.values()
        }

    def _features(self, feature_set: FeatureSet) -> list[str]:
        return [
            *feature_set.features,
            *(f"{it}={word}" for it in feature_set.labels for word in self._words[it]),
        ]

    def reset(self, agents: Iterable[int] | None = None) -> None:
        """Starts the track numbers again, for the agents with these ids or for all."""
        self._tracks.reset(agents)

    def observe(self, agents: limen.Agents, *results: Result) -> Arrays:
        """The arrays for one moment. Their first axis follows the rows of `agents`.

        Each kind of result gives `name`, with the shape (agents, slots, features); `name_mask`,
        true for the slots in use; `name_dropped`, the rows that had no slot; and, where things
        can be followed over time, `name_track`. Unused slots are zero.
        """
        if not isinstance(agents, limen.Agents):
            raise InvalidInput(f"agents: must be Agents, not {type(agents).__name__}")
        tables, by_id = _tables(results), np.argsort(agents.id)
        arrays: Arrays = {}
        tracked: list[tuple[str, _Slots, Ints]] = []
        for kind, feature_set in FEATURE_SETS.items():
            if kind not in tables:
                continue
            table, name = tables[kind], feature_set.name
            rows, owners, values = self._ranked_rows(feature_set, table, agents, by_id)
            slots = _Slots(owners, len(agents), 1 if feature_set.is_single else self._slots)
            arrays[name] = slots.padded(values, np.float32)
            arrays[f"{name}_mask"] = slots.padded(slots.fits, np.bool_)
            arrays[f"{name}_dropped"] = slots.dropped()
            if feature_set.identity:
                keys = np.column_stack([table["agent"][rows], feature_set.identity(table)[rows]])
                tracked.append((f"{name}_track", slots, keys))
        every_key = [np.empty((0, KEY_WIDTH), np.int64), *(keys for *_, keys in tracked)]
        numbers = self._tracks.number(agents.id, np.concatenate(every_key))
        for name, slots, keys in tracked:
            arrays[name], numbers = (
                slots.padded(numbers[: len(keys)], np.int64),
                numbers[len(keys) :],
            )
        return arrays

    def _ranked_rows(
        self, feature_set: FeatureSet, table: limen.Table, agents: limen.Agents, by_id: Ints
    ) -> tuple[Ints, Ints, Floats]:
        """The rows that `agents` know of, in order; and the agent's row and features of each."""
        if not (len(table) and len(agents)):
            none = np.empty(0, np.int64)
            return none, none, np.zeros((0, len(self._features(feature_set))))
        owners = by_id.take(np.searchsorted(agents.id[by_id], table["agent"]), mode="clip")
        is_known = agents.id[owners] == table["agent"]
        if feature_set.perceived:
            is_known &= feature_set.perceived(table)
        rows = np.flatnonzero(is_known)
        values = self._values(feature_set, table, agents.position[owners])[rows]
        order = _ranked(feature_set, owners[rows], values)
        return rows[order], owners[rows[order]], values[order]

    def _values(self, feature_set: FeatureSet, table: limen.Table, eyes: Floats) -> Floats:
        hot = [table[label] == word for label in feature_set.labels for word in self._words[label]]
        return np.column_stack([feature_set.values(table, eyes), *hot])

    def __repr__(self) -> str:
        return f"Observer({self._slots}, kinds={self._words['kind']}, teams={self._words['team']})"


def _words(words: Iterable[str]) -> list[str]:
    return [words] if isinstance(words, str) else [str(word) for word in words]


def _tables(results: Iterable[Result]) -> dict[type, limen.Table]:
    tables: dict[type, limen.Table] = {}
    for result in results:
        if isinstance(result, limen.Tick):
            parts = [it for it in vars(result).values() if type(it) in FEATURE_SETS]
        elif type(result) in FEATURE_SETS:
            parts = [result]
        else:
            allowed = ", ".join(kind.__name__ for kind in FEATURE_SETS)
            raise InvalidInput(f"results: must be Tick, {allowed}, not {type(result).__name__}")
        for table in parts:
            if tables.setdefault(type(table), table) is not table:
                raise InvalidInput(f"results: holds {type(table).__name__} twice")
    return tables


def _ranked(feature_set: FeatureSet, owners: Ints, values: Floats) -> NDArray[np.intp]:
    """The order of the rows. Ties are broken by features, since an order by id would leak ids."""
    if not feature_set.order:
        return np.argsort(owners, kind="stable")
    first = values[:, feature_set.features.index(feature_set.order.lstrip("-"))]
    first = -first if feature_set.order.startswith("-") else first
    order = np.lexsort((first, owners))
    # Sorting by every feature is slow, and few rows need it.
    is_tie = (np.diff(owners[order]) == 0) & (first[order[1:]] == first[order[:-1]])
    if is_tie.any():
        tied = np.flatnonzero(np.append(is_tie, False) | np.append(False, is_tie))
        rows = order[tied]
        order[tied] = rows[np.lexsort((*values[rows].T, first[rows], owners[rows]))]
    return order
