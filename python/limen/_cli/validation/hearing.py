"""Thresholds in noise, in quiet and with age."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

import limen
from limen._cli.validation.check import Check, Point, Tolerance

_THRESHOLDS = Tolerance(amount=3)
# One step of an audiometer.
_LOSSES = Tolerance(amount=5)
_FREQUENCY = "Frequency (Hz)"
# The search for a threshold starts at this level and corrects it this often. Both are Limen's own.
_FIRST_GUESS_DB = 40.0
_CORRECTIONS = 4
BAND_WIDTHS_HZ = limen.BANDS * (10**0.05 - 10**-0.05)

# fmt: off
# Hawkins & Stevens (1950), Figure 6: a tone's threshold over the noise's level per hertz, in dB.
_CRITICAL_RATIOS = {
    100: 19, 125: 17.75, 175: 17.5, 250: 16.25, 350: 16.5, 500: 17.25, 700: 17.75, 1000: 18.5,
    1400: 19.25, 2000: 20.5, 2800: 22.5, 4000: 25, 5600: 25.5, 7000: 26.75, 8000: 27, 9000: 28.5,
}
# ISO 389-7:2019, Table 1: the threshold in a frontal free field, in dB SPL.
_QUIET = {
    20: 78.1, 25: 68.7, 31.5: 59.5, 40: 51.1, 50: 44, 63: 37.5, 80: 31.5, 100: 26.5, 125: 22.1,
    160: 17.9, 200: 14.4, 250: 11.4, 315: 8.6, 400: 6.2, 500: 4.4, 630: 3, 800: 2.2, 1000: 2.4,
    1250: 3.5, 1600: 1.7, 2000: -1.3, 2500: -4.2, 3150: -6, 4000: -5.4, 5000: -1.5, 6300: 6,
    8000: 12.6, 10_000: 13.9, 12_500: 12.3, 16_000: 40.2,
}
# fmt: on
# The median loss is a (age - 18)^b. Each entry is (a, b), by frequency.
Ageing = dict[str, dict[int, tuple[float, float]]]
_ISO_7029_2017: Ageing = {
    "male": {
        500: (4.59e-4, 2.537),
        1000: (7.02e-4, 2.494),
        2000: (1.56e-3, 2.404),
        4000: (3.4e-3, 2.325),
        8000: (5.06e-3, 2.328),
    },
    "female": {
        500: (2.61e-4, 2.708),
        1000: (2.21e-4, 2.805),
        2000: (3.12e-4, 2.792),
        4000: (7.37e-4, 2.66),
        8000: (2.53e-3, 2.439),
    },
}
_ISO_7029_2000: Ageing = {
    "male": {
        500: (0.0035, 2),
        1000: (0.004, 2),
        2000: (0.007, 2),
        4000: (0.016, 2),
        8000: (0.022, 2),
    },
    "female": {
        500: (0.0035, 2),
        1000: (0.004, 2),
        2000: (0.006, 2),
        4000: (0.009, 2),
        8000: (0.015, 2),
    },
}


def _threshold_db(
    engine: limen.Engine, hz: float, masker: limen.Spectrum | None = None, **listener: Any
) -> float:
    """The level at which a tone from ahead is just heard, with any masker in the same place."""
    agent, level = limen.Agents((0, 0, 0), **listener), _FIRST_GUESS_DB
    # The filters follow the total level, so the margin is not quite linear in the tone's.
    for _ in range(_CORRECTIONS):
        spectra = [limen.Spectrum.tone(hz, level), *filter(None, [masker])]
        level -= engine.hear(agent, limen.Sounds((1, 0, 0), spectra), explain=True).margin[0]
    return level


def masked_thresholds(engine: limen.Engine) -> Check:
    points = []
    for density_db in (20, 30, 40, 50, 60):
        noise = limen.Spectrum(density_db + 10 * np.log10(BAND_WIDTHS_HZ))
        points += [
            Point(hz, density_db + ratio, _threshold_db(engine, hz, noise), f"{density_db} dB/Hz")
            for hz, ratio in _CRITICAL_RATIOS.items()
        ]
    return Check(
        name="Masked threshold of tones",
        source="Hawkins & Stevens (1950)",
        kind="independent",
        unit="dB",
        tolerance=_THRESHOLDS,
        axis=_FREQUENCY,
        points=points,
        log_axis=True,
    )


def absolute_thresholds(engine: limen.Engine) -> Check:
    points = [Point(hz, level, _threshold_db(engine, hz)) for hz, level in _QUIET.items()]
    return Check(
        name="Absolute threshold",
        source="ISO 389-7",
        kind="input",
        unit="dB",
        tolerance=_THRESHOLDS,
        axis=_FREQUENCY,
        points=points,
        log_axis=True,
    )


def _loss_by_age(
    engine: limen.Engine, source: str, kind: Literal["input", "independent"], table: Ageing
) -> Check:
    points = [
        Point(
            hz,
            a * (age - 18) ** b,
            _threshold_db(engine, hz, age=age, sex=sex) - _threshold_db(engine, hz, age=18),
            f"{sex}, {age}",
        )
        for sex, terms in table.items()
        for age in (40, 60, 70)
        for hz, (a, b) in terms.items()
    ]
    return Check(
        name="Loss by age",
        source=source,
        kind=kind,
        unit="dB",
        tolerance=_LOSSES,
        axis=_FREQUENCY,
        points=points,
        log_axis=True,
    )


def loss_by_age(engine: limen.Engine) -> Check:
    return _loss_by_age(engine, "ISO 7029:2017", "input", _ISO_7029_2017)


def loss_by_age_in_older_surveys(engine: limen.Engine) -> Check:
    return _loss_by_age(engine, "ISO 7029:2000", "independent", _ISO_7029_2000)
