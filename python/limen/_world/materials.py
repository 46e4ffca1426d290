"""What walls are made of, and what sound travels through."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limen import _native
from limen._base.settings import Settings

MATERIALS: tuple[str, ...] = tuple(_native.materials())
"""The names of the built-in materials."""

MEDIA: tuple[str, ...] = tuple(_native.media())
"""The names of the built-in media."""


class Material(Settings):
    """One of `MATERIALS`, with any of its properties replaced.

    Args:
        name: The built-in material to start from. Default "concrete", 200 mm thick.
        transparency: The share of contrast that passes one wall, from 0 (opaque) to 1.
        transmission_loss: Through one wall, in dB: 1 value, 8 octaves from 63 Hz, or 31 bands.
        absorption: The share of sound power that a reflection loses: 1 value or 8 octaves.
        scattering: The share of reflected sound that is scattered, not mirrored.
        stiffness: Young's modulus in GPa, for impacts. The stiffer, the brighter.
        damping: The loss factor, for impacts. The lower, the longer it rings.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        transparency: float | None = None,
        transmission_loss: ArrayLike | None = None,
        absorption: ArrayLike | None = None,
        scattering: float | None = None,
        stiffness: float | None = None,
        damping: float | None = None,
    ) -> None:
        self._set(locals())


MaterialLike = Material | str


def material_fields(material: object) -> object:
    """A name stands for that built-in material or medium."""
    return {"name": material} if isinstance(material, str) else material


def read_material(fields: dict[str, Any]) -> Material:
    """The `Material` that a row holds, with only the properties that were set."""
    return Material(**{name: it for name, it in fields.items() if np.size(it) and str(it)})


class Medium(Settings):
    """What sound travels through: one of `MEDIA`, with any of its properties replaced.

    Args:
        name: The built-in medium to start from. Default "air", which follows the weather.
        sound_speed: In metres a second, in any frame.
        absorption: In dB a kilometre: 1 value, 8 octaves from 63 Hz, or 31 bands.
    """

    def __init__(
        self,
        name: str | None = None,
        *,
        sound_speed: float | None = None,
        absorption: ArrayLike | None = None,
    ) -> None:
        self._set(locals())
