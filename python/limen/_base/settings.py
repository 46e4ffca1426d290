"""The base of the inputs that are single records, not tables."""

from __future__ import annotations

from typing import Any

import numpy as np

from limen import _native


class Settings:
    """Checked when made. Each setting reads back as an attribute, or as None if it has no value."""

    _native: dict[str, Any]
    _given: dict[str, Any]

    def _set(self, arguments: dict[str, Any], **converted: object) -> None:
        """Takes the arguments of `__init__`. Those in `converted` replace the ones given."""
        # The native module knows the type by the name of Limen's class, not of a user's subclass.
        kind = next(base.__name__ for base in type(self).__mro__ if Settings in base.__bases__)
        names = [name for name in arguments if name != "self"]
        given = {name: arguments[name] for name in names if arguments[name] is not None}
        checked = _native.check(kind, kind.lower(), given | converted)
        self._checked = {name: checked[name] for name in names}
        # Only what was given is converted again at each call.
        self._native = {name: self._checked[name] for name in given}
        self._given = given

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._checked:
            raise AttributeError(f"{type(self).__name__} has no {name!r}")
        value = self._checked[name]
        if isinstance(value, dict | _native.Rows | _native.Scene):
            return self._given.get(name)
        if isinstance(value, np.ndarray | list):
            # A copy, since later calls read the original.
            return value.copy() if len(value) else None
        return value

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"{type(self).__name__} cannot be changed; make a new one")
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self._checked})

    def __repr__(self) -> str:
        shown = (f"{name}={repr(value).splitlines()[0]}" for name, value in self._given.items())
        return f"{type(self).__name__}({', '.join(shown)})"
