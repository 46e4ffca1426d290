"""Hide and seek in many worlds at once, as a Gymnasium vector environment."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

import limen
from limen._base.arrays import Bools, Floats
from limen._base.errors import InvalidInput
from limen._base.files import PathLike
from limen.ml._game import MOVES, RENDER_MODES, STEP_S, Game
from limen.ml._observer import Arrays


class HideAndSeekVector(VectorEnv[Any, Any, Any]):
    """The game of `HideAndSeek`, with a row for each player: row = world * players + player.

    A world whose episode has ended starts again at the next step, which ignores its actions and
    gives it no reward.

    Args:
        worlds: How many games are played at once. `num_envs` is this times the players.
        level: As in `HideAndSeek`, as are the arguments that are not listed here.
        flatten: Gives a float32 matrix of observations in place of a dictionary. A row is laid out
            as `gymnasium.spaces.flatten` lays out that dictionary.
        engine: In the frame "ros". Default: in this process, with a thread for each core.

    Attributes:
        worlds: How many there are.
        players: The names of those of one world, in the order of their rows.
        state_space: Of what `state` gives.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": RENDER_MODES,
        "render_fps": round(1 / STEP_S),
    }

    def __init__(
        self,
        worlds: int = 256,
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
        flatten: bool = False,
        render_mode: str | None = None,
    ) -> None:
        engine = engine or limen.Engine()
        self._game = Game(**{k: it for k, it in locals().items() if k not in ("self", "flatten")})
        self.worlds, self.players, self.render_mode = worlds, self._game.names, render_mode
        self.num_envs = worlds * len(self.players)
        self._max_cycles, self._flattens = max_cycles, flatten
        self._observations: Arrays = {}

        space: spaces.Space[Any] = self._game.observation_space()
        if flatten:
            flat: Any = spaces.flatten_space(space)
            space = spaces.Box(flat.low.astype(np.float32), flat.high.astype(np.float32))
        self.single_observation_space, self.single_action_space = space, spaces.Discrete(len(MOVES))
        self.observation_space = batch_space(space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.state_space = batch_space(self._game.state_space(), worlds)

    @property
    def features(self) -> dict[str, list[str]]:
        """For each sense in an observation, the names along its last axis."""
        return self._game.features

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts every world again, or only some.

        Args:
            seed: One for all worlds.
            options: Its "reset_mask" has a truth value for each row, which must be the same for
                the players of a world. The other worlds go on, and repeat their observations.
        """
        mask = (options or {}).get("reset_mask")
        chosen = np.ones(self.worlds, bool) if mask is None else self._chosen_worlds(mask)
        super().reset(seed=seed)
        if chosen.any():
            self._game.restart(chosen, self.np_random)
            fresh = self._game.perceive(chosen)
            if chosen.all():
                self._observations = fresh
            else:
                for name, rows in fresh.items():
                    self._observations[name][chosen.repeat(len(self.players))] = rows
        return self._observed(), {}

    def _chosen_worlds(self, mask: ArrayLike) -> Bools:
        rows = np.asarray(mask)
        if rows.dtype != bool or rows.shape != (self.num_envs,):
            raise InvalidInput(
                f"reset_mask: must be {self.num_envs} truth values, one for each row"
            )
        rows = rows.reshape(self.worlds, -1)
        if len(split := np.flatnonzero((rows != rows[:, :1]).any(axis=1))):
            raise InvalidInput(f"reset_mask: has only some of the players of world {split[0]}")
        if not rows.all():
            self._game.require_started()
        return rows[:, 0]

    def step(self, actions: ArrayLike) -> tuple[Any, Floats, Bools, Bools, dict[str, Any]]:
        """Moves every player of every world.

        Args:
            actions: For each row, the number of one of `ACTIONS`.
        """
        game = self._game
        game.require_started()
        try:
            numbers = np.array(actions)
        except ValueError:
            numbers = np.array(actions, object)
        if numbers.dtype.kind not in "iu" or numbers.shape != (self.num_envs,):
            given = f"{numbers.dtype} of the shape {list(numbers.shape)}"
            raise InvalidInput(f"actions: must be {self.num_envs} whole numbers, not {given}")
        if len(wrong := np.flatnonzero((numbers < 0) | (numbers >= len(MOVES)))):
            problem = f"must be from 0 to {len(MOVES) - 1}, not {numbers[wrong[0]]}"
            raise InvalidInput(f"actions[{wrong[0]}]: {problem}")
        was_over = game.cycles >= self._max_cycles
        game.move(numbers.reshape(self.worlds, -1))
        if was_over.any():
            game.restart(was_over, self.np_random)
        self._observations = game.perceive(np.ones(self.worlds, bool))
        rewards = np.where(was_over[:, None], 0.0, game.rewards()).ravel()
        cut_short = (game.cycles >= self._max_cycles).repeat(len(self.players))
        return self._observed(), rewards, np.zeros(self.num_envs, bool), cut_short, {}

    def _observed(self) -> Arrays | NDArray[np.float32]:
        """A copy, which the caller may keep or change."""
        if not self._flattens:
            return {name: it.copy() for name, it in self._observations.items()}
        parts = [it.reshape(self.num_envs, -1) for it in self._observations.values()]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def state(self) -> NDArray[np.float32]:
        """The truth, for a critic: a row for each world, as `HideAndSeek.state` gives it."""
        return self._game.state(self._max_cycles)

    def render(self) -> tuple[Any, ...] | None:
        """With the `render_mode` "rgb_array", a picture of each world."""
        return tuple(map(self._game.picture, range(self.worlds))) if self.render_mode else None
