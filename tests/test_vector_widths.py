"""The wheel picks its vector instructions at run time. Older processors, as QEMU plays them, must
give the same bits as this one."""

import os
import pickle
import platform
import subprocess
import sys

import numpy as np
import pytest

import limen
from bench.rooms import LISTENER, SHOEBOX, SOURCE, prism
from bench.scenes import City
from tests.crowd import Crowd
from tests.support import assert_same, program

CHILD = """
import pickle, sys, limen
engine, calls = limen.Engine(threads=1), pickle.load(sys.stdin.buffer)
pickle.dump([getattr(engine, name)(*args, **more) for name, args, more in calls], sys.stdout.buffer)
"""


@pytest.fixture(scope="module")
def calls():
    random, crowd, city = np.random.default_rng(0), Crowd(0), City(120)
    given = crowd.columns
    agents, entities = limen.Agents(**given["agents"]), limen.Entities(**given["entities"])
    sounds, boxes = limen.Sounds(**given["sounds"]), limen.Boxes(**given["boxes"])
    world = {
        "scene": crowd.scene,
        "environment": limen.Environment(30, ambient=25, boxes=boxes, ground=0.5),
        "explain": True,
    }
    feet = city.outdoors(150)
    eyes = feet + np.array([0, 0, 1.65])
    people = limen.Agents(eyes, random.normal(size=feet.shape) * (1, 1, 0))
    room = prism(SHOEBOX, "wood")
    indoors = limen.Agents(random.uniform(0.5, 2.5, (10, 3))), limen.Sounds(SOURCE, "speech"), room
    return [
        ("hear", (agents, sounds), world),
        ("hear", indoors, {"explain": True}),
        ("localize", (agents, sounds), world),
        ("see", (agents, entities), world),
        ("see", (people, limen.Entities(feet), city.scene), {}),
        ("categorize", (random.random((500, 9)),), {}),
        ("line_of_sight", (eyes, eyes[::-1], city.scene), {}),
        ("perceive", (agents, entities, sounds), world | {"time": 1}),
        ("auralize", (room, SOURCE, LISTENER), {"order": 4, "binaural": True}),
    ]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="plays other x86-64 processors")
@pytest.mark.parametrize("processor", ["Nehalem", "Haswell"], ids=["SSE2", "AVX2"])
def test_every_width_gives_the_same_bits(engine, calls, processor):
    command = [program("qemu-x86_64"), "-cpu", processor, sys.executable, "-c", CHILD]
    # NumPy's OpenBLAS must detect the emulated processor, even if it is told which this one is.
    environment = {name: it for name, it in os.environ.items() if name != "OPENBLAS_CORETYPE"}
    child = subprocess.run(command, input=pickle.dumps(calls), capture_output=True, env=environment)
    assert child.returncode == 0, child.stderr.decode()
    there = pickle.loads(child.stdout)
    here = [getattr(engine, name)(*args, **more) for name, args, more in calls]
    for this, that in zip(here[:-3], there[:-3], strict=True):
        assert len(this) > 0
        assert_same(this, that)
    assert np.array_equal(here[-3], there[-3])
    assert here[-2].state == there[-2].state
    assert np.array_equal(here[-1].response, there[-1].response)
