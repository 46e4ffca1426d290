"""See, Hear, Localize, Categorize and Remember, each called alone on one moment."""

from __future__ import annotations

import numpy as np

import limen
from limen._base.arrays import Floats
from limen.scenario import Run

_SIGHT_VERBS = ("does not see", "detects", "recognises", "understands")
# These are Limen's own, chosen to give the demo something to show.
# The feature "nearness" is one half at this distance.
_HALF_NEARNESS_M = 10
_VIGILANCE = 0.85
# Long enough for ordinary records to expire.
_LATER_S = 45


def show(engine: limen.Engine, run: Run) -> None:
    """Prints the answers for the last moment of `run`."""
    world, scenes = run._end, run.scenario.scenes
    things = [it.name for it in world.contents.things]
    sounds = [it.thing.name for it in world.contents.sources]
    agents, environment, noises = (
        world.agents(),
        world.environment(),
        world.sounds(world.every_sound()),
    )
    assert noises is not None
    print("\nThe five calls at the last moment, with every sound made again")

    seen = engine.see(agents, world.entities(), scenes, environment, explain=True)
    _show_sight(seen[seen.reason != "own_body"], things)
    _show_hearing(engine.hear(agents, noises, scenes, environment, explain=True), things, sounds)
    bearings = engine.localize(agents, noises, scenes, environment)
    _show_bearings(bearings, things, sounds)
    _show_categories(engine, seen[seen.level > 0], things)
    memory = engine.remember([seen, bearings], time=0)
    _show_memory(memory, 0, things)
    _show_memory(engine.remember(None, time=_LATER_S, state=memory.state), _LATER_S, things)


def _show_sight(seen: limen.Sightings, things: list[str]) -> None:
    print("\nSee")
    for row, why in enumerate(seen.why()):
        how = f"visibility {seen.visibility[row]:.2f}, {seen.exposure[row]:.0%} exposed"
        how += f", in {seen.illuminance[row]:.2g} lx"
        who, whom = things[seen.agent[row]], things[seen.entity[row]]
        if seen.reason[row] == "hidden_by_box":
            why = f"hidden by the {things[seen.blocker[row]]}"
        verb, outcome = _SIGHT_VERBS[seen.level[row]], how if seen.level[row] else why
        print(f"  {who} {verb} the {whom} at {seen.distance[row]:.0f} m: {outcome}")


def _show_hearing(heard: limen.Hearings, things: list[str], sounds: list[str]) -> None:
    print("\nHear")
    for row, why in enumerate(heard.why()):
        verb = (
            "notices"
            if heard.noticed[row]
            else "just hears"
            if heard.audible[row]
            else "does not hear"
        )
        if heard.audible[row]:
            why = f"{heard.margin[row]:.0f} dB above threshold"
        elif heard.reason[row] == "masked_by_sound":
            why = f"masked by the {sounds[heard.masker[row]]}"
        print(f"  {things[heard.agent[row]]} {verb} the {sounds[heard.sound[row]]}: {why}")


def _show_bearings(bearings: limen.Bearings, things: list[str], sounds: list[str]) -> None:
    print("\nLocalize")
    for row, azimuth in enumerate(bearings.azimuth):
        who, what = things[bearings.agent[row]], sounds[bearings.sound[row]]
        side = "left" if azimuth > 0 else "right"
        where = f"{abs(azimuth):.0f} +/- {bearings.uncertainty[row]:.0f} degrees {side}"
        print(f"  {who} places the {what} {where}, about {bearings.distance[row]:.0f} m away")


def _show_categories(engine: limen.Engine, seen: limen.Sightings, things: list[str]) -> None:
    print("\nCategorize (by nearness, direction and exposure)")
    nearness = _HALF_NEARNESS_M / (_HALF_NEARNESS_M + seen.distance)
    features = np.column_stack([nearness, seen.azimuth / 360 + 0.5, seen.exposure])
    sorted_into = engine.categorize(features, agent=seen.agent, vigilance=_VIGILANCE)
    for row, category in enumerate(sorted_into.category):
        how = "new" if sorted_into.novel[row] else f"match {sorted_into.match[row]:.2f}"
        who, whom = things[seen.agent[row]], things[seen.entity[row]]
        print(f"  {who} puts the {whom} in category {category} ({how})")


def _show_memory(memory: limen.Memories, time_s: float, things: list[str]) -> None:
    print(f"\nRemember, after {time_s} s")
    for row, sensor in enumerate(memory.sensor):
        what = f"the {memory.kind[row]}" if memory.kind[row] else "something"
        how = f"by {sensor}, precision {memory.precision[row]:.2f}"
        where = point(memory.position[row])
        print(f"  {things[memory.agent[row]]} remembers {what} at {where}: {how}")
    if len(memory.forgotten):
        print(f"  {len(memory.forgotten)} ordinary records have expired")


def point(vector: Floats) -> str:
    """To two decimal places."""
    return f"({', '.join(f'{round(part, 2) + 0.0:g}' for part in vector)})"
