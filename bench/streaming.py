"""Ticks in a city whose cells stream in and out, and the cost of preparing whole levels.

`python -m bench.streaming LEVEL` prepares one level, in a process whose memory is its alone.
"""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import limen
from bench.crowd import EYES
from bench.district import CELL_M, CELLS, DOOR_M, DOORWAY, ROOM, cell
from bench.scenes import LEVELS
from bench.timing import Row, own_peak_bytes, timed

TICK_S, STEP_TICKS = 0.1, 5
PATROL, SPACING_M, SPEED_M_S = 16, 2.0, 4.0
# In cells. The 4 by 4 cells round the nearest crossing are loaded, so the route loads all 64.
ROUTE = np.array([(2, 2, 0), (6, 2, 0), (6, 6, 0), (2, 6, 0)])
DOOR_PERIOD_S = 8.0
WALKS = 2
# Those of the people who are agents. A new one must catch up with the sounds that are in the air.
LISTENERS = {
    f"with {PATROL} guards": slice(PATROL),
    "with a new agent in each new cell too": slice(None),
}

Cell = tuple[int, int]


def city() -> dict[Cell, limen.PlacedScene]:
    return {
        (x, y): limen.PlacedScene(cell(seed=CELLS * x + y), CELL_M * np.array([x, y, 0]))
        for x, y in product(range(CELLS), repeat=2)
    }


def hills() -> limen.Scene:
    x, y = np.meshgrid(*[np.arange(-2000, 2001, 10.0)] * 2, indexing="ij")
    heights = 30 * np.sin(x / 170) * np.cos(y / 230) + 8 * np.sin(x / 53 + y / 71)
    return limen.Scene.from_heightmap(heights, cell=10, origin=(-2000, -2000, 0))


WHOLE_LEVELS: dict[str, Callable[[], Any]] = {
    "a city of 64 cells": lambda: list(city().values()),
    "4 km of hills": hills,
}
if (LEVELS / "zdm2.glb").exists():
    WHOLE_LEVELS["zdm2.glb"] = lambda: limen.Scene.load(LEVELS / "zdm2.glb")

_ALONG_M = CELL_M * np.r_[0, np.linalg.norm(np.diff(ROUTE, axis=0), axis=1).cumsum()]


def patrol_feet(time_s: float) -> np.ndarray:
    along_m = SPEED_M_S * time_s + SPACING_M * np.arange(PATROL)
    return CELL_M * np.column_stack([np.interp(along_m, _ALONG_M, axis) for axis in ROUTE.T])


def loaded_cells(time_s: float) -> list[Cell]:
    x, y, _ = np.rint(patrol_feet(time_s)[PATROL // 2] / CELL_M).astype(int).tolist()
    return list(product(range(x - 2, x + 2), range(y - 2, y + 2)))


def world(tick: int, cells: list[Cell], listeners: slice) -> dict[str, Any]:
    """A patrol in the streets. In each building a resident paces, and the front door swings."""
    time_s, corners = tick * TICK_S, CELL_M * np.pad(cells, ((0, 0), (0, 1)))
    numbers = np.array(cells) @ (CELLS, 1)

    def feet_at(time_s: float) -> np.ndarray:
        paces = np.outer(2 * np.sin(time_s / 2 + numbers), (1, 0, 0))
        return np.concatenate([patrol_feet(time_s), corners + ROOM + paces])

    feet, ids = feet_at(time_s), np.r_[np.arange(PATROL), PATROL + numbers]
    velocity = (feet_at(time_s + TICK_S) - feet) / TICK_S
    steps = (ids + tick) % STEP_TICKS == 0
    # Each door is shut for half of the time.
    turn = np.pi / 2 * np.sin(2 * np.pi * time_s / DOOR_PERIOD_S + numbers).clip(0)
    leaves = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    centres = corners + DOORWAY + leaves * DOOR_M[0] / 2 + (0, 0, DOOR_M[2] / 2)
    doors = limen.Boxes(centres, DOOR_M, forward=leaves, id=numbers, material="wood_door")
    return {
        "agents": limen.Agents(feet + EYES, velocity, id=ids, body=ids)[listeners],
        "entities": limen.Entities(feet, id=ids, velocity=velocity),
        "sounds": limen.Sounds(
            feet[steps] + (0, 0, 0.05), "footstep", id=ids[steps], emitter=ids[steps], start=time_s
        ),
        "environment": limen.Environment(ambient="urban_night", boxes=doors),
        "time": time_s,
    }


class Walk(NamedTuple):
    ticks_s: list[float]
    prepares_s: list[float]


def walk(listeners: slice) -> Walk:
    """Each new set of cells is prepared before the first tick that has it, as a game would."""
    engine, placed = limen.Engine(threads=1), city()
    session, times = engine.session(events_only=True), Walk([], [])
    cells: list[Cell] = []
    for tick in range(int((_ALONG_M[-1] - SPACING_M * PATROL) / SPEED_M_S / TICK_S)):
        if (coming := loaded_cells(tick * TICK_S)) != cells:
            cells, level = coming, [placed[it] for it in coming]
            times.prepares_s.append(timed(engine.prepare, level))
        times.ticks_s.append(timed(session.perceive, **world(tick, cells, listeners), scene=level))
    return times


def streaming() -> Iterator[Row]:
    for note, listeners in LISTENERS.items():
        # Every walk does the same work, so the shortest times leave out what the machine added.
        walks = [walk(listeners) for _ in range(WALKS)]
        ticks_s, prepares_s = (np.min(times, axis=0) for times in zip(*walks, strict=True))
        median_s = np.median(ticks_s)
        yield Row(
            f"The dearest of {len(ticks_s):,} ticks as {CELLS**2} cells stream, {note}",
            "the median tick",
            f"{ticks_s.max() / median_s:.1f}x the time "
            f"({ticks_s.max() * 1e3:.0f} ms beside {median_s * 1e3:.0f} ms)",
        )
    yield Row("`prepare`, as 4 of 16 cells change", "", f"{np.median(prepares_s[1:]):.2f} s")


def preparing(name: str) -> str:
    level = WHOLE_LEVELS[name]()
    before_bytes = own_peak_bytes()
    with TemporaryDirectory() as folder:
        engine, started = limen.Engine(threads=1, cache_dir=folder), time.perf_counter()
        survey = engine.prepare(level)
        cold_s, grown_bytes = time.perf_counter() - started, own_peak_bytes() - before_bytes
        folder_bytes = sum(it.stat().st_size for it in Path(folder).iterdir())
        cached_s = timed(limen.Engine(threads=1, cache_dir=folder).prepare, level)
    return (
        f"{cold_s:.2f} s and {grown_bytes / 1e6:.0f} MB at the peak; {survey.tile_count} tiles "
        f"keep {survey.survey_bytes / 1e6:.0f} MB; {cached_s:.2f} s from "
        f"{folder_bytes / 1e6:.0f} MB in `cache_dir`"
    )


def run() -> Iterator[Row]:
    yield from streaming()
    for name in WHOLE_LEVELS:
        result = subprocess.check_output([sys.executable, "-m", "bench.streaming", name], text=True)
        yield Row(f"`prepare`, {name}", "", result.strip())


if __name__ == "__main__":
    print(preparing(sys.argv[1]))
