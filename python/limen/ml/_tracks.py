"""The numbers by which each agent tells things apart, in place of their ids."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from limen._base.arrays import Ints

# A key is an agent's id, and then the three numbers of a feature set's `identity`.
KEY_WIDTH = 4


class Tracks:
    """Each agent counts from 1. A thing keeps its number while it is in every call of `number`."""

    def __init__(self) -> None:
        self._keys: Ints = np.empty((0, KEY_WIDTH), np.int64)
        self._numbers: Ints = np.empty(0, np.int64)
        self._counts: dict[int, int] = {}

    def reset(self, agents: Iterable[int] | None) -> None:
        """Starts again, for these agents or for all."""
        ids = list(self._counts if agents is None else agents)
        for agent in ids:
            self._counts.pop(agent, None)
        kept = ~np.isin(self._keys[:, 0], ids)
        self._keys, self._numbers = self._keys[kept], self._numbers[kept]

    def number(self, agents: Ints, keys: Ints) -> Ints:
        """The number for each key, which is all that `agents` now know. Others keep theirs.

        New things are numbered in the order in which they first come in `keys`.
        """
        old = len(self._keys)
        rows = np.concatenate([self._keys, keys])
        # The sort is stable, so each thing's first row is its old one, if it has one.
        order = np.lexsort(rows.T)
        is_first = np.ones(len(rows), bool)
        is_first[1:] = (rows[order[1:]] != rows[order[:-1]]).any(axis=1)
        firsts, things = order[is_first], np.empty(len(rows), np.int64)
        things[order] = np.cumsum(is_first) - 1

        numbers = np.concatenate([self._numbers, np.zeros(len(keys), np.int64)])
        new = np.sort(firsts[firsts >= old])
        for row, agent in zip(new.tolist(), rows[new, 0].tolist(), strict=True):
            numbers[row] = self._counts[agent] = self._counts.get(agent, 0) + 1

        is_kept = ~np.isin(rows[firsts, 0], agents)
        is_kept[things[old:]] = True
        self._keys, self._numbers = rows[firsts[is_kept]], numbers[firsts[is_kept]]
        return numbers[firsts[things[old:]]]
