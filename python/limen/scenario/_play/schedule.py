"""When and where each sound is made."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from limen._base.arrays import Floats
from limen.scenario._load.contents import SoundSource


@dataclass(frozen=True)
class ScheduledSound:
    """One start of a sound. `position` is relative to the emitter, if there is one."""

    sound: int
    start_s: float
    position: Floats


def schedule(
    sound: int, source: SoundSource, duration_s: float, seed: int
) -> Iterator[ScheduledSound]:
    """In order of time. They depend on the seed and the sound's name, and on no other sound."""
    # Python promises that `random()` gives the same numbers in every release; NumPy does not.
    draw = random.Random(f"{seed} {source.thing.name}").random
    thing, start_s = source.thing, source.thing.start_s
    while start_s <= duration_s and start_s < thing.until_s:
        shift = source.scatter_m * (np.array([draw(), draw(), draw()]) - 0.5)
        yield ScheduledSound(sound, start_s, thing.position + shift)
        if source.interval is None:
            return
        least_s, most_s = source.interval
        # Rounded to the microsecond, as the log's CSV files are.
        start_s = round(start_s + least_s + (most_s - least_s) * draw(), 6)
