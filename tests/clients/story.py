"""The story that each engine's client plays in process, and what a server makes of it.

At night a guard faces a wall, 4 m wide and 8 m away, with a thief 2 m behind it. The thief shouts
to his left. He then walks out to the right, under a lamp, and runs back. There are 16 ticks in a
second, and the first is at 1/16 s. A client prints a line for each event: its kind, subject, time
and position.
"""

import functools

import numpy as np
import pytest

import limen
from limen import _native
from limen._world.blocks import block_mesh
from tests.support import in_frame, unit

TICKS, RATE = 88, 16
THIEF, SHOUT = 2, 3


def rightward_m(time_s):
    return np.interp(time_s, [1, 3, 3.5, 4.5], [0, 4, 4, 0])


@functools.cache
def served(address, frame, *, velocity=True, direction=True, lamp=True):
    """The events, as rows. Each flag leaves out something that a client must gather."""

    def at(*vector):
        return in_frame(frame, vector)

    vertices, triangles = block_mesh(((7.875, 8.125), (-2, 2), (0, 3)))
    wall = limen.Scene(in_frame(frame, vertices), triangles, "brick")
    lights = limen.Lights(at(8, -4, 3), 30 * lamp, id=9, hidden=True)
    night = limen.Environment(0.002, lights=lights)
    guard = limen.Agents(at(0, 0, 1.625), id=1)
    facing = at(0, 1, 0) if direction else at(1, 0, 0)
    shout = limen.Sounds(
        at(10, 0, 1.5), "shout", id=SHOUT, start=0.5, duration=0.25, forward=facing, directivity=60
    )
    rows = []
    session = limen.connect(address, frame=frame).session(predictable=True)
    for time_s in np.arange(1, TICKS + 1) / RATE:
        now_m, before_m = rightward_m([time_s, time_s - 1 / RATE])
        moving = at(0, (before_m - now_m) * RATE * velocity, 0)
        thief = limen.Entities(at(10, -now_m, 0), id=THIEF, kind="thief", velocity=moving)
        sounds = shout if time_s == 0.5 + 1 / RATE else None
        tick = session.perceive(guard, thief, sounds, scene=wall, environment=night, time=time_s)
        it = tick.events
        rows += zip(it.kind, it.subject, it.time, *it.position.T, strict=True)
    return rows


def assert_told(output, address, frame):
    """The printed events are the server's, within the rounding of an engine's floats."""
    lines = [line.split()[1:] for line in output.splitlines() if line.startswith("event ")]
    expected = served(address, frame)
    kinds = [(kind.lower().replace("_", ""), int(subject)) for kind, subject, *_ in lines]
    assert kinds == [(kind.replace("_", ""), subject) for kind, subject, *_ in expected]
    assert (kinds[0], kinds[1], kinds[-1]) == (
        ("heard", SHOUT),
        ("noticed", THIEF),
        ("lost", THIEF),
    )
    scale = [1, *[unit(frame)] * 3]
    assert numbers(lines) / scale == pytest.approx(numbers(expected) / scale, abs=1e-4)


def numbers(rows):
    return np.array([row[2:] for row in rows], float)


def assert_metered(halfway, drained, why):
    """The thief stood for 1 s where the curve says 2 s, and then for 1 s behind the wall."""
    assert halfway == pytest.approx(0.5, abs=0.08)
    assert 0.1 < drained < halfway - 0.1
    assert "the level is in the way" in why


def recorded_ticks(path):
    reader = _native.Replay(path)
    ticks = list(iter(lambda: reader.next(-np.inf, np.inf, []), None))
    assert reader.problem is None
    return len(ticks)
