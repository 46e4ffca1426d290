"""Where people stand and walk in a level. Scenarios and maps share it.

The numbers are Limen's own.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from limen._base.arrays import Bools, Floats
from limen._engine.engine import Engine
from limen._world.scene import Scene

STEP_M = 0.3
"""The highest step that a walker takes."""
_HEAD_ROOM_M = 1.7
_WAIST_M = 1.0
# `ground_at` finds a surface again from 1 cm under it.
_THROUGH_M = 0.03
_MOST_LAYERS = 512
# A surface above the height wanted may be a ceiling, so it counts as this many times as far.
_RISE_COST = 2.0
# A surface is a roof or an upper storey if it has an underside. Near the height wanted it also
# needs a floor within a storey below, since a crate over a sky box has an underside too.
_THICKEST_SLAB_M = 1.0
_STOREY_M = 6.0
# A walk looks for the ground at each stride. A faster one takes longer strides.
_STRIDE_M = 0.25
_MOST_STRIDES = 64
# Faces count as walls where they show less than this share of their area from above.
_WALL_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Ground:
    """Answers in heights along the up axis of the engine's frame.

    Attributes:
        floor: The height at which people stand if they can, and if the level has no floor.
        blocks: The one of `scenes` that is made of blocks, if there is one.
        solids: The low and the high corner of each block in which no one can stand.
    """

    engine: Engine
    scenes: list[Scene]
    floor: float = 0.0
    blocks: Scene | None = None
    solids: Floats = field(default_factory=lambda: np.empty((0, 2, 3)))

    @cached_property
    def _up(self) -> int:
        return 1 if self.engine.frame in ("unity", "godot") else 2

    @cached_property
    def _metre(self) -> float:
        return 100.0 if self.engine.frame == "unreal" else 1.0

    @cached_property
    def terrain(self) -> list[Scene]:
        """Those of the scenes that are heightmaps."""
        return [it for it in self.scenes if it._is_heightmap]

    @cached_property
    def _span(self) -> tuple[float, float]:
        heights = [it.bounds(self.engine.frame)[:, self._up] for it in self.scenes]
        return (np.min(heights), np.max(heights)) if heights else (self.floor, self.floor)

    @cached_property
    def _is_walls_on_floor(self) -> bool:
        """Whether the level is buildings that stand at `floor`, with or without ground between.

        A roof with nothing under it is then a roof, and not a hill. The two are told apart at
        waist height, where a level has either walls or slopes.
        """
        waist = _WAIST_M * self._metre
        if self.terrain or not self.scenes or self._span[0] < self.floor - waist:
            return False
        corners = np.concatenate([it.triangles(self.engine.frame) for it in self.scenes])
        is_over = corners[..., self._up] > self.floor + waist
        a, b, c = corners[is_over.any(axis=1) & ~is_over.all(axis=1)].swapaxes(0, 1)
        areas = np.cross(b - a, c - a)
        from_above = np.abs(areas[:, self._up]).sum()
        return bool(from_above < _WALL_SHARE * np.linalg.norm(areas, axis=1).sum())

    def _at(self, points: Floats, heights: Floats | float) -> Floats:
        moved = np.array(points, float)
        moved[:, self._up] = heights
        return moved

    def _first_below(self, points: Floats, scenes: list[Scene]) -> Floats:
        return self.engine.ground_at(points, scenes)[:, self._up]

    def _topmost(self, points: Floats, scenes: list[Scene]) -> Floats:
        return self._first_below(self._at(points, self._span[1] + self._metre), scenes)

    def _below(self, points: Floats) -> Floats:
        """Like `ground_at`, with `floor` under buildings that have none of their own."""
        heights = self._first_below(points, self.scenes)
        is_missing = np.isnan(heights) & (points[:, self._up] >= self.floor)
        if is_missing.any() and self._is_walls_on_floor:
            heights[is_missing] = self.floor
        return heights

    def _is_in_solid(self, points: Floats) -> Bools:
        low, high = self.solids.swapaxes(0, 1)
        return np.asarray(((low < points[:, None]) & (points[:, None] < high)).all(2).any(1))

    def standing(self, points: Floats) -> Floats:
        """Where a person stands at each place, whatever its own height. NaN where there is nothing.

        That is the surface with head room that is nearest to the terrain, or else to `floor`. If
        it is a roof or an upper storey, it is the floor under that.
        """
        metre, rows = self._metre, np.arange(len(points))
        found, misfit, overhead = (np.full(len(points), it) for it in (np.nan, np.inf, np.inf))
        is_slab = np.zeros(len(points), bool)
        terrain = self._topmost(points, self.terrain)
        has_terrain = ~np.isnan(terrain)
        wanted = np.where(has_terrain, terrain, self.floor)
        # The search ends there, and so enters no cellar.
        last = wanted + np.where(has_terrain, _THROUGH_M, STEP_M) * metre
        start, through = max(self._span[1], self.floor) + metre, _THROUGH_M * metre
        for _ in range(_MOST_LAYERS):
            places = points[rows]
            heights = self._below(self._at(places, np.minimum(overhead[rows] - through, start)))
            rise, drop = heights - wanted[rows], found[rows] - heights
            misfits = np.maximum(_RISE_COST * rise, -rise)
            is_slab[rows] |= drop <= _THICKEST_SLAB_M * metre
            is_remote = misfit[rows] > _STOREY_M * metre
            is_roof = is_slab[rows] & (is_remote | (drop <= _STOREY_M * metre))
            is_better = is_roof | (misfits < misfit[rows])
            is_better &= overhead[rows] - heights >= _HEAD_ROOM_M * metre
            is_better &= ~self._is_in_solid(self._at(places, heights + through))
            chosen, overhead[rows] = rows[is_better], heights
            found[chosen], misfit[chosen] = heights[is_better], misfits[is_better]
            is_slab[chosen] = False
            is_last = (heights <= last[rows]) & (rise >= -STEP_M * metre)
            rows = rows[~is_last & ~np.isnan(heights)]
            if not len(rows):
                break
        return found

    def landing(self, points: Floats) -> Floats:
        """The surface below each point. A buried point gets the one where a person stands."""
        heights = self._below(points)
        if (is_buried := np.isnan(heights)).any():
            heights[is_buried] = self.standing(points[is_buried])
        return heights

    def walk(self, feet: Floats, ends: Floats) -> Floats:
        """The heights that are reached by going straight from `feet` to the places of `ends`.

        A walker keeps to its own storey, and to its last height where the level ends.
        """
        heights, moves = feet[:, self._up].copy(), self._at(ends - feet, 0.0)
        lengths = np.linalg.norm(moves, axis=1)
        strides = np.minimum(np.ceil(lengths / (_STRIDE_M * self._metre)), _MOST_STRIDES)
        for stride in range(1, int(strides.max(initial=0)) + 1):
            rows = np.flatnonzero(strides >= stride)
            places = feet[rows] + moves[rows] * (stride / strides[rows, None])
            # A stride climbs a step, on top of a slope of 45 degrees.
            reach = heights[rows] + STEP_M * self._metre + lengths[rows] / strides[rows]
            landed = self.landing(self._at(places, reach))
            heights[rows] = np.where(np.isnan(landed), heights[rows], landed)
        return heights

    def is_underground(self, points: Floats) -> Bools:
        """Whether each point is inside a solid, or has ground above it and none below."""
        buried = self._is_in_solid(points)
        # Blocks that only hang overhead are a canopy.
        ground = self.terrain or [it for it in self.scenes if it is not self.blocks]
        if ground:
            rows = np.flatnonzero(np.isnan(self._first_below(points, ground)))
            rows = rows[~np.isnan(self._topmost(points[rows], ground))]
            if len(rows):
                buried[rows] |= np.isnan(self._below(points[rows]))
        return buried
