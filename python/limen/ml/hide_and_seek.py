"""Hide and seek on any level, as a PettingZoo parallel environment."""

from __future__ import annotations

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import limen
from limen._base.arrays import Bools
from limen._base.errors import InvalidInput, is_number
from limen._base.files import PathLike
from limen._world.defaults import EYE_HEIGHT_M
from limen.ml._arena import UP, Arena, yard
from limen.ml._observer import Arrays, Observer

try:
    from gymnasium import spaces
    from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
except ImportError as error:
    raise ImportError("hide and seek needs PettingZoo: pip install 'limen[ml]'") from error

__all__ = ["ACTIONS", "HideAndSeek", "parallel_env"]


class _Move(NamedTuple):
    """The speed ahead, the turn to the left, and the level of the footsteps in dB SPL at 1 m."""

    speed_m_s: float = 0.0
    turn_deg: float = 0.0
    footsteps_db: float = 0.0


# The rules of the game, and so all the numbers below, are Limen's own.
_MOVES = {
    "wait": _Move(),
    "left": _Move(turn_deg=30.0),
    "right": _Move(turn_deg=-30.0),
    "creep": _Move(speed_m_s=0.6, footsteps_db=35.0),
    "walk": _Move(speed_m_s=1.4, footsteps_db=55.0),
    "run": _Move(speed_m_s=3.5, footsteps_db=70.0),
}
ACTIONS: tuple[str, ...] = tuple(_MOVES)
"""What each action number means."""

_STEP_S = 0.25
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
_SMALLEST_RADIUS_M, _LARGEST_RADIUS_M = 3, 100


class HideAndSeek(ParallelEnv[str, Arrays, int]):  # type: ignore[misc]
    """Seekers gain, and hiders lose, at each step at which a seeker recognises a hider.

    Args:
        level: A `Scene` in the frame "ros", or a level file. Default: a small yard.
        seekers: How many.
        hiders: How many.
        max_cycles: Steps in an episode, each of 0.25 s.
        center: A place on a floor, round which the game is played. Default: a roomy one.
        radius: How far from there the players may go, in metres.
        slots: Rows in each array of an observation.
        environment: Default: dusk, in the country.
        engine: In the frame "ros". Default: in this process, on one thread.
    """

    metadata: dict[str, Any] = {"name": "limen_hide_and_seek_v0", "render_modes": []}  # noqa: RUF012
    render_mode = None

    def __init__(
        self,
        level: limen.Scene | PathLike | None = None,
        *,
        seekers: int = 1,
        hiders: int = 2,
        max_cycles: int = 240,
        center: ArrayLike | None = None,
        radius: float = 18.0,
        slots: int = 8,
        environment: limen.Environment | None = None,
        engine: limen.Engine | None = None,
    ) -> None:
        _check("seekers", seekers, Integral, 1, _MOST_PLAYERS)
        _check("hiders", hiders, Integral, 1, _MOST_PLAYERS)
        _check("max_cycles", max_cycles, Integral, 1, math.inf)
        _check("radius", radius, Real, _SMALLEST_RADIUS_M, _LARGEST_RADIUS_M)
        if center is not None and not _is_point(center):
            raise InvalidInput(f"center: must be 3 numbers, not {center!r}")
        self._engine = engine or limen.Engine(threads=1)
        if self._engine.frame != "ros":
            raise InvalidInput(f'engine: must be in the frame "ros", not {self._engine.frame!r}')
        self._observer = Observer(slots, kinds=_KINDS)
        if not isinstance(level, limen.Scene):
            level = yard() if level is None else limen.Scene.load(level)
        self._arena = Arena(self._engine, level, center, radius)
        self._environment = environment or limen.Environment(
            illuminance=_DUSK_LUX, ambient="rural_night"
        )
        self.max_cycles = max_cycles
        self._roles = np.array(["seeker"] * seekers + ["hider"] * hiders)
        self._ids = np.arange(seekers + hiders)
        if len(self._ids) > len(self._arena.cells):
            raise InvalidInput(f"the level has room for only {len(self._arena.cells)} players")
        self.possible_agents = [f"seeker_{n}" for n in range(seekers)] + [
            f"hider_{n}" for n in range(hiders)
        ]
        self.agents: list[str] = []
        self.action_spaces = {it: spaces.Discrete(len(ACTIONS)) for it in self.possible_agents}
        self.observation_spaces = {it: self._space(slots) for it in self.possible_agents}
        self._random = np.random.default_rng()

    @property
    def features(self) -> dict[str, list[str]]:
        """For each sense in an observation, the names along its last axis."""
        return {sense: self._observer.features[sense] for sense in _SENSES}

    def _space(self, slots: int) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {
            "heading": spaces.Box(-1, 1, (2,), np.float32),
            "blocked": spaces.MultiBinary(len(_FEELERS_DEG)),
        }
        for sense, features in self.features.items():
            parts[sense] = spaces.Box(-np.inf, np.inf, (slots, len(features)), np.float32)
            parts[f"{sense}_mask"] = spaces.MultiBinary(slots)
            parts[f"{sense}_track"] = spaces.Box(0, 2**31 - 1, (slots,), np.int64)
        return spaces.Dict(parts)

    def observation_space(self, agent: str) -> spaces.Dict:
        """The arrays of an `Observer`, the agent's heading, and which ways are blocked."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        """One of `ACTIONS`, by its number."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Arrays], dict[str, dict[str, Any]]]:
        """Puts the players in random places, knowing nothing."""
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._feet = self._random.choice(self._arena.cells, len(self._ids), replace=False)
        self._heading_deg = self._random.uniform(0, 360, len(self._ids))
        self._session = self._engine.session(
            scene=self._arena.scenes,
            environment=self._environment,
            tasks=limen.Tasks(self._ids, group_distance=0),
            seed=int(self._random.integers(2**63)),
        )
        self._observer.reset()
        self._cycle, self.agents = 0, list(self.possible_agents)
        observations, _ = self._perceive(np.zeros_like(self._feet), np.zeros(len(self._ids)))
        return observations, {agent: {} for agent in self.agents}

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[
        dict[str, Arrays],
        dict[str, float],
        dict[str, bool],
        dict[str, bool],
        dict[str, dict[str, Any]],
    ]:
        """Moves all players at once. One without an action waits."""
        if not self.agents:
            raise InvalidInput("no episode is under way; call reset")
        for agent, action in actions.items():
            if agent not in self.agents or not self.action_spaces[agent].contains(action):
                allowed = f"one of {self.agents} and a number from 0 to {len(ACTIONS) - 1}"
                raise InvalidInput(f"actions: must be {allowed}, not {agent!r} and {action!r}")
        speed_m_s, turn_deg, footsteps_db = np.array(
            [_MOVES[ACTIONS[actions.get(it, 0)]] for it in self.agents]
        ).T
        self._heading_deg = (self._heading_deg + turn_deg) % 360
        before, steps = self._feet, _directions(self._heading_deg) * speed_m_s[:, None] * _STEP_S
        self._feet = self._arena.walk(before, steps)
        self._cycle += 1
        observations, is_found = self._perceive((self._feet - before) / _STEP_S, footsteps_db)
        # What the found hiders lose, the seekers share.
        gains = np.where(
            self._roles == "seeker",
            is_found.sum() / (self._roles == "seeker").sum(),
            0.0 - is_found,
        )
        players, is_over = self.agents, self._cycle >= self.max_cycles
        self.agents = [] if is_over else players
        rewards = dict(zip(players, gains.tolist(), strict=True))
        ended, cut_short = dict.fromkeys(players, False), dict.fromkeys(players, is_over)
        return observations, rewards, ended, cut_short, {agent: {} for agent in players}

    def _perceive(self, velocity: Any, footsteps_db: Any) -> tuple[dict[str, Arrays], Bools]:
        """Each player's observation, and whether it is a hider that a seeker recognises."""
        ids, feet, time_s = self._ids, self._feet, self._cycle * _STEP_S
        forward = _directions(self._heading_deg)
        # The policy aims the eyes, so Limen's own gaze is set aside.
        agents = limen.Agents(
            feet + _EYES, forward, gaze=forward, id=ids, body=ids, velocity=velocity
        )
        bodies = limen.Entities(
            feet, forward=forward, id=ids, kind=self._roles.tolist(), velocity=velocity, priority=1
        )
        sounds, walkers = None, np.flatnonzero(velocity.any(axis=1))
        if len(walkers):
            spectra = [limen.Spectrum.preset("footstep", level=it) for it in footsteps_db[walkers]]
            # Each footstep has a new id, so that its id does not reveal who made it.
            step_ids = self._cycle * len(ids) + walkers
            sounds = limen.Sounds(
                feet[walkers] + _FOOTSTEP_HEIGHT_M * UP,
                spectra,
                id=step_ids,
                emitter=walkers,
                start=time_s - _STEP_S / 2,
                kind="footstep",
            )
        tick = self._session.perceive(agents, bodies, sounds, time=time_s)
        arrays = self._observer.observe(agents, tick.seen, tick.heard, tick.memory)
        arrays |= {"heading": forward[:, :2], "blocked": self._blocked()}
        observations = {
            agent: {
                name: arrays[name][row].astype(part.dtype)
                for name, part in self.observation_spaces[agent].items()
            }
            for row, agent in enumerate(self.possible_agents)
        }
        found = tick.seen.entity[
            (self._roles[tick.seen.agent] == "seeker") & (tick.seen.level >= _RECOGNISED)
        ]
        return observations, np.isin(ids, found) & (self._roles == "hider")

    def _blocked(self) -> Bools:
        """The directions, from ahead round to the left, in which each cannot go a metre."""
        feet = np.repeat(self._feet, len(_FEELERS_DEG), axis=0)
        steps = _directions(np.add.outer(self._heading_deg, _FEELERS_DEG).ravel()) * _FEELER_M
        stuck: Bools = np.equal(self._arena.walk(feet, steps), feet).all(axis=1)
        return stuck.reshape(len(self._ids), -1)


parallel_env = HideAndSeek
"""The name by which PettingZoo's tools look for an environment."""


def _directions(headings_deg: Any) -> Any:
    angles = np.radians(headings_deg)
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros_like(angles)])


def _is_point(value: Any) -> bool:
    return hasattr(value, "__len__") and len(value) == 3 and all(map(is_number, value))


def _check(name: str, value: Any, kind: type, least: float, most: float) -> None:
    if not (isinstance(value, kind) and least <= value <= most):  # type: ignore[operator]
        what = "a whole number" if kind is Integral else "a number"
        raise InvalidInput(f"{name}: must be {what} from {least} to {most}, not {value!r}")
