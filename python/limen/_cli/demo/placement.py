"""Moves the night patrol into any other level."""

from __future__ import annotations

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._world.defaults import EYE_HEIGHT_M

_PEOPLE = (
    "agents.guard",
    "agents.elder",
    "entities.thief",
    "entities.innkeeper",
    "entities.shepherd",
)
_THIEF = _PEOPLE.index("entities.thief")
_EYES = np.array([0.0, 0.0, EYE_HEIGHT_M])
# The numbers below are Limen's own, chosen to give the demo something to show.
_DURATION_S = 8
_CRASH_AT_S = 3
# A level may have a roof, which shuts out the moon.
_INDOORS_LX = 0.05
# How far each of the people should be from the guard.
_SPACING_M = (0.0, 5.0, 10.0, 18.0, 40.0)
# A spot that the guard cannot see counts as this much further from the distance wanted.
_HIDDEN_PENALTY_M = 4
# A triangle is a floor if the cosine of its slope is above this: about 26 degrees.
_FLOOR_COSINE = 0.9
# A floor has head room if it is clear between these two heights.
_ANKLES, _OVERHEAD = 0.05 * _EYES, 1.2 * _EYES
# Beside a level without floors, people stand in two rows, this far from its sides.
_ROW_M = range(-20, 21, 2)
_ROW_GAP_M = 2


def in_level(engine: limen.Engine, scene: limen.Scene) -> dict[str, object]:
    """Overrides of the scenario. Steering knows nothing of drops, so all stand still."""
    overrides: dict[str, object] = {
        "level": scene,
        "duration": _DURATION_S,
        "sounds.crash.start": _CRASH_AT_S,
        "environment.illuminance": _INDOORS_LX,
    }
    overrides |= dict.fromkeys(["blocks", "boxes", "lights.hearth", "entities.thief.route"])
    overrides |= {f"agents.guard.{key}": None for key in ("route", "walk_to", "follow")}
    overrides |= dict.fromkeys(["agents.elder.turn_to", "entities.poacher", "entities.sexton"])
    # Before a wall that is lit as he is, the thief's dark clothes would keep him unrecognised.
    overrides["entities.thief.contrast"] = None
    feet = _places(engine, scene)
    for person, place in zip(_PEOPLE, feet, strict=True):
        is_agent, toward_thief = person.startswith("agents"), (feet[_THIEF] - place)[:2]
        overrides[f"{person}.position"] = place + is_agent * _EYES
        if is_agent and toward_thief.any():
            overrides[f"{person}.forward"] = toward_thief
    return overrides


def _places(engine: limen.Engine, scene: limen.Scene) -> list[Floats]:
    """Where each person stands: on a floor with head room, or else beside the level."""
    corners = scene.triangles()
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    spots = corners[normals[:, 2] > _FLOOR_COSINE * np.linalg.norm(normals, axis=1)].mean(axis=1)
    spots = spots[engine.line_of_sight(spots + _ANKLES, spots + _OVERHEAD, scene)]
    if len(spots) < len(_PEOPLE) or np.ptp(spots, axis=0).max() < _SPACING_M[_THIEF]:
        low, high = scene.bounds()
        spots = np.array([(along, side, 0) for along in _ROW_M for side in (-1, 1)], float)
        spots = spots * (1, (high - low)[1] / 2 + _ROW_GAP_M, 0) + (
            (low + high)[0] / 2,
            (low + high)[1] / 2,
            low[2],
        )
    feet = [spots[np.linalg.norm(spots - np.median(spots, axis=0), axis=1).argmin()]]
    for spacing_m in _SPACING_M[1:]:
        misfit = np.abs(np.linalg.norm(spots - feet[0], axis=1) - spacing_m)
        hidden = ~engine.line_of_sight(feet[0] + _EYES, spots + _EYES, scene)
        feet.append(spots[(misfit + _HIDDEN_PENALTY_M * hidden).argmin()])
    return feet
