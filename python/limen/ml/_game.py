"""The rules of hide and seek, played in any number of worlds with one call of `perceive` a step.

All the numbers of the rules are Limen's own.
"""

from __future__ import annotations

import math
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

import limen
from limen._base.arrays import Bools, Floats, Ints
from limen._base.errors import InvalidInput, is_number
from limen._base.files import PathLike
from limen._world.defaults import EYE_HEIGHT_M
from limen.ml._arena import UP, Arena, yard
from limen.ml._observer import Arrays, Observer
from limen.ml._picture import Painter


class _Move(NamedTuple):
    """The speed ahead, the turn to the left, and the level of the footsteps in dB SPL at 1 m."""

    speed_m_s: float = 0.0
    turn_deg: float = 0.0
    footsteps_db: float = 0.0


MOVES = {
    "wait": _Move(),
    "left": _Move(turn_deg=30.0),
    "right": _Move(turn_deg=-30.0),
    "creep": _Move(speed_m_s=0.6, footsteps_db=35.0),
    "walk": _Move(speed_m_s=1.4, footsteps_db=55.0),
    "run": _Move(speed_m_s=3.5, footsteps_db=70.0),
}
STEP_S = 0.25
RENDER_MODES = ["rgb_array"]

_SPEEDS_M_S, _TURNS_DEG, _ = np.array(list(MOVES.values())).T
_FOOTSTEPS = {
    action: limen.Spectrum.preset("footstep", level=it.footsteps_db)
    for action, it in enumerate(MOVES.values())
    if it.speed_m_s
}
_EYES = EYE_HEIGHT_M * UP
_FOOTSTEP_HEIGHT_M = 0.1
_DUSK_LUX = 10
# The level of sight at which a hider counts as found.
_RECOGNISED = 2
_KINDS = ("seeker", "hider", "footstep")
_SENSES = ("seen", "heard", "memory")
# The directions, and the length, of the trial steps that give the observation "blocked".
_FEELERS_DEG = np.arange(0, 360, 45)
_FEELER_M = 1.0
_MOST_PLAYERS = 64
_MOST_WORLDS = 8192
_SMALLEST_RADIUS_M, _LARGEST_RADIUS_M = 3, 100


class Game:
    """An array with a value for each player has the shape (worlds, players), seekers first.

    Attributes:
        names: Of the players of a world.
        cycles: The steps that each world has made in its episode.
    """

    def __init__(
        self,
        worlds: int,
        level: limen.Scene | PathLike | None,
        *,
        seekers: int,
        hiders: int,
        max_cycles: int,
        center: ArrayLike | None,
        radius: float,
        slots: int,
        environment: limen.Environment | None,
        engine: limen.Engine,
        render_mode: str | None,
    ) -> None:
        _check("worlds", worlds, Integral, 1, _MOST_WORLDS)
        _check("seekers", seekers, Integral, 1, _MOST_PLAYERS)
        _check("hiders", hiders, Integral, 1, _MOST_PLAYERS)
        _check("max_cycles", max_cycles, Integral, 1, math.inf)
        _check("radius", radius, Real, _SMALLEST_RADIUS_M, _LARGEST_RADIUS_M)
        if center is not None and not _is_point(center):
            raise InvalidInput(f"center: must be 3 numbers, not {center!r}")
        if engine.frame != "ros":
            raise InvalidInput(f'engine: must be in the frame "ros", not {engine.frame!r}')
        if render_mode not in (None, *RENDER_MODES):
            raise InvalidInput(f'render_mode: must be "rgb_array" or None, not {render_mode!r}')
        self._engine, self._slots, self._observer = engine, slots, Observer(slots, kinds=_KINDS)
        if not isinstance(level, limen.Scene):
            level = yard() if level is None else limen.Scene.load(level)
        self._arena = Arena(engine, level, center, radius)
        if seekers + hiders > len(self._arena.cells):
            raise InvalidInput(f"the level has room for only {len(self._arena.cells)} players")
        self._painter = Painter(engine, self._arena)
        self._environment = environment or limen.Environment(
            illuminance=_DUSK_LUX, ambient="rural_night"
        )
        self.names = [f"seeker_{n}" for n in range(seekers)]
        self.names += [f"hider_{n}" for n in range(hiders)]
        self._is_seeker = np.arange(seekers + hiders) < seekers
        self._kinds = np.where(self._is_seeker, "seeker", "hider").astype(object)
        self._dtypes = {name: it.dtype for name, it in self.observation_space().items()}

        shape = worlds, seekers + hiders
        self.feet, self._velocity = np.zeros((2, *shape, 3))
        self._heading_deg, self._actions = np.zeros(shape), np.zeros(shape, np.int64)
        self.cycles, self._is_found = np.zeros(worlds, np.int64), np.zeros(shape, bool)
        # Each episode is a new `world` to the engine, with new agents, who know nothing.
        self._episodes = np.zeros(worlds, np.int64)
        self._session: limen.Session | None = None

    @property
    def features(self) -> dict[str, list[str]]:
        """For each sense in an observation, the names along its last axis."""
        return {sense: self._observer.features[sense] for sense in _SENSES}

    def observation_space(self) -> spaces.Dict:
        """Of one player."""
        parts: dict[str, spaces.Space[Any]] = {
            "heading": spaces.Box(-1, 1, (2,), np.float32),
            "blocked": spaces.MultiBinary(len(_FEELERS_DEG)),
        }
        for sense, features in self.features.items():
            parts[sense] = spaces.Box(-np.inf, np.inf, (self._slots, len(features)), np.float32)
            parts[f"{sense}_mask"] = spaces.MultiBinary(self._slots)
            parts[f"{sense}_track"] = spaces.Box(0, 2**31 - 1, (self._slots,), np.int64)
        return spaces.Dict(parts)

    def state_space(self) -> spaces.Box:
        """Of one world."""
        return spaces.Box(-np.inf, np.inf, (6 * len(self.names) + 1,), np.float32)

    def state(self, max_cycles: int) -> NDArray[np.float32]:
        """For each world, each player's place, heading and whether it is found, and the time."""
        self.require_started()
        heading = _directions(self._heading_deg)[..., :2]
        players = np.dstack([self.feet - self._arena.center, heading, self._is_found])
        rows = players.reshape(len(players), -1)
        return np.column_stack([rows, self.cycles / max_cycles]).astype(np.float32)

    def picture(self, world: int) -> NDArray[np.uint8]:
        """One world from above."""
        self.require_started()
        headings = _directions(self._heading_deg[world])
        return self._painter.paint(
            self.feet[world], headings, self._is_seeker, self._is_found[world]
        )

    def require_started(self) -> limen.Session:
        """Refuses what needs an episode before there has been one."""
        if self._session is None:
            raise InvalidInput("no episode is under way; call reset")
        return self._session

    def restart(self, chosen: Bools, random: np.random.Generator) -> None:
        """Puts the players of the chosen worlds in random places, knowing nothing."""
        players = len(self.names)
        for world in np.flatnonzero(chosen):
            self.feet[world] = random.choice(self._arena.cells, players, replace=False)
            self._heading_deg[world] = random.uniform(0, 360, players)
        self._velocity[chosen], self.cycles[chosen] = 0, 0
        if chosen.all():
            self._seed, self._steps = int(random.integers(2**63)), 0
            self._episodes = np.arange(len(chosen))
            self._observer.reset()
            self._open(None)
            return
        retired = self._ids(chosen).tolist()
        self._observer.reset(retired)
        self._retired += retired
        self._episodes[chosen] = self._episodes.max() + 1 + np.arange(chosen.sum())
        # An agent that is left out of ticks costs only memory, so the state is seldom edited.
        if len(self._retired) >= self._heading_deg.size:
            self._open(self._engine.edit_state(self.require_started().state, drop=self._retired))

    def _open(self, state: bytes | None) -> None:
        self._retired: list[int] = []
        self._session = self._engine.session(
            state, scene=self._arena.scenes, environment=self._environment, seed=self._seed
        )

    def _ids(self, chosen: Bools) -> Ints:
        players = len(self.names)
        return np.add.outer(players * self._episodes[chosen], np.arange(players)).ravel()

    def move(self, actions: Ints) -> None:
        """Makes a step in every world."""
        self._actions = actions
        self._heading_deg = (self._heading_deg + _TURNS_DEG[actions]) % 360
        steps = _directions(self._heading_deg) * _SPEEDS_M_S[actions][..., None] * STEP_S
        before, walks = self.feet.copy(), _SPEEDS_M_S[actions] > 0
        self.feet[walks] = self._arena.walk(before[walks], steps[walks])
        self._velocity = (self.feet - before) / STEP_S
        self.cycles += 1
        self._steps += 1

    def rewards(self) -> Floats:
        """What the found hiders lose, the seekers share."""
        shares = self._is_found.sum(axis=1, keepdims=True) / self._is_seeker.sum()
        return np.where(self._is_seeker, shares, 0.0 - self._is_found)

    def perceive(self, chosen: Bools) -> Arrays:
        """The observations of the chosen worlds, with a row for each player."""
        ids, players = self._ids(chosen), len(self.names)
        # A body's id is its player's place in the world.
        worlds, bodies = np.divmod(ids, players)
        feet, velocity = self.feet[chosen].reshape(-1, 3), self._velocity[chosen].reshape(-1, 3)
        heading_deg, time_s = self._heading_deg[chosen].ravel(), self._steps * STEP_S
        poses = {"forward": _directions(heading_deg), "velocity": velocity, "world": worlds}
        # The policy aims the eyes, so Limen's own gaze is set aside.
        agents = limen.Agents(feet + _EYES, gaze=poses["forward"], id=ids, body=bodies, **poses)
        entities = limen.Entities(feet, id=bodies, kind=self._kinds[bodies], priority=1, **poses)
        sounds: Any = []
        for action, spectrum in _FOOTSTEPS.items():
            if (walks := (self._actions[chosen].ravel() == action) & velocity.any(axis=1)).any():
                footsteps = limen.Sounds(
                    feet[walks] + _FOOTSTEP_HEIGHT_M * UP,
                    spectrum,
                    # Each footstep has a new id, so that its id does not reveal who made it.
                    id=self._steps * players + bodies[walks],
                    world=worlds[walks],
                    emitter=bodies[walks],
                    start=time_s - STEP_S / 2,
                    kind="footstep",
                )
                sounds.append(footsteps)
        tick = self.require_started().perceive(
            agents, entities, sounds, time=time_s, tasks=limen.Tasks(ids, group_distance=0)
        )
        self._note_found(chosen, tick.seen)
        arrays = self._observer.observe(agents, tick.seen, tick.heard, tick.memory)
        arrays |= {"heading": poses["forward"][:, :2], "blocked": self._blocked(feet, heading_deg)}
        return {name: arrays[name].astype(it, copy=False) for name, it in self._dtypes.items()}

    def _note_found(self, chosen: Bools, seen: limen.Sightings) -> None:
        episodes, players = np.divmod(seen.agent, len(self.names))
        finds = self._is_seeker[players] & ~self._is_seeker[seen.entity]
        finds &= seen.level >= _RECOGNISED
        found = episodes[finds] * len(self.names) + seen.entity[finds]
        self._is_found[chosen] = np.isin(self._ids(chosen), found).reshape(-1, len(self.names))

    def _blocked(self, feet: Floats, heading_deg: Floats) -> Bools:
        """The directions, from ahead round to the left, in which each cannot go a metre."""
        starts = np.repeat(feet, len(_FEELERS_DEG), axis=0)
        steps = _directions(np.add.outer(heading_deg, _FEELERS_DEG).ravel()) * _FEELER_M
        stuck = np.equal(self._arena.walk(starts, steps), starts).all(axis=1)
        return np.reshape(stuck, (len(feet), -1))


def _directions(headings_deg: Floats) -> Floats:
    angles = np.radians(headings_deg)
    return np.stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)], axis=-1)


def _is_point(value: Any) -> bool:
    return hasattr(value, "__len__") and len(value) == 3 and all(map(is_number, value))


def _check(name: str, value: Any, kind: type, least: float, most: float) -> None:
    if not (isinstance(value, kind) and least <= value <= most):  # type: ignore[operator]
        what = "a whole number" if kind is Integral else "a number"
        raise InvalidInput(f"{name}: must be {what} from {least} to {most}, not {value!r}")
