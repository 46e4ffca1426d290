"""The faintest targets that are seen, ahead and to the side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

import limen
from limen._cli.validation.check import Check, Point
from limen._cli.validation.patch import THRESHOLDS, Patch, least_log, side_deg

# The logarithm of a disc's threshold contrast: by its diameter in minutes, at each luminance.
ASHRAF_CD_M2 = (0.02, 0.2, 2, 20, 200)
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
# Marín-Franch et al. (2018): the logarithm of the threshold of a flashed disc, by age, at each
# eccentricity. The factor is fitted to them.
_IOWA_DEG = (2.8, 7.6, 12.9, 19.3, 24.2, 31.5, 44.6, 57.0, 71.2, 79.1)
_IOWA = {
    27: (-1.047, -0.947, -0.897, -0.847, -0.797, -0.747, -0.697, -0.647, -0.497, -0.372),
    49: (-0.947, -0.897, -0.797, -0.747, -0.697, -0.697, -0.597, -0.547, -0.347, -0.047),
    69: (-0.847, -0.747, -0.697, -0.647, -0.597, -0.497, -0.447, -0.297, 0.053, 0.353),
}
_IOWA_ARCMIN, _IOWA_CD_M2, _IOWA_FACTOR = 103.2, 10, 5.6
# Hansen et al. (2009): the same for a large grey disc.
HANSEN_DEG = (10, 20, 30, 40, 50)
HANSEN_ARCMIN, HANSEN_CD_M2 = 480, 100
_HANSEN = (-1.752, -1.613, -1.665, -1.572, -1.403)
# Schmittwilken, Wichmann & Maertens (2024): by the degrees over which an edge fades, the least
# step that is seen on a plain background, and on 1/f texture.
_EDGES = {0.048: (0.0443, 0.165), 0.15: (0.018, 0.1191), 0.95: (0.0139, 0.0925)}
_EDGE_CD_M2, _EDGE_CLUTTER = 100, 0.2


def _discs(
    engine: limen.Engine,
    name: str,
    source: str,
    luminances: Sequence[float],
    table: Mapping[float, Sequence[float]],
) -> Check:
    points = [
        Point(
            cd_m2,
            human,
            Patch(side_deg(minutes), cd_m2).log_threshold(engine),
            f"{minutes:g} arcmin",
        )
        for minutes, row in table.items()
        for cd_m2, human in zip(luminances, row, strict=False)
    ]
    return Check(
        name=name,
        source=source,
        kind="fit",
        unit="log",
        tolerance=THRESHOLDS,
        axis="Luminance (cd/m²)",
        points=points,
        log_axis=True,
    )


def contrast_thresholds(engine: limen.Engine) -> Check:
    source = "Ashraf, Mantiuk & Chapiro"
    return _discs(engine, "Contrast threshold of discs", source, ASHRAF_CD_M2, _ASHRAF)


def contrast_thresholds_in_search(engine: limen.Engine) -> Check:
    name = "Contrast threshold in a search"
    return _discs(engine, name, "Blackwell (1946)", _BLACKWELL_CD_M2, _BLACKWELL)


def periphery(engine: limen.Engine) -> Check:
    def sizes(degrees: int) -> tuple[float, float]:
        sensitivities, cycles = np.log10(_GRATINGS[degrees])
        human = -np.interp(np.log10(_GRATING_SENSITIVITY), sensitivities, cycles)
        contrast = 1 / _GRATING_SENSITIVITY

        def is_recognised(side: float) -> bool:
            return Patch(side, _GRATING_CD_M2, degrees).level(engine, contrast=contrast) >= 2

        return human, least_log(is_recognised, -3, 1.5)

    nearest, *others = _GRATINGS
    at_nearest = sizes(nearest)
    points = [Point(it, *np.subtract(sizes(it), at_nearest)) for it in others]
    return Check(
        name="Smallest detail off the gaze",
        source="Virsu & Rovamo (1979)",
        kind="fit",
        unit="log",
        tolerance=THRESHOLDS,
        axis="Eccentricity (°)",
        points=points,
    )


def _off_the_gaze(name: str, source: str, points: Sequence[Point]) -> Check:
    return Check(name, source, "fit", "log", THRESHOLDS, "Eccentricity (°)", points)


def periphery_and_age(engine: limen.Engine) -> Check:
    def threshold(degrees: float, age: int) -> float:
        patch = Patch(side_deg(_IOWA_ARCMIN), _IOWA_CD_M2, degrees, age, _IOWA_FACTOR)
        return patch.log_threshold(engine)

    points = [
        Point(degrees, human, threshold(degrees, age), f"age {age}")
        for age, row in _IOWA.items()
        for degrees, human in zip(_IOWA_DEG, row, strict=True)
    ]
    return _off_the_gaze("Flashes off the gaze, by age", "Marín-Franch et al. (2018)", points)


def large_discs_aside(engine: limen.Engine) -> Check:
    side = side_deg(HANSEN_ARCMIN)
    points = [
        Point(degrees, human, Patch(side, HANSEN_CD_M2, degrees).log_threshold(engine))
        for degrees, human in zip(HANSEN_DEG, _HANSEN, strict=True)
    ]
    return _off_the_gaze("Grey discs off the gaze", "Hansen et al. (2009)", points)


def clutter(engine: limen.Engine) -> Check:
    def in_texture(plain: float) -> float:
        """The edge is the square that is just as hard to see on a plain background."""
        log = least_log(lambda it: Patch(it, _EDGE_CD_M2).level(engine, contrast=plain) > 0, -3, 1)
        return Patch(10**log, _EDGE_CD_M2).log_threshold(engine, _EDGE_CLUTTER)

    return Check(
        name="Edges in texture",
        source="Schmittwilken et al. (2024)",
        kind="fit",
        unit="log",
        tolerance=THRESHOLDS,
        axis="Width of the edge (°)",
        points=[
            Point(it, np.log10(pink), in_texture(plain)) for it, (plain, pink) in _EDGES.items()
        ],
        log_axis=True,
    )
