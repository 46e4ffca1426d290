"""The Unreal plugin's logic runs over the C library, and the rest of it compiles."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from tests.clients import story
from tests.clients.programs import results, run
from tests.support import ROOT, c_library, program

HERE = Path(__file__).parent / "unreal"
PLUGIN = ROOT / "clients/unreal/Limen"
MODULE = PLUGIN / "Source/Limen"
# Unreal has neither exceptions nor RTTI, and takes a shadowed name for an error.
FLAGS = "-fno-exceptions", "-fno-rtti", "-Wall", "-Wshadow", "-Werror", f"-I{ROOT / 'ffi'}"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("unreal")


@pytest.fixture(scope="module")
def output(folder):
    libraries = c_library().parent
    sources = f"-I{MODULE / 'Private/Logic'}", HERE / "checks.cpp", f"-L{libraries}", "-llimen"
    run(program("g++"), "-std=c++17", *FLAGS, *sources, "-o", folder / "checks", home=folder)
    return run(folder / "checks", folder, home=folder, LD_LIBRARY_PATH=libraries)


def test_the_story_has_the_servers_events(output, address):
    story.assert_told(output, address, "unreal")


NO_OBJECT = "{} must be a JSON object. {}"


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "streaming": [False, [], ["NOTICED 2"], ["LOST 2"]],
        "door": [[], ["NOTICED 2"]],
        "sounds": [True, True, 0, ""],
        "saving": [["NOTICED 2", "LOST 2"], 0, ["NOTICED 2", "LOST 2"], []],
        "forgetting": [
            [NO_OBJECT.format("an edit", "Missing a name for object member."), "NOTICED 2"]
        ],
        # A spot of 60 cd from 2 m, inside its cone and outside. Then the sun, and then its shadow.
        "light": pytest.approx([15.5, 0.5, 100.5, 0.5], rel=0.01),
        "suspicion": [1, True, [1000, 0, 0]],
        "pace": pytest.approx([200], abs=1),
        # FNV-1a of "Guard", which saved games rely on.
        "ids": [2**32 + 0xD18E660E, 8, 1],
    }.items(),
)
def test_the_logic(output, name, expected):
    assert results(output)[name] == expected


def test_settings_are_merged_and_their_faults_are_named(output):
    out_of_range, added, [no_object], [not_finite] = results(output)["settings"]
    assert (out_of_range, added) == ([], ["NOTICED 7"])
    assert no_object == NO_OBJECT.format("the task of 1", "It is another value.")
    assert not_finite.startswith("entities[0].position")


def test_the_meter_follows_the_curve_and_drains_behind_a_wall(output):
    story.assert_metered(*results(output)["meter_and_why"])


def test_the_head_turns_towards_the_gaze(output):
    gaze, head, focus = results(output)["gaze"]
    assert np.degrees(gaze) == pytest.approx(45, abs=1)
    assert 10 < np.degrees(head) < 45
    assert focus == pytest.approx([900, 900, 162.5])


def test_a_recording_goes_on_through_a_restore(output, folder):
    assert story.recorded_ticks(folder / 'run "é.limen') == 24
    [unwritable], [no_threads] = results(output)["unopened"]
    assert unwritable.startswith("record: cannot write")
    assert no_threads.startswith("threads: must be from 1")


def corners(scene):
    return np.reshape(scene["vertices"], (-1, 3))[np.reshape(scene["triangles"], (-1, 3))]


def volume(triangles):
    """It is right only for a closed surface that is wound one way."""
    return abs(np.linalg.det(triangles - [1, 2, 3]).sum()) / 6


def test_shapes_have_their_volumes_bounds_and_materials(output):
    boxes, capsule, ground = results(output)["shapes"]
    assert [boxes["materials"][it]["name"] for it in boxes["triangle_materials"]] == (
        12 * ["concrete"] + 12 * ["glass"]
    )
    assert volume(corners(boxes)[12:]) == pytest.approx(2 * 10 * 20 * 30)
    assert corners(boxes)[12:].max(axis=(0, 1)) == pytest.approx([115, 10, 10])
    # Its flat facets lie inside the true surface.
    true_volume = 2 * np.pi * (10**2 * 40 + 4 / 3 * 10**3)
    assert 0.95 < volume(corners(capsule)) / true_volume < 1
    assert corners(capsule).max(axis=(0, 1)) == pytest.approx([130, 20, 10])
    # Eight squares, of which one has a hole at its corner.
    x, _, z = corners(ground).T
    assert x.shape == (3, 14)
    assert z == pytest.approx(x / 2, abs=0.06)


def test_the_plugin_compiles_against_declarations(tmp_path):
    sources = sorted(MODULE.glob("Private/*.cpp"))
    own = {it.name for it in MODULE.rglob("*.h")}
    for path in [*sources, *MODULE.glob("P*/*.h")]:
        for name in re.findall('#include "(.*)"', path.read_text()):
            if Path(name).name not in own:
                (tmp_path / name).parent.mkdir(exist_ok=True)
                (tmp_path / name).write_text(f'#include "{HERE / "Declarations.h"}"\n')
    (tmp_path / "all.cpp").write_text("".join(f'#include "{it}"\n' for it in sources))
    folders = f"-I{tmp_path}", f"-I{MODULE / 'Public'}"
    command = program("g++"), "-std=c++20", "-fsyntax-only", *FLAGS, *folders, tmp_path / "all.cpp"
    run(*command, home=tmp_path)
    [module] = json.loads((PLUGIN / "Limen.uplugin").read_text())["Modules"]
    assert (MODULE / f"{module['Name']}.Build.cs").exists()
