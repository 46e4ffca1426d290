"""All that a scenario puts in its level, checked and numbered."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._base.errors import is_number
from limen.scenario._load import values
from limen.scenario._load.document import NOUNS, Document
from limen.scenario._load.keys import REACTIONS
from limen.scenario._load.section import Entry, shown, unknown
from limen.scenario._load.table_builder import Roster

ANY_KIND = "*"
NO_CARRIER = -1
EYE_HEIGHT_M = 1.65
_WALKING_M_S = 1.4
_SHORTEST_PAUSE_S = 0.001
_CARRIER_KEYS = {"lights": "carrier", "boxes": "entity", "sounds": "emitter"}


@dataclass(frozen=True)
class Thing:
    """Anything with a place. With a `carrier`, that place is relative to the carrier's base."""

    name: str
    noun: str
    position: Floats
    forward: Floats
    carrier: int = NO_CARRIER
    start_s: float = 0.0
    until_s: float = math.inf


@dataclass(frozen=True)
class Itinerary:
    """Where an agent or entity goes, from its own position on."""

    points: Floats
    loop: bool
    speed_m_s: float


@dataclass(frozen=True)
class Source:
    """A sound. `pause_s` is the least and the most time from one start to the next."""

    thing: Thing
    duration_s: float | None
    pause_s: tuple[float, float] | None
    scatter_m: Floats

    def most_starts(self, run_s: float) -> float:
        """How often it can start in a run of this length."""
        span_s = max(min(self.thing.until_s, run_s) - self.thing.start_s, 0)
        return 1 if self.pause_s is None else 1 + span_s / self.pause_s[0]


class Cast:
    """A thing's id is its place in `things`: agents, entities, lights, boxes, then volumes.

    An agent's body is the entity of the same id. A sound's id is its place in `sources`.
    """

    def __init__(self, document: Document) -> None:
        parts = document.parts
        self.agents, self.tasks = Roster(limen.Agents), Roster(limen.Tasks)
        self.entities, self.sounds = Roster(limen.Entities), Roster(limen.Sounds)
        self.fixtures: dict[str, Roster[Any]] = {
            "lights": Roster(limen.Lights),
            "boxes": Roster(limen.Boxes),
            "volumes": Roster(limen.Volumes),
        }
        self.things: list[Thing] = []
        self.itineraries: list[Itinerary] = []
        self.sources: list[Source] = []
        self.reactions: list[dict[str, set[str]]] = []

        bodies = parts["agents"] + parts["entities"]
        _check_names([*bodies, *(row for part in self.fixtures for row in parts[part])])
        _check_names(parts["sounds"])
        self._body_ids = {row.text("name"): id for id, row in enumerate(bodies)}
        audiograms = values.Audiograms()
        for row in parts["agents"]:
            self._add_agent(row, audiograms)
        self._rehearse(parts["agents"])
        for row in parts["entities"]:
            self._add_body(row, "entity", 0.0)
        for part, roster in self.fixtures.items():
            for row in parts[part]:
                thing, spelt_out = self._placed(row, part)
                if "material" in row.values:
                    spelt_out["material"] = values.setting(row, "material", limen.Material)
                roster.add(row, spelt_out)
                self.things.append(thing)
        for row in parts["sounds"]:
            self._add_sound(row)
        heard = {*self.sounds.column("kind"), ANY_KIND}
        seen = {*self.entities.column("kind"), *self.fixtures["lights"].column("kind")}
        for row in parts["agents"]:
            kinds = {
                it: _chosen(row, it, seen if it == "follow" else heard, "kind") for it in REACTIONS
            }
            self.reactions.append({reaction: set(it) for reaction, it in kinds.items()})
        self.files = list(audiograms.files)

    def _placed(self, row: Entry, part: str, height_m: float = 0.0) -> tuple[Thing, dict[str, Any]]:
        """A thing, and those of its values that the library's tables need spelt out."""
        place = "center" if "center" in row.values else "position"
        spelt_out: dict[str, Any] = {place: values.point(row, place, height_m)}
        spelt_out["forward"] = (
            values.point(row, "forward") if "forward" in row.values else [1, 0, 0]
        )
        spelt_out["kind"] = row.text("kind", row.text("name"))
        carrier, key = NO_CARRIER, _CARRIER_KEYS.get(part, "")
        if key in row.values:
            row.text(key)
            carrier = spelt_out[key] = self._ids(row, key)[0]
        start_s = row.number("start", 0.0, 0.0)
        until_s = row.number("until", math.inf, start_s)
        position, forward = np.array(spelt_out[place]), np.array(spelt_out["forward"], float)
        thing = Thing(row.text("name"), NOUNS[part], position, forward, carrier, start_s, until_s)
        return thing, spelt_out

    def _ids(self, row: Entry, key: str) -> list[int]:
        return [self._body_ids[it] for it in _chosen(row, key, self._body_ids, "agent or entity")]

    def _add_body(self, row: Entry, noun: str, height_m: float) -> dict[str, Any]:
        thing, spelt_out = self._placed(row, "agents" if noun == "agent" else "entities", height_m)
        self.entities.add(row, spelt_out)
        self.things.append(thing)
        # A point without a height is level with the start.
        stops = [values.points(row, key, thing.position[2]) for key in ("route", "goal")]
        speed_m_s = row.number("speed", _WALKING_M_S, 0.001, 1e4)
        self.itineraries.append(
            Itinerary(np.vstack([thing.position, *stops]), row.flag("loop"), speed_m_s)
        )
        return spelt_out

    def _add_agent(self, row: Entry, audiograms: values.Audiograms) -> None:
        height_m = row.number("eye_height", EYE_HEIGHT_M, 0.01, 1e4)
        spelt_out = self._add_body(row, "agent", height_m)
        if "audiogram" in row.values:
            spelt_out["audiogram"] = audiograms.of(row, row.text("name"))
        self.agents.add(row, spelt_out)
        subjects, places = self._ids(row, "subjects"), values.points(row, "places", height_m)
        task = {"goal": [], "eye_height": height_m, "subjects": subjects, "places": places.tolist()}
        self.tasks.add(row, task)

    def _rehearse(self, rows: list[Entry]) -> None:
        """Keys that do not go together show only in a tick, and a run could name no line."""
        engine = limen.Engine(threads=1)
        for id, row in enumerate(rows):
            agent, task = self.agents.make([id], id=id), self.tasks.make([id], agent=id)
            with row.blaming():
                engine.perceive(agent, None, time=0, tasks=task)

    def _add_sound(self, row: Entry) -> None:
        thing, spelt_out = self._placed(row, "sounds")
        spectrum = values.spectrum(row, "spectrum")
        self.sounds.add(row, spelt_out | {"spectrum": spectrum})
        duration_s = row.values.get("duration", spectrum.duration)
        if duration_s is None and "every" in row.values:
            raise row.error("every", "a steady sound cannot repeat; give it a `duration`")
        scatter_m = np.array(values.point(row, "scatter") if "scatter" in row.values else [0.0] * 3)
        self.sources.append(Source(thing, duration_s, _pause(row), scatter_m))


def _check_names(rows: list[Entry]) -> None:
    origins: dict[str, str] = {}
    for row in rows:
        name = row.text("name")
        if not name or len(name.encode()) > 256:
            raise row.error("name", "must be 1 to 256 bytes long")
        if name in origins:
            raise row.error("name", f"{name!r} is already used at {origins[name]}")
        origins[name] = row.origin


def _chosen(row: Entry, key: str, known: Collection[str], what: str) -> list[str]:
    """The names under `key`, each of which must be among `known`."""
    names = [str(it) for it in row.listed(key)]
    for name in names:
        if name not in known:
            raise row.error(key, unknown(what, name, known))
    return names


def _pause(row: Entry) -> tuple[float, float] | None:
    if "every" not in row.values:
        return None
    span = row.listed("every")
    if not (
        len(span) in (1, 2)
        and all(map(is_number, span))
        and _SHORTEST_PAUSE_S <= span[0] <= span[-1]
    ):
        allowed = f"seconds from {_SHORTEST_PAUSE_S:g} up, or [least, most]"
        raise row.error("every", f"must be {allowed}, not {shown(row.values['every'])}")
    return span[0], span[-1]
