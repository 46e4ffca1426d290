"""Where in a level a sound is heard, a person seen, and light falls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import limen
from limen._world.defaults import EYE_HEIGHT_M
from limen.plots._matplotlib import Axes, BoundaryNorm, ListedColormap, LogNorm, axes
from limen.plots._plan import Plan

_NOTHING = "#d9d9d9"
_MARGINS_DB = (0, 10, 20, 30, 40, 50, 60)
_MARGIN_COLORS = ("#ffffcc", "#c7e9b4", "#7fcdbb", "#41b6c4", "#1d91c0", "#225ea8")
_SIGHT_COLORS = {
    "unseen": _NOTHING,
    "detected": "#ffffcc",
    "recognised": "#a1dab4",
    "understood": "#41b6c4",
}
# Light is mapped at the height of a chest, down to starlight, over at least a factor of ten.
_CHEST_M = 1.2
_DARKEST_LX = 1e-3
_LEAST_SPAN = 10


def _shared_arguments(name: str, arguments: Mapping[str, Any] | None) -> Mapping[str, Any]:
    """What the people at all places have in common."""
    if not isinstance(arguments, Mapping | None):
        raise limen.InvalidInput(f"{name}: must be a dict of arguments")
    if taken := {"id", "position", "world"} & set(arguments or {}):
        raise limen.InvalidInput(f"{name}: must not hold {min(taken)!r}, which the map sets")
    return arguments or {}


def audibility_map(
    sounds: limen.Sounds,
    scene: limen.Scene | list[limen.Scene] | None = None,
    environment: limen.Environment | None = None,
    *,
    listener: Mapping[str, Any] | None = None,
    engine: limen.Engine | None = None,
    extent: ArrayLike | None = None,
    floor: float = 0.0,
    on_ground: bool = True,
    cells: int = 100,
    ax: Axes | None = None,
) -> Axes:
    """The margin of the first of `sounds` for a person standing at each place. The others mask it.

    Args:
        sounds: The sound to map, then any that compete with it.
        scene: The level, whose walls are drawn.
        environment: Background noise, air and boxes.
        listener: Arguments of `Agents`, such as {"age": 70}.
        engine: It sets the frame. Default: one in this process, in "ros".
        extent: (low, high, low, high) on the two level axes. Default: the whole scene.
        floor: The height of the storey to map, and of places that have no ground.
        on_ground: False puts everyone at the height `floor`, whatever the ground does.
        cells: How many along the longer side.
        ax: Default: those of a new figure.
    """
    if not isinstance(sounds, limen.Sounds) or len(sounds) == 0:
        raise limen.InvalidInput("sounds: must be Sounds with at least 1 row")
    engine = engine or limen.Engine()
    plan = Plan(
        engine,
        scene,
        sounds.position[0],
        extent=extent,
        floor=floor,
        on_ground=on_ground,
        cells=cells,
    )
    places = plan.points(EYE_HEIGHT_M)
    agents = limen.Agents(
        places, world=sounds["world"][0], **_shared_arguments("listener", listener)
    )
    heard = engine.hear(agents, sounds, scene, environment)
    heard = heard[(heard.sound == sounds.id[0]) & (heard.start == sounds["start"][0])]
    margins = np.full(len(agents), -1.0)
    margins[heard.agent] = heard.margin
    ax = axes(ax)
    colors = ListedColormap([_NOTHING, *_MARGIN_COLORS, "#253494"])
    bar = plan.paint(
        ax, margins, cmap=colors, norm=BoundaryNorm(_MARGINS_DB, colors.N, extend="both")
    )
    bar.set_label("Margin (dB); grey is unheard")
    plan.mark(ax, sounds.position[1:], marker="o", color="white")
    plan.mark(ax, sounds.position[:1], marker="*", color="C3", markersize=14)
    return ax


def visibility_map(
    agent: limen.Agents,
    scene: limen.Scene | list[limen.Scene] | None = None,
    environment: limen.Environment | None = None,
    *,
    target: Mapping[str, Any] | None = None,
    engine: limen.Engine | None = None,
    extent: ArrayLike | None = None,
    floor: float = 0.0,
    on_ground: bool = True,
    cells: int = 200,
    ax: Axes | None = None,
) -> Axes:
    """The level at which one agent, with its gaze fixed, sees a person standing at each place.

    `target` holds arguments of `Entities`, such as {"contrast": 0.1}. The other arguments are
    those of `audibility_map`.
    """
    if not isinstance(agent, limen.Agents) or len(agent) != 1:
        raise limen.InvalidInput("agent: must be one row of Agents, such as agents[0]")
    engine = engine or limen.Engine()
    plan = Plan(
        engine,
        scene,
        agent.position[0],
        extent=extent,
        floor=floor,
        on_ground=on_ground,
        cells=cells,
    )
    places = plan.points(0)
    # Far from the ids of bodies, boxes and lights, none of which these people stand for.
    first_id = 2**62
    ids = first_id + np.arange(len(places))
    people = limen.Entities(
        places, id=ids, world=agent["world"][0], **_shared_arguments("target", target)
    )
    seen = engine.see(agent, people, scene, environment, predictable=True)
    seen = seen[seen.entity >= first_id]
    levels = np.zeros(len(places))
    levels[seen.entity - first_id] = seen.level
    ax = axes(ax)
    bar = plan.paint(
        ax, levels, cmap=ListedColormap(list(_SIGHT_COLORS.values())), vmin=-0.5, vmax=3.5
    )
    bar.set_ticks(range(len(_SIGHT_COLORS)), labels=list(_SIGHT_COLORS))
    plan.mark(ax, agent.position, marker="o", color="C3", markersize=8)
    return ax


def light_map(
    scene: limen.Scene | list[limen.Scene] | None = None,
    environment: limen.Environment | None = None,
    *,
    world: int = 0,
    engine: limen.Engine | None = None,
    extent: ArrayLike | None = None,
    floor: float = 0.0,
    on_ground: bool = True,
    cells: int = 200,
    ax: Axes | None = None,
) -> Axes:
    """The light on the chest of a person standing at each place, from the lights of `world`.

    The other arguments are those of `audibility_map`.
    """
    if not isinstance(environment, limen.Environment | None):
        raise limen.InvalidInput("environment: must be an Environment")
    engine = engine or limen.Engine()
    lights = None if environment is None else environment.lights
    lamps = np.empty((0, 3)) if lights is None else lights["position"][lights["world"] == world]
    plan = Plan(
        engine,
        scene,
        lamps[0] if len(lamps) else np.zeros(3),
        extent=extent,
        floor=floor,
        on_ground=on_ground,
        cells=cells,
    )
    lux = engine.light_at(plan.points(_CHEST_M), scene, environment, world=world)
    lux = np.maximum(lux, _DARKEST_LX)
    ax = axes(ax)
    norm = LogNorm(lux.min(), max(lux.max(), _LEAST_SPAN * lux.min()))
    plan.paint(ax, lux, cmap="cividis", norm=norm).set_label("Illuminance (lx)")
    plan.mark(ax, lamps, marker="*", color="white", markersize=10)
    return ax
