"""The patch that a laboratory shows, and the search for its threshold."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

import limen
from limen._cli.validation.check import Tolerance

THRESHOLDS = Tolerance(amount=0.3)
"""A factor of two."""
REFLECTANCE = 0.2
"""Of Limen's ordinary background. It turns a luminance into an illuminance."""
# These two are Limen's own.
_DISTANCE_M = 10.0
_BISECTIONS = 16


@dataclass(frozen=True)
class Patch:
    """A square on a background of `cd_m2`, and who looks at it. By default that is a searcher."""

    side_deg: float
    cd_m2: float
    off_axis_deg: float = 0.0
    age: float = 25.0
    threshold_factor: float = 1.0

    @property
    def _side_m(self) -> float:
        return float(2 * _DISTANCE_M * np.tan(np.radians(self.side_deg) / 2))

    def observer(self) -> limen.Agents:
        angle = np.radians(self.off_axis_deg)
        return limen.Agents(
            (0, 0, self._side_m / 2),
            gaze=(np.cos(angle), np.sin(angle), 0),
            id=0,
            age=self.age,
            threshold_factor=self.threshold_factor,
        )

    def entity(self, **look: Any) -> limen.Entities:
        return limen.Entities((_DISTANCE_M, 0, 0), (0, self._side_m, self._side_m), id=0, **look)

    def environment(self) -> limen.Environment:
        return limen.Environment(np.pi * self.cd_m2 / REFLECTANCE, visual_range=1e9)

    def level(self, engine: limen.Engine, **look: Any) -> int:
        """`look` holds arguments of `Entities`."""
        arguments = self.observer(), self.entity(**look), None, self.environment()
        return int(engine.see(*arguments, predictable=True).level.max(initial=0))

    def log_threshold(self, engine: limen.Engine, clutter: float = 0.0) -> float:
        """Of the least contrast at which it is detected."""
        return least_log(lambda it: self.level(engine, contrast=it, clutter=clutter) > 0, -3, 5)


def side_deg(diameter_arcmin: float) -> float:
    """Of a square with a disc's area."""
    return float(diameter_arcmin / 60 * np.sqrt(np.pi) / 2)


def least_log(is_enough: Callable[[float], bool], low: float, high: float) -> float:
    """Bisects between two logarithms for the least value that is enough. Infinite if none is."""
    if not is_enough(10**high):
        return np.inf
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_enough(10**middle) else (middle, high)
    return high
