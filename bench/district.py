"""The cells of a streamed city. Each is a square of ground, with a building of four rooms."""

import numpy as np

import limen
from limen._world.blocks import block_mesh

CELLS, CELL_M = 8, 40.0
DOOR_M = (1.0, 0.05, 2.1)
_WALL_M = 0.2
# These are the same in every cell: the hinge of the front door, and a place in the room behind it.
DOORWAY = np.array([12.0, 6.0 + _WALL_M / 2, 0.0])
ROOM = np.array([13.0, 10.0, 0.0])

Span = tuple[float, float]
Block = tuple[Span, Span, Span]


def _wall(along: Span, across_m: float, height_m: float, *doorways_m: float) -> list[Block]:
    """One that runs along x."""
    across, (width_m, _, lintel_m) = (across_m, across_m + _WALL_M), DOOR_M
    gaps = [(it, it + width_m) for it in doorways_m]
    ends = [along[0], *(end for gap in gaps for end in gap), along[1]]
    piers = [(span, across, (0.0, height_m)) for span in zip(ends[::2], ends[1::2], strict=True)]
    return piers + [(gap, across, (lintel_m, height_m)) for gap in gaps]


def cell(seed: int) -> limen.Scene:
    """No two seeds give the same building, so no cell can use the survey of another."""
    random = np.random.default_rng(seed)
    west, south = random.uniform(5, 9), DOORWAY[1] - _WALL_M / 2
    east, north = random.uniform(28, 35, 2)
    middle_x, middle_y = random.uniform(17, 22, 2)
    height_m, xs, ys = random.uniform(3, 6), (west, east + _WALL_M), (south, north + _WALL_M)
    along_x = [
        *_wall(xs, south, height_m, DOORWAY[0]),
        *_wall(xs, middle_y, height_m, west + 2, east - 3),
        *_wall(xs, north, height_m, east - 5),
    ]
    along_y = [
        *_wall(ys, west, height_m),
        *_wall(ys, middle_x, height_m, south + 3, north - 4),
        *_wall(ys, east, height_m),
    ]
    ground, roof = ((0, CELL_M), (0, CELL_M), (-1, 0)), (xs, ys, (height_m, height_m + _WALL_M))
    blocks = [ground, roof, *along_x, *((y, x, z) for x, y, z in along_y)]
    return limen.Scene(*block_mesh(*blocks), material="brick")
