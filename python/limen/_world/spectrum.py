"""What sounds are made of."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from limen import _native
from limen._base.arrays import Floats
from limen._base.errors import InvalidInput, require
from limen._base.files import PathLike, errors_naming, read_bytes

if TYPE_CHECKING:
    from limen._base.limits import Limits
    from limen._world.materials import MaterialLike

BANDS: Floats = np.array(_native.bands())
"""The exact centres of the 31 third-octave bands, 20 Hz to 20 kHz."""
BANDS.flags.writeable = False

PRESETS: tuple[str, ...] = tuple(_native.presets())
"""The names that `Spectrum.preset` knows."""

SILENCE_DB = -300.0
"""The core takes this level, and any below it, for silence."""


class Spectrum:
    """Levels in dB SPL in each of the 31 `BANDS`; -inf is silence.

    Wherever a spectrum is expected, a number stands for pink noise at that level, and a name for
    that preset. A `level` is always the overall, unweighted dB SPL.
    """

    _native: dict[str, Any]

    def __init__(self, levels: ArrayLike, *, duration: float | None = None) -> None:
        self._set({"levels": levels, "duration": duration})
        if len(self._native["levels"]) == 0:
            raise InvalidInput(f"spectrum.levels: must have {len(BANDS)} values, not 0")

    def _set(self, fields: dict[str, Any]) -> Spectrum:
        self._native = _native.check("Spectrum", "spectrum", fields)
        self._native["levels"] = np.maximum(self._native["levels"], SILENCE_DB)
        self._levels, self._level, self._duration = _native.resolve_spectrum(self._native)
        return self

    @classmethod
    def _of(cls, **fields: object) -> Spectrum:
        return cls.__new__(cls)._set(fields)

    @classmethod
    def tone(cls, hz: float, level: float) -> Spectrum:
        """A pure tone, which is heard at its exact frequency."""
        require(locals(), "hz", "level")
        return cls._of(tone=hz, level=level)

    @classmethod
    def pink(cls, level: float, *, low: float = 0.0, high: float = 1e6) -> Spectrum:
        """Noise with the same level in every band, from `low` to `high` Hz."""
        return cls._of(**_native.noise(-1.0, level, low, high))

    @classmethod
    def white(cls, level: float, *, low: float = 0.0, high: float = 1e6) -> Spectrum:
        """Noise with the same level per hertz, from `low` to `high` Hz."""
        return cls._of(**_native.noise(0.0, level, low, high))

    @classmethod
    def preset(cls, name: str, *, level: float | None = None) -> Spectrum:
        """One of `PRESETS`, at its own level unless another is given."""
        if not name:
            raise InvalidInput(f"spectrum.preset: choose from {', '.join(PRESETS)}")
        return cls._of(preset=name, level=level)

    @classmethod
    def impact(
        cls, first: MaterialLike, second: MaterialLike, speed: float, *, mass: float | None = None
    ) -> Spectrum:
        """The short sound of two materials that meet at `speed`, in m/s in any frame.

        `mass` is that of the lighter thing, in kg. Default 1.
        """
        require(locals(), "first", "second", "speed")
        materials = [{"name": it} if isinstance(it, str) else it for it in (first, second)]
        return cls._of(impact={"materials": materials, "speed": speed, "mass": mass})

    @classmethod
    def load(
        cls, path: PathLike, *, level: float | None = None, limits: Limits | None = None
    ) -> Spectrum:
        """The mean spectrum of a WAV, AIFF, FLAC, MP3 or Ogg Vorbis file.

        Its length is the duration. Without `level`, a sample of 1 is taken to be 1 Pa (94 dB).
        """
        caps: object = limits or {}
        backend = _native.Backend.local("ros", 1, caps, None)
        with errors_naming(path) as file:
            data = read_bytes(file, _native.check("Limits", "limits", caps)["file_bytes"])
            return cls._of(
                **backend.call("measure_spectrum", {"file": data, "level": level})["spectrum"]
            )

    @property
    def levels(self) -> Floats:
        """dB SPL in each band."""
        levels = np.array(self._levels)
        return np.where(levels > SILENCE_DB, levels, -np.inf)

    @property
    def level(self) -> float:
        """The overall dB SPL while the sound lasts."""
        return self._level if self._level > SILENCE_DB else -np.inf

    @property
    def duration(self) -> float | None:
        """In seconds; None for a steady sound."""
        return self._duration

    def __repr__(self) -> str:
        length = "steady" if self.duration is None else f"{self.duration:.3g} s"
        return f"Spectrum({self.level:.1f} dB, {length})"


SpectrumLike = Spectrum | float | str


def read_spectrum(fields: dict[str, Any]) -> Spectrum:
    return Spectrum._of(**fields)


def spectrum_fields(spectrum: object) -> object:
    """Expands a name or a level into fields. Anything else is left for the core to check."""
    if isinstance(spectrum, str):
        return {"preset": spectrum}
    if isinstance(spectrum, int | float | np.number):
        return {"level": spectrum}
    return spectrum
