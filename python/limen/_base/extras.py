"""The libraries that only some features need."""

from __future__ import annotations

import importlib
from types import ModuleType

from limen._base.errors import Error


class MissingExtra(Error, ImportError):
    """The message says what to install."""


def import_extra(module: str, extra: str, feature: str) -> ModuleType:
    """Imports a module that comes with `limen[extra]`."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtra(f"{feature} needs an extra: pip install 'limen[{extra}]'") from error
