"""Hide and seek on any level: one game for PettingZoo, or many at once for Gymnasium."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

import limen
from limen._base.errors import InvalidInput
from limen._base.files import PathLike
from limen.ml._observer import Arrays

try:
    from gymnasium import spaces
    from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

    from limen.ml._game import MOVES, RENDER_MODES, STEP_S, Game
    from limen.ml._vector_env import HideAndSeekVector
except ImportError as error:
    raise ImportError("hide and seek needs PettingZoo: pip install 'limen[ml]'") from error

__all__ = ["ACTIONS", "HideAndSeek", "HideAndSeekVector", "parallel_env", "vector_env"]

ACTIONS: tuple[str, ...] = tuple(MOVES)
"""What each action number means."""

_THE_WORLD = np.array([True])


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
        render_mode: "rgb_array" makes `render` give a picture.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "limen_hide_and_seek_v0",
        "render_modes": RENDER_MODES,
        "render_fps": round(1 / STEP_S),
    }
    render_mode: str | None = None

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
        render_mode: str | None = None,
    ) -> None:
        engine = engine or limen.Engine(threads=1)
        self._game = game = Game(1, **{name: it for name, it in locals().items() if name != "self"})
        self.max_cycles, self.render_mode = max_cycles, render_mode
        self.possible_agents = list(game.names)
        self.agents: list[str] = []
        self.action_spaces = {it: spaces.Discrete(len(ACTIONS)) for it in game.names}
        self.observation_spaces = {it: game.observation_space() for it in game.names}
        self.state_space = game.state_space()
        self._random = np.random.default_rng()

    @property
    def features(self) -> dict[str, list[str]]:
        """For each sense in an observation, the names along its last axis."""
        return self._game.features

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
        self._game.restart(_THE_WORLD, self._random)
        self.agents = list(self.possible_agents)
        return self._observations(), {agent: {} for agent in self.agents}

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
        self._game.move(np.array([[actions.get(it, 0) for it in self.agents]], np.int64))
        observations = self._observations()
        players, is_over = self.agents, bool(self._game.cycles[0] >= self.max_cycles)
        self.agents = [] if is_over else players
        rewards = dict(zip(players, self._game.rewards()[0].tolist(), strict=True))
        ended, cut_short = dict.fromkeys(players, False), dict.fromkeys(players, is_over)
        return observations, rewards, ended, cut_short, {agent: {} for agent in players}

    def _observations(self) -> dict[str, Arrays]:
        arrays = self._game.perceive(_THE_WORLD)
        return {
            agent: {name: it[row] for name, it in arrays.items()}
            for row, agent in enumerate(self.possible_agents)
        }

    def state(self) -> NDArray[np.float32]:
        """The truth, for a critic.

        Each player has six numbers: x, y and z from the middle of the arena, the cosine and sine of
        its heading, and 1 while it is a hider that is found. Last is the share of the episode gone.
        """
        return np.asarray(self._game.state(self.max_cycles)[0])

    def render(self) -> NDArray[np.uint8] | None:
        """With the `render_mode` "rgb_array", the game from above, with the shape (256, 256, 3)."""
        return self._game.picture(0) if self.render_mode else None


parallel_env = HideAndSeek
"""The name by which PettingZoo's tools look for an environment."""
vector_env = HideAndSeekVector
"""Its counterpart for many worlds."""
