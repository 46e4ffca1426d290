"""What `Engine.remember` returns."""

from __future__ import annotations

from limen._base.arrays import Bools, Floats, Ints, Objects
from limen._base.table import Table


class Forgotten(Table):
    """The records that a call dropped."""

    _shown = ("agent", "subject", "sensor", "reason")

    agent: Ints
    subject: Ints
    sensor: Objects
    reason: Objects


class Memories(Table):
    """What agents remember, sorted by agent, subject and sensor.

    From `Engine.remember`, it has `forgotten` and `state`.
    """

    _shown = ("agent", "subject", "sensor", "position", "precision", "priority", "age", "kind")

    agent: Ints
    subject: Ints
    sensor: Objects
    position: Floats
    precision: Floats
    priority: Floats
    age: Floats
    level: Ints
    kind: Objects
    team: Objects
    attributes: Objects
    sound_level: Floats
    velocity: Floats
    predicted: Floats
    uncertainty: Floats
    hearsay: Bools
    teller: Ints
    sound: Ints

    forgotten: Forgotten
    state: bytes
