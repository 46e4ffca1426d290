"""Carries the state from tick to tick."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable
from typing import Any, Protocol

from limen import _native
from limen._base.files import PathLike
from limen._engine.requests import tick_request
from limen._results.tick import Tick
from limen._world.agents import Agents
from limen._world.entities import Entities
from limen._world.sounds import Sounds


class _Engine(Protocol):
    """What a session needs of its engine. `Engine` imports this module, so it is not named here."""

    _backend: _native.Backend

    @property
    def perceive(self) -> Callable[..., Tick]: ...

    def _request(self, arguments: dict[str, Any]) -> dict[str, Any]: ...


class Session:
    """A run of ticks; see `Engine.session`. A tick that raises an error changes nothing."""

    def __init__(
        self,
        engine: _Engine,
        state: bytes | None,
        defaults: dict[str, Any],
        record: PathLike | None = None,
        record_bytes: int | None = None,
    ) -> None:
        self._engine, self._defaults = engine, defaults
        self._options = set(inspect.signature(engine.perceive).parameters) - {"state"}
        self._check(defaults)
        self._native = _native.Session(engine._backend, record, record_bytes)
        self._last_request: dict[str, Any] = {}
        if state is not None:
            self._native.tick({"state": state})

    def _check(self, options: dict[str, Any]) -> None:
        if unknown := options.keys() - self._options:
            raise TypeError(f"a session's ticks take no argument {min(unknown)!r}")

    def perceive(
        self,
        agents: Agents,
        entities: Entities | None,
        sounds: Sounds | None = None,
        *,
        time: float,
        **options: Any,
    ) -> Tick:
        """`Engine.perceive`, without `state` in or out.

        Args:
            agents: With ids. `forward` is where the body faces.
            entities: With ids.
            sounds: With ids: steady ones while they last, and each finite one at least once.
            time: In seconds; it never runs backwards.
            options: Other arguments of `Engine.perceive`, such as `tasks`. They replace the
                session's defaults for this tick.
        """
        self._check(options)
        world = {"agents": agents, "entities": entities, "sounds": sounds, "time": time}
        request = tick_request(self._engine._request(self._defaults | options | world))
        tick = Tick(self._native.tick(request))
        self._last_request = request
        if ending := self._native.take_notice():
            warnings.warn(ending, RuntimeWarning, stacklevel=2)
        return tick

    def why(self, agent: int, subject: int) -> str:
        """Why an agent did or did not perceive something at the last tick, in a few sentences.

        The wording may change with each release. For a program to read, use `explain`.

        Args:
            agent: The agent's id.
            subject: The id of an entity, a light, or a sound of the last two seconds.
        """
        tick = self._last_request | {"state": self.state}
        request = {"tick": tick, "agent": agent, "subject": subject}
        return str(self._engine._backend.call("why", request)["text"])

    @property
    def state(self) -> bytes:
        """The state after the last tick, to save or to go on from elsewhere."""
        return self._native.state()

    def __reduce__(self) -> tuple[Any, ...]:
        return Session, (self._engine, self.state, self._defaults)

    def __repr__(self) -> str:
        return f"Session({self._engine!r})"
