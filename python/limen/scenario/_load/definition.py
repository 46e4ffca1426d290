"""A scenario once it is read and checked: all that a run needs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import limen
from limen._base.errors import InvalidInput
from limen._engine.ground import Ground
from limen._report.log import LogOptions
from limen.scenario._load import values
from limen.scenario._load.contents import Contents
from limen.scenario._load.document import Document
from limen.scenario._load.keys import arguments
from limen.scenario._load.level import read_level
from limen.scenario._load.limits import check_counts, check_log_size
from limen.scenario._load.log_options import read_log_options
from limen.scenario._load.section import Section, plain, shown

# Both are Limen's own choices.
_DEFAULT_RATE_HZ = 10
_MOST_RATE_HZ = 1000
# Keeps the last tick where duration x rate is rounded to just under a whole number.
_ROUNDING_TICKS = 1e-6


@dataclass(frozen=True)
class Definition:
    """What a scenario's files say.

    Attributes:
        memory: The arguments `capacity` and `retention` of `perceive`, where they are given.
        conditions: The arguments of `Environment` that stay the same throughout.
        files: The TOML and CSV files that were read, which a log must not replace.
    """

    name: str
    duration_s: float
    rate_hz: float
    seed: int
    predictable: bool
    memory: dict[str, Any]
    conditions: dict[str, Any]
    log: LogOptions
    contents: Contents
    scenes: list[limen.Scene]
    ground: Ground
    files: list[Path]

    @property
    def ticks(self) -> int:
        """How many a run has, counting the one at time 0."""
        return _tick_count(self.duration_s, self.rate_hz)


def read_definition(document: Document) -> Definition:
    """Checks every value, and loads the level."""
    top = document.top
    name = top.text("name") or document.files[0].stem
    duration_s = top.number("duration", 0, least=0)
    rate_hz = top.number("rate", _DEFAULT_RATE_HZ, least=1, most=_MOST_RATE_HZ)
    seed = top.values.get("seed", 0)
    with top.locating_errors("seed"):
        check_seed(seed)
    predictable, memory = top.flag("predictable"), _memory(top)
    conditions = _conditions(top.table("environment"))
    check_counts(document, duration_s * rate_hz)
    level = read_level(top, document.parts["blocks"])
    contents = Contents(document, level)
    log, ticks = read_log_options(top.table("log"), contents), _tick_count(duration_s, rate_hz)
    check_log_size(top, contents, log, duration_s=duration_s, ticks=ticks)
    return Definition(
        name=name,
        duration_s=duration_s,
        rate_hz=rate_hz,
        seed=seed,
        predictable=predictable,
        memory=memory,
        conditions=conditions,
        log=log,
        contents=contents,
        scenes=list(level.ground.scenes),
        ground=level.ground,
        files=document.files + contents.files,
    )


def _tick_count(duration_s: float, rate_hz: float) -> int:
    return math.floor(duration_s * rate_hz + _ROUNDING_TICKS) + 1


def _memory(top: Section) -> dict[str, Any]:
    memory: dict[str, Any] = {
        it: plain(top.values[it]) for it in ("capacity", "retention") if it in top.values
    }
    for key, value in memory.items():
        # The core holds the rules, so an empty call checks the value.
        with top.locating_errors(key):
            limen.Engine(threads=1).remember(None, 0, **{key: value})
    return memory


def check_seed(seed: Any) -> None:
    if isinstance(seed, bool) or not hasattr(seed, "__index__") or not 0 <= seed < 2**64:
        raise InvalidInput(f"must be a whole number from 0 to 2^64 - 1, not {shown(seed)}")


def _conditions(section: Section) -> dict[str, Any]:
    section.allow(arguments(limen.Environment))
    conditions: dict[str, Any] = plain(section)
    for key, value in conditions.items():
        if isinstance(value, bool):
            raise section.error(key, f"cannot be {str(value).lower()}")
    if "ambient" in conditions:
        conditions["ambient"] = values.spectrum(section, "ambient")
    if "medium" in conditions:
        conditions["medium"] = values.setting(section, "medium", limen.Medium)
    with section.locating_errors():
        limen.Environment(**conditions)
    return conditions
