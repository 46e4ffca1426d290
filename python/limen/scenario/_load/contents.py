"""All that a scenario puts in its level, checked and given ids."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._base.errors import is_number
from limen._engine.ground import STEP_M
from limen._world.defaults import EYE_HEIGHT_M, WALKING_SPEED_M_S
from limen.scenario._load import values
from limen.scenario._load.document import NOUNS, Document
from limen.scenario._load.keys import REACTIONS
from limen.scenario._load.level import Level
from limen.scenario._load.section import Section, shown
from limen.scenario._load.table_builder import TableBuilder

ANY_KIND = "*"
NO_CARRIER = -1
# These limits are Limen's own, and only keep out nonsense.
_SHORTEST_INTERVAL_S = 0.001
_SLOWEST_M_S, _FASTEST_M_S = 0.001, 1e4
_LOWEST_EYES_M, _HIGHEST_EYES_M = 0.01, 1e4
_LONGEST_NAME_BYTES = 256
# The key by which a row of each part names the body that carries it.
_CARRIER_KEYS = {"lights": "carrier", "boxes": "entity", "sounds": "emitter"}
# A body with any of these keys may move.
_WALKING_KEYS = {"route", "goal", "walk_to", "follow"}


@dataclass(frozen=True)
class Thing:
    """Anything with a position. With a `carrier`, that is relative to the carrier's base."""

    name: str
    noun: str
    position: Floats
    forward: Floats
    carrier: int = NO_CARRIER
    start_s: float = 0.0
    until_s: float = math.inf


@dataclass(frozen=True)
class Route:
    """Where an agent or entity goes, from its own position on.

    With `on_ground`, its points are all level with the first, and the ground gives the height.
    """

    points: Floats
    loop: bool
    speed_m_s: float
    on_ground: bool


class Interval(NamedTuple):
    """The time from one start of a repeating sound to the next is drawn from this range."""

    least_s: float
    most_s: float


@dataclass(frozen=True)
class SoundSource:
    """A sound. A steady one has no `duration_s`, and one that does not repeat has no `interval`.

    With `on_ground`, it is scattered over the ground, and not over a level plane.
    """

    thing: Thing
    duration_s: float | None
    interval: Interval | None
    scatter_m: Floats
    on_ground: bool

    def most_starts(self, run_s: float) -> float:
        """How often it can start in a run of this length."""
        span_s = max(min(self.thing.until_s, run_s) - self.thing.start_s, 0)
        return 1 if self.interval is None else 1 + span_s / self.interval.least_s


class Contents:
    """The agents, entities, lights, boxes, volumes and sounds of a scenario.

    A thing's id is its index in `things`, which lists them in that order, without the sounds. An
    agent's body is the entity of the same id. A sound's id is its index in `sources`. `fixtures`
    are the tables that go in the `Environment`.
    """

    def __init__(self, document: Document, level: Level) -> None:
        parts, self._level = document.parts, level
        self.agents, self.tasks = TableBuilder(limen.Agents), TableBuilder(limen.Tasks)
        self.entities, self.sounds = TableBuilder(limen.Entities), TableBuilder(limen.Sounds)
        self.fixtures: dict[str, TableBuilder[Any]] = {
            "lights": TableBuilder(limen.Lights),
            "boxes": TableBuilder(limen.Boxes),
            "volumes": TableBuilder(limen.Volumes),
        }
        self.things: list[Thing] = []
        self.routes: list[Route] = []
        self.sources: list[SoundSource] = []
        self.reactions: list[dict[str, set[str]]] = []

        bodies = parts["agents"] + parts["entities"]
        _check_names([*bodies, *(row for part in self.fixtures for row in parts[part])])
        _check_names(parts["sounds"])
        self._body_ids = {row.text("name"): id for id, row in enumerate(bodies)}
        audiograms = values.Audiograms()
        for row in parts["agents"]:
            self._add_agent(row, audiograms)
        self._try_a_tick(parts["agents"])
        for row in parts["entities"]:
            self._add_body(row, "entity", 0.0)
        _warn_of_like_teams(bodies, self.entities.column("team"))
        for part, builder in self.fixtures.items():
            for row in parts[part]:
                thing, converted = self._placed(row, part)
                if "material" in row.values:
                    converted["material"] = values.setting(row, "material", limen.Material)
                builder.add(row, converted)
                if "duration" in row.values:
                    thing = _ended_by_duration(thing, row)
                self.things.append(thing)
        for row in parts["sounds"]:
            self._add_sound(row)
        heard = {*self.sounds.column("kind"), ANY_KIND}
        seen = {*self.entities.column("kind"), *self.fixtures["lights"].column("kind")}
        for row in parts["agents"]:
            kinds = {
                it: row.chosen(it, seen if it == "follow" else heard, "kind") for it in REACTIONS
            }
            self.reactions.append({reaction: set(it) for reaction, it in kinds.items()})
        self.files = list(audiograms.files)

    def _placed(
        self, row: Section, part: str, height_m: float = 0.0
    ) -> tuple[Thing, dict[str, Any]]:
        """A thing, and those of its values that had to be converted for the library's tables."""
        position_key = "center" if "center" in row.values else "position"
        converted: dict[str, Any] = {
            position_key: self._position(row, position_key, part, height_m)
        }
        converted["forward"] = (
            values.point(row, "forward") if "forward" in row.values else [1, 0, 0]
        )
        converted["kind"] = row.text("kind", row.text("name"))
        carrier, key = NO_CARRIER, _CARRIER_KEYS.get(part, "")
        if key in row.values:
            row.text(key)
            carrier = converted[key] = self._ids(row, key)[0]
        start_s = row.number("start", 0.0, least=0.0)
        until_s = row.number("until", math.inf, least=start_s)
        position, forward = np.array(converted[position_key]), np.array(converted["forward"], float)
        thing = Thing(row.text("name"), NOUNS[part], position, forward, carrier, start_s, until_s)
        return thing, converted

    def _position(self, row: Section, key: str, part: str, height_m: float) -> list[float]:
        """`height_m` is how far above the ground the thing's position is."""
        point = values.point(row, key, height_m)
        if self._is_put_on_ground(row, key, part):
            point[2] += self._ground_heights(row, key, np.array([point]))[0]
        elif self._walks_on_ground(row):
            # The height that is written only chooses the storey.
            knees = np.add([point], [0, 0, max(STEP_M - height_m, 0)])
            landed_m = self._level.ground.landing(knees)[0]
            point[2] = point[2] if np.isnan(landed_m) else landed_m + height_m
        return [float(it) for it in point]

    def _is_put_on_ground(self, row: Section, key: str, part: str) -> bool:
        is_free = _CARRIER_KEYS.get(part) not in row.values
        is_wanted = row.flag("on_ground") or self._level.on_ground
        return is_wanted and is_free and len(row.values[key]) == 2

    def _walks_on_ground(self, row: Section) -> bool:
        is_wanted = row.flag("on_ground", self._level.on_ground)
        return is_wanted and not _WALKING_KEYS.isdisjoint(row.values)

    def _ground_heights(self, row: Section, key: str, points: Floats) -> Floats:
        ground = self._level.ground
        heights_m = ground.standing(points)
        if ground.terrain and np.isnan(heights_m).any():
            x, y, _ = points[np.isnan(heights_m)][0]
            (x0, y0, _), (x1, y1, _) = ground.terrain[0].bounds()
            span = f"[{x0:g}, {y0:g}] to [{x1:g}, {y1:g}]"
            raise row.error(key, f"[{x:g}, {y:g}] is off the heightmap, which spans {span}")
        return np.nan_to_num(heights_m, nan=ground.floor)

    def _places(self, row: Section, height_m: float) -> Floats:
        """What an agent is to look at. Without z, a place is at eye height."""
        places = values.points(row, "places", np.nan)
        has_no_z = np.isnan(places[:, 2])
        places[has_no_z, 2] = height_m
        if has_no_z.any() and (self._level.on_ground or row.flag("on_ground")):
            places[has_no_z, 2] += self._ground_heights(row, "places", places[has_no_z])
        return places

    def _ids(self, row: Section, key: str) -> list[int]:
        return [self._body_ids[it] for it in row.chosen(key, self._body_ids, "agent or entity")]

    def _add_body(self, row: Section, noun: str, height_m: float) -> dict[str, Any]:
        thing, converted = self._placed(row, "agents" if noun == "agent" else "entities", height_m)
        self.entities.add(row, converted)
        self.things.append(thing)
        # A point without a height is level with the start.
        stops = [values.points(row, key, thing.position[2]) for key in ("route", "goal")]
        speed_m_s = row.number("speed", WALKING_SPEED_M_S, least=_SLOWEST_M_S, most=_FASTEST_M_S)
        points, on_ground = np.vstack([thing.position, *stops]), self._walks_on_ground(row)
        if on_ground:
            points[:, 2] = thing.position[2]
        self.routes.append(Route(points, row.flag("loop"), speed_m_s, on_ground))
        return converted

    def _add_agent(self, row: Section, audiograms: values.Audiograms) -> None:
        height_m = row.number(
            "eye_height", EYE_HEIGHT_M, least=_LOWEST_EYES_M, most=_HIGHEST_EYES_M
        )
        converted = self._add_body(row, "agent", height_m)
        if "audiogram" in row.values:
            converted["audiogram"] = audiograms.of(row, row.text("name"))
        self.agents.add(row, converted)
        subjects, places = self._ids(row, "subjects"), self._places(row, height_m)
        task = {"goal": [], "eye_height": height_m, "subjects": subjects, "places": places.tolist()}
        task["expect"] = self._ids(row, "expect")
        if self.routes[-1].on_ground and "step_height" not in row.values:
            task["step_height"] = STEP_M
        self.tasks.add(row, task)

    def _try_a_tick(self, rows: list[Section]) -> None:
        """The core finds keys that conflict only in a tick. Here its error can get a line."""
        engine = limen.Engine(threads=1)
        for id, row in enumerate(rows):
            agent, task = self.agents.make([id], id=id), self.tasks.make([id], agent=id)
            with row.locating_errors():
                engine.perceive(agent, None, time=0, tasks=task)

    def _add_sound(self, row: Section) -> None:
        thing, converted = self._placed(row, "sounds")
        spectrum = values.spectrum(row, "spectrum")
        self.sounds.add(row, converted | {"spectrum": spectrum})
        duration_s = row.values.get("duration", spectrum.duration)
        if duration_s is None and "every" in row.values:
            raise row.error("every", "a steady sound cannot repeat; give it a `duration`")
        scatter_m = np.array(values.point(row, "scatter") if "scatter" in row.values else [0.0] * 3)
        on_ground = self._is_put_on_ground(row, "position", "sounds")
        self.sources.append(SoundSource(thing, duration_s, _interval(row), scatter_m, on_ground))


def _check_names(rows: list[Section]) -> None:
    origins: dict[str, str] = {}
    for row in rows:
        name = row.text("name")
        if not name or len(name.encode()) > _LONGEST_NAME_BYTES:
            raise row.error("name", f"must be 1 to {_LONGEST_NAME_BYTES} bytes long")
        if name in origins:
            raise row.error("name", f"{name!r} is already used at {origins[name]}")
        origins[name] = row.origin


def _warn_of_like_teams(rows: list[Section], teams: list[object]) -> None:
    """Spreadsheets capitalise cells unasked, and team-mates must have exactly the same team."""
    spellings: dict[str, dict[str, str]] = {}
    for row, team in zip(rows, map(str, teams), strict=True):
        origin = row.origins.get("team", row.origin)
        spellings.setdefault(team.casefold(), {}).setdefault(team, origin)
    for (first, first_origin), *others in (it.items() for it in spellings.values()):
        for team, origin in others:
            warnings.warn(
                f"{origin}: team: {team!r} and {first!r}, at {first_origin}, differ only in "
                "letter case, and so are two teams",
                stacklevel=1,
            )


def _interval(row: Section) -> Interval | None:
    if "every" not in row.values:
        return None
    span = row.listed("every")
    if not (
        len(span) in (1, 2)
        and all(map(is_number, span))
        and _SHORTEST_INTERVAL_S <= span[0] <= span[-1]
    ):
        allowed = f"seconds from {_SHORTEST_INTERVAL_S:g} up, or [least, most]"
        raise row.error("every", f"must be {allowed}, not {shown(row.values['every'])}")
    return Interval(span[0], span[-1])


def _ended_by_duration(light: Thing, row: Section) -> Thing:
    if "until" in row.values:
        raise row.error("duration", "cannot be given with until")
    return replace(light, until_s=light.start_s + row.number("duration", 0, least=0))
