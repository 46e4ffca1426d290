"""The faintest targets that are seen, ahead and to the side."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

import limen
from limen._cli.validation.check import Check, Point, Tolerance

# A factor of two.
_THRESHOLDS = Tolerance(amount=0.3)
# These three are Limen's own.
_DISTANCE_M = 10.0
_BISECTIONS = 16
# The reflectance of the background, which turns a luminance into Limen's illuminance.
_REFLECTANCE = 0.2

# The logarithm of a disc's threshold contrast: by its diameter in minutes, at each luminance.
_ASHRAF_CD_M2 = (0.02, 0.2, 2, 20, 200)
_ASHRAF = {
    10.0: (-0.747, -1.195, -1.621, -1.815, -1.942),
    30.0: (-0.920, -1.273, -1.721, -1.910, -1.974),
    120.0: (-1.109, -1.416, -1.791, -1.933, -2.051),
}
# Blackwell (1946), Table III: six seconds to find the disc. We have no value for the smallest
# disc in the brightest light.
_BLACKWELL_CD_M2 = tuple(3.426 * 10.0**power for power in range(-6, 3))
_BLACKWELL = {
    3.6: (2.821, 2.017, 1.410, 0.911, 0.182, -0.385, -0.812, -1.111),
    9.68: (1.950, 1.196, 0.615, 0.124, -0.526, -1.070, -1.437, -1.658, -1.730),
    18.2: (1.467, 0.716, 0.137, -0.325, -0.928, -1.421, -1.738, -1.857, -1.889),
    55.2: (0.666, -0.069, -0.590, -0.996, -1.500, -1.857, -2.020, -2.060, -2.062),
    121.0: (0.238, -0.461, -0.910, -1.198, -1.640, -1.959, -2.114, -2.130, -2.132),
}
# Virsu & Rovamo (1979), at 10 cd/m²: by eccentricity, the sensitivities on either side of 20, and
# the cycles a degree that have them.
_GRATINGS = {
    5: ((9.1, 58.0), (16, 8)),
    10: ((12.0, 63.8), (8, 4)),
    15: ((16.2, 67.4), (4, 2)),
    20: ((19.1, 35.1), (2, 1)),
    25: ((6.5, 20.7), (2, 1)),
}
_GRATING_SENSITIVITY = 20
_GRATING_CD_M2 = 10


def _is_seen(
    engine: limen.Engine, side_deg: float, contrast: float, cd_m2: float, off_axis_deg: float = 0
) -> bool:
    side_m = 2 * _DISTANCE_M * np.tan(np.radians(side_deg) / 2)
    gaze = np.cos(np.radians(off_axis_deg)), np.sin(np.radians(off_axis_deg)), 0
    seen = engine.see(
        limen.Agents((0, 0, side_m / 2), gaze=gaze),
        limen.Entities((_DISTANCE_M, 0, 0), (0, side_m, side_m), contrast=contrast),
        environment=limen.Environment(np.pi * cd_m2 / _REFLECTANCE, visual_range=1e9),
        predictable=True,
    )
    return len(seen) > 0


def _least_log(is_enough: Callable[[float], bool], low: float, high: float) -> float:
    """Bisects between two logarithms for the least value that is enough. Infinite if none is."""
    if not is_enough(10**high):
        return np.inf
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if is_enough(10**middle) else (middle, high)
    return high


def _discs(
    engine: limen.Engine,
    name: str,
    source: str,
    luminances: Sequence[float],
    table: Mapping[float, Sequence[float]],
) -> Check:
    def threshold(minutes: float, cd_m2: float) -> float:
        # A square of the disc's area.
        side_deg = minutes / 60 * np.sqrt(np.pi) / 2
        return _least_log(lambda contrast: _is_seen(engine, side_deg, contrast, cd_m2), -3, 5)

    points = [
        Point(cd_m2, human, threshold(minutes, cd_m2), f"{minutes:g} arcmin")
        for minutes, row in table.items()
        for cd_m2, human in zip(luminances, row, strict=False)
    ]
    return Check(
        name=name,
        source=source,
        kind="independent",
        unit="log",
        tolerance=_THRESHOLDS,
        axis="Luminance (cd/m²)",
        points=points,
        log_axis=True,
    )


def contrast_thresholds(engine: limen.Engine) -> Check:
    source = "Ashraf, Mantiuk & Chapiro"
    return _discs(engine, "Contrast threshold of discs", source, _ASHRAF_CD_M2, _ASHRAF)


def contrast_thresholds_in_search(engine: limen.Engine) -> Check:
    name = "Contrast threshold in a search"
    return _discs(engine, name, "Blackwell (1946)", _BLACKWELL_CD_M2, _BLACKWELL)


def periphery(engine: limen.Engine) -> Check:
    def sizes(degrees: int) -> tuple[float, float]:
        sensitivities, cycles = np.log10(_GRATINGS[degrees])
        human = -np.interp(np.log10(_GRATING_SENSITIVITY), sensitivities, cycles)
        contrast = 1 / _GRATING_SENSITIVITY
        return human, _least_log(
            lambda side: _is_seen(engine, side, contrast, _GRATING_CD_M2, degrees), -3, 1
        )

    nearest, *others = _GRATINGS
    at_nearest = sizes(nearest)
    points = [Point(it, *np.subtract(sizes(it), at_nearest)) for it in others]
    return Check(
        name="Smallest detail off the gaze",
        source="Virsu & Rovamo (1979)",
        kind="independent",
        unit="log",
        tolerance=_THRESHOLDS,
        axis="Eccentricity (°)",
        points=points,
    )
