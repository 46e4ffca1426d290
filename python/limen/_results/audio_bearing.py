"""What `Engine.localize_audio` returns."""

from __future__ import annotations

from dataclasses import dataclass, field

from limen._base.arrays import Floats


@dataclass(frozen=True, eq=False)
class AudioBearing:
    """The direction of a recorded sound, and its cues in each of `BANDS`; 0 in an empty band.

    Attributes:
        azimuth: In degrees to the left, from -90 to 90. Front and back are not told apart.
        itd: By how many seconds the left channel leads, up to 1 ms either way.
        ild: By how many dB the left channel is louder, up to 40 either way.
        coherence: How alike the channels are, from 0 to 1. Noise and reverberation lower it.
    """

    azimuth: float
    itd: Floats = field(repr=False)
    ild: Floats = field(repr=False)
    coherence: Floats = field(repr=False)
