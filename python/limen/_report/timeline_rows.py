"""Puts what changes in each tick into the timeline."""

from __future__ import annotations

import json

import numpy as np

import limen
from limen._base.arrays import Bools, Floats, Ints
from limen._report.axes import MapAxes
from limen._report.changes import Changes, pair_keys, pairs_of
from limen._report.percepts import CODES, REASONS, Percepts
from limen._report.registry import NO_ONE, Registry
from limen._report.timeline import TimelineBuilder
from limen._report.truth import Poses

# Where the reason says all, the figures are left out, so that a crowd makes few rows.
_HAS_FIGURES = np.array(
    [
        not it.startswith(("out_of_", "own_", "unattended", "hidden_by_s", "hidden_by_b"))
        for it in REASONS
    ]
)
_DARKEST_LX = 1e-9


class TimelineRows:
    """Each method adds what is new in one tick to one table of `builder`."""

    def __init__(self, registry: Registry, axes: MapAxes, is_explained: bool) -> None:
        self._registry, self._axes, self._is_explained = registry, axes, is_explained
        self.builder = TimelineBuilder()
        self._poses, self._sources = Changes(13), Changes(3)
        self._sight, self._hearing = Changes(6), Changes(13)
        self._meters, self._suspicion = Changes(1), Changes(8)
        self._ignoring: dict[int, list[list[str]]] = {}
        self._last_s = -np.inf

    def poses(self, time_s: float, poses: Poses, percepts: Percepts) -> tuple[Bools, Ints]:
        """Gives whether each pose is new, and the things that have left."""
        axes, (gaze, _) = self._axes, percepts.gaze
        eyes = np.full((len(poses.thing), 6), np.nan)
        eyes[: len(gaze), :3] = axes.points(poses.position[: len(gaze)])
        eyes[: len(gaze), 3:] = axes.directions(gaze)
        values = np.column_stack(
            [axes.points(poses.base), axes.headings(poses.forward), poses.size / axes.metre, eyes]
        )
        return self._add_present("poses", self._poses, poses.thing, values, time_s)

    def sources(self, time_s: float, emissions: list[int]) -> None:
        known = self._registry.emissions
        steady = {it: known[it].position for it in emissions if known[it].duration_s is None}
        if steady or len(self._sources.keys):
            points = self._axes.points(np.reshape(list(steady.values()), (-1, 3)))
            self._add_present("sources", self._sources, np.array([*steady], int), points, time_s)

    def _add_present(
        self, table: str, last: Changes, keys: Ints, values: Floats, time_s: float
    ) -> tuple[Bools, Ints]:
        is_news = last.update(keys, values, time_s)
        self.builder.add(table, keys[is_news], values[is_news])
        gone = keys[:0]
        if len(last.keys) > len(keys):
            self.builder.add_gone(table, gone := last.drop(~np.isin(last.keys, keys)))
        return is_news, gone

    def sight(self, time_s: float, percepts: Percepts, gone: Ints) -> None:
        (rows, subject, reason, cause), last = percepts.seen, self._sight
        if len(gone):
            ended = last.drop(np.isin(pairs_of(last.keys)[1], gone))
            self.builder.add_gone("sight", *pairs_of(ended))
        values = np.full((len(rows), 6), np.nan)
        values[:, 0], values[:, 1], values[:, 2] = rows["level"], reason, cause
        if len(shown := np.flatnonzero(_HAS_FIGURES[reason])):
            figures = [rows[it][shown] for it in ("exposure", "visibility")]
            log_lux = np.log10(np.maximum(rows["illuminance"][shown], _DARKEST_LX))
            values[shown, 3:] = np.column_stack([*figures, log_lux]).round(2)
        is_news = last.update(pair_keys(rows.agent, subject), values, time_s)
        self.builder.add("sight", rows.agent[is_news], subject[is_news], values[is_news])
        if not self._is_explained:
            self.builder.add_gone("sight", *percepts.drop_missing(last, rows, time_s))

    def ignoring(self, percepts: Percepts, tasks: limen.Tasks | None) -> None:
        last, now = self._ignoring, {}
        if tasks is not None and len(tasks):
            agents = percepts.chosen_numbers(tasks["agent"]).tolist()
            lists = zip(agents, tasks["ignore_kind"], tasks["ignore_team"], strict=True)
            now = {agent: ignored for agent, *ignored in lists if any(ignored) and agent != NO_ONE}
        if now != last:
            news = [agent for agent, it in now.items() if it != last.get(agent)]
            self.builder.add(
                "ignoring", news, self.builder.words([json.dumps(now[it]) for it in news])
            )
            self.builder.add_gone("ignoring", np.array([*last.keys() - now.keys()], np.int64))
            self._ignoring = now

    def meters(self, time_s: float, percepts: Percepts) -> None:
        (rows, things), last = percepts.meters, self._meters
        # A meter that is neither empty nor full must not be shown as such.
        meters = rows["awareness"]
        values = np.where(meters < 1, meters.round(2).clip(0.01, 0.99), 1)[:, None]
        keys = pair_keys(rows.agent, things)
        is_news = last.update(keys, values, time_s)
        self.builder.add("meters", rows.agent[is_news], things[is_news], values[is_news])
        if len(last.keys) > len(keys):
            self.builder.add_gone("meters", *pairs_of(last.drop(~np.isin(last.keys, keys))))

    def suspicion(self, time_s: float, percepts: Percepts) -> None:
        (rows, subject, is_sound), words = percepts.suspicion, self.builder.words
        if len(rows) or len(self._suspicion.keys):
            texts = words(rows["alert"]), words(rows["cause"])
            place = self._axes.points(rows["position"]).round(2)
            values = np.column_stack([rows["level"].round(2), *texts, is_sound, subject, place])
            self._add_present("suspicion", self._suspicion, rows.agent, values, time_s)

    def hearing(self, time_s: float, percepts: Percepts, poses: Poses, logged: Ints) -> None:
        """A finite sound gets the rows that were `logged`, and a steady one a row at any change."""
        (rows, subject, reason, cause), known = percepts.heard, self._registry.emissions
        if len(rows):
            is_steady = np.array([known[it].duration_s is None for it in subject.tolist()])
            guess = np.where((reason == CODES["heard"])[:, None], rows["position"], np.nan)
            ears = poses.position[percepts.agent_rows(rows["agent"])]
            figures = [rows[it] for it in ("noticed", "margin", "intelligibility", "uncertainty")]
            points = self._axes.points(guess), self._axes.points(ears)
            blamed = self._blamed(percepts, time_s - self._last_s)
            values = np.column_stack([reason, cause, *figures, *points, blamed]).round(2)
            is_news = np.zeros(len(rows), bool)
            is_news[logged] = True
            keys = pair_keys(rows.agent, subject)[is_steady]
            is_news[is_steady] = self._hearing.update(keys, values[is_steady], time_s)
            times_s = np.full(is_news.sum(), time_s)
            pairs = rows.agent[is_news], subject[is_news]
            self.builder.add("hearing", *pairs, times_s, values[is_news])
        if not self._is_explained:
            self.builder.add_gone("hearing", *percepts.drop_missing(self._hearing, rows, time_s))
        self._last_s = time_s

    def _blamed(self, percepts: Percepts, elapsed_s: float) -> Ints:
        """For each row of `heard`, the thing that the agent takes to have made the sound."""
        heard, (records, subject, is_sound) = percepts.heard, percepts.memory
        blamed = np.full(len(heard.rows), NO_ONE)
        if (is_blamed := percepts.blamed != NO_ONE).any():
            keys = pair_keys(records.agent[is_blamed], percepts.blamed[is_blamed])
            tracks = dict(zip(keys.tolist(), subject[is_blamed].tolist(), strict=True))
            # A sound that has just got a record of its own is blamed on no one. A track that still
            # names it names an earlier start.
            is_fresh = is_sound & ~records["hearsay"] & (records["age"] <= elapsed_s)
            for key in pair_keys(records.agent[is_fresh], subject[is_fresh]).tolist():
                tracks.pop(key, None)
            noticed = np.flatnonzero(heard.rows["noticed"])
            sounds = [self._registry.emissions[it].sound for it in heard.subject[noticed].tolist()]
            keys = pair_keys(heard.rows.agent[noticed], np.array(sounds, np.int64))
            blamed[noticed] = [tracks.get(it, NO_ONE) for it in keys.tolist()]
        return blamed

    def memory(self, percepts: Percepts) -> None:
        rows, subject, is_sound = percepts.memory
        if len(rows):
            tellers = np.where(rows["hearsay"], rows["teller"], NO_ONE)
            self.builder.add(
                "memory",
                *(rows.agent, is_sound, subject, rows["level"], self.builder.words(rows["kind"])),
                *(rows["age"], rows["uncertainty"] / self._axes.metre),
                self._registry.numbers("agent", rows.world, tellers),
                percepts.blamed,
                self._axes.points(rows["predicted"]),
            )

    def events(self, percepts: Percepts) -> None:
        (rows, subject, is_sound), words = percepts.events, self.builder.words
        if len(rows):
            self.builder.add(
                "events",
                *(rows.agent, rows["time"], is_sound, subject, words(rows["kind"]), rows["level"]),
                *(words(rows[it]) for it in ("label", "attribute", "value")),
                self._axes.points(rows["position"]),
            )
