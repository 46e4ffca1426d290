"""`explain` looks at every pair in full, so it shows whether any short cut loses a sighting."""

import numpy as np
import pytest

import limen
from bench.scenes import City
from tests.support import assert_same

COUNT = 250
LIGHT = {
    "day": {"illuminance": 10_000},
    "night": {"illuminance": 0.05},
    "moon": {
        "illuminance": 0.001,
        "sun": (1, 2, 1),
        "sun_illuminance": 0.1,
        "sky_illuminance": 0.01,
    },
    "lamps": {"illuminance": 0.002},
}


@pytest.mark.parametrize("predictable", [False, True])
@pytest.mark.parametrize("light", LIGHT)
@pytest.mark.parametrize("turned", [False, True])
def test_short_cuts_lose_no_sighting(engine, turned, light, predictable):
    random, city = np.random.default_rng(7), City(200)
    feet, scene = city.outdoors(COUNT), city.scene
    if turned:
        scene = limen.PlacedScene(scene, position=(900, 0, 0), forward=(0, 1, 0), scale=1.5)
        feet = 1.5 * feet[:, [1, 0, 2]] * (-1, 1, 1) + (900, 0, 0)
    agents = limen.Agents(
        feet + random.choice([1.65, 1.65, 12], (COUNT, 1)) * (0, 0, 1),
        random.normal(size=(COUNT, 3)) * (1, 1, 0.4),
        body=range(COUNT),
        field_of_view=random.choice([20, 120, 180, 200, 360], COUNT),
        magnification=random.choice([1, 1, 7], COUNT),
        acuity=random.uniform(0.3, 1.5, COUNT),
        light_gain=random.choice([1, 1, 300], COUNT),
        threshold_factor=random.choice([None, None, 0.3, 1, 6], COUNT),
        touch_range=random.choice([0.5, 8], COUNT),
    )
    entities = limen.Entities(
        feet,
        size=random.uniform(0.05, 2.5, (COUNT, 3)),
        forward=random.normal(size=(COUNT, 3)) * (1, 1, 0.1),
        velocity=random.choice([0, 0.05, 2], (COUNT, 1)) * random.normal(size=(COUNT, 3)),
    )
    lamps = limen.Lights(
        np.add(feet[:12], (1, 0, 3)), 20, forward=random.normal(size=(12, 3)), cone=[20, 360] * 6
    )
    world = {
        "scene": scene,
        "environment": limen.Environment(
            **LIGHT[light], lights=lamps if light == "lamps" else None
        ),
        "predictable": predictable,
    }
    full = engine.see(agents, entities, explain=True, **world)
    assert 500 < (full.level > 0).sum() < len(full) / 4
    assert_same(engine.see(agents, entities, **world), full[full.level > 0])
