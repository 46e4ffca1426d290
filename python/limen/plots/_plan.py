"""A level from above, in any frame."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import limen
from limen._base.arrays import Floats
from limen._engine.ground import Ground
from limen.plots._matplotlib import Axes, LineCollection

# These are all Limen's own. Walls are cut at this height, which shows their doorways.
_SECTION_M = 0.8
# Without a scene, a map reaches this far from its centre.
_OPEN_SPACE_M = 100.0
_MOST_CELLS = 1000
# On uneven ground, a face is a wall if the cosine of its slope is below this: about 75 degrees.
_WALL_COSINE = 0.25
# The ground at a wall's foot is looked for this far to each side.
_BESIDE_M = 0.05
# Ground gets contour lines if it rises by more than this, on slopes between these two.
_RELIEF_M = 5.0
_FLAT_SLOPE, _SHEER_SLOPE = 0.001, 2.0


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
    """A grid of square cells over the ground."""

    def __init__(
        self,
        engine: limen.Engine,
        scene: limen.Scene | list[limen.Scene] | None,
        centre: Floats,
        *,
        extent: ArrayLike | None,
        floor: float,
        on_ground: bool,
        cells: int,
    ) -> None:
        scenes = scene if isinstance(scene, list) else [] if scene is None else [scene]
        if not all(isinstance(it, limen.Scene) for it in scenes):
            raise limen.InvalidInput("scene: must be one Scene, a list of them, or None")
        if not (isinstance(cells, int | np.integer) and 2 <= cells <= _MOST_CELLS):
            raise limen.InvalidInput(f"cells: must be a whole number from 2 to {_MOST_CELLS}")
        if not (isinstance(floor, int | float | np.number) and np.isfinite(floor)):
            raise limen.InvalidInput("floor: must be a finite number")
        self._frame, self._view = engine.frame, _VIEWS[engine.frame]
        self._scenes, self._floor = scenes, floor
        self._ground = Ground(engine, scenes, floor) if on_ground and scenes else None
        self._flat = [self._view.across, self._view.along]
        spans = self._spans(centre, extent)
        side = np.ptp(spans, axis=1).max() / cells
        self._edges = [
            np.linspace(low, high, max(round((high - low) / side), 1) + 1) for low, high in spans
        ]
        self._middles = [(edges[1:] + edges[:-1]) / 2 for edges in self._edges]
        across, along = np.meshgrid(*self._middles)
        self._feet = np.zeros((across.size, 3))
        self._feet[:, self._flat] = np.column_stack([across.ravel(), along.ravel()])
        self._feet[:, self._view.up] = self._ground_heights(self._feet)

    def _ground_heights(self, places: Floats) -> Floats:
        if self._ground is None:
            return np.full(len(places), self._floor, float)
        return np.nan_to_num(self._ground.standing(places), nan=self._floor)

    def _spans(self, centre: Floats, extent: Any) -> Floats:
        if extent is None and self._scenes:
            corners = np.concatenate([it.bounds(self._frame) for it in self._scenes])[:, self._flat]
            extent = np.column_stack([corners.min(axis=0), corners.max(axis=0)])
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
        """The middle of each cell, at this height above the ground."""
        points = self._feet.copy()
        points[:, self._view.up] += height_m * self._view.per_metre
        return points

    def paint(self, ax: Axes, values: Floats, **style: Any) -> Any:
        """Colours each cell by its value and draws walls and contours. Gives the colour bar."""
        view, (across, along) = self._view, self._edges
        mesh = ax.pcolormesh(
            across, along, values.reshape(len(along) - 1, -1), rasterized=True, **style
        )
        if built := [it.triangles(self._frame) for it in self._scenes if not it._is_heightmap]:
            walls = self._walls(np.concatenate(built))
            ax.add_collection(LineCollection(list(walls), colors="black", linewidths=0.8))
        self._draw_contours(ax)
        ax.set_xlim(across[0], across[-1])
        ax.set_ylim((along[-1], along[0]) if view.is_flipped else (along[0], along[-1]))
        ax.set_xlabel(f"{'xyz'[view.across]} ({view.unit})")
        ax.set_ylabel(f"{'xyz'[view.along]} ({view.unit})")
        ax.set_aspect("equal")
        return ax.figure.colorbar(mesh, ax=ax)

    def _draw_contours(self, ax: Axes) -> None:
        """Of slopes only. At a step from one storey to another, all the lines would coincide."""
        across, along = self._middles
        heights = self._feet[:, self._view.up].reshape(len(along), len(across))
        if min(heights.shape) > 1:
            slopes = np.hypot(*np.gradient(heights, along, across))
            is_slope = (slopes > _FLAT_SLOPE) & (slopes < _SHEER_SLOPE)
            if is_slope.any() and np.ptp(heights[is_slope]) > _RELIEF_M * self._view.per_metre:
                smooth = np.ma.array(heights, mask=slopes >= _SHEER_SLOPE)
                ax.contour(across, along, smooth, colors="#555555", linewidths=0.4)

    def mark(self, ax: Axes, points: Floats, **style: Any) -> None:
        """Draws a marker at each point."""
        ax.plot(*points[:, self._flat].T, linestyle="", markeredgecolor="black", **style)

    def _walls(self, triangles: Floats) -> Floats:
        """Where upright faces are cut, a little above the ground on either side of them."""
        view = self._view
        if self._ground is None:
            return self._section(triangles, np.array([self._floor]))
        a, b, c = triangles.swapaxes(0, 1)
        normals = np.cross(b - a, c - a)
        sizes = np.linalg.norm(normals, axis=1)
        is_wall = np.abs(normals[:, view.up]) < _WALL_COSINE * sizes
        walls = triangles[is_wall]
        aside = _BESIDE_M * view.per_metre * normals[is_wall] / sizes[is_wall, None]
        front, back = (self._ground_heights(walls.mean(axis=1) + it) for it in (aside, -aside))
        differs = np.abs(front - back) > _SECTION_M * view.per_metre
        feet = np.append(np.minimum(front, back), np.maximum(front, back)[differs])
        return self._section(np.concatenate([walls, walls[differs]]), feet)

    def _section(self, triangles: Floats, feet: Floats) -> Floats:
        """The segment in which each triangle crosses the height of the section over its feet."""
        heights = triangles[..., self._view.up] - feet[:, None] - _SECTION_M * self._view.per_metre
        ends, end_heights = np.roll(triangles, 1, axis=1), np.roll(heights, 1, axis=1)
        # A triangle has either two such edges or none.
        crosses = (heights > 0) != (end_heights > 0)
        shares = heights[crosses] / (heights - end_heights)[crosses]
        points = triangles[crosses] + shares[:, None] * (ends - triangles)[crosses]
        return np.asarray(points[:, self._flat].reshape(-1, 2, 2))
