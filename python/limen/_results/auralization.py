"""What `Engine.auralize` returns."""

from __future__ import annotations

import wave
from pathlib import Path
from typing import Any

import numpy as np

from limen._base.arrays import Floats, Ints
from limen._base.errors import InvalidInput
from limen._base.files import PathLike
from limen._base.table import Table
from limen._world.spectrum import BANDS

OCTAVES: Floats = BANDS[5:27:3]
"""The exact centres of the 8 octaves, 63 Hz to 8 kHz."""

_FULL_SCALE = 2**15 - 1
# The share of full scale at which a written file peaks by default. It is Limen's own choice.
_DEFAULT_PEAK = 0.9


class Arrivals(Table):
    """The separate paths of an `Auralization`, sorted by delay."""

    _shown = ("delay", "gain", "direction", "order")

    delay: Floats
    gain: Floats
    direction: Floats
    order: Ints


class Auralization:
    """What a level does to sound between two points.

    Attributes:
        sample_rate: In Hz.
        response: Pressure relative to that at 1 m, from the moment of emission. Binaural, it has
            a column for the left ear and one for the right.
        audio: The dry sound as it arrives, in the same shape. Empty without one.
        arrivals: Each path, with its gain at 1 kHz.
        gains: For each arrival, its gain in each of `OCTAVES`.
        rt60: The response's reverberation time in each octave; 0 where it has no decay.
        edt: Its early decay time.
        c50: Its first 50 ms over the rest, in dB.
        sabine: Sabine's reverberation time for the space round the source.
        eyring: Eyring's.
    """

    def __init__(self, reply: dict[str, Any]) -> None:
        shape = (-1, 2) if reply["channels"] == 2 else (-1,)
        self.sample_rate: int = reply["sample_rate"]
        self.response: Floats = reply["response"].reshape(shape)
        self.audio: Floats = reply["audio"].reshape(shape)
        self.arrivals = Arrivals._of(reply["arrivals"])
        self.gains: Floats = reply["gains"].reshape(-1, len(OCTAVES))
        self.rt60: Floats = reply["rt60"]
        self.edt: Floats = reply["edt"]
        self.c50: Floats = reply["c50"]
        self.sabine: Floats = reply["sabine"]
        self.eyring: Floats = reply["eyring"]

    def write(self, path: PathLike, *, gain: float | None = None) -> float:
        """Writes `audio`, or without it `response`, as a 16-bit WAV file, and gives the gain.

        By default the gain puts the peak just under full scale. Give several files one gain to
        keep their levels comparable; what then passes full scale is clipped.
        """
        samples = self.audio if len(self.audio) else self.response
        if gain is None:
            gain = _DEFAULT_PEAK / float(np.abs(samples).max() or 1.0)
        elif not (np.isfinite(gain) and gain > 0):
            raise InvalidInput(f"gain: must be a finite number above 0, not {gain}")
        whole = np.round(np.clip(samples * gain, -1, 1) * _FULL_SCALE).astype(np.int16)
        try:
            with Path(path).expanduser().open("wb") as raw, wave.open(raw, "wb") as out:
                out.setparams((samples.ndim, 2, self.sample_rate, len(samples), "NONE", ""))
                out.writeframes(whole.tobytes())
        except OSError as error:
            raise InvalidInput(f"cannot write {path}: {error.strerror}") from error
        return gain

    def __repr__(self) -> str:
        length_s = len(self.response) / self.sample_rate
        return f"Auralization({len(self.arrivals):,} arrivals, {length_s:.2f} s)"
