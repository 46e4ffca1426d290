"""Caps on the size of a call."""

from __future__ import annotations

from limen._base.errors import InvalidInput
from limen._base.settings import Settings


class Limits(Settings):
    """Caps on the size of a call; input past one raises `LimitExceeded`.

    Args:
        file_bytes: Of one level or audio file, with its buffers. Default 256 MiB.
        triangles: In one scene, with instances expanded. Default 10 million.
        scenes: Placed scenes in one call. Default 1,024.
        pairs: Of an agent and a thing in its world, or segments. Default 200 million.
        rows: In one result. Default 5 million.
        categories: In one agent's network. Default 100,000.
        samples: Decoded audio samples, or feature values. Default 60 million.
        sounds: In one call that has a scene. Default 10,000.
        reflections: Tests of a mirror, or bounces of a ray, in `auralize`. Default 200 million.
        cache_bytes: Of built scenes, and what is derived from them, to keep. Default 2 GiB.
        in_flight: Sounds, and lights with a duration, that one state keeps. Default 1 million.
        tiles: Of the acoustic survey, in one call of `prepare`. Default 10,000.
        scene_bytes: Of the different scenes of one call, once built, after which it may have no
            more. Default 1 GiB.
    """

    def __init__(
        self,
        *,
        file_bytes: int | None = None,
        triangles: int | None = None,
        scenes: int | None = None,
        pairs: int | None = None,
        rows: int | None = None,
        categories: int | None = None,
        samples: int | None = None,
        sounds: int | None = None,
        reflections: int | None = None,
        cache_bytes: int | None = None,
        in_flight: int | None = None,
        tiles: int | None = None,
        scene_bytes: int | None = None,
    ) -> None:
        self._set(locals())


def limits_or_default(limits: Limits | None) -> Limits:
    if not isinstance(limits, Limits | None):
        raise InvalidInput(f"limits: must be a limen.Limits, not {type(limits).__name__}")
    return limits or Limits()
