"""Meshes and scenes of upright blocks."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limen._world.materials import MaterialLike
from limen._world.scene import Scene

# Corners are numbered by their bits: x, y, z.
_QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
_TRIANGLES = np.array([corners for a, b, c, d in _QUADS for corners in ((a, b, c), (a, c, d))])


def block_mesh(*blocks: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Vertices and triangles of boxes, each given as ((x0, x1), (y0, y1), (z0, z1))."""
    vertices = np.array([corner for block in np.array(blocks, float) for corner in product(*block)])
    return vertices, np.concatenate([_TRIANGLES + 8 * n for n in range(len(blocks))])


def block_scene(corners: ArrayLike, materials: Sequence[MaterialLike]) -> Scene:
    """Upright blocks, each given by its low and its high corner."""
    vertices, triangles = block_mesh(*np.swapaxes(corners, 1, 2))
    per_block = len(triangles) // len(materials)
    return Scene(vertices, triangles, [it for it in materials for _ in range(per_block)])
