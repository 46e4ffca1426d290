"""What can be heard."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import ClassVar

from numpy.typing import ArrayLike

from limen._base.arrays import Floats, Ints
from limen._base.table import Readers
from limen._world.columns import Text, each
from limen._world.input_table import Column, Input, Writers
from limen._world.spectrum import SpectrumLike, read_spectrum, spectrum_fields


class Sounds(Input):
    """Point sources of sound.

    Args:
        position: Where it is made.
        spectrum: At 1 m: a `Spectrum`, a preset's name, or the level of pink noise. A list has one
            for each sound, so band levels go in a `Spectrum`.
        id: Unique in its world; finite sounds with different starts may share one.
        world: Only agents in the same world hear it. Default 0.
        start: When a finite sound begins at its source, in seconds. Default 0.
        duration: In seconds. Default: the spectrum's, or else the sound is steady.
        velocity: Per second; it shifts pitch.
        emitter: The id of the entity that makes it. An agent's own sounds only mask.
        kind: Revealed once noticed.
        priority: How much it matters to memory once noticed. Default 0, ordinary.
        forward: The way in which it is loudest, and has its spectrum. Default: the frame's forward.
        directivity: How much quieter it is straight behind, in dB, for each sound: one value, or a
            row of 8 octaves from 63 Hz or of 31 bands. Default: the same all round.
        speech: Whether it has an `intelligibility`. The presets of voices always do.
        steady: Makes it last for as long as it is listed, whatever its duration or its spectrum's.
        default_duration: The seconds that it lasts if neither it nor its spectrum has a duration.
            By default it is then steady.
    """

    _kind = "Sound"
    _name = "sounds"
    _shown = ("id", "kind", "position", "start")
    _required = ("position", "spectrum")
    _readers: ClassVar[Readers] = {"spectrum": read_spectrum}
    _writers: ClassVar[Writers] = {"spectrum": partial(each, spectrum_fields)}
    id: Ints
    position: Floats

    def __init__(
        self,
        position: ArrayLike,
        spectrum: SpectrumLike | Iterable[SpectrumLike],
        *,
        id: Column = None,
        world: Column = None,
        start: Column = None,
        duration: Column = None,
        velocity: Column = None,
        emitter: Column = None,
        kind: Text | None = None,
        priority: Column = None,
        forward: Column = None,
        directivity: Column = None,
        speech: Column = None,
        steady: Column = None,
        default_duration: Column = None,
    ) -> None:
        self._set(locals())
