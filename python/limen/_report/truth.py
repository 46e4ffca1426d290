"""Reads where everything is from the inputs of a tick."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

import limen
from limen._base.arrays import Floats, Ints
from limen._report.axes import MapAxes, filled
from limen._report.registry import NO_ONE, Emission, Registry
from limen._report.tick_inputs import TickInputs
from limen._world.defaults import EYE_HEIGHT_M, FIELD_OF_VIEW_DEG, PERSON_SIZE_M

# Length, width and height, for things that have no `size`.
_SIZES_M = {
    "agent": PERSON_SIZE_M,
    "entity": PERSON_SIZE_M,
    "light": (0.2, 0.2, 0.0),
    "box": (1.0, 1.0, 1.0),
    "volume": (1.0, 1.0, 1.0),
}


class Poses(NamedTuple):
    """A row for each thing that is there, in the frame of the run. The tick's agents come first.

    Attributes:
        thing: Its number.
        position: As it was given: an agent's eyes, an entity's base or a box's middle.
        base: The middle of its underside.
    """

    thing: Ints
    position: Floats
    base: Floats
    forward: Floats
    size: Floats


def _joined(parts: list[Poses]) -> Poses:
    return Poses._make(map(np.concatenate, zip(*parts, strict=True)))


def _duration_s(sound: limen.Sounds) -> float | None:
    """Of a table's only row. None if it is steady."""
    given = sound["duration"][0], sound["spectrum"][0].duration, sound["default_duration"][0]
    return None if sound["steady"][0] else next(filter(None, given), None)


class Truth:
    """Registers what is new in each tick's inputs."""

    def __init__(self, registry: Registry, axes: MapAxes) -> None:
        self._registry, self._axes = registry, axes

    def poses(self, inputs: TickInputs) -> Poses:
        """Of all the things of a tick."""
        tables = {
            "entity": inputs.entities,
            "light": inputs.lights,
            "box": inputs.boxes,
            "volume": inputs.volumes,
        }
        others = [
            self._poses(noun, table, self._numbers(noun, table))
            for noun, table in tables.items()
            if table is not None and len(table)
        ]
        agents = self._poses("agent", inputs.agents, self._agent_numbers(inputs.agents))
        if not others:
            return agents
        things = _joined(others)
        # Brief lights may share an id.
        rows = dict(zip(things.thing.tolist(), range(len(things.thing)), strict=True))
        body_rows = np.array([rows.pop(it, -1) for it in agents.thing.tolist()], np.int64)
        has_body, rest = body_rows >= 0, list(rows.values())
        agents.base[has_body] = things.base[body_rows[has_body]]
        agents.size[has_body] = things.size[body_rows[has_body]]
        return _joined([agents, Poses._make(it[rest] for it in things)])

    def _poses(self, noun: str, table: limen.Table, numbers: Ints) -> Poses:
        axes, usual = self._axes, np.multiply(_SIZES_M[noun], self._axes.metre)
        has_size = noun not in ("agent", "light")
        size = filled(table["size"], usual) if has_size else np.tile(usual, (len(table), 1))
        if noun in ("box", "volume"):
            position, drop = table["center"], size[:, 2:] / 2
        else:
            position, drop = table["position"], EYE_HEIGHT_M * axes.metre * (noun == "agent")
        forward = filled(table["forward"], axes.forward)
        return Poses(numbers, position, position - drop * axes.up, forward, size)

    def _known(self, noun: str, table: limen.Table) -> list[Any]:
        keys = zip(table["world"].tolist(), table["id"].tolist(), strict=True)
        return [self._registry.number(noun, world, id) for world, id in keys]

    def _numbers(self, noun: str, table: limen.Table) -> Ints:
        registry, numbers = self._registry, self._known(noun, table)
        for row in [row for row, it in enumerate(numbers) if it is None]:
            world, id = int(table["world"][row]), int(table["id"][row])
            cells = {it: table[it][row] for it in ("kind", "team", "shape") if it in table.columns}
            if (number := registry.number(noun, world, id)) is None:
                number = registry.add(noun, world, id, cells.get("kind", ""))
            thing, numbers[row] = registry.things[number], number
            thing.team, thing.is_round = cells.get("team", ""), cells.get("shape") == "ellipsoid"
        return np.array(numbers, np.int64)

    def _agent_numbers(self, agents: limen.Agents) -> Ints:
        numbers = self._known("agent", agents)
        return np.array(
            [self._add_agent(agents, row) if it is None else it for row, it in enumerate(numbers)],
            np.int64,
        )

    def _add_agent(self, agents: limen.Agents, row: int) -> int:
        registry = self._registry
        world, id = int(agents["world"][row]), int(agents.id[row])
        body = int(registry.numbers("entity", agents["world"][[row]], agents["body"][[row]])[0])
        # A vehicle is the body of its whole crew, and is none of them.
        crew = (agents["body"] == agents["body"][row]) & (agents["world"] == world)
        if body != NO_ONE and crew.sum() == 1 and registry.things[body].agent is None:
            number = body
            registry.link("agent", world, id, number)
        else:
            number = registry.add("agent", world, id)
        thing, sight_range = registry.things[number], agents["sight_range"][row]
        thing.noun, thing.agent, thing.body = "agent", id, body
        thing.team = agents["team"][row] or thing.team
        thing.field_deg = agents["field_of_view"][row] or float(
            FIELD_OF_VIEW_DEG / agents["magnification"][row]
        )
        thing.range_m = None if sight_range is None else sight_range / self._axes.metre
        thing.refresh_s = float(agents["refresh"][row])
        return number

    def emissions(self, sounds: limen.Sounds | None) -> list[int]:
        """The number of the emission that each row is."""
        if sounds is None:
            return []
        registry, numbers = self._registry, []
        keys = zip(*(sounds[it].tolist() for it in ("world", "id", "start")), strict=True)
        for row, (world, id, start_s) in enumerate(keys):
            if (sound := registry.number("sound", world, id)) is None:
                sound = registry.add("sound", world, id, sounds["kind"][row])
            position = sounds.position[row].copy()
            number = registry.emission(sound, start_s)
            is_known = number is not None and registry.emissions[number].start_s == start_s
            # The id of a steady sound may later be given to a finite one.
            duration_s = None if is_known else _duration_s(sounds[row])
            if number is None or duration_s is not None:
                one = sounds[row]
                emitter = int(registry.numbers("entity", one["world"], one["emitter"])[0])
                number = registry.add_emission(
                    Emission(sound, world, start_s, duration_s, emitter, position, position)
                )
            registry.emissions[number].position = position
            numbers.append(number)
        return numbers
