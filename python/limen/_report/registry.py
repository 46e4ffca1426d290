"""Gives a number and a name to each thing and sound of a run, as it first appears."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limen._base.arrays import Floats, Ints, Objects

NO_ONE = -1
Naming = Callable[[str, int], str]
"""From a noun, such as "entity" or "sound", and an id to a name."""

# Lights are seen under the ids of entities. An agent's id is unique across all worlds.
_ID_SPACES = {"light": "entity"}
_ALL_WORLDS = 0
# Beyond this many rows, it pays to look up each different id only once.
_FEW_ROWS = 200
# Game engines make ids that no one could tell apart at a glance.
_LONGEST_ID_SHOWN = 5


@dataclass
class Thing:
    """An agent, entity, light, box or volume. An agent and its own body are one thing.

    Attributes:
        id: That of its body, for an agent that has one to itself.
        agent: Its id as an agent, if it is one.
        body: For an agent, the number of the thing that is its body or carries it.
    """

    name: str
    noun: str
    world: int
    id: int
    kind: str = ""
    team: str = ""
    is_round: bool = False
    agent: int | None = None
    body: int = NO_ONE
    field_deg: float | None = None
    range_m: float | None = None
    refresh_s: float = 0.0


@dataclass
class Emission:
    """One start of a finite sound, or a steady sound, which has no `duration_s`.

    Attributes:
        sound: The sound's number.
        emitter: The number of the thing that makes it.
        origin: Where it was first, in the frame of the run. NaN if it was made before the run.
        position: Where it was last.
    """

    sound: int
    world: int
    start_s: float
    duration_s: float | None
    emitter: int
    origin: Floats
    position: Floats


class _Names:
    """Names that differ, by number."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._names: Objects = np.full(16, "", object)

    def add(self, wanted: str) -> str:
        name, copy = wanted, 1
        while name in self._taken:
            copy += 1
            name = f"{wanted} ({copy})"
        # The last place stays blank, as the name of `NO_ONE`.
        if len(self._taken) + 1 == len(self._names):
            self._names = np.append(self._names, np.full(len(self._names), "", object))
        self._names[len(self._taken)] = name
        self._taken.add(name)
        return name

    def __len__(self) -> int:
        return len(self._taken)

    def __getitem__(self, numbers: Ints) -> Objects:
        return self._names[numbers]


def _letters(count: int) -> str:
    """A, B, ... Z, AA, as a spreadsheet counts its columns."""
    before, last = divmod(count - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


class Registry:
    """A thing's number is its index in `things`, and an emission's its index in `emissions`.

    Without a `naming`, a name is a kind or a noun with an id, such as "thief 7". Letters stand in
    for long ids, as in "guard B".

    Attributes:
        sounds: The world, the id and the kind of each, by its number.
    """

    def __init__(self, naming: Naming | None) -> None:
        self.naming = naming
        self.things: list[Thing] = []
        self.sounds: list[tuple[int, int, str]] = []
        self._lettered: Counter[str] = Counter()
        self.emissions: list[Emission] = []
        self.thing_names, self.sound_names = _Names(), _Names()
        self._numbers: dict[str, dict[tuple[int, int], int]] = {
            it: {} for it in ("agent", "entity", "box", "volume", "sound")
        }
        self._emission_numbers: dict[tuple[int, float | None], int] = {}

    def number(self, noun: str, world: int, id: int) -> int | None:
        """None for what has not appeared yet."""
        key = _ALL_WORLDS if noun == "agent" else world, id
        return self._numbers[_ID_SPACES.get(noun, noun)].get(key)

    def add(self, noun: str, world: int, id: int, kind: str = "") -> int:
        """Numbers and names a thing or a sound that is new."""
        name = self.naming(noun, id) if self.naming else self._name(kind or noun, world, id)
        if noun == "sound":
            number = len(self.sound_names)
            self.sound_names.add(name)
            self.sounds.append((world, id, kind))
        else:
            number = len(self.things)
            self.things.append(Thing(self.thing_names.add(name), noun, world, id, kind))
        self.link(noun, world, id, number)
        return number

    def _name(self, word: str, world: int, id: int) -> str:
        tag = str(id)
        if len(tag) > _LONGEST_ID_SHOWN:
            self._lettered[word] += 1
            tag = _letters(self._lettered[word])
        return f"{word} {tag}{f' in world {world}' if world else ''}"

    def table(self) -> dict[str, NDArray[Any]]:
        """What each name stands for. An agent has its own id, and a second row for its body's."""
        rows = [
            (it.name, "agent", it.world, it.agent) for it in self.things if it.agent is not None
        ]
        for number, it in enumerate(self.things):
            if it.agent is None or it.body == number:
                rows.append((it.name, "entity" if it.body == number else it.noun, it.world, it.id))
        names = self.sound_names[np.arange(len(self.sounds))]
        rows += [(name, "sound", *it[:2]) for name, it in zip(names, self.sounds, strict=True)]
        types = {"name": object, "type": object, "world": np.int64, "id": np.int64}
        columns = zip(types.items(), zip(*rows, strict=True), strict=True)
        return {name: np.array(cells, dtype) for (name, dtype), cells in columns}

    def link(self, noun: str, world: int, id: int, number: int) -> None:
        """Makes an id stand for the thing with this number."""
        key = _ALL_WORLDS if noun == "agent" else world, id
        self._numbers[_ID_SPACES.get(noun, noun)][key] = number

    def numbers(self, noun: str, worlds: Ints, ids: Ints) -> Ints:
        """The number for each id. One that has never appeared, as in an old memory, is added."""
        if len(ids) > _FEW_ROWS and (worlds == worlds[0]).all():
            different, rows = np.unique(ids, return_inverse=True)
            return self._each_number(noun, worlds[: len(different)], different)[rows]
        return self._each_number(noun, worlds, ids)

    def _each_number(self, noun: str, worlds: Ints, ids: Ints) -> Ints:
        numbers = []
        for world, id in zip(worlds.tolist(), ids.tolist(), strict=True):
            number = self.number(noun, world, id)
            if number is None:
                number = NO_ONE if id == NO_ONE else self.add(noun, world, id)
            numbers.append(number)
        return np.array(numbers, np.int64)

    def emission(self, sound: int, start_s: float) -> int | None:
        """The number of this start of a sound, or else of the sound as a steady one."""
        numbers = self._emission_numbers
        return numbers.get((sound, start_s), numbers.get((sound, None)))

    def add_emission(self, emission: Emission) -> int:
        """Numbers one that is new."""
        start_s = None if emission.duration_s is None else emission.start_s
        self._emission_numbers[emission.sound, start_s] = len(self.emissions)
        self.emissions.append(emission)
        return len(self.emissions) - 1
