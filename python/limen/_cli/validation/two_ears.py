"""Release from masking: how much better two ears hear a tone in noise than one."""

from __future__ import annotations

import numpy as np

import limen
from limen._cli.validation.check import Check, Point, Tolerance

# van de Par & Kohlrausch (1999), Figure 1. From a tone's frequency and the noise's bandwidth to
# its thresholds in dB: in phase at the two ears, and inverted at one.
_THRESHOLDS = {
    (125, 250): (-6.5, -19.7),
    (250, 250): (-8.5, -25.0),
    (250, 500): (-12.5, -27.5),
    (500, 500): (-11.0, -25.5),
    (500, 1000): (-11.0, -29.5),
    (1000, 1000): (-11.5, -22.0),
    (1000, 2000): (-15.5, -22.5),
    (2000, 2000): (-12.5, -17.0),
    (2000, 4000): (-17.0, -21.0),
    (4000, 4000): (-13.0, -15.0),
}
_NOISE_DB = 70.0
_EDGES_HZ = np.outer([10**-0.05, 10**0.05], limen.BANDS)
_SILENCE = 1e-30


def _leads_s(engine: limen.Engine, places: np.ndarray) -> np.ndarray:
    """By how much the left ear leads for a sound from each place."""
    ears = limen.Agents((0, 0, 0), id=range(len(places)), world=range(len(places)))
    sounds = limen.Sounds(places, 60, world=range(len(places)))
    return np.asarray(engine.localize(ears, sounds, predictable=True).itd)


def _release_db(engine: limen.Engine, hz: float, bandwidth_hz: float, azimuth: float) -> float:
    """With the tone at this angle to the left, and the noise as far to the right."""
    low, high = np.clip(_EDGES_HZ, hz - bandwidth_hz / 2, hz + bandwidth_hz / 2)
    noise = _NOISE_DB + 10 * np.log10(np.maximum((high - low) / bandwidth_hz, _SILENCE))
    sounds = limen.Sounds(
        [(np.cos(azimuth), side * np.sin(azimuth), 0) for side in (1, -1)],
        [limen.Spectrum.tone(hz, _NOISE_DB - 20), limen.Spectrum(noise)],
    )

    def margin_db(deaf_ear: str | None) -> float:
        listener = limen.Agents((0, 0, 0), deaf_ear=deaf_ear)
        return float(engine.hear(listener, sounds, explain=True).margin[0])

    return margin_db(None) - margin_db("right")


def release_from_masking(engine: limen.Engine) -> Check:
    """The study used headphones. Here the tone and the noise stand to either side, so that their
    phases between the ears are half a period apart, and the better ear alone is the reference.
    No head is wide enough for that at 125 and 250 Hz, so those tones are left out.
    """
    azimuths = np.radians(np.arange(91.0))
    leads_s = _leads_s(engine, np.c_[np.cos(azimuths), np.sin(azimuths), 0 * azimuths])
    points = [
        Point(
            hz,
            in_phase_db - inverted_db,
            _release_db(engine, hz, width_hz, float(np.interp(0.25 / hz, leads_s, azimuths))),
            "narrower noise" if width_hz == hz else "wider noise",
        )
        for (hz, width_hz), (in_phase_db, inverted_db) in _THRESHOLDS.items()
        if 0.25 / hz <= leads_s[-1]
    ]
    return Check(
        name="Release from masking by two ears",
        source="van de Par & Kohlrausch (1999)",
        kind="independent",
        unit="dB",
        tolerance=Tolerance(amount=3),
        axis="Frequency (Hz)",
        points=points,
        log_axis=True,
    )
