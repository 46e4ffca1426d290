"""One comparison of the model with people."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from limen._base.arrays import Floats


@dataclass(frozen=True)
class Tolerance:
    """The larger of an amount in the check's unit, and a share of the human value.

    Every tolerance is Limen's own.
    """

    amount: float = 0.0
    share: float = 0.0


@dataclass(frozen=True)
class Point:
    """One condition: where it lies along the check's axis, and in which series.

    The model's value is infinite where it perceives nothing at all.
    """

    at: float | str
    human: float
    model: float
    series: str = ""


@dataclass(frozen=True)
class Check:
    """A row of the table, and a panel of the figure.

    The kind is "input" where the human values went into the model, "fit" where constants were
    tuned to them, and "independent" where neither is so.
    """

    name: str
    source: str
    kind: Literal["independent", "fit", "input"]
    unit: str
    tolerance: Tolerance
    axis: str
    points: Sequence[Point]
    log_axis: bool = False

    @property
    def errors(self) -> Floats:
        """The model's value less people's."""
        return np.array([point.model - point.human for point in self.points])

    @property
    def misses(self) -> list[Point]:
        """The points outside the tolerance."""
        amount, share = self.tolerance.amount, self.tolerance.share
        return [
            point
            for point, error in zip(self.points, self.errors, strict=True)
            if not abs(error) <= max(amount, share * abs(point.human))
        ]
