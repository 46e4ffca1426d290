"""Draws a game of hide and seek from above."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

import limen
from limen._base.arrays import Bools, Floats
from limen.ml._arena import UP, Arena

_PIXELS = 256
_MARGIN_M = 1.5
# Walls are cut this far above the middle of the arena.
_CUT_M = 1.0
_PLAYER_PIXELS, _NOSE_PIXELS = 4, 10
_VOID, _FLOOR, _WALL = (16, 20, 27), (46, 56, 72), (195, 204, 217)
_SEEKER, _HIDER, _FOUND = (255, 107, 107), (92, 157, 255), (242, 217, 78)


class Painter:
    """Its pictures are square, with +X to the right and +Y up."""

    def __init__(self, engine: limen.Engine, arena: Arena) -> None:
        self._engine, self._arena = engine, arena
        low, high = arena.cells[:, :2].min(axis=0), arena.cells[:, :2].max(axis=0)
        self._middle, self._pixel_m = (low + high) / 2, (max(high - low) + 2 * _MARGIN_M) / _PIXELS

    def _pixels(self, points: Floats) -> Floats:
        return np.asarray((points[:, :2] - self._middle) / self._pixel_m * (1, -1) + _PIXELS / 2)

    @cached_property
    def _level(self) -> NDArray[np.uint8]:
        offsets_m = (np.arange(_PIXELS) - _PIXELS / 2) * self._pixel_m
        x, y = np.meshgrid(self._middle[0] + offsets_m, self._middle[1] - offsets_m)
        points = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, self._arena.center[2])])
        points += _CUT_M * UP
        solid, picture = self._arena.solid, np.full((len(points), 3), _VOID, np.uint8)
        picture[~np.isnan(self._engine.ground_at(points, solid)[:, 2])] = _FLOOR
        for side in np.array([(1, 0, 0), (0, -1, 0)]) * self._pixel_m:
            picture[~self._engine.line_of_sight(points, points + side, solid)] = _WALL
        return picture.reshape(_PIXELS, _PIXELS, 3)

    def paint(
        self, feet: Floats, forward: Floats, is_seeker: Bools, is_found: Bools
    ) -> NDArray[np.uint8]:
        """Seekers are red, and hiders blue, or yellow while they are found."""
        image = Image.fromarray(self._level)
        draw, places = ImageDraw.Draw(image), self._pixels(feet)
        noses = places + _NOSE_PIXELS * forward[:, :2] * (1, -1)
        for player, place in enumerate(places):
            colour = _SEEKER if is_seeker[player] else _FOUND if is_found[player] else _HIDER
            draw.ellipse([*(place - _PLAYER_PIXELS), *(place + _PLAYER_PIXELS)], colour)
            draw.line([*place, *noses[player]], colour, 2)
        return np.array(image)
