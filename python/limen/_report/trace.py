"""Follows a run tick by tick, whether a scenario plays it or a recording."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

import limen
from limen._report.axes import MapAxes
from limen._report.level import LevelPart, LevelParts
from limen._report.log import Columns, LogOptions
from limen._report.log_rows import LogRows
from limen._report.percepts import Percepts
from limen._report.registry import Naming, Registry
from limen._report.tick_inputs import TickInputs
from limen._report.timeline import Timeline
from limen._report.timeline_rows import TimelineRows
from limen._report.truth import Truth


@dataclass(frozen=True)
class Trace:
    """All that is kept of a run.

    Attributes:
        ticks: How many there were.
        agents: The numbers of the agents whose percepts were kept.
        shows_ids: Whether the ids are the user's own, as they are not in a scenario.
    """

    options: LogOptions
    axes: MapAxes
    registry: Registry
    ticks: int
    agents: list[int]
    shows_ids: bool
    level: list[LevelPart]
    log: dict[str, Columns]
    timeline: Timeline


class Tracer:
    """Makes a `Trace`.

    Args:
        frame: That of every tick.
        naming: Default: things are named by their kinds and ids.
        movers: The names of things whose poses are logged at every tick, as those of agents are.
            Other poses are logged when they change.
    """

    def __init__(
        self,
        frame: str,
        options: LogOptions,
        naming: Naming | None = None,
        movers: Collection[str] = (),
    ) -> None:
        self._options, self._movers, self._axes = options, set(movers), MapAxes(frame)
        self._registry, self._level, self._ticks = Registry(naming), LevelParts(), 0
        self._truth = Truth(self._registry, self._axes)
        self._log = LogRows(self._registry, self._axes, options)
        self._timeline = TimelineRows(self._registry, self._axes, options.explain)
        self._agents: dict[int, None] = {}

    def pass_over(self, inputs: TickInputs) -> None:
        """Takes note of a tick before those that are kept, whose sounds may yet be heard."""
        self._truth.poses(inputs)
        self._truth.emissions(inputs.sounds)

    def add(self, inputs: TickInputs, tick: limen.Tick, milliseconds: float) -> None:
        """Keeps a tick, which has reasons if the options ask for them."""
        time_s, agents, tables = inputs.time_s, inputs.agents, self._options.tables
        log, timeline, wanted = self._log, self._timeline, self._options.agents
        poses = self._truth.poses(inputs)
        numbers = poses.thing[: len(agents)]
        is_chosen = np.ones(len(agents), bool) if wanted is None else np.isin(agents.id, wanted)
        percepts = Percepts(self._registry, tick, agents, numbers, is_chosen)
        self._agents |= dict.fromkeys(numbers[is_chosen].tolist())
        self._level.note(inputs.scenes, time_s)
        self._ticks += 1

        timeline.builder.begin(time_s)
        timeline.sources(time_s, self._truth.emissions(inputs.sounds))
        timeline.ignoring(percepts, inputs.tasks)
        is_news, gone = timeline.poses(time_s, poses, percepts)
        if "ticks" in tables:
            log.ticks(time_s, milliseconds, tick.dropped)
        if "poses" in tables:
            is_news |= [it in self._movers for it in self._registry.thing_names[poses.thing]]
            is_news[: len(agents)] = True
            log.poses(time_s, poses, is_news, percepts)
        if "sight" in tables:
            log.sight(time_s, percepts, gone)
            timeline.sight(time_s, percepts, gone)
            timeline.meters(time_s, percepts)
        if "hearing" in tables:
            timeline.hearing(time_s, percepts, poses, log.hearing(time_s, percepts, poses))
        if "events" in tables:
            log.events(percepts)
            timeline.events(percepts)
        if "memory" in tables:
            log.memory(time_s, percepts)
            timeline.memory(percepts)
        if "suspicion" in tables:
            log.suspicion(time_s, percepts)
            timeline.suspicion(time_s, percepts)

    def finish(self) -> Trace:
        """All that was kept."""
        # A function could not be pickled.
        shows_ids, self._registry.naming = self._registry.naming is None, None
        return Trace(
            options=self._options,
            axes=self._axes,
            registry=self._registry,
            ticks=self._ticks,
            agents=list(self._agents),
            shows_ids=shows_ids,
            level=self._level.parts,
            log=self._log.finish(),
            timeline=self._timeline.builder.finish(),
        )
