"""The true world of one run, as it changes from tick to tick."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import limen
from limen._base.arrays import Floats, Ints
from limen.scenario._load.contents import NO_CARRIER, Thing
from limen.scenario._load.definition import Definition
from limen.scenario._play.motion import Controller, along_route, walk_step
from limen.scenario._play.schedule import ScheduledSound, schedule


@dataclass(frozen=True)
class Emission:
    """A sound as it is made in the level. A steady one's `start_s` is 0."""

    sound: int
    start_s: float
    position: Floats
    forward: Floats
    velocity: Floats


class _Motion(NamedTuple):
    position: Floats
    forward: Floats
    velocity: Floats


class World:
    """`position`, `forward` and `velocity` have a row for each thing. An agent's is at its eyes."""

    def __init__(self, definition: Definition, seed: int) -> None:
        contents, duration_s = definition.contents, definition.duration_s
        self.contents, self._conditions = contents, definition.conditions
        self._ground = definition.ground
        self.agent_ids = np.arange(len(contents.agents.rows))
        self._bodies = len(contents.entities.rows)
        self.position = np.array([it.position for it in contents.things])
        self.forward = np.array([it.forward for it in contents.things])
        self.velocity = np.zeros_like(self.position)
        self._above_base = np.zeros((self._bodies, 3))
        self._above_base[self.agent_ids, 2] = contents.tasks.column("eye_height")
        self._spans_s = np.array([(it.start_s, it.until_s) for it in contents.things])
        self._is_flash = np.zeros(len(contents.things), bool)
        for id, light in enumerate(contents.fixtures["lights"].rows, self._bodies):
            self._is_flash[id] = "duration" in light
        self._routed = [
            id
            for id in range(len(self.agent_ids), self._bodies)
            if len(contents.routes[id].points) > 1
        ]
        walkers = np.flatnonzero([it.on_ground for it in contents.routes])
        self._walking_agents = walkers[walkers < len(self.agent_ids)]
        self._walking_entities = walkers[walkers >= len(self.agent_ids)]
        self._never_buried = self.agent_ids
        self._carried = [id for id, it in enumerate(contents.things) if it.carrier != NO_CARRIER]
        self.movers = np.array([*self.agent_ids, *self._routed, *self._carried])
        self._controllers = [
            Controller(route, reactions)
            for route, reactions in zip(contents.routes, contents.reactions, strict=False)
        ]
        self._goals: list[Floats | None] = []

        planned = [
            scheduled
            for id, it in enumerate(contents.sources)
            for scheduled in schedule(id, it, duration_s, seed)
        ]
        planned.sort(key=lambda scheduled: scheduled.start_s)
        self._steady = [it for it in planned if contents.sources[it.sound].duration_s is None]
        self._coming = deque(
            it for it in planned if contents.sources[it.sound].duration_s is not None
        )
        self.time_s = 0.0
        self.present = np.zeros(len(contents.things), bool)
        self.sounding: list[Emission] = []
        """The steady sounds, and the finite ones that have started since the last tick."""

    def begin(self, time_s: float) -> None:
        """Puts all that is scripted where it is at this time, and lets each agent decide."""
        # A flash stays for the tick after its end, which may be its only one.
        step_s, before = time_s - self.time_s, self.position.copy()
        since_s, self.time_s = np.where(self._is_flash, self.time_s, time_s), time_s
        self.present = (self._spans_s[:, 0] <= time_s) & (since_s < self._spans_s[:, 1])
        for id in self._routed:
            self.position[id], self.velocity[id] = along_route(self.contents.routes[id], time_s)
            self._face(id, self.velocity[id])
        self._keep_to_ground(self._walking_entities, before, step_s)
        self._warn_of_buried_eyes()
        self._goals = []
        for id, controller in enumerate(self._controllers):
            goal, facing = controller.decide(self.position[id], time_s)
            self._goals.append(goal)
            if facing is not None:
                self._face(id, facing - self.position[id])
        for id in self._carried:
            thing = self.contents.things[id]
            self.position[id], self.forward[id], _ = self._carry(thing, thing.position)
        self.sounding = [
            self._emit(scheduled, 0.0)
            for scheduled in self._steady
            if scheduled.start_s <= time_s < self.contents.sources[scheduled.sound].thing.until_s
        ]
        while self._coming and self._coming[0].start_s <= time_s:
            scheduled = self._coming.popleft()
            self.sounding.append(self._emit(scheduled, scheduled.start_s))

    def _keep_to_ground(self, ids: Ints, before: Floats, step_s: float) -> None:
        """Gives walkers the height and the climb that the ground has led them to since `before`."""
        if len(ids) and step_s > 0:
            feet_m = self._ground.walk(before[ids] - self._above_base[ids], self.position[ids])
            self.position[ids, 2] = feet_m + self._above_base[ids, 2]
            self.velocity[ids, 2] = (self.position[ids, 2] - before[ids, 2]) / step_s

    def _warn_of_buried_eyes(self) -> None:
        """Once for each agent."""
        ids = self._never_buried
        is_buried = self._ground.is_underground(self.position[ids])
        self._never_buried = ids[~is_buried]
        for id in ids[is_buried]:
            where = ", ".join(f"{it:.1f}" for it in self.position[id])
            warnings.warn(
                f"the eyes of {self.contents.things[id].name!r} are underground at "
                f"{self.time_s:g} s, at ({where}); with `on_ground = true` under [level], a "
                "position of two numbers is on the ground",
                stacklevel=1,
            )

    def _face(self, id: int, direction: Floats) -> None:
        if direction[:2].any():
            self.forward[id] = np.append(direction[:2] / np.hypot(*direction[:2]), 0)

    def _carry(self, thing: Thing, position: Floats) -> _Motion:
        """Converts a position and direction relative to the thing's carrier into the level's."""
        carrier = thing.carrier
        if carrier == NO_CARRIER:
            return _Motion(position, thing.forward, np.zeros(3))
        heading = np.arctan2(self.forward[carrier, 1], self.forward[carrier, 0])
        cos, sin = np.cos(heading), np.sin(heading)
        turn = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])
        base = self.position[carrier] - self._above_base[carrier]
        return _Motion(base + turn @ position, turn @ thing.forward, self.velocity[carrier].copy())

    def _emit(self, scheduled: ScheduledSound, start_s: float) -> Emission:
        source = self.contents.sources[scheduled.sound]
        position, forward, velocity = self._carry(source.thing, scheduled.position)
        if source.on_ground and source.scatter_m.any():
            rise_m = self._ground.standing(position[None])[0] - source.thing.position[2]
            position = np.add(position, [0, 0, np.nan_to_num(rise_m)])
        return Emission(scheduled.sound, start_s, position, forward, velocity)

    def every_sound(self) -> list[Emission]:
        """Each sound of the scenario, as if it were made now."""
        sources = enumerate(self.contents.sources)
        return [self._emit(ScheduledSound(id, 0.0, it.thing.position), 0.0) for id, it in sources]

    def react(self, tick: limen.Tick, step_s: float) -> None:
        """Tells each agent what it has perceived, and walks it as it was steered."""
        events = tick.events
        for row in np.flatnonzero(events.kind == "heard"):
            id = events.agent[row]
            self._controllers[id].hear(
                events.label[row], events.position[row], self.position[id], self.time_s
            )
        for id, controller in enumerate(self._controllers):
            if controller.follows:
                controller.recall(
                    tick.memory, range(*np.searchsorted(tick.memory.agent, [id, id + 1]))
                )
        self.velocity[self.agent_ids] = 0
        steering, before = tick.steering, self.position.copy()
        for id, direction, velocity in zip(
            steering.agent, steering.direction, steering.velocity, strict=True
        ):
            if (goal := self._goals[id]) is not None:
                step = walk_step(self.position[id], goal, velocity, step_s)
                self.position[id] += step
                self.velocity[id] = step / step_s
                self._face(id, direction)
        self._keep_to_ground(self._walking_agents, before, step_s)

    def agents(self) -> limen.Agents:
        """The agents, each facing as its body does."""
        ids = self.agent_ids
        return self.contents.agents.make(
            id=ids,
            body=ids,
            position=self.position[ids],
            forward=self.forward[ids],
            velocity=self.velocity[ids],
        )

    def tasks(self) -> limen.Tasks:
        """The tasks, with the goal that each agent has now."""
        return self.contents.tasks.make(agent=self.agent_ids, goal=self._goals)

    def entities(self) -> limen.Entities:
        """The agents' bodies, and the entities."""
        ids = np.arange(self._bodies)
        return self.contents.entities.make(
            id=ids,
            position=self.position[ids] - self._above_base,
            forward=self.forward[ids],
            velocity=self.velocity[ids],
        )

    def sounds(self, emissions: Sequence[Emission]) -> limen.Sounds | None:
        """None where there are no `emissions`."""
        if not emissions:
            return None
        ids = [it.sound for it in emissions]
        return self.contents.sounds.make(
            ids,
            id=ids,
            start=[it.start_s for it in emissions],
            position=[it.position for it in emissions],
            forward=[it.forward for it in emissions],
            velocity=[it.velocity for it in emissions],
        )

    def environment(self) -> limen.Environment:
        """With the lights, boxes and volumes that are there now."""
        tables, first = {}, self._bodies
        for part, builder in self.contents.fixtures.items():
            rows = np.flatnonzero(self.present[first : first + len(builder.rows)])
            if len(ids := first + rows):
                placed = {"position" if part == "lights" else "center": self.position[ids]}
                tables[part] = builder.make(rows, id=ids, forward=self.forward[ids], **placed)
            first += len(builder.rows)
        return limen.Environment(**self._conditions, **tables)
