"""When and where each sound is made."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from limen._base.arrays import Floats
from limen.scenario._load.contents import Source


@dataclass(frozen=True)
class Cue:
    """One making of a sound. `position` is relative to the emitter, if there is one."""

    sound: int
    start_s: float
    position: Floats


def cues(sound: int, source: Source, duration_s: float, seed: int) -> Iterator[Cue]:
    """In order of time. They depend on the seed and the sound's name, and on no other sound."""
    # Python promises that `random()` gives the same numbers in every release; NumPy does not.
    draw = random.Random(f"{seed} {source.thing.name}").random
    thing, start_s = source.thing, source.thing.start_s
    while start_s <= duration_s and start_s < thing.until_s:
        shift = source.scatter_m * (np.array([draw(), draw(), draw()]) - 0.5)
        yield Cue(sound, start_s, thing.position + shift)
        if source.pause_s is None:
            return
        least_s, most_s = source.pause_s
        start_s = round(start_s + least_s + (most_s - least_s) * draw(), 6)
