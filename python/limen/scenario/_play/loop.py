"""The loop of a run: move the world, perceive, record, react."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter

import limen
from limen.scenario._load.definition import Definition
from limen.scenario._play.log import Columns
from limen.scenario._play.recorder import Recorder
from limen.scenario._play.world import World


def play(
    definition: Definition,
    engine: limen.Engine,
    seed: int,
    progress: Callable[[float], object] | None,
) -> tuple[dict[str, Columns], World]:
    """Gives the log, and the world as it is at the last tick."""
    session = engine.session(
        scene=definition.scenes,
        seed=seed,
        explain=True,
        predictable=definition.predictable,
        **definition.memory,
    )
    world = World(definition, int(seed))
    recorder = Recorder(world)
    for number in range(definition.ticks):
        world.begin(number / definition.rate_hz)
        agents, entities, sounds = world.agents(), world.entities(), world.sounds(world.sounding)
        tasks, environment = world.tasks(), world.environment()
        began_s = perf_counter()
        tick = session.perceive(
            agents, entities, sounds, time=world.time_s, tasks=tasks, environment=environment
        )
        milliseconds = 1000 * (perf_counter() - began_s)
        recorder.record(tick, milliseconds)
        if number + 1 < definition.ticks:
            world.react(tick, 1 / definition.rate_hz)
        if progress:
            progress(world.time_s)
    return recorder.finish(), world
