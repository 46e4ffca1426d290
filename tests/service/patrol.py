"""A small world in which every faculty has something to keep in its state."""

import numpy as np

import limen
from tests.support import assert_same, blocks

TICK_S = 0.1
AGENTS, ENTITIES = np.arange(1, 7), np.arange(11, 23)
LEVEL = [blocks(((4, 4.3), (-6, 2), (0, 3))), blocks(((-8, 3), (6, 6.3), (0, 3)), material="wood")]


def _circling(ids, time, radius, height):
    angle = 2.4 * ids + time * (0.1 + 0.02 * (ids % 5))
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), 0 * ids + height])


def tick(n):
    """The arguments of `perceive` at tick n."""
    time = n * TICK_S
    agents = limen.Agents(
        _circling(AGENTS, time, 3, 1.65),
        forward=_circling(AGENTS, time, 1, 0),
        id=AGENTS,
        team="watch",
        refresh=[0, 0.3, 0, 0.25, 1, 0],
    )
    door = {"door": "open" if n // 70 % 2 else "shut"}
    entities = limen.Entities(
        _circling(ENTITIES, -time, 12, 0), id=ENTITIES, kind="cart", attributes=door
    )
    # Far enough to be in flight for several ticks.
    shot = limen.Sounds((150, 40, 1), "rifle", id=1, start=time) if n % 29 == 0 else None
    tasks = limen.Tasks(
        [1, 2], goal=(20, 0, 0), collided=n % 11 == 5, reward=1.0 if n % 13 == 6 else None
    )
    world = {"agents": agents, "entities": entities, "sounds": shot, "tasks": tasks}
    return world | {"time": time, "scene": LEVEL, "seed": 7}


def assert_same_tick(a, b):
    for name, table in vars(a).items():
        if isinstance(table, limen.Table):
            assert_same(table, getattr(b, name))
