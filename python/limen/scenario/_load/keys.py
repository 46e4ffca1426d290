"""The keys of a scenario. Most are the arguments of the library's own classes."""

from __future__ import annotations

import inspect
from collections.abc import Callable

import limen

VERSION = 1

# A run sets these itself.
_MANAGED = {
    "id",
    "world",
    "velocity",
    "body",
    "agent",
    "collided",
    "reward",
    "want_group",
    "groups",
}
_NOT_IN_FILES = {"limits", "buffers", "path", "boxes", "volumes", "lights"}


def arguments(maker: Callable[..., object]) -> list[str]:
    """Those that a scenario may give to `maker`."""
    names = inspect.signature(maker).parameters
    return [name for name in names if name not in _MANAGED | _NOT_IN_FILES]


_MOTION = ["route", "loop", "speed", "on_ground"]
_SPAN = ["start", "until"]
REACTIONS = ["turn_to", "walk_to", "follow"]

PARTS: dict[str, list[str]] = {
    "agents": [
        "name",
        *arguments(limen.Agents),
        *arguments(limen.Entities),
        *arguments(limen.Tasks),
        *_MOTION,
        *REACTIONS,
    ],
    "entities": ["name", *arguments(limen.Entities), *_MOTION],
    "lights": ["name", *arguments(limen.Lights), *_SPAN],
    "boxes": ["name", *arguments(limen.Boxes), *_SPAN],
    "volumes": ["name", *arguments(limen.Volumes), *_SPAN],
    "sounds": ["name", *arguments(limen.Sounds), *_SPAN, "every", "scatter"],
    "blocks": ["name", "low", "high", "material"],
}
"""The lists of tables, each with its keys."""

TOP = ["version", "name", "duration", "rate", "seed", "predictable", "capacity", "retention"]
TOP += ["level", "environment", "log", *PARTS]

TEXT_KEYS = {"name", "emitter", "carrier", "entity", "subjects", "expect", *REACTIONS} | {
    name
    for table in (limen.Agents, limen.Entities, limen.Sounds, limen.Tasks)
    for name, it in inspect.signature(table).parameters.items()
    if it.annotation.startswith("Text")
}
"""In CSV these stay as they are written, so that the team 007 is not 7."""
