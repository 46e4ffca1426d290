"""Refuses a run that would be too large, before it starts."""

from __future__ import annotations

from limen._base.errors import LimitExceeded
from limen._report.log import MOST_LOG_ROWS, LogOptions
from limen._world.defaults import MEMORY_CAPACITY
from limen.scenario._load.contents import NO_CARRIER, Contents
from limen.scenario._load.document import Document
from limen.scenario._load.section import Section

# These limits are Limen's own. They bound the time and the memory that a run takes.
_MOST_TICKS = 1_000_000
_MOST_PAIRS = 1_000_000
_MOST_HEARINGS = 1_000_000


def check_counts(document: Document, ticks: float) -> None:
    """It only counts rows, so it can run before the slow check of each row."""
    top, counts = document.top, {part: len(rows) for part, rows in document.parts.items()}
    things = sum(counts.values()) - counts["sounds"] - counts["blocks"]
    _limit(top, "duration", ticks, _MOST_TICKS, "ticks")
    _limit(top, "agents", counts["agents"] * things, _MOST_PAIRS, "pairs of an agent and a thing")


def check_log_size(
    top: Section, contents: Contents, log: LogOptions, *, duration_s: float, ticks: int
) -> None:
    """Counts the most rows that the logs of hearing, poses and memory could have."""
    agents = len(contents.agents.rows)
    # A steady sound is logged once a second.
    made = sum(
        it.most_starts(duration_s) if it.duration_s else duration_s + 1 for it in contents.sources
    )
    what = "pairs of an agent and a sound that is made"
    _limit(top, "sounds", agents * made, _MOST_HEARINGS, what)
    moving = sum(len(it.points) > 1 for it in contents.routes[agents:])
    moving += agents + sum(it.carrier != NO_CARRIER for it in contents.things)
    capacity = top.values.get("capacity", MEMORY_CAPACITY)
    records = min(capacity, len(contents.things) - 1 + len(contents.sources))
    logged = agents if log.agents is None else len(log.agents)
    per_tick = {"ticks": 1, "poses": moving, "memory": logged * records}
    rows = ticks * sum(per_tick.get(it, 0) for it in log.tables)
    _limit(top, "duration", rows, MOST_LOG_ROWS, "rows of log")


def _limit(top: Section, key: str, count: float, most: int, what: str) -> None:
    if count > most:
        problem = f"the run needs up to {count:.3g} {what}, and the limit is {most:,}"
        raise LimitExceeded(str(top.error(key, problem)))
