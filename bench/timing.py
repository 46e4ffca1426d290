"""Times rivals in turn, so that a busy machine slows them alike."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    """One line of the table."""

    work: str
    beside: str
    result: str


def timed(call: Callable[..., object], /, *arguments: object, **options: object) -> float:
    """In seconds."""
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def own_peak_bytes() -> int:
    """The most memory that this process has held."""
    with open("/proc/self/status") as status:
        return 1024 * int(next(line for line in status if line.startswith("VmHWM")).split()[1])


def best_times(*rivals: Callable[[], object], rounds: int = 9) -> list[float]:
    """The shortest time of each, in seconds, after one round to warm up."""
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(rounds + 1):
        for rival, taken in zip(rivals, times, strict=True):
            taken.append(timed(rival))
    return [min(taken[1:]) for taken in times]
