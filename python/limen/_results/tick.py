"""What `Engine.perceive` and `Engine.steer` return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from limen._base.arrays import Bools, Floats, Ints, Objects
from limen._base.table import Table
from limen._results.memories import Memories
from limen._results.senses import Bearings, Sightings


class Groups(Table):
    """The groups that each agent perceives."""

    _shown = ("agent", "group", "count", "center", "extent", "change")

    agent: Ints
    group: Ints
    center: Floats
    extent: Floats
    velocity: Floats
    count: Ints
    family: Objects
    change: Objects
    other: Ints


class Glances(Table):
    """Each agent's eyes, head and body, as unit vectors."""

    _shown = ("agent", "eye", "head", "subject", "cause")

    agent: Ints
    eye: Floats
    head: Floats
    body: Floats
    focus: Floats
    subject: Ints
    cause: Objects
    saccade: Bools


class Events(Table):
    """What has changed in each agent's knowledge since its last tick."""

    _shown = ("agent", "subject", "sensor", "kind", "time", "level", "label")

    agent: Ints
    subject: Ints
    sensor: Objects
    kind: Objects
    time: Floats
    level: Ints
    position: Floats
    label: Objects
    attribute: Objects
    value: Objects


class Suspicions(Table):
    """How uneasy each suspicious agent is, from 0 to 1, and about what."""

    _shown = ("agent", "level", "alert", "cause", "subject", "position")

    agent: Ints
    level: Floats
    cause: Objects
    subject: Ints
    position: Floats
    alert: Objects


class AwarenessMeters(Table):
    """How near each agent is to noticing each entity. An empty meter has no row."""

    _shown = ("agent", "entity", "awareness")

    agent: Ints
    entity: Ints
    awareness: Floats


class Observations(Table):
    """The obstacles that each steering agent perceives."""

    _shown = ("agent", "entity", "azimuth", "distance", "size", "category", "alarm")

    agent: Ints
    entity: Ints
    azimuth: Floats
    distance: Floats
    size: Floats
    left: Floats
    right: Floats
    features: Floats
    category: Ints
    alarm: Floats


class Headings(Table):
    """Where each agent with a goal should go. From `steer`, it has `observations` and `state`."""

    _shown = ("agent", "direction", "velocity", "arrived")

    agent: Ints
    direction: Floats
    velocity: Floats
    arrived: Bools

    observations: Observations
    state: bytes


@dataclass(frozen=True)
class Work:
    """What one tick had to work out. The counts may change with each release.

    Attributes:
        looks: The agents that looked.
        pairs: The pairs of an eye and a thing to which lines were traced.
        rays: Those lines.
        lit: The things on which the light of lamps was needed.
        routes: The routes from a sound to a listener that were worked out.
        reused_routes: The routes from earlier ticks that were used instead.
        culled_routes: The routes that a bound showed to be too faint to work out.
        judged: The sounds that a listener judged against its others.
    """

    looks: int
    pairs: int
    rays: int
    lit: int
    routes: int
    reused_routes: int
    culled_routes: int
    judged: int


class Tick:
    """What one call of `perceive` returns.

    Attributes:
        seen: The individuals that are attended. Until one is noticed, its level is 0.
        heard: The audible sounds that are at each agent now, as `localize` gives them.
        memory: What each agent believes.
        groups: The groups that it perceives.
        gaze: Its eyes, head and body.
        events: What has changed since its last tick.
        steering: For the agents that have a goal.
        observations: The obstacles round those.
        suspicion: For the agents whose task is `suspicious`.
        awareness: Each awareness that is above 0, also while it drains.
        dropped: How often an audible sound was passed over, as a listener followed 256 louder ones.
        work: Counts of what the tick had to work out.
    """

    def __init__(self, reply: dict[str, Any]) -> None:
        self.seen = Sightings._of(reply["seen"])
        self.heard = Bearings._of(reply["heard"])
        self.memory = Memories._of(reply["memory"])
        self.groups = Groups._of(reply["groups"])
        self.gaze = Glances._of(reply["gaze"])
        self.events = Events._of(reply["events"])
        self.steering = Headings._of(reply["steering"])
        self.observations = Observations._of(reply["observations"])
        self.suspicion = Suspicions._of(reply["suspicion"])
        self.awareness = AwarenessMeters._of(reply["awareness"])
        self.dropped: int = reply["dropped"]
        self.work = Work(**reply["work"])
        self._state: bytes = reply["state"]

    @property
    def state(self) -> bytes:
        """For the next call."""
        if not self._state:
            raise AttributeError("a session's ticks have no state; read the session's")
        return self._state

    def __repr__(self) -> str:
        tables = (f"{len(it)} {name}" for name, it in vars(self).items() if isinstance(it, Table))
        return f"Tick({', '.join(tables)})"

    def _repr_html_(self) -> str:
        return "<b>Tick</b>" + "".join(
            f"<details{' open' * (name == 'events')}><summary>{name}: {len(it)}</summary>"
            f"{it._repr_html_()}</details>"
            for name, it in vars(self).items()
            if isinstance(it, Table) and len(it)
        )
