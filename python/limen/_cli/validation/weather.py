"""What wind and weather take from a distant sound, beside an empirical table."""

from __future__ import annotations

from typing import Literal

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._cli.validation.check import Check, Point, Tolerance

Weather = Literal["sunny", "overcast", "clear_night"]
_OCTAVES_HZ = (63, 125, 250, 500, 1000, 2000, 4000)
# CONCAWE report 4/81, section 6.2: the loss in dB in each of its categories of weather.
_LOSSES = {
    1: (8, 5, 6, 8, 10, 6, 8),
    2: (3, 2, 5, 7, 11.5, 7.5, 8),
    3: (2, 1.5, 4, 3.5, 6, 5, 4.5),
    4: (0, 0, 0, 0, 0, 0, 0),
    5: (-1, -2, -4, -4, -4.5, -3, -4.5),
    6: (-2, -4, -5, -6, -5, -4.5, -7),
}
# One case of each: the wind towards the listener in m/s, and the weather.
_CASES: dict[int, tuple[float, Weather]] = {
    1: (-5, "sunny"),
    2: (-5, "overcast"),
    3: (0, "sunny"),
    4: (0, "overcast"),
    5: (1.75, "overcast"),
    6: (1.75, "clear_night"),
}
# The table holds from the first. Limen's loss is then still building up.
_DISTANCES_M = (100, 500)
_HEIGHT_M = 1.5


def _levels_db(engine: limen.Engine, distance_m: float, air: limen.Environment) -> Floats:
    listener, sound = limen.Agents((distance_m, 0, _HEIGHT_M)), limen.Sounds((0, 0, _HEIGHT_M), 120)
    spectrum = engine.hear(listener, sound, environment=air, explain=True).spectrum[0]
    return np.array([spectrum[np.abs(limen.BANDS - hz).argmin()] for hz in _OCTAVES_HZ])


def loss_by_weather(engine: limen.Engine) -> Check:
    points = []
    for distance_m in _DISTANCES_M:
        neutral_db = _levels_db(engine, distance_m, limen.Environment())
        for category, (wind, weather) in _CASES.items():
            air = limen.Environment(wind=(wind, 0, 0), weather=weather)
            losses_db = neutral_db - _levels_db(engine, distance_m, air)
            points += [
                Point(hz, table_db, loss_db, f"{category}, {distance_m} m")
                for hz, table_db, loss_db in zip(
                    _OCTAVES_HZ, _LOSSES[category], losses_db, strict=True
                )
            ]
    return Check(
        name="Loss by wind and weather",
        source="CONCAWE report 4/81",
        kind="input",
        unit="dB",
        tolerance=Tolerance(amount=3),
        axis="Frequency (Hz)",
        points=points,
        log_axis=True,
    )
