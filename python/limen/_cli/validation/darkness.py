"""How the eyes get used to the dark."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import limen
from limen._cli.validation.check import Check, Point
from limen._cli.validation.patch import THRESHOLDS, Patch, least_log, side_deg

# Pugh (1975): by the minutes since a bleaching flash, the logarithm of the threshold, in arbitrary
# units. The curve is taken to end at the value below.
_PUGH = {
    0.11: -0.74,
    0.67: -0.92,
    1.41: -1.42,
    2.23: -1.65,
    3.87: -1.79,
    5.76: -1.9,
    7.62: -1.98,
    9.52: -2.16,
    10.94: -2.49,
    12.3: -2.72,
    14.11: -3.2,
    15.83: -3.68,
    18.04: -4.1,
    20.06: -4.3,
    22.31: -4.52,
    26.55: -4.78,
    30.15: -4.98,
    33.68: -5.15,
    37.91: -5.32,
    44.45: -5.48,
}
_ADAPTED_LOG = -5.6
# By now the rods have taken over in Limen, as well as in the study.
_RODS_MINUTES = 15
# These are Limen's own.
_BLEACHING_CD_M2 = 1e4
_DARK = Patch(side_deg(120), 1e-5)
_VISIBLE = {"seen", "unnoticed", "unattended"}


def _recovery(engine: limen.Engine, name: str, minutes: Iterable[float]) -> Check:
    observer, dark = _DARK.observer(), _DARK.environment()
    bright = replace(_DARK, cd_m2=_BLEACHING_CD_M2).environment()
    state = engine.perceive(observer, None, time=-1, environment=bright).state
    state = engine.perceive(observer, None, time=0, environment=dark, state=state).state

    def threshold(minute: float) -> float:
        def is_seen(contrast: float) -> bool:
            tick = engine.perceive(
                observer,
                _DARK.entity(contrast=contrast),
                time=60 * minute,
                environment=dark,
                state=state,
                predictable=True,
                explain=True,
            )
            return tick.seen.reason[0] in _VISIBLE

        return least_log(is_seen, -3, 8)

    shift = _ADAPTED_LOG - _DARK.log_threshold(engine)
    points = [Point(it, _PUGH[it], threshold(it) + shift) for it in minutes]
    return Check(name, "Pugh (1975)", "fit", "log", THRESHOLDS, "Minutes in the dark", points)


def early_recovery(engine: limen.Engine) -> Check:
    minutes = (it for it in _PUGH if it < _RODS_MINUTES)
    return _recovery(engine, f"Dark adaptation, to {_RODS_MINUTES} min", minutes)


def late_recovery(engine: limen.Engine) -> Check:
    minutes = (it for it in _PUGH if it >= _RODS_MINUTES)
    return _recovery(engine, f"Dark adaptation, from {_RODS_MINUTES} min", minutes)
