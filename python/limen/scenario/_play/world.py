"""The true world of one run, as it changes from tick to tick."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import limen
from limen._base.arrays import Floats
from limen.scenario._load.contents import NO_CARRIER, Thing
from limen.scenario._load.definition import Definition
from limen.scenario._play.motion import Conduct, along, stride
from limen.scenario._play.schedule import Cue, cues


@dataclass(frozen=True)
class Emission:
    """A sound as it is made in the level. A steady one's `start_s` is 0."""

    sound: int
    start_s: float
    position: Floats
    forward: Floats
    velocity: Floats


class World:
    """`position`, `forward` and `velocity` have a row for each thing. An agent's is at its eyes."""

    def __init__(self, definition: Definition, seed: int) -> None:
        cast, duration_s = definition.cast, definition.duration_s
        self.cast, self._weather = cast, definition.weather
        self.agent_ids = np.arange(len(cast.agents.rows))
        self._bodies = len(cast.entities.rows)
        self.position = np.array([it.position for it in cast.things])
        self.forward = np.array([it.forward for it in cast.things])
        self.velocity = np.zeros_like(self.position)
        self._above_base = np.zeros((self._bodies, 3))
        self._above_base[self.agent_ids, 2] = cast.tasks.column("eye_height")
        self._spans_s = np.array([(it.start_s, it.until_s) for it in cast.things])
        self._routed = [
            id
            for id in range(len(self.agent_ids), self._bodies)
            if len(cast.itineraries[id].points) > 1
        ]
        self._carried = [id for id, it in enumerate(cast.things) if it.carrier != NO_CARRIER]
        self.movers = np.array([*self.agent_ids, *self._routed, *self._carried])
        self._conducts = [
            Conduct(*it) for it in zip(cast.itineraries, cast.reactions, strict=False)
        ]
        self._goals: list[Floats | None] = []

        planned = [
            cue for id, it in enumerate(cast.sources) for cue in cues(id, it, duration_s, seed)
        ]
        planned.sort(key=lambda cue: cue.start_s)
        self._steady = [it for it in planned if cast.sources[it.sound].duration_s is None]
        self._coming = deque(it for it in planned if cast.sources[it.sound].duration_s is not None)
        self.time_s = 0.0
        self.present = np.zeros(len(cast.things), bool)
        self.sounding: list[Emission] = []
        """The steady sounds, and the finite ones that have started since the last tick."""

    def begin(self, time_s: float) -> None:
        """Puts all that is scripted where it is at this time, and lets each agent decide."""
        self.time_s = time_s
        self.present = (self._spans_s[:, 0] <= time_s) & (time_s < self._spans_s[:, 1])
        for id in self._routed:
            self.position[id], self.velocity[id] = along(self.cast.itineraries[id], time_s)
            self._face(id, self.velocity[id])
        self._goals = []
        for id, conduct in enumerate(self._conducts):
            goal, facing = conduct.decide(self.position[id], time_s)
            self._goals.append(goal)
            if facing is not None:
                self._face(id, facing - self.position[id])
        for id in self._carried:
            thing = self.cast.things[id]
            self.position[id], self.forward[id], _ = self._carry(thing, thing.position)
        self.sounding = [
            self._emit(cue, 0.0)
            for cue in self._steady
            if cue.start_s <= time_s < self.cast.sources[cue.sound].thing.until_s
        ]
        while self._coming and self._coming[0].start_s <= time_s:
            cue = self._coming.popleft()
            self.sounding.append(self._emit(cue, cue.start_s))

    def _face(self, id: int, direction: Floats) -> None:
        if direction[:2].any():
            self.forward[id] = np.append(direction[:2] / np.hypot(*direction[:2]), 0)

    def _carry(self, thing: Thing, position: Floats) -> tuple[Floats, Floats, Floats]:
        """Position, forward and velocity in the level."""
        carrier = thing.carrier
        if carrier == NO_CARRIER:
            return position, thing.forward, np.zeros(3)
        heading = np.arctan2(self.forward[carrier, 1], self.forward[carrier, 0])
        cos, sin = np.cos(heading), np.sin(heading)
        turn = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])
        base = self.position[carrier] - self._above_base[carrier]
        return base + turn @ position, turn @ thing.forward, self.velocity[carrier].copy()

    def _emit(self, cue: Cue, start_s: float) -> Emission:
        thing = self.cast.sources[cue.sound].thing
        return Emission(cue.sound, start_s, *self._carry(thing, cue.position))

    def every_sound(self) -> list[Emission]:
        """Each sound of the scenario, as if it were made now."""
        sources = enumerate(self.cast.sources)
        return [self._emit(Cue(id, 0.0, it.thing.position), 0.0) for id, it in sources]

    def react(self, tick: limen.Tick, step_s: float) -> None:
        """Tells each agent what it has perceived, and walks it as it was steered."""
        events = tick.events
        for row in np.flatnonzero(events.kind == "heard"):
            id = events.agent[row]
            self._conducts[id].hear(
                events.label[row], events.position[row], self.position[id], self.time_s
            )
        for id, conduct in enumerate(self._conducts):
            if conduct.follows:
                conduct.recall(
                    tick.memory, range(*np.searchsorted(tick.memory.agent, [id, id + 1]))
                )
        self.velocity[self.agent_ids] = 0
        steering = tick.steering
        for id, direction, velocity in zip(
            steering.agent, steering.direction, steering.velocity, strict=True
        ):
            if (goal := self._goals[id]) is not None:
                step = stride(self.position[id], goal, velocity, step_s)
                self.position[id] += step
                self.velocity[id] = step / step_s
                self._face(id, direction)

    def agents(self) -> limen.Agents:
        """Facing as their bodies do."""
        ids = self.agent_ids
        return self.cast.agents.make(
            id=ids,
            body=ids,
            position=self.position[ids],
            forward=self.forward[ids],
            velocity=self.velocity[ids],
        )

    def tasks(self) -> limen.Tasks:
        """With the goal that each agent has now."""
        return self.cast.tasks.make(agent=self.agent_ids, goal=self._goals)

    def entities(self) -> limen.Entities:
        """The agents' bodies, and the entities."""
        ids = np.arange(self._bodies)
        return self.cast.entities.make(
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
        return self.cast.sounds.make(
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
        for part, roster in self.cast.fixtures.items():
            rows = np.flatnonzero(self.present[first : first + len(roster.rows)])
            if len(ids := first + rows):
                place = {"position" if part == "lights" else "center": self.position[ids]}
                tables[part] = roster.make(rows, id=ids, forward=self.forward[ids], **place)
            first += len(roster.rows)
        return limen.Environment(**self._weather, **tables)
