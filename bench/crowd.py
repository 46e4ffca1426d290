"""The crowd that the benchmarks of sight, hearing and whole ticks share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import limen
from bench.peers import Floats
from bench.scenes import City

RANGE_M = 150.0
EYES = np.array([0.0, 0.0, 1.65])
WALK_M_S = 1.4
STEP_S = 0.5
CLEAR_AHEAD_M = 15.0


def footsteps(
    feet: Floats,
    ids: NDArray[np.int64],
    phases_s: Floats,
    step_s: float,
    time_s: float,
    tick_s: float,
) -> dict[str, Any]:
    """The columns of the steps that walkers have made since the tick before."""
    ago_s = (time_s - phases_s) % step_s
    new = ago_s < tick_s
    return {
        "position": feet[new] + (0, 0, 0.05),
        "spectrum": "footstep",
        "id": ids[new],
        "start": time_s - ago_s[new],
        "emitter": ids[new],
    }


class Crowd:
    """People who are both agents and entities, and walk on through a city where some talk.

    A share of them, `stepping`, make footsteps.
    """

    tick_s = 1 / 30

    def __init__(self, count: int = 1000, stepping: float = 0.0) -> None:
        random = np.random.default_rng(1)
        self.city = City(600 * np.sqrt(count / 1000))
        self.scene, self.triangles = self.city.scene, self.city.triangles
        self.feet, self.ids = self.city.outdoors(count), np.arange(count)
        self.forward, turning = np.zeros((count, 3)), self.ids
        engine = limen.Engine(threads=1)
        for _ in range(20):
            turn = random.uniform(0, 2 * np.pi, len(turning))
            self.forward[turning] = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
            ears = self.feet[turning] + EYES
            ends = ears + CLEAR_AHEAD_M * self.forward[turning]
            turning = turning[~engine.line_of_sight(ears, ends, self.scene)]
        self.ages = random.integers(18, 80, count)
        self._voices = self.city.outdoors(count // 50) + EYES
        self._phases_s = random.uniform(0, STEP_S, round(stepping * count))
        self.environment = limen.Environment(ambient="urban_night")

    def ears(self, time_s: float) -> Floats:
        return self.feet + EYES + self.forward * WALK_M_S * time_s

    def ahead(self, time_s: float) -> Floats:
        return self.forward

    def at(self, time_s: float = 0.0, **traits: Any) -> dict[str, Any]:
        """The agents, which have `traits`, and the entities."""
        ears, ids, velocity = self.ears(time_s), self.ids, self.forward * WALK_M_S
        ranges = {"sight_range": RANGE_M, "hearing_range": RANGE_M}
        return {
            "agents": limen.Agents(
                ears, self.forward, id=ids, body=ids, age=self.ages, **ranges, **traits
            ),
            "entities": limen.Entities(
                ears - EYES, forward=self.forward, id=ids, velocity=velocity
            ),
        }

    def tick(self, n: int, **traits: Any) -> dict[str, Any]:
        """The arguments of `perceive`."""
        time_s, walkers, voices = n * self.tick_s, len(self._phases_s), len(self._voices)
        feet = self.ears(time_s)[:walkers] - EYES
        steps = footsteps(feet, self.ids[:walkers], self._phases_s, STEP_S, time_s, self.tick_s)
        sounds = limen.Sounds(
            np.concatenate([self._voices, steps["position"]]),
            ["loud_voice"] * voices + ["footstep"] * len(steps["id"]),
            id=np.concatenate([len(self.ids) + np.arange(voices), steps["id"]]),
            start=np.concatenate([np.zeros(voices), steps["start"]]),
            emitter=[None] * voices + steps["emitter"].tolist(),
        )
        world = {"sounds": sounds, "scene": self.scene, "environment": self.environment}
        return self.at(time_s, **traits) | world | {"time": time_s}

    def pairs(self, half_field_deg: float = 180.0) -> tuple[np.ndarray, np.ndarray]:
        """The rows of the pairs that are in range and in the field of view."""
        from scipy.spatial import cKDTree

        pairs = cKDTree(self.feet).query_pairs(RANGE_M, output_type="ndarray")
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        agent, entity = pairs[np.lexsort(pairs.T[::-1])].T
        offset = self.feet[entity] - self.feet[agent]
        cosine = (offset * self.forward[agent]).sum(axis=1) / np.linalg.norm(offset, axis=1)
        in_field = cosine >= np.cos(np.radians(half_field_deg))
        return agent[in_field], entity[in_field]
