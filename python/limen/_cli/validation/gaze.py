"""Saccades, and looks in conversation."""

from __future__ import annotations

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._cli.validation.check import Check, Point, Tolerance
from limen._world.defaults import EYE_HEIGHT_M

_SACCADES = Tolerance(share=0.25)
_LOOKS = Tolerance(amount=5)
_EYES = np.array([0, 0, EYE_HEIGHT_M])
_TICK_S = 0.0005
# People's speeds were measured over 4 ms.
_SPEED_TICKS = 8
# The set-up of the experiments is Limen's own.
_SACCADE_TARGET_M = 50
_SACCADE_WINDOW_S = 0.4
_CONVERSATIONS = 30
_CONVERSATION_RATE_HZ, _CONVERSATION_TICKS = 4, 800
_PARTNER_M = 1.5
# An eye within this angle of straight ahead is on the partner's face.
_FACE_DEG = 5

# Medians of the recordings of Larsson, Nyström & Stridh (2013), in six ranges of amplitude.
_LUND = "Larsson et al. (2013)"
_AMPLITUDES_DEG = (1.2, 3.2, 5.1, 7.3, 10.7, 16.5)
_DURATIONS_MS = (18, 24, 34, 38, 48, 58)
_PEAKS_DEG_S = (127, 299, 353, 439, 471, 661)


def _eye_azimuths_deg(engine: limen.Engine) -> Floats:
    """At each tick, for an agent who looks aside by each amplitude."""
    turns, ids = np.radians(_AMPLITUDES_DEG), range(len(_AMPLITUDES_DEG))
    places = _EYES + _SACCADE_TARGET_M * np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])
    agents = limen.Agents(_EYES, id=ids)
    session = engine.session(
        tasks=limen.Tasks(ids, "reach", places=places[:, None]), predictable=True
    )
    eyes = np.array(
        [
            session.perceive(agents, None, time=it).gaze.eye
            for it in np.arange(0, _SACCADE_WINDOW_S, _TICK_S)
        ]
    )
    return np.asarray(np.degrees(np.arctan2(eyes[..., 1], eyes[..., 0])))


def _saccade_points(human: tuple[int, ...], model: Floats) -> list[Point]:
    return [Point(*values) for values in zip(_AMPLITUDES_DEG, human, model, strict=True)]


def saccade_durations(engine: limen.Engine) -> Check:
    is_moving = np.abs(np.diff(_eye_azimuths_deg(engine), axis=0)) > 1e-6
    durations_ms = is_moving.sum(axis=0) * _TICK_S * 1000
    points = _saccade_points(_DURATIONS_MS, durations_ms)
    return Check(
        name="Saccade duration",
        source=_LUND,
        kind="fit",
        unit="ms",
        tolerance=_SACCADES,
        axis="Amplitude (°)",
        points=points,
    )


def saccade_speeds(engine: limen.Engine) -> Check:
    azimuths = _eye_azimuths_deg(engine)
    speeds = (azimuths[_SPEED_TICKS:] - azimuths[:-_SPEED_TICKS]) / (_SPEED_TICKS * _TICK_S)
    points = _saccade_points(_PEAKS_DEG_S, speeds.max(axis=0))
    return Check(
        name="Saccade peak speed",
        source=_LUND,
        kind="fit",
        unit="°/s",
        tolerance=_SACCADES,
        axis="Amplitude (°)",
        points=points,
    )


def social_gaze(engine: limen.Engine) -> Check:
    ids = range(2 * _CONVERSATIONS)
    agents, partner = limen.Agents(_EYES, id=ids), limen.Entities((_PARTNER_M, 0, 0), id=0)
    tasks = limen.Tasks(ids, ["speak", "listen"] * _CONVERSATIONS, subjects=0)
    session = engine.session(tasks=tasks)
    times_s = [it / _CONVERSATION_RATE_HZ for it in range(_CONVERSATION_TICKS)]
    ahead = [session.perceive(agents, partner, time=it).gaze.eye[:, 0] for it in times_s]
    at_face = np.array(ahead) > np.cos(np.radians(_FACE_DEG))
    points = [
        Point("speaking", human=41, model=100 * at_face[:, 0::2].mean()),
        Point("listening", human=75, model=100 * at_face[:, 1::2].mean()),
    ]
    return Check(
        name="Looking at the partner",
        source="Argyle & Cook (1976)",
        kind="input",
        unit="%",
        tolerance=_LOOKS,
        axis="Role",
        points=points,
    )
