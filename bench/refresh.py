"""What a refresh costs in perception, beside the same run without one. The gaze is fixed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import limen
from bench.castle import LEVEL, Castle
from bench.crowd import Crowd
from bench.peers import Floats
from bench.playing import Load
from bench.timing import Row

REFRESH_S = 0.2
SPARE_DB = 3.0
NOTICE_DB = 10.0
SEEN_FOR_S = 0.5

Pair = tuple[int, int]
#: An agent, a sound's id, and its start.
Hearing = tuple[int, int, float]


class Record:
    """What the agents of one run have perceived, and at which ticks they said so."""

    def __init__(self, load: Load, engine: limen.Engine, seconds: float, refresh_s: float) -> None:
        self.margins_db: dict[Hearing, float] = {}
        self.sights: dict[Pair, list[int]] = defaultdict(list)
        self.notices: dict[Pair, list[list[float]]] = defaultdict(list)
        session = engine.session()
        for n in range(round(seconds / load.tick_s)):
            arguments = load.tick(n, refresh=refresh_s, gaze=load.ahead(n * load.tick_s))
            self._add(n, session.perceive(**arguments))

    def _add(self, n: int, tick: limen.Tick) -> None:
        heard = tick.heard[tick.heard.noticed & (tick.heard.start > 0)]
        for *key, margin in zip(heard.agent, heard.sound, heard.start, heard.margin, strict=True):
            hearing = (key[0], key[1], key[2])
            self.margins_db[hearing] = max(margin, self.margins_db.get(hearing, margin))
        seen, events = tick.seen[tick.seen.level > 0], tick.events
        for pair in zip(seen.agent, seen.entity, strict=True):
            self.sights[pair].append(n)
        for agent, subject, kind in zip(events.agent, events.subject, events.kind, strict=True):
            if kind == "noticed":
                self.notices[agent, subject].append([n, np.inf])
            elif kind == "lost":
                self.notices[agent, subject][-1][1] = n


@dataclass
class Price:
    """Of a refresh, in one scene."""

    #: For each short sound that the exact run notices with decibels to spare, whether it is heard.
    heard: list[bool]
    #: The short sounds that are noticed in all, without the refresh and with it.
    sounds: tuple[int, int]
    #: For each thing that the exact run sees for a while, how much later it is noticed, if at all.
    late_s: Floats


def price(load: Load, seconds: float, refresh_s: float = REFRESH_S) -> Price:
    engine = limen.Engine()
    exact, cheap = (Record(load, engine, seconds, it) for it in (0.0, refresh_s))
    clear = [it for it, margin in exact.margins_db.items() if margin >= NOTICE_DB + SPARE_DB]
    late_s, slack = [], refresh_s / load.tick_s
    for pair, ticks in exact.sights.items():
        for sight in np.split(ticks, np.flatnonzero(np.diff(ticks) > 1) + 1):
            is_new = any(start == sight[0] for start, _ in exact.notices[pair])
            if is_new and len(sight) * load.tick_s >= SEEN_FOR_S:
                spans = cheap.notices[pair]
                starts = [a for a, b in spans if a <= sight[-1] + slack and b >= sight[0]]
                late_s.append(max(min(starts, default=np.inf) - sight[0], 0) * load.tick_s)
    counts = len(exact.margins_db), len(cheap.margins_db)
    return Price([it in cheap.margins_db for it in clear], counts, np.array(late_s))


def run() -> Iterator[Row]:
    loads: dict[str, tuple[Load, float]] = {"City": (Crowd(stepping=0.3), 6)}
    if LEVEL.exists():
        loads["Castle"] = Castle(), 30
    for name, (load, seconds) in loads.items():
        paid = price(load, seconds)
        late_s = paid.late_s[np.isfinite(paid.late_s)]
        yield Row(
            f"{name}, `refresh={REFRESH_S}`: short sounds with 3 dB to spare",
            "every tick",
            f"{sum(paid.heard)} of {len(paid.heard)} heard; in all {paid.sounds[1]} beside "
            f"{paid.sounds[0]}",
        )
        yield Row(
            f"{name}, `refresh={REFRESH_S}`: things seen for 0.5 s",
            "every tick",
            f"{len(late_s) / len(paid.late_s):.1%} of {len(paid.late_s)} noticed, "
            f"{np.median(late_s):.2f} s later ({np.percentile(late_s, 95):.2f} s for 95%)",
        )
