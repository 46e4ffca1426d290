"""A run in a few lines of words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limen._report.axes import MapAxes
from limen._report.log import Columns
from limen._report.trace import Trace

# Limen's own limits: the agents shown, and the lines on each one's sight, hearing and memory.
_MOST_AGENTS = 6
_MOST_LINES = 8
# Below this, the light on what is seen is worth a mention.
_DIM_LX = 10
_VERBS = ("", "detected", "recognised", "understood")


def summarize(title: str, trace: Trace, log: dict[str, Columns], remark: str) -> str:
    """The summary of the tables in `log`. Characters that a terminal would act on are escaped."""
    start_s, end_s = trace.timeline.times_s[[0, -1]]
    span = f"{start_s:.2f} to {end_s:.2f} s" if start_s else f"{end_s:g} s"
    lines = [f"{title}: {span} in {trace.ticks:,} ticks, {remark}"]
    if "ticks" in log:
        lines += _ticks(log["ticks"])
    tellers: dict[str, Callable[[Columns], Iterator[str]]] = {
        "sight": lambda rows: _sight(rows, end_s, trace.axes),
        "hearing": _hearing,
        "memory": lambda rows: _memory(_where(rows, "time", end_s), trace.axes),
        "suspicion": _suspicion,
    }
    tellers = {table: it for table, it in tellers.items() if table in log}
    agents = trace.agents if tellers else []
    for number in agents[:_MOST_AGENTS]:
        thing = trace.registry.things[number]
        agent = thing.name
        lacks_id = trace.shows_ids and not agent.endswith(f" {thing.agent}")
        lines += ["", f"{agent} (agent {thing.agent})" if lacks_id else agent]
        for table, tell in tellers.items():
            told = list(tell(_where(log[table], "agent", agent)))
            lines += [f"  {line}" for line in _cut(told, _MOST_LINES)]
    if len(agents) > _MOST_AGENTS:
        lines += ["", f"The log has {len(agents) - _MOST_AGENTS:,} more agents"]
    return "\n".join(
        "".join(it if it.isprintable() else repr(it)[1:-1] for it in line) for line in lines
    )


def _ticks(ticks: Columns) -> Iterator[str]:
    median_ms, most_ms = np.median(ticks["milliseconds"]), ticks["milliseconds"].max()
    yield f"A tick took {median_ms:.2f} ms in the median, and {most_ms:.1f} ms at most"
    if dropped := ticks["dropped"].sum():
        yield f"{dropped:,} times a sound was passed over, as its listener followed too many"


def _cut(lines: list[str], most: int) -> list[str]:
    return (
        lines if len(lines) <= most else [*lines[: most - 1], f"and {len(lines) - most + 1:,} more"]
    )


def _where(columns: Columns, key: str, value: object) -> Columns:
    rows = np.flatnonzero(columns[key] == value)
    return {name: column[rows] for name, column in columns.items()}


def _groups(columns: Columns, key: str) -> Iterator[tuple[str, Columns]]:
    rows: dict[str, list[int]] = {}
    for row, value in enumerate(columns[key]):
        rows.setdefault(value, []).append(row)
    for value, chosen in rows.items():
        yield value, {name: column[chosen] for name, column in columns.items()}


def _commonest(whys: NDArray[Any], weights: NDArray[Any]) -> str:
    totals: Counter[str] = Counter()
    for why, weight in zip(whys, weights, strict=True):
        # Without reasons, the row of a thing that is no longer seen says nothing.
        totals[why or "unseen"] += weight
    return f"{'mostly ' if len(totals) > 1 else ''}{totals.most_common(1)[0][0]}"


def _sight(sight: Columns, end_s: float, axes: MapAxes) -> Iterator[str]:
    for subject, rows in sorted(_groups(sight, "subject"), key=lambda it: -it[1]["level"].max()):
        best = rows["level"].argmax()
        if level := rows["level"][best]:
            when = (
                f"at {rows['time'][best]:.1f} s, {rows['distance'][best] / axes.metre:.0f} m away"
            )
            lux = rows["illuminance"][best]
            light = f", in {lux:.2g} lx" if lux < _DIM_LX else ""
            yield f"{_VERBS[level]} {subject} {when}{light}"
        elif (rows["reason"] != "out_of_range").any():
            lasted_s = np.diff(rows["time"], append=end_s)
            yield f"never saw {subject}: {_commonest(rows['why'], lasted_s)}"


def _hearing(hearing: Columns) -> Iterator[str]:
    for sound, rows in _groups(hearing, "sound"):
        noticed, made = rows["noticed"], len(set(rows["start"]))
        whys = np.where(rows["audible"], "audible, but too faint to notice", rows["why"])[~noticed]
        missed = _commonest(whys, np.ones(len(whys))) if len(whys) else ""
        if not noticed.any():
            yield f"never noticed {sound}: {missed}"
            continue
        count = (
            f"{noticed.sum()} of {made} times"
            if made > 1
            else f"at {rows['time'][noticed][0]:.1f} s"
        )
        error = f"bearing {np.median(rows['error'][noticed]):.1f} degrees off"
        yield f"noticed {sound} {count}, {error}{f'; otherwise {missed}' if missed else ''}"


def _suspicion(suspicion: Columns) -> Iterator[str]:
    if len(levels := suspicion["level"]):
        time_s, level, subject = (
            suspicion[it][levels.argmax()] for it in ("time", "level", "subject")
        )
        peak = f"suspicion peaked at {level:.0%} at {time_s:.1f} s, over {subject}"
        yield peak if level else "never suspected anything"


def _memory(memory: Columns, axes: MapAxes) -> Iterator[str]:
    level_axes = [axis for axis, is_up in zip("xyz", axes.up, strict=True) if not is_up]
    for row in np.argsort(memory["age"], kind="stable"):
        how = "hearsay" if memory["hearsay"][row] else memory["sensor"][row]
        where = "({:.1f}, {:.1f})".format(*(memory[f"guess_{it}"][row] for it in level_axes))
        when = f"{memory['age'][row]:.0f} s ago"
        sound = memory["sound"][row]
        guided = f", and takes the sound {sound} to come from there" if sound else ""
        yield f"remembers {memory['subject'][row]} at {where}, by {how} {when}{guided}"
