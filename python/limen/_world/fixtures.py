"""The tables of an `Environment`: boxes, volumes and lights."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from numpy.typing import ArrayLike

from limen._base.table import Readers
from limen._world.columns import Text, each
from limen._world.input_table import Column, Input, Writers
from limen._world.materials import MaterialLike, material_fields, read_material


class Boxes(Input):
    """Moving boxes, such as doors and vehicles. Each is one wall of its material.

    Args:
        center: The middle of the box.
        size: Length, width and height. Default 1 m each.
        forward: The direction of its length. Default: the frame's forward.
        up: The direction of its height. Default: the frame's up.
        id: Unique among the boxes of its world.
        world: The world that it is in. Default 0.
        material: A `Material` or its name. Default "concrete".
        entity: The entity that the box stands for. It neither hides nor muffles that entity, nor
            hinders an agent whose body that is.
        cabin: Whether it muffles sound after all for those agents. They see out.
    """

    _kind = "Obstacle"
    _name = "boxes"
    _shown = ("id", "center", "size")
    _required = ("center",)
    _readers: ClassVar[Readers] = {"material": read_material}
    _writers: ClassVar[Writers] = {"material": partial(each, material_fields)}

    def __init__(
        self,
        center: ArrayLike,
        size: Column = None,
        *,
        forward: Column = None,
        up: Column = None,
        id: Column = None,
        world: Column = None,
        material: MaterialLike | Iterable[MaterialLike] | None = None,
        entity: Column = None,
        cabin: Column = None,
    ) -> None:
        self._set(locals())


class Volumes(Input):
    """Regions that dim sight, such as smoke, dust and foliage.

    Args:
        center: The middle of the volume.
        size: Length, width and height. Default 1 m each.
        forward: The direction of its length. Default: the frame's forward.
        up: The direction of its height. Default: the frame's up.
        id: Unique among the volumes of its world.
        world: The world that it is in. Default 0.
        shape: "box" (the default) or "ellipsoid".
        extinction: Contrast falls by exp(-extinction x metres inside), in any frame. Default 1.
        foliage: What it takes from sound, where 1 is dense foliage. Default 0, as for smoke.
    """

    _kind = "Volume"
    _name = "volumes"
    _shown = ("id", "center", "size")
    _required = ("center",)

    def __init__(
        self,
        center: ArrayLike,
        size: Column = None,
        *,
        forward: Column = None,
        up: Column = None,
        id: Column = None,
        world: Column = None,
        shape: Text | None = None,
        extinction: Column = None,
        foliage: Column = None,
    ) -> None:
        self._set(locals())


class Lights(Input):
    """Lamps, torches and flares. They light entities, cast shadows, and are seen as entities.

    Args:
        position: Where it is.
        intensity: In candelas. Default 100, a household bulb.
        forward: Where its cone points. Default: the frame's forward.
        cone: The full angle of its cone, in degrees. Default 360.
        id: The entity id under which it is seen. Default: -2, -3 and so on, since in a result
            -1 is no one.
        world: The world that it is in. Default 0.
        carrier: The entity that holds it, which neither shades it nor sees it.
        kind: Revealed once recognised.
        hidden: Whether it only lights things, and is not itself seen.
        start: When a light with a duration comes on, in seconds. Such lights may share an id.
        duration: In seconds. Default: it is on for as long as it is listed.
    """

    _kind = "Light"
    _name = "lights"
    _shown = ("id", "position", "intensity", "cone")

    def __init__(
        self,
        position: ArrayLike,
        intensity: Column = None,
        *,
        forward: Column = None,
        cone: Column = None,
        id: Column = None,
        world: Column = None,
        carrier: Column = None,
        kind: Text | None = None,
        hidden: Column = None,
        start: Column = None,
        duration: Column = None,
    ) -> None:
        self._set(locals())

    def _default_id(self, row: int) -> int:
        return -2 - row
