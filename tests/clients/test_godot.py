"""Godot 4 runs the add-on and its game, headless. The scripts in godot/ give what is judged."""

import re
import shutil
from pathlib import Path

import pytest

from tests.clients import story
from tests.clients.godot_project import assemble, export
from tests.clients.programs import results, run
from tests.support import c_library, program

CHECKS = Path(__file__).parent / "godot"


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return export(assemble(tmp_path_factory.mktemp("godot"), c_library(), CHECKS))


@pytest.fixture(scope="module", params=["in process", "on a server"])
def url(request, address):
    return address if request.param == "on a server" else ""


def check(game, name, url=""):
    """In the editor's build, which reports errors in scripts."""
    project = game.parents[1] / "project"
    options = "--headless", "--fixed-fps", "16", "--path", project, "godot/check.tscn"
    return run(program("godot"), *options, home=project.parent, CHECK=name, URL=url)


def test_the_story_has_the_servers_events(game, url, address):
    story.assert_told(check(game, "story", url), address, "godot")


def test_an_exported_game_gets_its_level_from_each_kind_of_node(game, tmp_path):
    copy = shutil.copytree(game.parent, tmp_path / "game")
    (copy / "override.cfg").write_text('[application]\nrun/main_scene="res://godot/check.tscn"\n')
    blocked = results(
        run(copy / "game", "--headless", "--fixed-fps", "16", home=copy, CHECK="levels")
    )
    assert blocked.pop("csg_with_a_hole") == [False, True, False]
    assert len(blocked) == 17
    solid = {name: not name.startswith("nothing") for name in blocked}
    assert blocked == {name: [it, it, False] for name, it in solid.items()}


@pytest.fixture(scope="module")
def nodes(game, url):
    return results(check(game, "nodes", url))


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "streaming": [[], ["noticed 2"], ["lost 2"]],
        "door": [[], ["noticed 2"]],
        "hidden_and_inactive": [[], [], ["noticed 2"]],
        "two_plays_in_a_frame": ["heard 3", "heard 3"],
        "two_plays_of_a_voice": ["heard 3", "heard 3"],
        "steady_footstep": [1, 0],
        "copied_ids": 2,
        "a_handler_frees_its_subject": ["noticed 2", "lost 2"],
        "saving": [["lost 2"], ["lost 2"], []],
        "suspicion": [["missed", "suspected", "calmed"], [0, 0, -10]],
        "forgetting": ["failed", "noticed 2"],
        # A spot of 60 cd from 2 m, inside its cone and outside. Then the sun, and then its shadow.
        "light": pytest.approx([15.5, 0.5, 100.5, 0.5], rel=0.01),
        # The ring round the belief is the furthest thing that is drawn.
        "overlay": [0, 1, pytest.approx(-10.3, abs=0.05)],
    }.items(),
)
def test_the_nodes(nodes, name, expected):
    assert nodes[name] == expected


def test_the_head_turns_as_the_reply_says_whatever_its_parent_does(nodes):
    gaze_degrees, replied_degrees, node_degrees = nodes["head"]
    assert gaze_degrees == pytest.approx(45, abs=1)
    assert 10 < replied_degrees < gaze_degrees
    assert node_degrees == pytest.approx(replied_degrees, abs=0.1)


def test_the_meter_follows_the_curve_and_drains_behind_a_wall(nodes):
    story.assert_metered(*nodes["meter_and_why"])


def test_a_recording_goes_on_through_a_restore(game):
    check(game, "recording")
    [path] = (game.parents[1] / "runs").iterdir()
    assert story.recorded_ticks(path) == 24


def test_a_script_for_the_first_release_still_works(game, address):
    told = results(check(game, "released", address))["released"]
    assert told == [["NOTICED", "LOST"], ["LOST"], 2 * 36 * 3]


def play(game, plan, *more):
    """What the scripted thief prints, from the exported game."""
    options = "--headless", "--fixed-fps", "60", "--", f"--thief={plan}", *more
    return run(game, *options, home=game.parents[1])


def brightest_lux(log):
    return float(re.search(r"in at most (\S+) lx", log)[1])


def test_the_thief_gets_past_in_shadow(game):
    log = play(game, "shadow")
    assert "got past" in log
    assert "begins" not in log
    assert re.search("Sentry: .*too dark", log)
    assert brightest_lux(log) < 0.01


def test_the_thief_is_caught_in_the_light(game):
    log = play(game, "light")
    assert re.search(r"(?s)Sentry noticed.*Sentry begins to chase.* caught", log)
    assert brightest_lux(log) > 1


def test_a_bottle_lures_the_keeper_from_the_idol(game, address):
    log = play(game, "bottle")
    assert re.search(r"(?s)Keeper heard bottle.*Keeper begins to search.* escaped", log)
    assert re.search(r"(?s)Keeper begins to chase.* caught", play(game, "no_bottle"))
    assert play(game, "bottle", f"--url={address}") == log
