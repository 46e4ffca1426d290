"""A small game that calls Limen itself, in any frame, to be recorded."""

import numpy as np

import limen
from limen._world.blocks import block_mesh
from tests.support import in_frame, unit

GUARD, COOK, THIEF, STEP = 1, 2, 7, 7


def wall(frame):
    """From (5, 1.4) to (5.3, 6), and 3 m high. It is modelled elsewhere, and turned into place."""
    vertices, triangles = block_mesh(((0.7, 3), (-0.15, 0), (0, 1.5)))
    scene = limen.Scene(in_frame(frame, vertices), triangles)
    place, left = in_frame(frame, [(5, 0, 0), (0, 1, 0)])
    return limen.PlacedScene(scene, place, forward=left, scale=2)


def play(session, frame="ros", ticks=range(31), **options):
    """A thief walks behind the wall at 1.5 s. The guard hears a step behind it at 2 s."""
    level, replies = wall(frame), []
    eyes = in_frame(frame, [(0, 0, 1.65), (-6, -6, 1.65)])
    ahead = in_frame(frame, [(1, 0, 0), (-1, 0, 0)]) / unit(frame)
    agents = limen.Agents(eyes, ahead, gaze=ahead, id=[GUARD, COOK], body=[101, None])
    tasks = limen.Tasks([GUARD, COOK], suspicious=[True, False], share_range=0)
    for time_s in np.divide(ticks, 10):
        feet = in_frame(frame, [(0, 0, 0), (10, 2 * time_s, 0)])
        entities = limen.Entities(feet, id=[101, THIEF], kind=["guard", "thief"])
        step = limen.Sounds(
            in_frame(frame, (0, -8, 1.65)), 70, id=STEP, start=2, duration=0.1, kind="step"
        )
        replies.append(
            session.perceive(
                agents,
                entities,
                step if time_s == 2 else None,
                time=time_s,
                tasks=tasks,
                **{"scene": level, "predictable": True} | options,
            )
        )
    return replies


def record(path, frame="ros", **options):
    """Gives the replies that the game got."""
    return play(limen.Engine(frame).session(record=path), frame, **options)
