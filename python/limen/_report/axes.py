"""The axes in which runs are drawn: metres, with +X to the right of a map, +Y up it and +Z up."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limen._base.arrays import Floats

# For each frame, where its x, y and z axes point. A map then looks as in that engine's top view.
_AXES = {
    "ros": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "unreal": [(1, 0, 0), (0, -1, 0), (0, 0, 1)],
    "unity": [(1, 0, 0), (0, 0, 1), (0, 1, 0)],
    "godot": [(1, 0, 0), (0, 0, 1), (0, -1, 0)],
}
_FORWARDS = {"ros": (1, 0, 0), "unreal": (1, 0, 0), "unity": (0, 0, 1), "godot": (0, 0, -1)}


class MapAxes:
    """Converts from one frame.

    Attributes:
        forward: The frame's forward, in its own axes.
        up: Its up.
        metre: A metre, in its unit.
    """

    def __init__(self, frame: str) -> None:
        self.frame, self.metre = frame, 100.0 if frame == "unreal" else 1.0
        self._turn = np.array(_AXES[frame], float)
        self.forward, self.up = np.array(_FORWARDS[frame], float), self._turn[:, 2]

    def points(self, points: ArrayLike) -> Floats:
        """Positions, in metres."""
        return self.directions(points) / self.metre

    def directions(self, vectors: ArrayLike) -> Floats:
        """Vectors, with their lengths unchanged."""
        turned: Floats = np.asarray(vectors, float) @ self._turn
        return turned

    def headings(self, vectors: Floats) -> Floats:
        """In degrees from +X, anticlockwise as seen from above."""
        turned = vectors if self.frame == "ros" else self.directions(vectors)
        return np.asarray(np.degrees(np.arctan2(turned[..., 1], turned[..., 0])))


def filled(column: NDArray[Any], default: ArrayLike) -> Floats:
    """An optional column of vectors, with the `default` in each row that has none."""
    return np.array([default if it is None else it for it in column], float).reshape(-1, 3)
