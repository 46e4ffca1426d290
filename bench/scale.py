"""Ten times the agents, sounds and area, at the same density and range."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import limen
from bench.crowd import Crowd
from bench.playing import Run, tick_times_s
from bench.ticks import REFRESH_S
from bench.timing import Row, own_peak_bytes

COUNTS = (1000, 10_000)
#: The larger city's survey does not fit in the default cache.
LIMITS = limen.Limits(cache_bytes=8 << 30)


def city_run(count: int, cache_dir: Path, threads: int = 1) -> Run:
    engine = limen.Engine(threads=threads, limits=LIMITS, cache_dir=cache_dir)
    return Run(Crowd(count, stepping=0.3), engine, refresh=REFRESH_S)


def peak_bytes(count: int, cache_dir: Path) -> int:
    """Of a new process that surveys the city and runs the crowd."""
    command = [sys.executable, "-m", "bench.scale", str(count), cache_dir]
    return int(subprocess.check_output(command))


def run() -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        base_bytes, large_bytes = (peak_bytes(it, Path(folder)) / it for it in COUNTS)
        times_s = tick_times_s(*(city_run(it, Path(folder)) for it in COUNTS), ticks=60)
    base_s, large_s = (it.mean() / count for it, count in zip(times_s, COUNTS, strict=True))
    yield Row(
        f"City at ten times the agents and area, `refresh={REFRESH_S}`",
        "the city, for each agent",
        f"{large_s / base_s:.2f}x the time ({large_s * COUNTS[1] * 1e3:.0f} ms), "
        f"{large_bytes / base_bytes:.2f}x the memory ({large_bytes * COUNTS[1] / 2**30:.1f} GiB)",
    )


if __name__ == "__main__":
    city_run(int(sys.argv[1]), Path(sys.argv[2]), threads=2)
    print(own_peak_bytes())
