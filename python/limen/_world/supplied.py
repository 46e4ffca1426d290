"""What the caller has worked out itself, in place of Limen."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from numpy.typing import ArrayLike

from limen._world.columns import Attributes, Text, attribute_rows
from limen._world.input_table import Column, Input, Writers


class Exposures(Input):
    """Exposures from the caller's own rays, which stand in for Limen's for these pairs.

    Args:
        agent: The agent's id.
        entity: The entity's id.
        exposure: The unhidden share of the silhouette, from 0 to 1.
    """

    _kind = "PairExposure"
    _name = "exposures"
    _shown = _required = ("agent", "entity", "exposure")

    def __init__(self, agent: ArrayLike, entity: ArrayLike, exposure: ArrayLike) -> None:
        self._set(locals())


class Losses(Input):
    """Losses from the caller's own rays, which stand in for the walls between these pairs.

    Args:
        agent: The agent's id.
        sound: The sound's id.
        loss: In dB, for each pair: one value, or a row of 8 octaves from 63 Hz or of 31 bands.
    """

    _kind = "PairLoss"
    _name = "losses"
    _shown = _required = ("agent", "sound", "loss")

    def __init__(self, agent: ArrayLike, sound: ArrayLike, loss: ArrayLike) -> None:
        self._set(locals())


class Percepts(Input):
    """Things for agents to remember, where they do not come from `see` or `localize`.

    Args:
        agent: The agent's id.
        subject: The id of the entity or sound.
        position: Where the agent takes it to be.
        sensor: "sight" (the default) or "hearing".
        precision: How well it is known, from 0 to 1. Default 1.
        priority: Higher ones are evicted later, and last 1 + priority times as long. Default 0.
        level: How well it was seen, from 0 to 3.
        kind: What it was recognised as.
        team: Whose side it is on.
        attributes: As in `Entities`.
        sound_level: How loud it was, in dB SPL.
        velocity: Per second.
        uncertainty: The standard deviation of `position`.
    """

    _kind = "Percept"
    _name = "percepts"
    _shown = _required = ("agent", "subject", "position")
    _writers: ClassVar[Writers] = {"attributes": attribute_rows}

    def __init__(
        self,
        agent: ArrayLike,
        subject: ArrayLike,
        position: ArrayLike,
        *,
        sensor: Text | None = None,
        precision: Column = None,
        priority: Column = None,
        level: Column = None,
        kind: Text | None = None,
        team: Text | None = None,
        attributes: Attributes | Iterable[Attributes | None] | None = None,
        sound_level: Column = None,
        velocity: Column = None,
        uncertainty: Column = None,
    ) -> None:
        self._set(locals())
