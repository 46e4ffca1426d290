"""Errors of direction against bandwidth and noise, front against back, and one ear."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._cli.validation.check import Check, Point, Tolerance
from limen._cli.validation.hearing import BAND_WIDTHS_HZ
from limen._world.spectrum import SpectrumLike

_ERRORS = Tolerance(amount=2, share=0.35)
# Limen's own choice: enough that chance moves a result little.
_TRIALS = 2400

# Yost & Zhong (2014): the rms error in degrees, by centre frequency and then by octaves of width.
_BY_BANDWIDTH = {
    250: {0: 14.4, 0.05: 11.7, 0.1: 10.6, 1 / 6: 10.1, 1 / 3: 9.6, 1: 8.9, 2: 7.1},
    2000: {0: 22.2, 0.05: 18, 0.1: 16.4, 1 / 6: 14.6, 1 / 3: 12.7, 1: 7.7, 2: 5.8},
    4000: {0: 19.3, 0.05: 15.5, 0.1: 14.1, 1 / 6: 12.9, 1 / 3: 11, 1: 8.3, 2: 7},
}
# Saddler & McDermott (2024): the mean error in degrees, by signal-to-noise ratio in dB.
_BY_SNR = {-13.6: 38.5, -6.8: 18.7, 0: 10.7, 6.8: 8.1, 13.6: 7.2, np.inf: 4.9}


def _guesses(
    engine: limen.Engine,
    spectrum: SpectrumLike,
    azimuths: Floats,
    ambient: SpectrumLike | None = None,
    **listener: Any,
) -> limen.Bearings:
    """A listener for each azimuth, all at 1 m from one source."""
    turn = -np.radians(azimuths)
    forward = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    return engine.localize(
        limen.Agents((0, 0, 0), forward, **listener),
        limen.Sounds((1, 0, 0), spectrum),
        environment=limen.Environment(ambient=ambient),
    )


def _pointing_errors(
    engine: limen.Engine,
    spectrum: SpectrumLike,
    *,
    edge_deg: float,
    step_deg: float,
    **options: Any,
) -> Floats:
    """Listeners choose among loudspeakers that they know to be in front, when they hear one."""
    speakers = np.arange(-edge_deg, edge_deg + 1, step_deg)
    truth = np.tile(speakers, _TRIALS // len(speakers))
    heard = _guesses(engine, spectrum, truth, **options)
    judged = np.degrees(np.arcsin(np.sin(np.radians(heard.azimuth))))
    chosen = speakers[np.abs(judged[:, None] - speakers).argmin(axis=1)]
    return np.asarray(chosen - truth[heard.agent])


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(errors**2)))


def _rms_error(engine: limen.Engine, spectrum: SpectrumLike, **options: Any) -> float:
    """With Yost's loudspeakers, 15 degrees apart."""
    return _rms(_pointing_errors(engine, spectrum, edge_deg=75, step_deg=15, **options))


def _bandwidths(
    engine: limen.Engine, name: str, kind: Literal["fit", "independent"], widths: list[float]
) -> Check:
    def sound(hz: float, octaves: float) -> limen.Spectrum:
        if octaves == 0:
            return limen.Spectrum.tone(hz, 65)
        return limen.Spectrum.pink(65, low=hz / 2 ** (octaves / 2), high=hz * 2 ** (octaves / 2))

    points = [
        Point(octaves, human[octaves], _rms_error(engine, sound(hz, octaves)), f"{hz} Hz")
        for hz, human in _BY_BANDWIDTH.items()
        for octaves in widths
    ]
    return Check(
        name=name,
        source="Yost & Zhong (2014)",
        kind=kind,
        unit="°",
        tolerance=_ERRORS,
        axis="Bandwidth (octaves)",
        points=points,
    )


def error_by_bandwidth(engine: limen.Engine) -> Check:
    return _bandwidths(engine, "Azimuth error by bandwidth", "fit", [0, 1 / 3, 1, 2])


def error_in_narrow_bands(engine: limen.Engine) -> Check:
    # The same listeners, but these widths were left out of the fit.
    name = "Azimuth error in narrow bands"
    return _bandwidths(engine, name, "independent", [0.05, 0.1, 1 / 6])


def error_by_snr(engine: limen.Engine) -> Check:
    # Speech stands in for the study's sounds, and equal power per auditory filter for its noise.
    # The filters' widths are the ERBs of Glasberg & Moore (1990).
    erbs = BAND_WIDTHS_HZ / (24.7 * (0.00437 * limen.BANDS + 1))
    shares = erbs * ((limen.BANDS > 45) & (limen.BANDS < 13_000))
    with np.errstate(divide="ignore"):
        noise = limen.Spectrum(60 + 10 * np.log10(shares / shares.sum()))
    points = []
    for snr, human in _BY_SNR.items():
        place, level, ambient = ("quiet", 60, None) if np.isinf(snr) else (snr, 60 + snr, noise)
        speech = limen.Spectrum.preset("speech", level=level)
        errors = _pointing_errors(engine, speech, edge_deg=90, step_deg=10, ambient=ambient)
        points.append(Point(str(place), human, np.abs(errors).mean()))
    return Check(
        name="Azimuth error by SNR",
        source="Saddler & McDermott (2024)",
        kind="fit",
        unit="°",
        tolerance=_ERRORS,
        axis="SNR (dB)",
        points=points,
    )


def error_in_mild_noise(engine: limen.Engine) -> Check:
    # People's accuracy was unaffected down to between 0 and 6 dB. Pink noise stands in for clicks.
    rise = _rms_error(engine, 60, ambient=54) - _rms_error(engine, 60)
    return Check(
        name="Rise in error at 6 dB SNR",
        source="Lorenzi et al. (1999)",
        kind="independent",
        unit="°",
        tolerance=_ERRORS,
        axis="SNR (dB)",
        points=[Point("6", 0, rise)],
    )


def front_back_confusions(engine: limen.Engine) -> Check:
    def percent(age: float) -> float:
        azimuths = np.tile([0.0, 180.0], _TRIALS)
        judged = _guesses(engine, 75, azimuths, age=age).azimuth
        return 100 * float(np.mean((np.abs(judged) > 90) != (azimuths > 90)))

    young = percent(20)
    # Abel's listeners lost 12 to 15 points from age 10 to 81, at 75 dB, mostly by reversals.
    points = [Point("young", 6, young), Point("rise by 80", 13.5, percent(80) - young)]
    return Check(
        name="Front-back confusions",
        source="Makous & Middlebrooks (1990); Abel et al. (2000)",
        kind="input",
        unit="%",
        tolerance=_ERRORS,
        axis="Listeners",
        points=points,
    )


def one_ear(engine: limen.Engine) -> Check:
    errors = _pointing_errors(engine, 55, edge_deg=90, step_deg=22.5, deaf_ear="right")
    points = [Point("shift to the good ear", 30.9, errors.mean()), Point("rms", 68.4, _rms(errors))]
    return Check(
        name="Azimuth error with one ear",
        source="Slattery & Middlebrooks (1994); Yoshida et al. (2025)",
        kind="fit",
        unit="°",
        tolerance=_ERRORS,
        axis="Measure",
        points=points,
    )
