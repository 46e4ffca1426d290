"""Loudness, beside the worked examples of ISO 532-2."""

from __future__ import annotations

import numpy as np

import limen
from limen._cli.validation.check import Check, Point, Tolerance

_SOURCE = "ISO 532-2, Annex B"
_EDGES_HZ = np.outer([10**-0.05, 10**0.05], limen.BANDS)
_SILENCE = 1e-30
# The examples for a free field. Each entry is from a level in dB to sones.
_TONES: dict[float, dict[float, float]] = {
    100: {50: 0.351},
    1000: {20: 0.14, 30: 0.43, 40: 1.0, 50: 2.1, 60: 4.1, 70: 8.1, 80: 15.8},
    3000: {20: 0.35, 40: 1.8, 60: 7.0, 80: 27.2},
}
# The level is per hertz for white noise, per hertz at 1 kHz for pink, and else of each band.
_NOISES: dict[tuple[str, float, float], dict[float, float]] = {
    ("white", 500, 1500): {30: 7.97, 40: 14.17},
    ("white", 950, 1050): {40: 4.21},
    ("pink", 50, 15_000): {0: 3.64, 20: 15.85, 40: 48.59},
    ("thirds", 25, 16_000): {0: 0.077, 10: 0.69, 20: 2.54, 30: 6.25, 40: 12.6, 50: 23.1},
}


def _sones(engine: limen.Engine, spectrum: limen.Spectrum) -> float:
    heard = engine.hear(limen.Agents((0, 0, 0), age=18), limen.Sounds((1, 0, 0), spectrum))
    return float(heard.loudness.sum())


def _noise(kind: str, low_hz: float, high_hz: float, level_db: float) -> limen.Spectrum:
    low, high = np.clip(_EDGES_HZ, low_hz, high_hz)
    shapes = {"white": high - low, "pink": 1000 * np.log(high / low), "thirds": 1.0 * (high > low)}
    return limen.Spectrum(level_db + 10 * np.log10(np.maximum(shapes[kind], _SILENCE)))


def _check(name: str, share: float, points: list[Point]) -> Check:
    return Check(
        name=name,
        source=_SOURCE,
        kind="input",
        unit="sones",
        tolerance=Tolerance(share=share),
        axis="Level (dB)",
        points=points,
    )


def of_tones(engine: limen.Engine) -> Check:
    points = [
        Point(level, sones, _sones(engine, limen.Spectrum.tone(hz, level)), f"{hz} Hz")
        for hz, examples in _TONES.items()
        for level, sones in examples.items()
    ]
    return _check("Loudness of tones", 0.05, points)


def of_noises(engine: limen.Engine) -> Check:
    points = [
        Point(level, sones, _sones(engine, _noise(kind, low, high, level)), f"{kind}, {low} Hz")
        for (kind, low, high), examples in _NOISES.items()
        for level, sones in examples.items()
    ]
    return _check("Loudness of noises", 0.15, points)
