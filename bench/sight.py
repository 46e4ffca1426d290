"""`see` beside Embree tracing a few points on each body."""

from collections.abc import Callable, Iterator

import numpy as np

import limen
from bench.crowd import EYES, Crowd
from bench.peers import Embree, Floats
from bench.scenes import LEVELS
from bench.timing import Row, best_times
from bench.walking import standing_places

BODY_POINTS = np.array([(0, 0, 0.9), (0, 0, 1.7), (0, 0.2, 1.4), (0, -0.2, 1.4), (0, 0, 0.2)])
SMALL_CALLS = 2000
HALF_FIELD_DEG = 100
INDOOR_COUNT = 400


def rays_between(feet: Floats, agent: np.ndarray, entity: np.ndarray) -> tuple[np.ndarray, ...]:
    eyes = np.repeat(feet[agent] + EYES, len(BODY_POINTS), axis=0)
    return Embree.rays(eyes, (feet[entity][:, None] + BODY_POINTS).reshape(-1, 3))


def compare(
    name: str, see: Callable[[], object], embree: Embree, rays: tuple[np.ndarray, ...]
) -> Row:
    ours, theirs = best_times(see, lambda: embree.trace(rays))
    clear = embree.trace(rays) == -1
    pairs = len(clear) // len(BODY_POINTS)
    return Row(
        f"`see`, {name} ({pairs:,} pairs, {clear.mean():.0%} of lines clear)",
        "embreex, 5 rays a pair",
        f"{theirs / ours:.2f}x the speed ({ours * 1e3:.0f} ms)",
    )


def indoors(engine: limen.Engine, scene: limen.Scene) -> Row:
    """People who stand on the floors of a level, with no cap on their range."""
    feet, ids = standing_places(engine, scene, INDOOR_COUNT) - EYES, np.arange(INDOOR_COUNT)
    turn = np.random.default_rng(1).uniform(0, 2 * np.pi, INDOOR_COUNT)
    forward = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    agents = limen.Agents(feet + EYES, forward, id=ids, body=ids)
    entities = limen.Entities(feet, forward=forward, id=ids)
    offset = (feet - feet[:, None])[..., :2]
    ahead = (offset * forward[:, None, :2]).sum(axis=2)
    in_field = ahead > np.cos(np.radians(HALF_FIELD_DEG)) * np.linalg.norm(offset, axis=2)
    return compare(
        f"{INDOOR_COUNT} by {INDOOR_COUNT} in zdm2.glb",
        lambda: engine.see(agents, entities, scene),
        Embree(scene.triangles()),
        rays_between(feet, *np.nonzero(in_field)),
    )


def run() -> Iterator[Row]:
    crowd, engine = Crowd(), limen.Engine(threads=1)
    scene, embree, tables = crowd.city.scene, Embree(crowd.city.triangles), crowd.at()
    agent, entity = crowd.pairs(HALF_FIELD_DEG)
    rays = rays_between(crowd.feet, agent, entity)
    yield compare("1,000 by 1,000", lambda: engine.see(**tables, scene=scene), embree, rays)
    if (LEVELS / "zdm2.glb").exists():
        yield indoors(engine, limen.Scene.load(LEVELS / "zdm2.glb"))

    one, ten = tables["agents"][agent[0]], tables["entities"][entity[:10]]
    fifty = tuple(part[:50].copy() for part in rays)
    ours, theirs = best_times(
        lambda: [engine.see(one, ten, scene) and None for _ in range(SMALL_CALLS)],
        lambda: [embree.trace(fifty) is None for _ in range(SMALL_CALLS)],
    )
    yield Row(
        "`see`, one agent and ten entities",
        "one embreex call of 50 rays",
        f"{ours / theirs:.2f}x the time ({ours / SMALL_CALLS * 1e6:.0f} µs)",
    )

    ours, theirs = best_times(
        lambda: limen.Engine(threads=1).load_scene(scene),
        lambda: Embree(crowd.city.triangles),
        rounds=3,
    )
    yield Row(
        f"Building the city ({scene.triangle_count:,} triangles)",
        "embreex, which uses all cores",
        f"{ours / theirs:.2f}x the time ({ours * 1e3:.0f} ms)",
    )
