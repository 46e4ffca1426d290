"""What `Engine.prepare` returns."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Preparation:
    """The size of a level's acoustic survey.

    Attributes:
        tile_count: Its tiles, whether they were built now or before.
        survey_bytes: What they take of the limit `cache_bytes`.
    """

    tile_count: int
    survey_bytes: int
