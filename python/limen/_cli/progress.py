"""Shows how far a run has got."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

from tqdm import tqdm

_BAR = "{percentage:3.0f}%|{bar}| {n:.0f} of {total:g} s [{remaining} left]"
_QUARTERS = 4

_T = TypeVar("_T")


@contextmanager
def show_progress(duration_s: float, stream: TextIO) -> Iterator[Callable[[float], object]]:
    """Gives a function to call with the time of each tick."""
    if not stream.isatty():
        # A bar redraws itself, which would litter a log file.
        yield _line_per_quarter(duration_s, stream)
        return
    with tqdm(total=duration_s, file=stream, bar_format=_BAR, leave=False) as bar:
        yield lambda time_s: bar.update(min(time_s, duration_s) - bar.n)


def count_ticks(ticks: Iterable[_T], stream: TextIO) -> Iterable[_T]:
    """For a run whose length is not known. Only a terminal is shown the count."""
    return tqdm(ticks, file=stream, unit=" ticks", leave=False, disable=not stream.isatty())


def _line_per_quarter(duration_s: float, stream: TextIO) -> Callable[[float], None]:
    shown = 0

    def show(time_s: float) -> None:
        nonlocal shown
        done = int(_QUARTERS * time_s / duration_s) if duration_s else 0
        if done > shown:
            shown = done
            line = f"{done / _QUARTERS:.0%}: {time_s:.0f} of {duration_s:g} s"
            print(line, file=stream, flush=True)

    return show
