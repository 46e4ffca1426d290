"""Small scenes, outside data and comparisons that the tests share. The frame is "ros"."""

import csv
import graphlib
import shutil
from pathlib import Path

import numpy as np
import pytest

import limen
from limen._world.blocks import block_mesh

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
EYE = (0.0, 0.0, 1.65)
LEVELS = ["zdm2.glb", "town_model.gltf", "dungeon.obj", "wall-high.glb"]
FRAMES = ["ros", "unreal", "unity", "godot"]


def shared(relative):
    """A file of other people's, which is not part of the project."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is absent")
    return path


def program(name):
    """An outside program, which .ci/install installs."""
    path = shutil.which(name)
    if path is None:
        pytest.skip(f"{name} is not installed")
    return path


def c_library(suffix="so"):
    """The development build of the C library. Its header is in ROOT / "ffi"."""
    path = ROOT / f"target/debug/liblimen.{suffix}"
    if not path.exists():
        pytest.skip("the C library is not built: run `make dev-lib`")
    return path


def circle(imports):
    """The modules of one circle of imports, if there is any."""
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def published(relative):
    """The rows of a table in ../shared/reference."""
    lines = shared(f"reference/{relative}").read_text().splitlines()
    return list(csv.DictReader(line for line in lines if not line.startswith("#")))


def blocks(*spans, material="concrete"):
    return limen.Scene(*block_mesh(*spans), material=material)


def in_frame(frame, vectors):
    """(forward, left, up) in metres, as `frame` writes it."""
    forward, left, up = np.moveaxis(np.asarray(vectors, float), -1, 0)
    axes = {
        "ros": (forward, left, up),
        "unreal": (100 * forward, -100 * left, 100 * up),
        "unity": (-left, up, forward),
        "godot": (-left, up, -forward),
    }
    return np.stack(axes[frame], axis=-1)


def unit(frame):
    return 100.0 if frame == "unreal" else 1.0


def assert_same(a, b):
    """Two tables are equal to the last bit."""
    assert len(a) == len(b)
    for name in a.columns:
        np.testing.assert_array_equal(a[name], b[name], err_msg=name)
