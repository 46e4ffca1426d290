"""The loop of a run: move the world, perceive, trace, react."""

from __future__ import annotations

from collections.abc import Callable
from time import perf_counter

import limen
from limen._report.tick_inputs import TickInputs
from limen._report.trace import Trace, Tracer
from limen.scenario._load.definition import Definition
from limen.scenario._play.world import World


def play(
    definition: Definition,
    engine: limen.Engine,
    seed: int,
    progress: Callable[[float], object] | None,
) -> tuple[Trace, World]:
    """Gives what was logged, and the world as it is at the last tick."""
    level = definition.scenes
    session = engine.session(
        scene=level,
        seed=seed,
        explain=definition.log.explain,
        explain_agents=definition.log.agents,
        predictable=definition.predictable,
        **definition.memory,
    )
    scenes = level if isinstance(level, list | tuple) else [] if level is None else [level]
    world = World(definition, int(seed))
    things, sources = definition.contents.things, definition.contents.sources
    tracer = Tracer(
        engine.frame,
        definition.log,
        naming=lambda noun, id: (sources[id].thing if noun == "sound" else things[id]).name,
        movers=[things[id].name for id in world.movers],
    )
    for number in range(definition.ticks):
        world.begin(number / definition.rate_hz)
        agents, entities, sounds = world.agents(), world.entities(), world.sounds(world.sounding)
        tasks, environment = world.tasks(), world.environment()
        began_s = perf_counter()
        tick = session.perceive(
            agents, entities, sounds, time=world.time_s, tasks=tasks, environment=environment
        )
        milliseconds = 1000 * (perf_counter() - began_s)
        fixtures = environment.lights, environment.boxes, environment.volumes
        inputs = TickInputs(
            world.time_s, agents, entities, sounds, *fixtures, scenes=scenes, tasks=tasks
        )
        try:
            tracer.add(inputs, tick, milliseconds)
        except limen.LimitExceeded as error:
            advice = "choose its tables or agents under [log]"
            raise limen.LimitExceeded(f"at {world.time_s:g} s {error}; {advice}") from None
        if number + 1 < definition.ticks:
            world.react(tick, 1 / definition.rate_hz)
        if progress:
            progress(world.time_s)
    return tracer.finish(), world
