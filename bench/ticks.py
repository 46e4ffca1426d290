"""Whole ticks under a game's load: priced in rays, on two threads, and streamed."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import limen
from bench.castle import LEVEL, Castle
from bench.crowd import RANGE_M, Crowd
from bench.peers import Floats
from bench.playing import WARM_S, Load, Run, ray_s, tick_times_s
from bench.timing import Row
from limen._engine.loopback import loopback_server

REFRESH_S = 0.2
MEASURED_S = 4.0
FRAME_S = 1 / 30


def measure(load: Load, *runs: Run, seconds: float = MEASURED_S) -> list[Floats]:
    return tick_times_s(*runs, ticks=round(seconds / load.tick_s))


def rows_of(name: str, load: Load, reach_m: float) -> Iterator[Row]:
    one, count = limen.Engine(threads=1), len(load.ears(0))
    unit_s = ray_s(load, reach_m)
    for refresh_s in (REFRESH_S, 0.0):
        seconds = MEASURED_S * (1 if count > 100 else 5) / (1 if refresh_s else 4)
        run = Run(load, one, refresh=refresh_s)
        [times_s] = measure(load, run, seconds=seconds)
        yield Row(
            f"{name}, " + (f"`refresh={refresh_s}`" if refresh_s else "every tick"),
            f"one embreex ray ({unit_s * 1e9:.0f} ns)",
            f"{times_s.mean() / count / unit_s:.0f} rays an agent ({times_s.mean() * 1e3:.1f} ms); "
            f"99th percentile {np.percentile(times_s, 99) / times_s.mean():.1f}x the mean; "
            f"state {len(run.session.state) / count / 1000:.0f} kB an agent",
        )
    with loopback_server("--threads", "1") as address:
        engines = one, limen.Engine(threads=2), limen.connect(address)
        runs = (Run(load, it, refresh=REFRESH_S) for it in engines)
        one_s, two_s, stream_s = (it.mean() for it in measure(load, *runs))
    yield Row(f"{name}, on two threads", "one", f"{one_s / two_s:.2f}x the speed")
    yield Row(f"{name}, over a loopback stream", "in process", f"{stream_s / one_s:.2f}x the time")


def recording_row(castle: Castle, seconds: float = 20.0) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        one, path = limen.Engine(threads=1), Path(folder, "castle.limen")
        runs = (Run(castle, one, record=it, refresh=REFRESH_S) for it in (None, path))
        plain_s, recorded_s = (it.mean() for it in measure(castle, *runs, seconds=seconds))
        rate_mb_s = path.stat().st_size / (WARM_S + seconds) / 1e6
    result = f"{recorded_s / plain_s:.3f}x the time; {rate_mb_s:.2f} MB for each second of play"
    return Row("Castle, recorded", "not recorded", result)


def run() -> Iterator[Row]:
    if LEVEL.exists():
        yield from rows_of("Castle", Castle(), np.inf)
        yield recording_row(Castle())
    crowds = {"City": Crowd(stepping=0.3), "City without footsteps": Crowd()}
    for name, crowd in crowds.items():
        yield from rows_of(name, crowd, RANGE_M)
    two = limen.Engine(threads=2)
    for refresh_s in (0.0, 0.1, 0.2, 0.4, 1.0):
        means_s = (
            measure(it, Run(it, two, refresh=refresh_s), seconds=2)[0].mean()
            for it in crowds.values()
        )
        stepping, quiet = (round(1000 * FRAME_S / it, -1) for it in means_s)
        yield Row(
            f"Agents that two threads hold at 30 Hz, `refresh={refresh_s}`",
            "",
            f"{stepping:.0f} in the city, {quiet:.0f} without footsteps",
        )
