"""A level from above, in any frame."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import limen
from limen._base.arrays import Floats
from limen.plots._matplotlib import Axes, LineCollection

# These three are Limen's own. Walls are cut at this height, which shows their doorways.
_SECTION_M = 0.8
# Without a scene, a map reaches this far from its centre.
_OPEN_SPACE_M = 100.0
_MOST_CELLS = 1000


@dataclass(frozen=True)
class _View:
    """The axes that run across the page, up it and out of it."""

    across: int
    along: int
    up: int
    # Whether the second runs down the page, as it must for the plan not to be a mirror image.
    is_flipped: bool = False
    unit: str = "m"
    per_metre: float = 1.0


_VIEWS = {
    "ros": _View(across=0, along=1, up=2),
    "unreal": _View(across=0, along=1, up=2, is_flipped=True, unit="cm", per_metre=100),
    "unity": _View(across=0, along=2, up=1),
    "godot": _View(across=0, along=2, up=1, is_flipped=True),
}


class Plan:
    """A grid of square cells on a flat floor."""

    def __init__(
        self,
        frame: str,
        scene: limen.Scene | None,
        centre: Floats,
        extent: ArrayLike | None,
        floor: float,
        cells: int,
    ) -> None:
        if not isinstance(scene, limen.Scene | None):
            raise limen.InvalidInput("scene: must be one Scene, or None")
        if not (isinstance(cells, int | np.integer) and 2 <= cells <= _MOST_CELLS):
            raise limen.InvalidInput(f"cells: must be a whole number from 2 to {_MOST_CELLS}")
        if not (isinstance(floor, int | float | np.number) and np.isfinite(floor)):
            raise limen.InvalidInput("floor: must be a finite number")
        self._frame, self._view, self._scene, self._floor = frame, _VIEWS[frame], scene, floor
        self._flat = [self._view.across, self._view.along]
        spans = self._spans(centre, extent)
        side = np.ptp(spans, axis=1).max() / cells
        self._edges = [
            np.linspace(low, high, max(round((high - low) / side), 1) + 1) for low, high in spans
        ]

    def _spans(self, centre: Floats, extent: Any) -> Floats:
        if extent is None and self._scene is not None:
            extent = self._scene.bounds(self._frame)[:, self._flat].T
        elif extent is None:
            extent = (
                centre[self._flat, None] + np.array([-1, 1]) * _OPEN_SPACE_M * self._view.per_metre
            )
        problem = (
            "extent: must be (low, high, low, high) on the two level axes, each low below its high"
        )
        try:
            spans = np.asarray(extent, float).reshape(2, 2)
        except (TypeError, ValueError) as error:
            raise limen.InvalidInput(problem) from error
        if not (np.isfinite(spans).all() and (spans[:, 0] < spans[:, 1]).all()):
            raise limen.InvalidInput(problem)
        return spans

    def points(self, height_m: float) -> Floats:
        """The middle of each cell, at this height above the floor."""
        across, along = np.meshgrid(*[(edges[1:] + edges[:-1]) / 2 for edges in self._edges])
        points = np.full((across.size, 3), self._floor + height_m * self._view.per_metre)
        points[:, self._flat] = np.column_stack([across.ravel(), along.ravel()])
        return points

    def paint(self, ax: Axes, values: Floats, **style: Any) -> Any:
        """Colours each cell by its value and draws the walls. Gives the colour bar."""
        view, (across, along) = self._view, self._edges
        mesh = ax.pcolormesh(
            across, along, values.reshape(len(along) - 1, -1), rasterized=True, **style
        )
        if self._scene is not None:
            walls = self._walls(self._scene.triangles(self._frame))
            ax.add_collection(LineCollection(list(walls), colors="black", linewidths=0.8))
        ax.set_xlim(across[0], across[-1])
        ax.set_ylim((along[-1], along[0]) if view.is_flipped else (along[0], along[-1]))
        ax.set_xlabel(f"{'xyz'[view.across]} ({view.unit})")
        ax.set_ylabel(f"{'xyz'[view.along]} ({view.unit})")
        ax.set_aspect("equal")
        return ax.figure.colorbar(mesh, ax=ax)

    def mark(self, ax: Axes, points: Floats, **style: Any) -> None:
        """Draws a marker at each point."""
        ax.plot(*points[:, self._flat].T, linestyle="", markeredgecolor="black", **style)

    def _walls(self, triangles: Floats) -> Floats:
        """The segment in which each triangle crosses the height of the section."""
        heights = triangles[..., self._view.up] - self._floor - _SECTION_M * self._view.per_metre
        ends, end_heights = np.roll(triangles, 1, axis=1), np.roll(heights, 1, axis=1)
        # A triangle has either two such edges or none.
        crosses = (heights > 0) != (end_heights > 0)
        shares = heights[crosses] / (heights - end_heights)[crosses]
        points = triangles[crosses] + shares[:, None] * (ends - triangles)[crosses]
        return np.asarray(points[:, self._flat].reshape(-1, 2, 2))
