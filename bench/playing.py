"""Plays a scene through a session, and prices its ticks in rays."""

from pathlib import Path
from typing import Any, Protocol

import numpy as np

import limen
from bench.peers import Embree, Floats
from bench.timing import best_times, timed

WARM_S = 3.0
RAYS = 200_000


class Load(Protocol):
    """A scene in which things go on."""

    tick_s: float
    triangles: Floats
    scene: limen.Scene

    def ears(self, time_s: float) -> Floats: ...

    def ahead(self, time_s: float) -> Floats: ...

    def tick(self, n: int, **traits: Any) -> dict[str, Any]: ...


class Run:
    """Each call is the next tick of a session, with events only, and gives its time."""

    def __init__(
        self, load: Load, engine: limen.Engine, record: Path | None = None, **traits: Any
    ) -> None:
        engine.prepare(load.scene)
        self.session = engine.session(events_only=True, record=record)
        self._load, self._traits, self._count = load, traits, 0
        for _ in range(round(WARM_S / load.tick_s)):
            self()

    def __call__(self) -> float:
        self._count += 1
        return timed(self.session.perceive, **self._load.tick(self._count, **self._traits))


def tick_times_s(*runs: Run, ticks: int) -> list[Floats]:
    """For each run. They take turns, a few ticks at a time, so that a busy machine slows all."""
    turns = [[[run() for _ in range(12)] for run in runs] for _ in range(ticks // 12)]
    return list(np.swapaxes(turns, 0, 1).reshape(len(runs), -1))


def ray_s(load: Load, reach_m: float = np.inf) -> float:
    """The time of one of Embree's rays between two agents that are within reach of each other."""
    ears, random = load.ears(0), np.random.default_rng(0)
    starts, ends = ears[random.integers(len(ears), size=(2, 20 * RAYS))]
    lengths_m = np.linalg.norm(ends - starts, axis=1)
    chosen = np.flatnonzero((lengths_m > 0) & (lengths_m <= reach_m))[:RAYS]
    embree, rays = Embree(load.triangles), Embree.rays(starts[chosen], ends[chosen])
    return best_times(lambda: embree.trace(rays), rounds=5)[0] / len(chosen)
