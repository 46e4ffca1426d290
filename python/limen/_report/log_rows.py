"""Logs what agents perceive, and beside it the truth to compare it with."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from limen._base.arrays import Bools, Ints, Objects
from limen._report.axes import MapAxes
from limen._report.changes import Changes, pair_keys, pairs_of
from limen._report.log import Columns, Log, LogOptions
from limen._report.percepts import CODES, REASONS, Beliefs, Percepts
from limen._report.registry import Registry
from limen._report.truth import Poses
from limen._results.reasons import REASON_WORDS

_WORDS = np.array([REASON_WORDS.get(it, "") for it in REASONS], object)
_NAMES_A_CAUSE = np.array(["{}" in it for it in _WORDS])
_SIGHT_FIGURES = ("visibility", "exposure", "distance", "illuminance", "contrast")
_HEARING_FIGURES = ("start", "noticed", "margin", "snr", "level", "intelligibility", "loudness")


class _SteadyOutcome(NamedTuple):
    """A steady sound is logged again when any of these changes."""

    reason: int
    noticed: bool
    second: int


class _FiniteOutcome(NamedTuple):
    """Outcomes compare as tuples do: noticed is better than only audible."""

    noticed: bool
    audible: bool


def named_reasons(codes: Ints, causes: Objects) -> Objects:
    """Each reason in words, with the name of its cause in place of an id."""
    words: Objects = _WORDS[codes]
    for row in np.flatnonzero(_NAMES_A_CAUSE[codes]).tolist():
        words[row] = words[row].format(f'"{causes[row]}"')
    return words


class LogRows:
    """Fills the log of one run. Each method adds what is new in one tick to one table."""

    def __init__(self, registry: Registry, axes: MapAxes, options: LogOptions) -> None:
        self._registry, self._axes, self._options = registry, axes, options
        self._log, self._names = Log(options.tables), registry.thing_names
        self._sightings = Changes(3)
        # By agent and emission.
        self._steady: dict[tuple[int, int], _SteadyOutcome] = {}
        self._best: dict[tuple[int, int], _FiniteOutcome] = {}
        self._last_rows: dict[tuple[int, int], int] = {}
        self._superseded: list[bool] = []

    def finish(self) -> dict[str, Columns]:
        """The whole log."""
        tables, kept = self._log.tables(), ~np.array(self._superseded, bool)
        if "hearing" in tables:
            tables["hearing"] = {name: it[kept] for name, it in tables["hearing"].items()}
        return tables

    def ticks(self, time_s: float, milliseconds: float, dropped: int) -> None:
        self._log.add("ticks", 1, time=time_s, milliseconds=milliseconds, dropped=dropped)

    def poses(self, time_s: float, poses: Poses, is_news: Bools, percepts: Percepts) -> None:
        things, headings = poses.thing[is_news], self._axes.headings
        looks = np.full((2, len(poses.thing)), np.nan)
        eye, head = percepts.gaze
        looks[:, : len(eye)] = headings(eye), headings(head)
        self._log.add(
            "poses",
            len(things),
            time=time_s,
            name=self._names[things],
            type=[self._registry.things[it].noun for it in things.tolist()],
            position=poses.position[is_news],
            heading=headings(poses.forward[is_news]),
            gaze=looks[0, is_news],
            head=looks[1, is_news],
        )

    def sight(self, time_s: float, percepts: Percepts, gone: Ints) -> None:
        """`gone` are the things that have left since the last tick."""
        (rows, subject, reason, cause), last = percepts.seen, self._sightings
        if len(gone):
            last.drop(np.isin(pairs_of(last.keys)[1], gone))
        outcomes = np.column_stack([rows["level"], reason, cause]).astype(float)
        is_news = last.update(pair_keys(rows.agent, subject), outcomes, time_s)
        if len(news := np.flatnonzero(is_news & (reason != CODES["own_body"]))):
            columns = {it: rows[it][news] for it in ("level", "reason", *_SIGHT_FIGURES)}
            why = named_reasons(reason[news], self._names[cause[news]])
            self._add_sight(time_s, rows.agent[news], subject[news], **columns, why=why)
        if not self._options.explain:
            blank = dict.fromkeys(_SIGHT_FIGURES, np.nan) | {"level": 0, "reason": "", "why": ""}
            agents, subjects = percepts.drop_missing(last, rows, time_s)
            self._add_sight(time_s, agents, subjects, **blank)

    def _add_sight(self, time_s: float, agents: Ints, subjects: Ints, **columns: Any) -> None:
        names = {"agent": self._names[agents], "subject": self._names[subjects]}
        self._log.add("sight", len(agents), time=time_s, **names, **columns)

    def events(self, percepts: Percepts) -> None:
        copied = "time sensor kind level label attribute value"
        self._beliefs("events", percepts.events, "position", copied)

    def memory(self, time_s: float, percepts: Percepts) -> None:
        more = {"time": time_s, "sound": self._registry.sound_names[percepts.blamed]}
        copied = "sensor kind level age uncertainty hearsay"
        self._beliefs("memory", percepts.memory, "predicted", copied, **more)

    def suspicion(self, time_s: float, percepts: Percepts) -> None:
        self._beliefs("suspicion", percepts.suspicion, "position", "level alert cause", time=time_s)

    def _beliefs(self, table: str, beliefs: Beliefs, guess: str, copied: str, **more: Any) -> None:
        rows, subject, is_sound = beliefs
        if len(rows):
            names = np.empty(len(rows), object)
            names[is_sound] = self._registry.sound_names[subject[is_sound]]
            names[~is_sound] = self._names[subject[~is_sound]]
            self._log.add(
                table,
                len(rows),
                agent=self._names[rows.agent],
                subject=names,
                guess=rows[guess],
                **{it: rows[it] for it in copied.split()} | more,
            )

    def hearing(self, time_s: float, percepts: Percepts, poses: Poses) -> Ints:
        """Gives the rows of `percepts.heard` that it has logged."""
        heard = percepts.heard
        keys = zip(heard.rows.agent.tolist(), heard.subject.tolist(), strict=True)
        outcomes = zip(heard.reason.tolist(), heard.rows["noticed"].tolist(), strict=True)
        news = {
            row: key
            for row, (key, outcome) in enumerate(zip(keys, outcomes, strict=True))
            if self._is_news(key, time_s, *outcome)
        }
        chosen = np.array(list(news), np.int64)
        if news:
            columns = self._hearing_rows(percepts, chosen, poses)
            self._log.add("hearing", len(news), time=time_s, **columns)
            for key in news.values():
                self._last_rows[key] = len(self._superseded)
                self._superseded.append(False)
        return chosen

    def _is_news(self, key: tuple[int, int], time_s: float, reason: int, noticed: bool) -> bool:
        """A finite sound is logged once, at its best; a steady one each second, and at a change."""
        if reason == CODES["own_sound"]:
            return False
        if self._registry.emissions[key[1]].duration_s is None:
            before = self._steady.get(key)
            self._steady[key] = _SteadyOutcome(reason, noticed, math.floor(time_s))
            return before != self._steady[key]
        best, outcome = self._best.get(key), _FiniteOutcome(noticed, reason == CODES["heard"])
        if best is not None:
            if outcome <= best:
                return False
            self._superseded[self._last_rows[key]] = True
        self._best[key] = outcome
        return True

    def _hearing_rows(self, percepts: Percepts, chosen: Ints, poses: Poses) -> dict[str, Any]:
        (rows, subject, reason, cause), sound_names = percepts.heard, self._registry.sound_names
        emissions = [self._registry.emissions[it] for it in subject[chosen].tolist()]
        listener = poses.position[percepts.agent_rows(rows["agent"][chosen])]
        source = np.array([it.position for it in emissions])
        audible = reason[chosen] == CODES["heard"]
        guess = np.where(audible[:, None], rows["position"][chosen], np.nan)
        turn = self._axes.headings(guess - listener) - self._axes.headings(source - listener)
        return {it: rows[it][chosen] for it in (*_HEARING_FIGURES, "reason")} | {
            "agent": self._names[rows.agent[chosen]],
            "sound": sound_names[np.array([it.sound for it in emissions])],
            "audible": audible,
            "distance": np.linalg.norm(source - listener, axis=1),
            "error": abs((turn + 180) % 360 - 180),
            "uncertainty": np.where(audible, rows["uncertainty"][chosen], np.nan),
            "why": named_reasons(reason[chosen], sound_names[cause[chosen]]),
            "listener": listener,
            "source": source,
            "guess": guess,
        }
