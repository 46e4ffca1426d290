"""Finds the rows that differ from the last ones with their keys."""

from __future__ import annotations

import numpy as np

from limen._base.arrays import Bools, Floats, Ints

_LOW_BITS = 32


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One key for each pair of numbers."""
    return (first << _LOW_BITS) | second


def pairs_of(keys: Ints) -> tuple[Ints, Ints]:
    """Undoes `pair_keys`."""
    return keys >> _LOW_BITS, keys & (2**_LOW_BITS - 1)


class Changes:
    """Keeps the last values of each key.

    Attributes:
        keys: Those that it holds, in order.
        times_s: When each was last given.
    """

    def __init__(self, width: int) -> None:
        self.keys: Ints = np.empty(0, np.int64)
        self.times_s: Floats = np.empty(0)
        # Values are compared by their bits, so that NaN equals NaN.
        self._bits: Ints = np.empty((0, width), np.int64)

    def update(self, keys: Ints, values: Floats, time_s: float) -> Bools:
        """Whether each row is new or has changed. No key may come twice."""
        bits = np.ascontiguousarray(values, float).view(np.int64)
        places = np.searchsorted(self.keys, keys)
        is_new = self.keys.take(places, mode="clip") != keys if len(self.keys) else places == 0
        if is_new.any():
            added = np.sort(keys[is_new])
            before = np.searchsorted(self.keys, added)
            self.keys = np.insert(self.keys, before, added)
            self.times_s = np.insert(self.times_s, before, time_s)
            self._bits = np.insert(self._bits, before, 0, axis=0)
            places = np.searchsorted(self.keys, keys)
        is_news: Bools = is_new | (self._bits[places] != bits).any(axis=1)
        self._bits[places[is_news]], self.times_s[places] = bits[is_news], time_s
        return is_news

    def drop(self, chosen: Bools) -> Ints:
        """Forgets the chosen ones of `keys`, and gives them."""
        dropped = self.keys[chosen]
        if len(dropped):
            kept = ~chosen
            self.keys, self.times_s = self.keys[kept], self.times_s[kept]
            self._bits = self._bits[kept]
        return dropped
