"""Whole ticks of a walking crowd: beside their parts, streamed, and on two threads."""

import time
from collections.abc import Callable, Iterator

import numpy as np

import limen
from bench.crowd import TICK_S, Crowd
from bench.timing import Row, best_times
from limen._engine.loopback import loopback_server

WARM_TICKS, TICKS = 30, 100
FRAME_S = 1 / 60


class Run:
    """Each call is the next tick of a session."""

    def __init__(self, crowd: Crowd, engine: limen.Engine, **options: object) -> None:
        self.session = engine.session(
            scene=crowd.city.scene, environment=crowd.environment, **options
        )
        self._sounds, self._tick = crowd.sounds, 0
        self._tables = [
            crowd.at(tick * TICK_S)
            for tick in range(round(4 / TICK_S) if len(crowd.ids) <= 1000 else 4)
        ]

    def __call__(self) -> limen.Tick:
        self._tick += 1
        return self.session.perceive(
            **self._tables[self._tick % len(self._tables)],
            sounds=self._sounds,
            time=self._tick * TICK_S,
        )

    def warmed(self, ticks: int = WARM_TICKS) -> "Run":
        for _ in range(ticks):
            self()
        return self


def timed(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def run() -> Iterator[Row]:
    crowd, engine = Crowd(), limen.Engine(threads=1)
    whole, tables, world = (
        Run(crowd, engine).warmed(),
        crowd.at(1),
        {"scene": crowd.city.scene, "environment": crowd.environment},
    )
    paired = Run(crowd, limen.Engine(threads=2)).warmed()
    tick_s, paired_s, parts_s = best_times(
        whole,
        paired,
        lambda: (
            engine.see(**tables, **world),
            engine.hear(tables["agents"], crowd.sounds, **world),
        ),
    )
    yield Row(
        "`perceive`, that crowd walking, 20 sounds",
        "`see` plus `hear`",
        f"{tick_s / parts_s:.2f}x the time ({tick_s * 1e3:.0f} ms)",
    )
    yield Row("The same on two threads", "one", f"{tick_s / paired_s:.2f}x the speed")
    with loopback_server("--threads", "1") as address:
        there_s, here_s = best_times(
            *(Run(crowd, it, events_only=True).warmed() for it in (limen.connect(address), engine))
        )
    yield Row(
        "The same over a loopback stream, events only",
        "in process",
        f"{there_s / here_s:.2f}x the time",
    )

    times_s = [timed(paired) for _ in range(TICKS)]
    yield Row(
        "Agents in a 16.7 ms frame, two threads", "", f"{1000 * FRAME_S / np.median(times_s):.0f}"
    )
    yield Row(
        "99th-percentile tick, two threads",
        "the median",
        f"{np.percentile(times_s, 99) * 1e3:.0f} ms, beside {np.median(times_s) * 1e3:.0f} ms",
    )
    yield Row("State for each agent", "", f"{len(paired.session.state) / 1000:.0f} bytes")
