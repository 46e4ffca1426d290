"""Places and walks in a real level, found without the acoustics that they test."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import limen
from limen import Engine, Scene

Floats = NDArray[np.float64]
Level = Scene | list[limen.PlacedScene]

STEP_M = 0.1
_AROUND = np.concatenate([np.eye(3), -np.eye(3)])


def standing_places(engine: Engine, scene: Scene, count: int, seed: int = 0) -> Floats:
    """Ears 1.65 m above floors, with 0.3 m of room and walls on at least three sides."""
    random, triangles = np.random.default_rng(seed), scene.triangles()
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.where(normals[:, 2] > 0.9 * np.linalg.norm(normals, axis=1), normals[:, 2], 0)
    floors = triangles[random.choice(len(triangles), 20 * count, p=areas / areas.sum())]
    feet = np.einsum("nc,ncx->nx", random.dirichlet([1, 1, 1], len(floors)), floors)
    ears = feet + np.array([0, 0, 1.65])
    fits = engine.line_of_sight(feet + np.array([0, 0, 0.05]), ears, scene)
    for way in _AROUND:
        fits &= engine.line_of_sight(ears, ears + 0.3 * way, scene)
    level = _AROUND[_AROUND[:, 2] == 0]
    walled = sum(~engine.line_of_sight(ears, ears + 200 * way, scene) for way in level)
    return ears[fits & (walled >= 3)][:count]


def walks(
    engine: Engine, scene: Scene, count: int, seed: int = 0
) -> Iterator[tuple[Floats, Floats]]:
    """Straight walks of 4 to 15 m that keep 0.2 m from everything, each with sources nearby."""
    places = standing_places(engine, scene, 1500, seed)
    for start in places:
        distances = np.linalg.norm(places - start, axis=1)
        ends = places[(distances > 4) & (distances < 15)]
        for way in _AROUND:
            ends = ends[engine.line_of_sight(start + 0.2 * way, ends + 0.2 * way, scene)]
        if len(ends) and (count := count - 1) >= 0:
            length = np.linalg.norm(ends[0] - start)
            steps = np.arange(0, length, STEP_M)[:, None] * (ends[0] - start) / length
            # Within a metre of a source, spreading alone changes the level by decibels a step.
            gaps = np.linalg.norm(places[:100, None] - (start + steps), axis=2).min(axis=1)
            yield start + steps, places[:100][(gaps > 1) & (gaps < 25)][:8]


def levels(engine: Engine, scene: Level, listeners: Floats, sources: Floats) -> Floats:
    """In dB, with a row for each listener."""
    heard = engine.hear(limen.Agents(listeners), limen.Sounds(sources, 100), scene, explain=True)
    return heard.level.reshape(len(listeners), len(sources))


def steps(
    engine: Engine, scene: Scene, count: int, seed: int = 0, heard_in: Level | None = None
) -> tuple[Floats, NDArray[np.bool_]]:
    """The change of level at each step, and whether line of sight was gained or lost on it."""
    changes, crossings = [], []
    for listeners, sources in walks(engine, scene, count, seed):
        clear = np.stack([engine.line_of_sight(listeners, it, scene) for it in sources], axis=1)
        heard = levels(engine, heard_in or scene, listeners, sources)
        changes.append(np.abs(np.diff(heard, axis=0)).ravel())
        crossings.append(np.diff(clear, axis=0).ravel())
    return np.concatenate(changes), np.concatenate(crossings)


def swaps(engine: Engine, scene: Scene, count: int, heard_in: Level | None = None) -> Floats:
    """The change of level when source and listener swap, for each pair of `count` places."""
    places = standing_places(engine, scene, count)
    heard = levels(engine, heard_in or scene, places, places)
    return np.abs(heard - heard.T)[np.triu_indices(count, 1)]


def cut_into_cells(
    triangles: Floats, material: limen.Material, side_m: float, *, own_origins: bool
) -> list[limen.PlacedScene]:
    """As a streamed level: each triangle goes to the square cell that holds its middle."""
    indices, cells = np.floor(triangles.mean(axis=1)[:, :2] / side_m), []
    for index in np.unique(indices, axis=0):
        origin = np.append(index * side_m, 0) * own_origins
        corners = triangles[(indices == index).all(axis=1)].reshape(-1, 3) - origin
        scene = Scene(corners, np.arange(len(corners)).reshape(-1, 3), material)
        cells.append(limen.PlacedScene(scene, origin))
    return cells
