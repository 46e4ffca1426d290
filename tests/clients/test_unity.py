"""Mono runs the Unity package on a stand-in for Unity. The classes in unity/checks give what is
judged. The package is an assembly of its own, so they can use only what is public.
"""

import json
from pathlib import Path

import pytest

from tests.clients import story
from tests.clients.programs import DOTNET, results, run
from tests.support import ROOT, c_library, program

HERE = Path(__file__).parent / "unity"
PACKAGE = ROOT / "clients/unity"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """.NET's compiler is the same as Mono's, and starts sooner. The references are Mono's."""
    folder = tmp_path_factory.mktemp("unity")
    dotnet = Path(program("dotnet")).resolve()
    compiler = next(dotnet.parent.glob("sdk/*/Roslyn/bincore/csc.dll"))
    framework = Path(program("mono")).resolve().parents[1] / "lib/mono/4.5"
    names = "mscorlib", "System", "System.Core", "System.Net.Http", "System.Numerics"
    references = [framework / f"{it}.dll" for it in names]
    for name, sources in {
        "UnityEngine.dll": HERE / "stand_in",
        "Limen.dll": PACKAGE / "Runtime",
        "Limen.Editor.dll": PACKAGE / "Editor",
        "Checks.exe": HERE / "checks",
    }.items():
        flags = ["-nologo", "-nostdlib", "-langversion:9", "-warnaserror", f"-out:{folder / name}"]
        flags += [f"-target:{'exe' if name.endswith('exe') else 'library'}"]
        flags += [f"-reference:{it}" for it in references]
        run(dotnet, compiler, *flags, *sources.rglob("*.cs"), home=folder, **DOTNET)
        references.append(folder / name)
    return folder


@pytest.fixture(scope="module", params=["in process", "on a server"])
def url(request, address):
    return address if request.param == "on a server" else ""


def check(built, name, url=""):
    library = {"LD_LIBRARY_PATH": c_library().parent} if url == "" else {}
    return run(program("mono"), built / "Checks.exe", url, name, home=built, **library)


def test_the_story_has_the_servers_events(built, url, address):
    story.assert_told(check(built, "Story", url), address, "unity")


def test_a_game_for_the_first_release_still_works(built, address):
    told, remembered, speed, lights, corners, url = results(check(built, "Released", address))[
        "ReleasedGame"
    ]
    assert told == ["heard True", "noticed True", "lost True", "lost True"]
    assert (remembered, speed, lights, corners) == (2, 0.5, 0, 6)
    assert url == "http://127.0.0.1:50051"


@pytest.fixture(scope="module")
def levels(built):
    return results(check(built, "Levels"))


def test_a_cell_gets_its_level_from_each_kind_of_part(levels):
    blocked = {name: it for name, it in levels.items() if name not in ("Terrain", "Unbaked")}
    assert len(blocked) == 13
    solid = {name: not name.startswith("Nothing") for name in blocked}
    assert blocked == {name: [it, it, False] for name, it in solid.items()}


def test_a_terrain_is_thinned_out_and_keeps_its_slope_and_holes(levels):
    heights, triangles = levels["Terrain"]
    assert heights == pytest.approx([1.5, 4.5, 9])
    assert triangles == 2 * 16 * 12


def test_a_mesh_that_cannot_be_read_is_reported(levels):
    blocked, [error] = levels["Unbaked"]
    assert not any(blocked)
    assert "error: Limen: the mesh of MeshFilter cannot be read" in error


@pytest.fixture(scope="module")
def components(built, url):
    return results(check(built, "Components", url))


THROWN = [f"exception: {it}" for it in ("describing", "perceived", "noticed")]


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "Streaming": [[], ["noticed 2"], ["lost 2"]],
        "Door": [[], ["noticed 2"]],
        "RowsLeftAtIdZero": [[], ["noticed 2"], 0],
        "TwoPlaysInAFrame": ["heard 3"],
        "SteadyWithTheDefaultPreset": [1, 0],
        # At rest, at 4 m/s, and teleported.
        "Velocities": [[0, 0], [4, 4], [0, 0]],
        "ThePlayerJoinsTheNextScene": [["noticed 2"], ["noticed 2"]],
        "AThrowingHandler": [["noticed 2", "first", "second"], THROWN],
        "AHandlerDestroysItsSubject": ["noticed 2", "lost 2"],
        "Recompile": [["noticed thief", "lost thief"], True, True],
        "Saving": [["lost 2"], [*3 * ["damaged"], "lost 2"], []],
        "ASaveLosesNoEvent": ["noticed 2"],
        "Forgetting": [["noticed 2"], 1],
        # A spot of 60 cd from 2 m, inside its cone and outside. Then the sun, and then its shadow.
        "Light": pytest.approx([15.5, 0.5, 100.5, 0.5], rel=0.01),
        "Suspicion": [["missed", "suspected", "calmed"], "Missing", [0, 0, 10], True, 0],
        # The belief, a top corner of the thief, the curve's arc, and the wall's 12 triangles.
        "Gizmos": [[4, 0, 10], pytest.approx([4.25, 1.8, 10.15]), pytest.approx(20, 1e-5), 36],
    }.items(),
)
def test_the_components(components, name, expected):
    assert components[name] == expected


def test_the_head_turns_as_the_reply_says_whatever_its_axes(components):
    gaze_degrees, replied_degrees, bone_degrees = components["Head"]
    assert gaze_degrees == pytest.approx(71.6, abs=1)
    assert 20 < replied_degrees < gaze_degrees
    assert bone_degrees == pytest.approx(replied_degrees, abs=0.1)


def test_the_meter_follows_the_curve_and_drains_behind_a_wall(components):
    story.assert_metered(*components["MeterAndWhy"])


def test_a_recording_goes_on_through_a_restore(built):
    check(built, "InProcess")
    [path] = (built / 'runs "é\\').iterdir()
    assert story.recorded_ticks(path) == 24
    assert (built / "cache").is_dir()


def test_a_missing_library_is_named(built):
    output = run(program("mono"), built / "Checks.exe", "", "NoLibrary", home=built)
    assert "liblimen is not among the plug-ins" in results(output)["NoLibrary"][0]


def test_the_package_declares_the_modules_that_it_uses():
    code = "".join(it.read_text() for it in PACKAGE.rglob("*.cs"))
    modules = {"physics": "BoxCollider", "terrain": "Terrain", "unitywebrequest": "UnityWebRequest"}
    used = {f"com.unity.modules.{module}" for module, name in modules.items() if name in code}
    assert set(json.loads((PACKAGE / "package.json").read_text())["dependencies"]) == used
