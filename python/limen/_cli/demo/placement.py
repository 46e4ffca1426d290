"""Moves the night patrol into any other level."""

from __future__ import annotations

import numpy as np

import limen
from limen._base.arrays import Floats

_PEOPLE = (
    "agents.guard",
    "agents.elder",
    "entities.thief",
    "entities.innkeeper",
    "entities.shepherd",
)
_EYES = np.array([0.0, 0.0, 1.65])
_SPACING_M = (0.0, 5.0, 10.0, 18.0, 40.0)


def in_level(engine: limen.Engine, scene: limen.Scene) -> dict[str, object]:
    """Overrides of the scenario. Steering knows nothing of stairs or drops, so all stand still."""
    overrides: dict[str, object] = {"level": scene, "duration": 8, "sounds.crash.start": 3}
    overrides |= dict.fromkeys(["blocks", "boxes", "lights.hearth", "entities.thief.route"])
    overrides |= {f"agents.guard.{key}": None for key in ("route", "walk_to", "follow")}
    overrides["agents.elder.turn_to"] = None
    feet = _places(engine, scene)
    for person, place in zip(_PEOPLE, feet, strict=True):
        is_agent, toward_thief = person.startswith("agents"), (feet[2] - place)[:2]
        overrides[f"{person}.position"] = place + is_agent * _EYES
        if is_agent and toward_thief.any():
            overrides[f"{person}.forward"] = toward_thief
    return overrides


def _places(engine: limen.Engine, scene: limen.Scene) -> list[Floats]:
    """On floors with head room, or beside a level that has no room for people."""
    corners = scene.triangles()
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    spots = corners[normals[:, 2] > 0.9 * np.linalg.norm(normals, axis=1)].mean(axis=1)
    spots = spots[engine.line_of_sight(spots + 0.05 * _EYES, spots + 1.2 * _EYES, scene)]
    if len(spots) < len(_PEOPLE) or np.ptp(spots, axis=0).max() < _SPACING_M[2]:
        low, high = scene.bounds()
        spots = np.array(
            [(along, side, 0) for along in range(-20, 21, 2) for side in (-1, 1)], float
        )
        spots = spots * (1, (high - low)[1] / 2 + 2, 0) + (
            (low + high)[0] / 2,
            (low + high)[1] / 2,
            low[2],
        )
    feet = [spots[np.linalg.norm(spots - np.median(spots, axis=0), axis=1).argmin()]]
    for spacing_m in _SPACING_M[1:]:
        misfit = np.abs(np.linalg.norm(spots - feet[0], axis=1) - spacing_m)
        # Someone in plain sight makes a better show, so a hidden spot must fit much better.
        hidden = ~engine.line_of_sight(feet[0] + _EYES, spots + _EYES, scene)
        feet.append(spots[(misfit + 4 * hidden).argmin()])
    return feet
