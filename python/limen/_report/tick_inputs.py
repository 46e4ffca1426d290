"""The true world that one tick was given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import limen


@dataclass(frozen=True)
class TickInputs:
    """In the frame of the run.

    Attributes:
        scenes: The level. While it is unchanged, its members are the same objects.
    """

    time_s: float
    agents: limen.Agents
    entities: limen.Entities | None = None
    sounds: limen.Sounds | None = None
    lights: limen.Lights | None = None
    boxes: limen.Boxes | None = None
    volumes: limen.Volumes | None = None
    scenes: Sequence[limen.Scene | limen.PlacedScene] = ()
    tasks: limen.Tasks | None = None
