"""The light, the air and the background noise."""

from __future__ import annotations

from numpy.typing import ArrayLike

from limen._base.settings import Settings
from limen._world.fixtures import Boxes, Lights, Volumes
from limen._world.materials import Medium, material_fields
from limen._world.spectrum import SpectrumLike, spectrum_fields


class Environment(Settings):
    """The conditions of a call.

    Args:
        illuminance: The light that is everywhere, in lux. Default 10,000, daylight; a full moon is
            0.25 and starlight 0.002.
        visual_range: Where haze leaves 2% of a contrast, always in metres. Default 20,000.
        ambient: Diffuse background noise. Default: silence.
        temperature: In degrees Celsius. Default 20.
        humidity: Relative, in percent. Default 70.
        pressure: In kPa. Default 101.325.
        boxes: Doors, vehicles and whatever else blocks and moves.
        volumes: Smoke, dust and foliage.
        lights: Lamps, torches and flares.
        ground: Flat ground for sound outdoors, from 0 (paving, water) to 1 (grass). Default: none.
        ground_height: Where that ground is, along the frame's up axis. Default 0.
        medium: A `Medium` or its name. Default "air".
        sun: The direction towards the sun or moon, which casts shadows. Default: none.
        sun_illuminance: In lux, on a surface that faces it. Default 50,000.
        sky_illuminance: In lux, on open level ground. It falls with how much sky a place sees.
            Default 0.
        clutter: The rms contrast of the scenery round things, about 0.2 in nature. Default 0.
        wind: The velocity of the air 10 m up, per second. Zero is still air. Default: a light wind
            from each sound to each listener, as in ISO 9613-2.
        weather: "sunny", "overcast" or "clear_night", which bends sound. Default: none.
    """

    def __init__(
        self,
        illuminance: float | None = None,
        visual_range: float | None = None,
        ambient: SpectrumLike | None = None,
        temperature: float | None = None,
        humidity: float | None = None,
        *,
        pressure: float | None = None,
        boxes: Boxes | None = None,
        volumes: Volumes | None = None,
        lights: Lights | None = None,
        ground: float | None = None,
        ground_height: float | None = None,
        medium: Medium | str | None = None,
        sun: ArrayLike | None = None,
        sun_illuminance: float | None = None,
        sky_illuminance: float | None = None,
        clutter: float | None = None,
        wind: ArrayLike | None = None,
        weather: str | None = None,
    ) -> None:
        self._set(locals(), ambient=spectrum_fields(ambient), medium=material_fields(medium))
