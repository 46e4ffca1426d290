"""A stealth game's load: one team of guards who walk through a real level at night."""

from typing import Any

import numpy as np

import limen
from bench.crowd import EYES, WALK_M_S, footsteps
from bench.peers import Floats
from bench.scenes import LEVELS
from bench.walking import standing_places

LEVEL = LEVELS / "zdm2.glb"
STEP_S = 0.6
TORCHES, BUSHES, DOORS = 24, 6, 8
DOOR_SIZE = (1.2, 0.08, 2.2)
_UP = np.array([0.0, 0.0, 1.0])


class Castle:
    """The guards are both agents and entities. No range is capped, and nothing is ignored."""

    tick_s = 1 / 60

    def __init__(self, count: int = 40, seed: int = 0, longest_s: float = 60.0) -> None:
        self._random, self._engine = np.random.default_rng(seed), limen.Engine(threads=1)
        self.triangles = limen.Scene.load(LEVEL).triangles()
        corners = self.triangles.reshape(-1, 3)
        self.scene = limen.Scene(
            corners, np.arange(len(corners)).reshape(-1, 3), limen.Material(absorption=0.2)
        )
        self.ids = np.arange(count)
        self.places = places = standing_places(self._engine, self.scene, 1500, seed)
        self._walks = [self._walk(places, longest_s) for _ in self.ids]
        self._phases_s = self._random.uniform(0, STEP_S, count)
        torches, bushes = np.split(places[: TORCHES + BUSHES], [TORCHES])
        self._lights = limen.Lights(torches + 0.25 * _UP, 30, id=1000 + np.arange(TORCHES))
        self._bushes = limen.Volumes(bushes - _UP, (2, 2, 1.3), shape="ellipsoid", foliage=1)
        self._hinges, self._across = self._doorways(places)

    def _walk(self, places: Floats, longest_s: float) -> tuple[Floats, Floats]:
        """Times and places of the ears. Each leg is clear, and leads on where it can."""
        while True:
            ears, times_s = [places[self._random.integers(len(places))]], [0.0]
            while times_s[-1] < longest_s and len(ends := self._legs_from(ears[-1], places)):
                onward = ends[(ends - ears[-1]) @ (ears[-1] - ears[max(len(ears) - 2, 0)]) >= 0]
                ears.append(self._random.choice(onward if len(onward) else ends))
                times_s.append(times_s[-1] + float(np.linalg.norm(ears[-1] - ears[-2])) / WALK_M_S)
            if times_s[-1] >= longest_s:
                return np.array(times_s), np.array(ears)

    def _legs_from(self, start: Floats, places: Floats) -> Floats:
        lengths_m = np.linalg.norm(places - start, axis=1)
        ends = places[(lengths_m > 2) & (lengths_m < 8) & (abs(places - start)[:, 2] < 0.3)]
        for offset in (0.2 * _UP, -1.5 * _UP, (0.2, 0, 0), (-0.2, 0, 0), (0, 0.2, 0), (0, -0.2, 0)):
            ends = ends[self._engine.line_of_sight(start + offset, ends + offset, self.scene)]
        return ends

    def _doorways(self, places: Floats) -> tuple[Floats, Floats]:
        """A hinge and a direction for each door, across the narrowest passages."""
        chosen: list[tuple[Floats, Floats]] = []
        for half_m in (0.6, 0.9, 1.2, 1.8, 2.5):
            for across, along in (np.eye(3)[:2], np.eye(3)[1::-1]):
                left, right, ahead, back = (
                    self._engine.line_of_sight(places, places + way, self.scene)
                    for way in (half_m * across, -half_m * across, 2 * along, -2 * along)
                )
                for place in places[~left & ~right & ahead & back]:
                    if all(np.linalg.norm(place - other) > 6 for other, _ in chosen):
                        chosen.append((place, across))
        ears, across = np.transpose(chosen[:DOORS], (1, 0, 2))
        return ears - EYES + _UP * DOOR_SIZE[2] / 2 - across * DOOR_SIZE[0] / 2, across

    def ears(self, time_s: float) -> Floats:
        return np.array([[np.interp(time_s, ts, it) for it in ears.T] for ts, ears in self._walks])

    def ahead(self, time_s: float) -> Floats:
        """The velocity."""
        return (self.ears(time_s + 0.01) - self.ears(time_s)) / 0.01

    def tick(self, n: int, **traits: Any) -> dict[str, Any]:
        """The arguments of `perceive`. `traits` are those of the agents."""
        time_s, ids = n * self.tick_s, self.ids
        ears, velocity = self.ears(time_s), self.ahead(time_s)
        across, turn = self._across.copy(), np.pi / 4 * (1 - np.cos(2 * time_s))
        across[0] = across[0] * np.cos(turn) + np.cross(_UP, across[0]) * np.sin(turn)
        doors = limen.Boxes(
            self._hinges + across * DOOR_SIZE[0] / 2, DOOR_SIZE, forward=across, material="wood"
        )
        return {
            "agents": limen.Agents(ears, velocity, id=ids, body=ids, team="guards", **traits),
            "entities": limen.Entities(
                ears - EYES,
                forward=velocity,
                id=ids,
                velocity=velocity,
                team="guards",
                kind="guard",
            ),
            "sounds": limen.Sounds(
                **footsteps(ears - EYES, ids, self._phases_s, STEP_S, time_s, self.tick_s)
            ),
            "environment": limen.Environment(
                0.02, ambient="rural_night", lights=self._lights, boxes=doors, volumes=self._bushes
            ),
            "scene": self.scene,
            "time": time_s,
        }
