"""How things move: entities by script, agents by steering and by what they perceive."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

import limen
from limen._base.arrays import Floats
from limen.scenario._load.contents import ANY_KIND, Route

# All four are Limen's own, chosen to look natural.
# An agent this near a point has reached it.
_ARRIVED_M = 0.5
# The distance that it keeps from whom it follows.
_FOLLOWING_M = 2.0
# How long it faces a sound.
_LOOKING_S = 3.0
# A guessed position may be inside a wall, so it gives up after this many times the direct walk.
_GIVE_UP_FACTOR = 2.0


class Intent(NamedTuple):
    """A point to walk to, or else a point to face, or neither."""

    goal: Floats | None = None
    facing: Floats | None = None


def along_route(route: Route, time_s: float) -> tuple[Floats, Floats]:
    """The position and velocity of what goes straight from point to point."""
    points = route.points
    if route.loop:
        points = np.vstack([points, points[0]])
    legs = np.diff(points, axis=0)
    lengths_m = np.linalg.norm(legs, axis=1)
    ends_m, gone_m = np.cumsum(lengths_m), route.speed_m_s * time_s
    if route.loop and ends_m[-1] > 0:
        gone_m %= ends_m[-1]
    leg = int(np.searchsorted(ends_m, gone_m, side="right"))
    if leg == len(legs):
        return points[-1], np.zeros(3)
    direction = legs[leg] / lengths_m[leg]
    return points[leg + 1] - direction * (ends_m[leg] - gone_m), direction * route.speed_m_s


class Controller:
    """Decides where one agent goes: after whom it follows, else to a sound, else on its route.

    It learns of the world only from its own events and memory, by the kinds that they reveal.
    """

    def __init__(self, route: Route, reactions: dict[str, set[str]]) -> None:
        self._route, self._reactions = route, reactions
        self._stop = 1
        self._followed: Floats | None = None
        self._sound: Floats | None = None
        self._sound_until_s = -math.inf
        self._walks_to_sound = False

    @property
    def follows(self) -> bool:
        """Whether it has any use for `recall`."""
        return bool(self._reactions["follow"])

    def hear(self, kind: str, guess: Floats, eyes: Floats, time_s: float) -> None:
        """Takes in a sound that it has just noticed."""
        walks, turns = (self._reactions[it] & {kind, ANY_KIND} for it in ("walk_to", "turn_to"))
        is_walking = self._walks_to_sound and time_s < self._sound_until_s
        if walks or (turns and not is_walking):
            walk_s = _apart_m(guess, eyes) / self._route.speed_m_s
            self._sound, self._walks_to_sound = guess, bool(walks)
            self._sound_until_s = time_s + _LOOKING_S + (_GIVE_UP_FACTOR * walk_s if walks else 0)

    def recall(self, memory: limen.Memories, rows: range) -> None:
        """Picks the freshest of its records that is of a kind that it follows."""
        wanted = self._reactions["follow"]
        fitting = [it for it in rows if memory.kind[it] in wanted and memory.sensor[it] == "sight"]
        freshest = min(fitting, key=lambda row: memory.age[row], default=None)
        self._followed = None if freshest is None else memory.predicted[freshest]

    def decide(self, eyes: Floats, time_s: float) -> Intent:
        """What it does at this tick."""
        if self._followed is not None:
            aim = np.append(self._followed[:2], eyes[2])
            return Intent(goal=aim) if _apart_m(aim, eyes) > _FOLLOWING_M else Intent(facing=aim)
        if self._sound is not None and time_s < self._sound_until_s:
            aim = np.append(self._sound[:2], eyes[2])
            if not self._walks_to_sound:
                return Intent(facing=aim)
            if _apart_m(aim, eyes) > _ARRIVED_M:
                return Intent(goal=aim)
            self._sound_until_s = time_s
        return Intent(goal=self._next_stop(eyes))

    def _next_stop(self, eyes: Floats) -> Floats | None:
        points, loop = self._route.points, self._route.loop
        for _ in points:
            if loop:
                self._stop %= len(points)
            if self._stop == len(points):
                break
            if _apart_m(points[self._stop], eyes) > _ARRIVED_M:
                return np.asarray(points[self._stop])
            self._stop += 1
        return None


def _apart_m(one: Floats, other: Floats) -> float:
    return math.hypot(one[0] - other[0], one[1] - other[1])


def walk_step(eyes: Floats, goal: Floats, velocity: Floats, step_s: float) -> Floats:
    """One tick's walk, never past the goal. It climbs evenly over the distance that is left."""
    left_m, step_m = _apart_m(goal, eyes), math.hypot(velocity[0], velocity[1]) * step_s
    share = min(step_m / left_m, 1.0)
    step = velocity * step_s * (left_m / max(step_m, left_m))
    return np.array([step[0], step[1], (goal[2] - eyes[2]) * share])
