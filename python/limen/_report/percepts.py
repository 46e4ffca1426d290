"""A tick's reply, for the chosen agents, with the registry's numbers in place of ids."""

from __future__ import annotations

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import limen
from limen._base.arrays import Bools, Floats, Ints
from limen._report.changes import Changes, pairs_of
from limen._report.registry import NO_ONE, Emission, Registry
from limen._results.reasons import REASON_WORDS

# The blank reason is that of a pair which has gone from a reply that has no reasons.
REASONS = ("", *REASON_WORDS)
CODES = {reason: code for code, reason in enumerate(REASONS)}
_BLOCKER_NOUNS = {"hidden_by_box": "box", "hidden_by_volume": "volume"}


class Rows:
    """The chosen agents' rows of one table. `rows["name"]` is a column.

    Attributes:
        agent: The number of each row's agent.
        world: That agent's world.
    """

    def __init__(self, table: limen.Table, agent: Ints, world: Ints) -> None:
        self._table, self.agent, self.world = table, agent, world

    def __len__(self) -> int:
        return len(self.agent)

    def __getitem__(self, name: str) -> NDArray[Any]:
        column: NDArray[Any] = self._table[name]
        return column


class Pairs(NamedTuple):
    """Rows of `seen` or `heard`.

    Attributes:
        subject: The number of the thing or of the emission.
        reason: Its index in `REASONS`.
        cause: The number of the thing or sound that the reason speaks of.
    """

    rows: Rows
    subject: Ints
    reason: Ints
    cause: Ints


class Beliefs(NamedTuple):
    """Rows of `events`, `memory` or `suspicion`. A subject is the number of a sound or a thing."""

    rows: Rows
    subject: Ints
    is_sound: Bools


class Percepts:
    """Each table is worked out when it is first wanted."""

    def __init__(
        self,
        registry: Registry,
        tick: limen.Tick,
        agents: limen.Agents,
        numbers: Ints,
        is_chosen: Bools,
    ) -> None:
        """`numbers` and `is_chosen` have a value for each row of `agents`."""
        self._registry, self._tick, self._agents = registry, tick, agents
        self._numbers, self._is_chosen = numbers, is_chosen
        self._by_id = np.argsort(agents.id)

    def agent_rows(self, ids: Ints) -> Ints:
        """The row of `agents` that has each id."""
        return self._by_id[np.searchsorted(self._agents.id[self._by_id], ids)]

    def chosen_numbers(self, ids: Ints) -> Ints:
        """The number of the agent with each id, or `NO_ONE` if that is absent or not chosen."""
        places = np.searchsorted(self._agents.id[self._by_id], ids)
        rows = self._by_id.take(places, mode="clip")
        is_chosen = (self._agents.id[rows] == ids) & self._is_chosen[rows]
        return np.where(is_chosen, self._numbers[rows], NO_ONE)

    def _rows(self, table: limen.Table) -> Rows:
        rows = self.agent_rows(table["agent"])
        if not (is_chosen := self._is_chosen[rows]).all():
            table, rows = table[is_chosen], rows[is_chosen]
        return Rows(table, self._numbers[rows], self._agents["world"][rows])

    @cached_property
    def gaze(self) -> tuple[Floats, Floats]:
        """Where the eyes and the head of each row of `agents` point, chosen or not."""
        gaze, looks = self._tick.gaze, np.full((2, len(self._agents), 3), np.nan)
        looks[:, self.agent_rows(gaze.agent)] = gaze.eye, gaze.head
        return looks[0], looks[1]

    @cached_property
    def seen(self) -> Pairs:
        """With things as subjects and causes."""
        rows, numbers = self._rows(self._tick.seen), self._registry.numbers
        reason, cause = _codes(rows), np.full(len(rows), NO_ONE)
        if (is_left := rows["blocker"] != NO_ONE).any():
            for name, noun in _BLOCKER_NOUNS.items():
                these = is_left & (reason == CODES[name])
                cause[these] = numbers(noun, rows.world[these], rows["blocker"][these])
                is_left &= ~these
            cause[is_left] = numbers("entity", rows.world[is_left], rows["blocker"][is_left])
        return Pairs(rows, numbers("entity", rows.world, rows["entity"]), reason, cause)

    @cached_property
    def heard(self) -> Pairs:
        """With emissions as subjects, and sounds as causes."""
        rows = self._rows(self._tick.heard)
        sounds, maskers = (
            self._registry.numbers("sound", rows.world, rows[it]) for it in ("sound", "masker")
        )
        keys = zip(sounds.tolist(), rows.world.tolist(), rows["start"].tolist(), strict=True)
        emissions = np.array([self._emission(*it) for it in keys], np.int64)
        return Pairs(rows, emissions, _codes(rows), maskers)

    def _emission(self, sound: int, world: int, start_s: float) -> int:
        if (number := self._registry.emission(sound, start_s)) is not None:
            return number
        # It was on its way in the state with which the run began.
        nowhere = np.full(3, np.nan)
        made = Emission(sound, world, start_s, 0.0, NO_ONE, nowhere, nowhere)
        return self._registry.add_emission(made)

    @cached_property
    def events(self) -> Beliefs:
        """What has changed."""
        return self._beliefs(self._tick.events)

    @cached_property
    def memory(self) -> Beliefs:
        """What is believed."""
        return self._beliefs(self._tick.memory)

    @cached_property
    def suspicion(self) -> Beliefs:
        """How uneasy each agent is, and about what."""
        rows = self._rows(self._tick.suspicion)
        is_sound = rows["cause"] == "sound"
        # A team-mate may tell of a thing or of a sound. Only the agent's memory says which.
        for row in np.flatnonzero(rows["cause"] == "hearsay"):
            records = self.memory.rows
            these = (records.agent == rows.agent[row]) & (
                records["subject"] == rows["subject"][row]
            )
            if (these := these & records["hearsay"]).any():
                is_sound[row] = self.memory.is_sound[these][records["age"][these].argmin()]
            else:
                key = int(rows.world[row]), int(rows["subject"][row])
                is_sound[row] = self._registry.number("entity", *key) is None
        return self._beliefs_about(rows, is_sound)

    @cached_property
    def meters(self) -> tuple[Rows, Ints]:
        """The rows of `awareness`, and the numbers of their things."""
        rows = self._rows(self._tick.awareness)
        return rows, self._registry.numbers("entity", rows.world, rows["entity"])

    @cached_property
    def blamed(self) -> Ints:
        """For each row of `memory`, the sound that is taken to come from its subject."""
        rows = self.memory.rows
        return self._registry.numbers("sound", rows.world, rows["sound"])

    def _beliefs(self, table: limen.Table) -> Beliefs:
        rows = self._rows(table)
        return self._beliefs_about(rows, rows["sensor"] == "hearing")

    def _beliefs_about(self, rows: Rows, is_sound: Bools) -> Beliefs:
        subject = np.empty(len(rows), np.int64)
        if len(rows):
            for noun, these in (("sound", is_sound), ("entity", ~is_sound)):
                ids = rows["subject"][these]
                subject[these] = self._registry.numbers(noun, rows.world[these], ids)
        return Beliefs(rows, subject, is_sound)

    def drop_missing(self, changes: Changes, rows: Rows, time_s: float) -> tuple[Ints, Ints]:
        """The pairs of `changes` that a reply without reasons no longer has.

        An agent with a `refresh` has rows only when it looks. It has looked if it has any, or if
        that much time has passed.
        """
        refresh_s = np.full(len(self._registry.things), np.inf)
        refresh_s[self._numbers] = self._agents["refresh"]
        refresh_s[rows.agent] = 0
        agents, _ = pairs_of(changes.keys)
        return pairs_of(changes.drop(time_s - changes.times_s > refresh_s[agents]))


def _codes(rows: Rows) -> Ints:
    return np.fromiter(map(CODES.__getitem__, rows["reason"]), np.int64, len(rows))
