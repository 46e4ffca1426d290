"""A generated city, and the real levels where they are present."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

import limen
from bench.peers import Floats
from limen._world.blocks import block_mesh

LEVELS = Path(__file__).parents[2] / "shared" / "data" / "levels"
_LOT_M = 40.0
_CUBE = np.take(*block_mesh(((-0.5, 0.5), (-0.5, 0.5), (0, 1))), axis=0)


class City:
    """Buildings on a grid of lots, with crates and trees between them."""

    def __init__(self, side_m: float = 600.0) -> None:
        self._random = random = np.random.default_rng(0)
        self._side_m = side_m
        lots = np.arange(_LOT_M / 2, side_m, _LOT_M)
        self._centres = np.array(list(product(lots, lots, [0.0]))).reshape(len(lots), len(lots), 3)
        self._sizes = random.uniform((12, 12, 4), (28, 28, 30), self._centres.shape)
        crates, trees = self.outdoors(int(side_m**2 / 150)), self.outdoors(int(side_m**2 / 250))
        parts = [
            _boxes(np.array([[side_m / 2, side_m / 2, -1]]), np.array([[side_m, side_m, 1]])),
            _boxes(self._centres.reshape(-1, 3), self._sizes.reshape(-1, 3)),
            _boxes(crates, random.uniform(0.5, 1.5, crates.shape)),
            _boxes(trees, np.array([[0.3, 0.3, 3]])),
            *(
                _boxes(
                    trees + random.uniform((-1, -1, 2.5), (1, 1, 4), trees.shape),
                    np.array([[2.0, 2, 2]]),
                )
                for _ in range(3)
            ),
        ]
        self.triangles = np.concatenate(parts)
        self.scene = limen.Scene(
            self.triangles.reshape(-1, 3), np.arange(self.triangles.size // 3).reshape(-1, 3)
        )

    def outdoors(self, count: int) -> Floats:
        """Points on the ground, outside the buildings."""
        points = self._random.uniform(0, (self._side_m, self._side_m, 0), (4 * count + 50, 3))
        lot = tuple(np.minimum(points[:, :2] // _LOT_M, len(self._centres) - 1).astype(int).T)
        outside = (np.abs(points - self._centres[lot]) > self._sizes[lot] / 2 + 0.5).any(axis=1)
        return points[outside][:count]


def _boxes(bases: Floats, sizes: Floats) -> Floats:
    return (bases[:, None, None] + _CUBE * sizes[:, None, None]).reshape(-1, 3, 3)


def real_levels() -> Iterator[tuple[str, limen.Scene]]:
    for name in ("dungeon.obj", "zdm2.glb", "town_model.gltf"):
        if (LEVELS / name).exists():
            yield name, limen.Scene.load(LEVELS / name)
