"""The faintest colours that are seen on grey."""

from __future__ import annotations

import numpy as np

import limen
from limen._cli.validation.check import Check, Point
from limen._cli.validation.patch import REFLECTANCE, THRESHOLDS, Patch, least_log, side_deg
from limen._cli.validation.vision import ASHRAF_CD_M2, HANSEN_ARCMIN, HANSEN_CD_M2, HANSEN_DEG

# From linear RGB to the three cones, with white at 1 (Viénot, Brettel & Mollon 1999).
_CONES = ((0.2729, 0.6642, 0.0629), (0.1002, 0.7876, 0.1122), (0.0178, 0.1096, 0.8726))
# The direction of each hue, in the contrasts of those cones.
_HUES = {"red-green": (0.09675, -0.17984, -0.03445), "violet": (0.03212, 0.043, 1.74239)}
# The logarithm of the rms cone contrast at threshold: by a disc's diameter in minutes, at each
# luminance.
_ASHRAF = {
    "red-green": {
        10: (-0.922, -1.456, -1.949, -2.523, -2.518),
        30: (-1.142, -1.684, -2.212, -2.676, -2.793),
        120: (-1.377, -1.876, -2.428, -2.819, -2.957),
    },
    "violet": {
        10: (0.003, -0.264, -0.957, -1.495, -1.634),
        30: (-0.207, -0.881, -1.439, -1.84, -1.863),
        120: (-0.41, -1.172, -1.675, -1.97, -2.068),
    },
}
# The same at each eccentricity.
_HANSEN = {
    "red-green": (-2.348, -1.945, -1.856, -1.693, -1.48),
    "violet": (-1.391, -1.299, -1.418, -1.277, -0.984),
}


def _log_threshold(engine: limen.Engine, patch: Patch, hue: str) -> float:
    cones = np.divide(_HUES[hue], np.sqrt(np.mean(np.square(_HUES[hue]))))
    step = REFLECTANCE * np.linalg.solve(_CONES, cones)
    strongest = np.min(np.where(step > 0, 1 - REFLECTANCE, -REFLECTANCE) / step)

    def is_seen(contrast: float) -> bool:
        color = np.clip(REFLECTANCE + contrast * step, 0, 1)
        return patch.level(engine, color=color, background=[REFLECTANCE] * 3) > 0

    return least_log(is_seen, -4, np.log10(strongest))


def discs(engine: limen.Engine) -> Check:
    points = [
        Point(
            cd_m2,
            human,
            _log_threshold(engine, Patch(side_deg(minutes), cd_m2), hue),
            f"{hue}, {minutes}'",
        )
        for hue, table in _ASHRAF.items()
        for minutes, row in table.items()
        for cd_m2, human in zip(ASHRAF_CD_M2, row, strict=True)
    ]
    return Check(
        name="Coloured discs",
        source="Ashraf, Mantiuk & Chapiro",
        kind="fit",
        unit="log",
        tolerance=THRESHOLDS,
        axis="Luminance (cd/m²)",
        points=points,
        log_axis=True,
    )


def discs_aside(engine: limen.Engine) -> Check:
    side = side_deg(HANSEN_ARCMIN)
    points = [
        Point(degrees, human, _log_threshold(engine, Patch(side, HANSEN_CD_M2, degrees), hue), hue)
        for hue, row in _HANSEN.items()
        for degrees, human in zip(HANSEN_DEG, row, strict=True)
    ]
    return Check(
        name="Coloured discs off the gaze",
        source="Hansen et al. (2009)",
        kind="fit",
        unit="log",
        tolerance=THRESHOLDS,
        axis="Eccentricity (°)",
        points=points,
    )
