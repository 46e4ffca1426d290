"""Turns results into arrays of fixed shape."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

import limen
from limen._base.arrays import Floats, Ints
from limen._base.errors import InvalidInput
from limen.ml._features import FEATURE_SETS, FeatureSet

Result = limen.Table | limen.Tick
Arrays = dict[str, NDArray[Any]]

# Limen's own limit.
_MOST_SLOTS = 4096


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
        self._tracks: dict[int, dict[Hashable, int]] = {}
        self._counts: dict[int, int] = {}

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
        for agent in list(self._counts) if agents is None else agents:
            self._tracks.pop(agent, None)
            self._counts.pop(agent, None)

    def observe(self, agents: limen.Agents, *results: Result) -> Arrays:
        """The arrays for one moment. Their first axis follows the rows of `agents`.

        Each kind of result gives `name`, with the shape (agents, slots, features); `name_mask`,
        true for the slots in use; `name_dropped`, the rows that had no slot; and, where things
        can be followed over time, `name_track`. Unused slots are zero.
        """
        if not isinstance(agents, limen.Agents):
            raise InvalidInput(f"agents: must be Agents, not {type(agents).__name__}")
        tables = _tables(results)
        agent_rows = {id: row for row, id in enumerate(agents.id.tolist())}
        tracks: dict[int, dict[Hashable, int]] = {id: {} for id in agent_rows}
        arrays: Arrays = {}
        for kind, feature_set in FEATURE_SETS.items():
            if kind in tables:
                arrays |= self._arrays(feature_set, tables[kind], agents, agent_rows, tracks)
        self._tracks |= tracks
        return arrays

    def _arrays(
        self,
        feature_set: FeatureSet,
        table: limen.Table,
        agents: limen.Agents,
        agent_rows: dict[int, int],
        tracks: dict[int, dict[Hashable, int]],
    ) -> Arrays:
        known = np.isin(table["agent"], agents.id)
        table = table[known & feature_set.perceived(table) if feature_set.perceived else known]
        owners = np.array([agent_rows[id] for id in table["agent"].tolist()], np.int64)
        values = self._values(feature_set, table, agents.position[owners])
        order = _ranked(feature_set, owners, values)
        owners, values = owners[order], values[order]
        ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
        shape = len(agents), 1 if feature_set.is_single else self._slots
        fits = ranks < shape[1]

        def padded(rows: NDArray[Any], dtype: type) -> NDArray[Any]:
            array: NDArray[Any] = np.zeros(shape + rows.shape[1:], dtype)
            array[owners[fits], ranks[fits]] = rows[fits]
            return array

        arrays = {
            feature_set.name: padded(values, np.float32),
            f"{feature_set.name}_mask": padded(fits, np.bool_),
            f"{feature_set.name}_dropped": np.bincount(owners[~fits], minlength=len(agents)).astype(
                np.int64
            ),
        }
        if feature_set.identity:
            things, ids = feature_set.identity(table), table["agent"].tolist()
            numbers = [self._track(ids[row], things[row], tracks) for row in order]
            arrays[f"{feature_set.name}_track"] = padded(np.array(numbers), np.int64)
        return arrays

    def _values(self, feature_set: FeatureSet, table: limen.Table, eyes: Floats) -> Floats:
        if not len(table):
            return np.zeros((0, len(self._features(feature_set))))
        hot = [table[label] == word for label in feature_set.labels for word in self._words[label]]
        return np.column_stack([feature_set.values(table, eyes), *hot])

    def _track(self, agent: int, thing: Hashable, tracks: dict[int, dict[Hashable, int]]) -> int:
        number = tracks[agent].get(thing) or self._tracks.get(agent, {}).get(thing)
        if number is None:
            number = self._counts[agent] = self._counts.get(agent, 0) + 1
        tracks[agent][thing] = number
        return number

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
    return np.lexsort((*values.T, -first if feature_set.order.startswith("-") else first, owners))
