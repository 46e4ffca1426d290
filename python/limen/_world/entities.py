"""What can be seen."""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

from numpy.typing import ArrayLike

from limen._base.arrays import Floats, Ints
from limen._world.columns import Attributes, Parts, Text, attribute_rows, part_rows
from limen._world.input_table import Column, Input, Writers


class Entities(Input):
    """Visible things, shaped as boxes.

    Args:
        position: The middle of the base.
        size: Length, width and height. Default: a standing person, 0.3 x 0.5 x 1.8 m.
        forward: The direction of its length. Default: the frame's forward.
        up: The direction of its height. Default: the frame's up.
        id: Unique among the entities of its world.
        world: Only agents in the same world see it. Default 0.
        velocity: Per second. Motion across the line of sight helps detection.
        kind: Revealed once recognised.
        team: Revealed once understood.
        contrast: Weber contrast against the background. Default 0.3.
        illuminance: The light on it, in lux, which replaces the environment's.
        attributes: (name, value, level) tuples, each revealed from its level; or {name: value},
            revealed once recognised. Values become text.
        priority: How much it matters to memory once recognised. Default 0, ordinary.
        blocks_sight: Whether it hides other entities. Default False.
        in_scene: Whether its shape is also part of the scene, which then must not hide it.
        family: Its broad class, such as "vehicle", which guides grouping and attention on sight.
        color: Red, green and blue, from 0 to 1. An odd one out draws attention.
        parts: The boxes that it is made of, up to 16, which replace `size`. Each is (center, size),
            or a dict of those and `forward` and `up`, as it is when the entity faces the frame's
            forward from the origin.
        background: The linear red, green and blue of what is behind it. With this, its contrast
            follows from `color`, and `contrast` is not used.
        clutter: The rms contrast of what is round it. Default: the environment's.
    """

    _kind = "Entity"
    _name = "entities"
    _shown = ("id", "kind", "position")
    _writers: ClassVar[Writers] = {"attributes": attribute_rows, "parts": part_rows}
    id: Ints
    position: Floats

    def __init__(
        self,
        position: ArrayLike,
        size: Column = None,
        *,
        forward: Column = None,
        up: Column = None,
        id: Column = None,
        world: Column = None,
        velocity: Column = None,
        kind: Text | None = None,
        team: Text | None = None,
        contrast: Column = None,
        illuminance: Column = None,
        attributes: Attributes | Iterable[Attributes | None] | None = None,
        priority: Column = None,
        blocks_sight: Column = None,
        in_scene: Column = None,
        family: Text | None = None,
        color: Column = None,
        parts: Parts | Iterable[Parts | None] | None = None,
        background: Column = None,
        clutter: Column = None,
    ) -> None:
        self._set(locals())
