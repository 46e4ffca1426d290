"""The scenes of a run, which may come and go, as triangles to draw."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import limen
from limen._base.arrays import Bools, Floats, Ints
from limen._report.axes import MapAxes

# A triangle is glass if one can see from this far before its middle to this far behind it.
_PROBE_M = 0.01


@dataclass
class LevelPart:
    """A scene, and the time for which it was in the level."""

    placed: limen.Scene | limen.PlacedScene
    start_s: float
    until_s: float = math.inf

    @property
    def scene(self) -> limen.Scene:
        """Without its placement."""
        return self.placed if isinstance(self.placed, limen.Scene) else self.placed.scene

    def triangles(self, axes: MapAxes) -> Floats:
        """Where they are placed, in the axes of the map."""
        placed, corners = self.placed, axes.points(self.scene.triangles(axes.frame))
        if isinstance(placed, limen.Scene):
            return corners
        forward = axes.forward if placed.forward is None else placed.forward
        up = axes.up if placed.up is None else placed.up
        turn = _basis(axes, axes.forward, axes.up).T @ _basis(axes, forward, up)
        return np.asarray((placed.scale or 1) * corners @ turn + axes.points(placed.position))


def glass_in(scene: limen.Scene, axes: MapAxes, rows: Ints) -> Bools:
    """Whether sight passes through each of these triangles."""
    corners = scene.triangles(axes.frame)[rows]
    if scene._is_heightmap:
        return np.zeros(len(corners), bool)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    middles, probes = corners.mean(axis=1), _PROBE_M * axes.metre * normals
    probes /= np.where(lengths > 0, lengths, 1)
    engine = limen.Engine(axes.frame, 1, limits=scene._limits)
    return engine.line_of_sight(middles - probes, middles + probes, scene)


def _basis(axes: MapAxes, forward: Floats, up: Floats) -> Floats:
    """Forward, left and up as rows. Forward is kept as it is, and up is made square to it."""
    ahead, above = axes.directions([forward, up])
    # As in the core, the roll is taken from the frame where `up` leaves it open.
    ups = above, -axes.directions(axes.forward) * np.copysign(1, ahead[2]), (0, 0, 1)
    left = next(it for it in np.cross(ups, ahead) if it.any())
    rows = np.array([ahead, left, np.cross(ahead, left)])
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


class LevelParts:
    """Notes when each scene comes and goes."""

    def __init__(self) -> None:
        self.parts: list[LevelPart] = []
        self._present: dict[int, LevelPart] = {}

    def note(self, scenes: Sequence[limen.Scene | limen.PlacedScene], time_s: float) -> None:
        """Takes the level of one tick."""
        listed = {id(it): it for it in scenes}
        for key in self._present.keys() - listed.keys():
            self._present.pop(key).until_s = time_s
        for key, placed in listed.items():
            if key not in self._present:
                self._present[key] = LevelPart(placed, time_s)
                self.parts.append(self._present[key])
