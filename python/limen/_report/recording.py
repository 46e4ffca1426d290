"""Reads the ticks of a recording, in any frame."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import limen
from limen import _native
from limen._report.tick_inputs import TickInputs


class RecordedTick(NamedTuple):
    """A tick that has been played again.

    Attributes:
        reply: With its reasons. None outside the chosen times.
        differs: Whether the reply differs from the one that was recorded.
        milliseconds: What the tick took today, without its reasons.
    """

    frame: str
    inputs: TickInputs
    reply: limen.Tick | None
    differs: bool
    milliseconds: float


class Recording:
    """It can be played once."""

    def __init__(self, path: Path) -> None:
        self._replay = _native.Replay(path)
        self._scenes: dict[str, limen.Scene] = {}
        self._placed: dict[tuple[Any, ...], limen.PlacedScene] = {}

    @property
    def release(self) -> str:
        """The version of Limen that wrote it, once a tick has been read."""
        return self._replay.release

    @property
    def problem(self) -> str | None:
        """Once it has ended, why that was before its run did."""
        return self._replay.problem

    def play(self, start_s: float, until_s: float, agents: Sequence[int]) -> Iterator[RecordedTick]:
        """Every tick from the first. Without `agents`, all get their reasons."""
        while tick := self._replay.next(start_s, until_s, agents):
            request, reply = tick["request"], tick["reply"]
            environment = request["environment"]
            inputs = TickInputs(
                request["time"],
                limen.Agents._of(request["agents"]),
                limen.Entities._of(request["entities"]),
                limen.Sounds._of(request["sounds"]),
                limen.Lights._of(environment["lights"]),
                limen.Boxes._of(environment["boxes"]),
                limen.Volumes._of(environment["volumes"]),
                self._level(request["scenes"]),
                limen.Tasks._of(request["tasks"]),
            )
            explained, milliseconds = reply and limen.Tick(reply), 1000 * tick["seconds"]
            yield RecordedTick(request["frame"], inputs, explained, tick["differs"], milliseconds)

    def _level(self, placements: list[dict[str, Any]]) -> list[limen.PlacedScene]:
        """A scene that stays where it was is the same object as in the last tick."""
        last, self._placed = self._placed, {}
        for fields in placements:
            digest, source = fields.pop("digest"), fields.pop("scene")
            if digest not in self._scenes:
                self._scenes[digest] = limen.Scene._of(source)
            key = digest, *(it if it is None else tuple(np.ravel(it)) for it in fields.values())
            self._placed[key] = last.get(key) or limen.PlacedScene(self._scenes[digest], **fields)
        return list(self._placed.values())
