"""Logs what agents perceive, and beside it the truth to compare it with."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

import limen
from limen._base.arrays import Floats, Ints, Objects
from limen._results.reasons import REASON_WORDS
from limen.scenario._play.log import Columns, Log
from limen.scenario._play.world import World


class _HearingKey(NamedTuple):
    """One agent's hearing of one start of a sound."""

    agent: int
    sound: int
    start_s: float


class _SteadyOutcome(NamedTuple):
    """A steady sound is logged again when any of these changes."""

    reason: str
    noticed: bool
    second: int


class _FiniteOutcome(NamedTuple):
    """Outcomes compare as tuples do: noticed is better than only audible."""

    noticed: bool
    audible: bool


def _heading(vectors: Floats) -> Floats:
    return np.degrees(np.arctan2(vectors[..., 1], vectors[..., 0]))


def _named_reasons(reasons: Objects, names: Objects, causes: Ints) -> list[str]:
    """Each reason in words, with the name of its cause in place of an id."""
    return [
        REASON_WORDS[reason].format(f'"{names[cause]}"')
        if "{}" in REASON_WORDS[reason]
        else REASON_WORDS[reason]
        for reason, cause in zip(reasons.tolist(), causes.tolist(), strict=True)
    ]


class Recorder:
    """Fills the log of one run."""

    def __init__(self, world: World) -> None:
        self._world, self._log = world, Log()
        things, sources = world.contents.things, world.contents.sources
        self._names = np.array([it.name for it in things], object)
        self._nouns = np.array([it.noun for it in things], object)
        self._sound_names = np.array([it.thing.name for it in sources], object)
        self._was_present = np.zeros(len(things), bool)
        seeable = len(world.contents.entities.rows) + len(world.contents.fixtures["lights"].rows)
        self._sight_levels = np.full((len(world.agent_ids), seeable), -1)
        self._reasons = np.full(self._sight_levels.shape, "", object)
        self._blockers = self._sight_levels.copy()
        self._sources: dict[tuple[int, float], Floats] = {}
        self._steady: dict[_HearingKey, _SteadyOutcome] = {}
        self._best: dict[_HearingKey, _FiniteOutcome] = {}
        self._last_rows: dict[_HearingKey, int] = {}
        self._superseded: list[bool] = []

    def record(self, tick: limen.Tick, milliseconds: float) -> None:
        """Adds what is new in one tick."""
        time_s = self._world.time_s
        self._log.add("ticks", 1, time=time_s, milliseconds=milliseconds, dropped=tick.dropped)
        self._poses(tick.gaze)
        self._sight(tick.seen)
        self._hearing(tick.heard)
        events, memory = tick.events, tick.memory
        self._beliefs("events", events, "position", "time kind level label attribute value")
        # A record without a sound has the id -1, which indexes the blank name at the end.
        sounds = {"sound": np.append(self._sound_names, "")[memory.sound]}
        self._beliefs("memory", memory, "predicted", "kind level age uncertainty hearsay", **sounds)

    def finish(self) -> dict[str, Columns]:
        """The whole log."""
        tables, kept = self._log.tables(), ~np.array(self._superseded, bool)
        return tables | {"hearing": {name: it[kept] for name, it in tables["hearing"].items()}}

    def _poses(self, gaze: limen.Glances) -> None:
        world = self._world
        is_news = world.present & ~self._was_present
        is_news[world.movers] = world.present[world.movers]
        self._was_present, ids = world.present, np.flatnonzero(is_news)
        # Agents come first, and are always there.
        looks = np.full((2, len(ids)), np.nan)
        looks[:, : len(gaze)] = _heading(gaze.eye), _heading(gaze.head)
        self._log.add(
            "poses",
            len(ids),
            time=world.time_s,
            name=self._names[ids],
            type=self._nouns[ids],
            position=world.position[ids],
            heading=_heading(world.forward[ids]),
            gaze=looks[0],
            head=looks[1],
        )

    def _sight(self, seen: limen.Sightings) -> None:
        pairs = seen.agent, seen.entity
        changed = (self._sight_levels[pairs] != seen.level) | (self._reasons[pairs] != seen.reason)
        changed |= self._blockers[pairs] != seen.blocker
        self._sight_levels[pairs], self._reasons[pairs] = seen.level, seen.reason
        self._blockers[pairs] = seen.blocker
        news = seen[changed]
        news = news[news.reason != "own_body"]
        self._log.add(
            "sight",
            len(news),
            time=self._world.time_s,
            agent=self._names[news.agent],
            subject=self._names[news.entity],
            why=_named_reasons(news.reason, self._names, news.blocker),
            **{it: news[it] for it in ("level", "visibility", "exposure", "distance", "reason")},
            illuminance=news.illuminance,
            contrast=news.contrast,
        )

    def _beliefs(
        self, name: str, table: limen.Events | limen.Memories, guess: str, copied: str, **more: Any
    ) -> None:
        if len(table):
            columns = {"time": self._world.time_s} | {it: table[it] for it in copied.split()}
            self._log.add(
                name,
                len(table),
                agent=self._names[table.agent],
                subject=self._subjects(table.subject, table.sensor),
                sensor=table.sensor,
                guess=table[guess],
                **columns | more,
            )

    def _subjects(self, ids: Ints, sensors: Objects) -> Objects:
        names, is_sound = np.empty(len(ids), object), sensors == "hearing"
        names[is_sound], names[~is_sound] = (
            self._sound_names[ids[is_sound]],
            self._names[ids[~is_sound]],
        )
        return names

    def _hearing(self, heard: limen.Bearings) -> None:
        self._sources |= {(it.sound, it.start_s): it.position for it in self._world.sounding}
        keys = map(_HearingKey, heard.agent.tolist(), heard.sound.tolist(), heard.start.tolist())
        outcomes = zip(heard.reason.tolist(), heard.noticed.tolist(), strict=True)
        news = {
            row: key
            for row, (key, outcome) in enumerate(zip(keys, outcomes, strict=True))
            if self._is_news(key, *outcome)
        }
        if news:
            self._log.add("hearing", len(news), **self._hearing_rows(heard[list(news)]))
            for key in news.values():
                self._last_rows[key] = len(self._superseded)
                self._superseded.append(False)

    def _is_news(self, key: _HearingKey, reason: str, noticed: bool) -> bool:
        """A finite sound is logged once, at its best; a steady one each second, and at a change."""
        if reason == "own_sound":
            return False
        if self._world.contents.sources[key.sound].duration_s is None:
            before = self._steady.get(key)
            self._steady[key] = _SteadyOutcome(reason, noticed, math.floor(self._world.time_s))
            return before != self._steady[key]
        best, outcome = self._best.get(key), _FiniteOutcome(noticed, reason == "heard")
        if best is not None:
            if outcome <= best:
                return False
            self._superseded[self._last_rows[key]] = True
        self._best[key] = outcome
        return True

    def _hearing_rows(self, heard: limen.Bearings) -> dict[str, Any]:
        listener = self._world.position[heard.agent]
        made = zip(heard.sound.tolist(), heard.start.tolist(), strict=True)
        source = np.array([self._sources[it] for it in made])
        audible = heard.reason == "heard"
        guess = np.where(audible[:, None], heard.position, np.nan)
        turn = _heading(guess - listener) - _heading(source - listener)
        copied = ("start", "noticed", "margin", "snr", "level", "intelligibility", "reason")
        return {it: heard[it] for it in (*copied, "loudness")} | {
            "time": self._world.time_s,
            "agent": self._names[heard.agent],
            "sound": self._sound_names[heard.sound],
            "audible": audible,
            "distance": np.linalg.norm(source - listener, axis=1),
            "error": abs((turn + 180) % 360 - 180),
            "uncertainty": np.where(audible, heard.uncertainty, np.nan),
            "why": _named_reasons(heard.reason, self._sound_names, heard.masker),
            "listener": listener,
            "source": source,
            "guess": guess,
        }
