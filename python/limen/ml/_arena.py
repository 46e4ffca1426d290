"""Where people can walk in a level, found by casting rays at its floors and walls."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

import limen
from limen._base.arrays import Bools, Floats
from limen._base.errors import InvalidInput
from limen._world.blocks import block_scene

UP = np.array([0.0, 0.0, 1.0])
# All of these numbers are Limen's own.
# A player's radius and height, and the highest step that it can take up or down.
_BODY_RADIUS_M = 0.3
_HEAD_M = 1.8
_STEP_M = 0.5
# Rays start this far above a surface, so as not to hit it.
_CLEARANCE_M = 0.05
# A triangle is a floor if the cosine of its slope is above this: about 26 degrees.
_FLOOR_COSINE = 0.9
_GROUND_THICKNESS_M = 0.2
_CELL_M = 1.0
_NEIGHBOURS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]) * _CELL_M
_STARTS_TRIED = 12
_FEWEST_CELLS = 16


def yard() -> limen.Scene:
    """24 m square, with a wall round it, screens and crates."""
    walls = [
        (-12.3, -12.3, -12, 12.3),
        (12, -12.3, 12.3, 12.3),
        (-12, -12.3, 12, -12),
        (-12, 12, 12, 12.3),
    ]
    screens = [
        (-7, 3.4, 1, 3.7),
        (4.4, -8, 4.7, 2),
        (-5.7, -8, -5.4, -2),
        (5.4, 5.4, 7.6, 7.6),
        (-1.6, -5.6, 0.6, -3.4),
    ]
    blocks = [((x0, y0, 0), (x1, y1, 2.5)) for x0, y0, x1, y1 in walls + screens]
    return block_scene(
        [((-13, -13, -0.2), (13, 13, 0)), *blocks], ["ground"] + ["brick"] * len(blocks)
    )


class Arena:
    """The part of a level that can be walked to within `radius_m` of one place.

    Attributes:
        cells: Places to stand, a metre apart, all of which can be reached from each other.
        scenes: The level, with ground under it if it has no floor of its own.
        solid: The same, but opaque throughout.
    """

    def __init__(
        self, engine: limen.Engine, level: limen.Scene, center: ArrayLike | None, radius_m: float
    ) -> None:
        self._engine, self._radius_m = engine, radius_m
        self.scenes = [level]
        self._survey(center)
        if len(self.cells) < _FEWEST_CELLS and center is None:
            low, high = level.bounds()
            margin = np.array([radius_m, radius_m, 0])
            slab = (low - margin - _GROUND_THICKNESS_M * UP, np.append(high[:2], low[2]) + margin)
            self.scenes.append(block_scene([slab], ["ground"]))
            self._survey(np.append(low[:2] - 1, low[2]))
        if len(self.cells) < _FEWEST_CELLS:
            raise InvalidInput(
                f"center: fewer than {_FEWEST_CELLS} square metres can be walked from there"
            )

    def _survey(self, center: ArrayLike | None) -> None:
        corners = np.concatenate([scene.triangles() for scene in self.scenes])
        # Glass stops people too, so the rays are cast in an opaque copy of the level.
        self.solid = limen.Scene(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3))
        self.center, self.cells = np.zeros(3), np.zeros((0, 3))
        for start in self._starts(corners) if center is None else [np.asarray(center, float)]:
            if len(cells := self._reachable(start)) > len(self.cells):
                self.center, self.cells = start, cells

    def _starts(self, corners: Floats) -> Floats:
        """Floors with head room, spread over the half of them that is nearest the middle."""
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        spots: Floats = corners[
            np.abs(normals[:, 2]) > _FLOOR_COSINE * np.linalg.norm(normals, axis=1)
        ].mean(axis=1)
        spots = spots[self._is_clear(spots + _CLEARANCE_M * UP, spots + _HEAD_M * UP)]
        if not len(spots):
            return spots
        nearest = np.argsort(
            np.linalg.norm(spots - np.median(spots, axis=0), axis=1), kind="stable"
        )
        ranks = np.unique(np.linspace(0, len(spots) // 2, _STARTS_TRIED, dtype=int))
        return np.asarray(spots[nearest[ranks]])

    def _reachable(self, start: Floats) -> Floats:
        """A flood fill over the cells, from `start`."""
        found: dict[tuple[int, ...], Floats] = {}
        frontier = start[None]
        while len(frontier):
            origins = np.repeat(frontier, len(_NEIGHBOURS), axis=0)
            ends, moved = self._step(origins, np.tile(_NEIGHBOURS, (len(frontier), 1)), start)
            cells = (
                np.round((ends[moved] - start) / (_CELL_M, _CELL_M, _HEAD_M)).astype(int).tolist()
            )
            fresh = {
                tuple(it): end
                for it, end in zip(cells, ends[moved], strict=True)
                if tuple(it) not in found
            }
            found |= fresh
            frontier = np.array(list(fresh.values()))
        return np.array(list(found.values())).reshape(-1, 3)

    def walk(self, feet: Floats, steps: Floats) -> Floats:
        """Where horizontal `steps` lead. One into a wall, off a drop or out of bounds fails."""
        return self._step(feet, steps, self.center)[0]

    def _step(self, feet: Floats, steps: Floats, center: Floats) -> tuple[Floats, Bools]:
        ends, lengths_m = feet + steps, np.linalg.norm(steps, axis=1, keepdims=True)
        reach = ends + _BODY_RADIUS_M * steps / np.maximum(lengths_m, 1e-9)
        knee, head = (_STEP_M + _CLEARANCE_M) * UP, _HEAD_M * UP
        segments = [
            (feet + knee, reach + knee),
            (feet + head, reach + head),
            (ends + knee, ends + head),
        ]
        origins, targets = np.concatenate(segments, axis=1)
        has_room = self._is_clear(origins, targets).reshape(len(segments), len(feet)).all(axis=0)
        floors_m = self._engine.ground_at(ends + knee, self.solid)[:, 2]
        has_floor = floors_m >= ends[:, 2] - knee[2]
        ends[has_floor, 2] = floors_m[has_floor]
        is_inside = np.linalg.norm((ends - center)[:, :2], axis=1) <= self._radius_m
        moved = has_room & has_floor & is_inside & (lengths_m[:, 0] > 0)
        return np.where(moved[:, None], ends, feet), moved

    def _is_clear(self, origins: Floats, targets: Floats) -> Bools:
        return self._engine.line_of_sight(origins, targets, self.solid)
