"""Routes, sounds and reactions, each in a scene small enough to work out by hand."""

import numpy as np
import pytest

import limen
from limen import scenario
from tests.scenarios.stage import GUARD, frames, played, track, written
from tests.support import blocks

BELL = """
[[sounds]]
name = "bell"
position = [0, 8, 1.65]
spectrum = 70
duration = 0.2
start = 1
"""
THIEF = """
[[entities]]
name = "thief"
position = [6, 0]
route = [[6, 6]]
speed = 2
"""


def place(log, name, time_s):
    return track(log, name).loc[time_s, ["position_x", "position_y"]].tolist()


def test_an_entity_keeps_to_its_route_and_loops(tmp_path):
    log = played(tmp_path, f"rate = 2\n{GUARD}{THIEF}loop = true", 7)
    assert [place(log, "thief", it) for it in (0, 1.5, 3, 4, 7)] == [
        pytest.approx([6, y]) for y in (0, 3, 6, 4, 2)
    ]
    assert track(log, "thief").heading[[1, 4]].tolist() == [90, -90]


def test_an_agent_steers_round_a_wall_to_its_goal(tmp_path):
    wall = "[[blocks]]\nlow = [3, -1.5, 0]\nhigh = [3.3, 1.5, 3]"
    path = track(played(tmp_path, f"{GUARD}goal = [6, 0]\nspeed = 2\n{wall}", 6), "guard")
    assert np.hypot(path.position_x.iloc[-1] - 6, path.position_y.iloc[-1]) <= 0.5
    beside = path[path.position_x.between(2.9, 3.4)]
    assert len(beside) > 0
    assert beside.position_y.abs().between(1.8, 3).all()


@pytest.mark.parametrize(("reaction", "heading"), [("", 0), ('turn_to = "bell"', 90)])
def test_turning_to_a_sound(tmp_path, reaction, heading):
    log = played(tmp_path, f"{GUARD}{reaction}{BELL}", 2)
    assert track(log, "guard").heading[[0.9, 2]].tolist() == pytest.approx([0, heading], abs=0.5)
    assert place(log, "guard", 2) == [0, 0]


def test_an_agent_walks_to_where_it_judges_a_sound_to_be_and_not_to_the_truth(tmp_path):
    log = played(tmp_path, f'{GUARD}walk_to = "*"\nspeed = 2{BELL}', 6)
    judged_m = log["hearing"].guess_y.item()
    assert judged_m == pytest.approx(1.32 * 8**0.54, abs=0.05)
    assert place(log, "guard", 1) == [0, 0]
    assert place(log, "guard", 6) == pytest.approx([0, judged_m], abs=0.5)


def test_what_is_not_noticed_gets_no_reaction(tmp_path):
    log = played(tmp_path, f'{GUARD}walk_to = "bell"{BELL}', 2, {"environment.ambient": 90})
    assert log["hearing"].why.tolist() == ["masked by the background"]
    assert place(log, "guard", 2) == [0, 0]


@pytest.mark.parametrize(("lux", "gap_m"), [(1000, 2), (0, np.hypot(6, 6))])
def test_an_agent_follows_only_what_it_has_recognised(tmp_path, lux, gap_m):
    body = f'{GUARD}follow = "thief"\nspeed = 2{THIEF}'
    log = played(tmp_path, body, 6, {"environment.illuminance": lux})
    gap = np.subtract(place(log, "guard", 6), place(log, "thief", 6))
    assert np.linalg.norm(gap) == pytest.approx(gap_m, abs=0.25)


def test_what_is_carried_moves_and_turns_with_its_carrier(tmp_path):
    carried = """
[[lights]]
name = "torch"
carrier = "thief"
position = [1, 0, 1]
[[sounds]]
emitter = "thief"
position = [0, 0.5, 0.1]
spectrum = "footstep"
start = 0.5
"""
    log = played(tmp_path, GUARD + THIEF + carried)
    assert place(log, "torch", 1) == pytest.approx([6, 3])
    source = log["hearing"][["source_x", "source_y", "source_z"]]
    assert source.to_numpy().tolist() == [pytest.approx([5.5, 1, 0.1])]


def test_a_box_blocks_only_while_it_is_there(tmp_path):
    door = '[[boxes]]\nname = "door"\ncenter = [3, 0, 1.5]\nsize = [0.1, 20, 3]\nuntil = 0.5'
    sight = played(tmp_path, GUARD + THIEF + door, 2)["sight"]
    assert sight.why.iloc[0] == 'hidden by box "door"'
    assert sight.time.iloc[1] == 0.5
    assert sight.level.iloc[-1] == 3


def test_a_flash_between_two_ticks_is_seen_and_a_hidden_or_ignored_light_is_not(tmp_path):
    lights = "".join(
        f'[[lights]]\nname = "{name}"\nposition = [3, {y}, 1.65]\n{keys}\n'
        for name, y, keys in [
            ("flash", 1, "intensity = 1e6\nstart = 0.51\nduration = 0.01"),
            ("glow", -1, "hidden = true"),
            ("lamp", 0, ""),
        ]
    )
    events = played(tmp_path, f'rate = 10\n{GUARD}ignore_kind = "lamp"\n{lights}', 2)["events"]
    assert list(zip(events.subject, events.kind, strict=True)) == [
        ("flash", "noticed"),
        ("flash", "lost"),
    ]
    assert events.time.tolist() == pytest.approx([0.51, 1.6], abs=0.005)


def test_repeats_are_spaced_and_scattered_by_the_seed(tmp_path):
    body = f"rate = 2\n{GUARD}{BELL}every = [0.5, 1]\nscatter = [4, 0, 0]\nuntil = 15"
    loaded = scenario.load(written(tmp_path, body, 17))
    first, again, other = (frames(loaded.run(seed=it))["hearing"] for it in (1, 1, 2))
    assert first.equals(again)
    assert set(first.start) & set(other.start) == {1}
    assert first.start.diff().dropna().between(0.5, 1).all()
    assert 14 <= first.start.max() < 15
    assert 1 < first.source_x.abs().max() <= 2
    assert set(first.source_y) == {8}


@pytest.mark.parametrize("in_csv", [False, True], ids=["toml", "csv"])
def test_agents_take_every_column_of_a_listener(tmp_path, engine, in_csv):
    listeners = {
        "plain": {},
        "unlucky": {"loss_percentile": 95},
        "smith": {"noise_exposure": 100},
        "old smith": {"noise_exposure": 100, "noise_years": 40},
        "typical": {"standard_audiogram": "N3"},
        "muffled": {"protector": "earmuffs"},
        "one-eared": {"deaf_ear": "left"},
    }
    shared = "position = [0, 0]\nage = 60\nsight_range = 0.1\ngaze = [1, 0, 0]\n"
    if in_csv:
        keys = sorted({key for it in listeners.values() for key in it})
        rows = [[name, *(it.get(key, "") for key in keys)] for name, it in listeners.items()]
        lines = (",".join(map(str, row)) for row in [["name", *keys], *rows])
        (tmp_path / "listeners.csv").write_text("\n".join(lines))
        body = f'[[agents]]\nfile = "listeners.csv"\n{shared}'
    else:
        body = "".join(
            f"[[agents]]\nname = {name!r}\n{shared}"
            + "".join(f"{key} = {value!r}\n" for key, value in columns.items())
            for name, columns in listeners.items()
        )
    body += "[[sounds]]\nposition = [0, 2, 1.65]\nspectrum = { tone = 4000, level = 90 }"
    margins = played(tmp_path, body, 0.1)["hearing"].set_index("agent").margin
    tone = limen.Sounds([0, 2, 1.65], limen.Spectrum.tone(4000, 90))
    for name, columns in listeners.items():
        heard = engine.hear(limen.Agents([0, 0, 1.65], age=60, **columns), tone, explain=True)
        assert margins[name] == pytest.approx(heard.margin[0], abs=0.01)
    assert margins.round(1).nunique() == len(listeners)


def test_the_log_tells_a_shout_that_is_heard_from_one_that_is_understood(tmp_path):
    body = f"""{GUARD}
[[agents]]
name = "far"
position = [-60, 0]
[[sounds]]
position = [2, 0, 1.65]
spectrum = "shout"
"""
    heard = played(tmp_path, body, 0.5, {"environment.ambient": 60})["hearing"]
    last = heard.groupby("agent").last()
    assert last.audible.all()
    assert last.intelligibility["far"] < 0.3 < 0.75 < last.intelligibility["guard"]


def test_the_log_names_a_masker_that_is_over_but_still_rings(tmp_path):
    sounds = """
[[sounds]]
name = "talk"
position = [5, 0, 1.65]
spectrum = "speech"
[[sounds]]
name = "bang"
position = [0, 5, 1]
spectrum = { preset = "footstep", level = 110 }
start = 0.2
"""
    hall = blocks(((-9, 9), (-9, 9), (0, 8)))
    indoors, outdoors = (
        played(tmp_path, GUARD + sounds, 1, it)["hearing"].iloc[-1] for it in ({"level": hall}, {})
    )
    assert (indoors.time, indoors.why) == (1, 'masked by sound "bang"')
    assert (outdoors.time, outdoors.noticed) == (1, True)
    assert indoors.snr < 0 < outdoors.snr


def test_a_scenario_takes_light_parts_colours_and_weather(tmp_path):
    body = """
[environment]
illuminance = 5
sun = [0, 1, 1]
sun_illuminance = 100
clutter = 0.1
wind = [0, 0, 0]
weather = "sunny"
[[agents]]
name = "guard"
position = [0, 0]
gaze = [1, 0, 0]
threshold_factor = 2
range_error = 0.1
[[entities]]
name = "leaning"
position = [10, 1]
parts = [
    { center = [0, 0, 0.75], size = [0.3, 0.5, 1.5] },
    { center = [0, -0.6, 1.55], size = [0.2, 0.2, 0.25] },
]
[[entities]]
name = "green"
position = [30, -5]
color = [0.1, 0.3, 0.1]
background = [0.1, 0.3, 0.1]
clutter = 0.5
[[boxes]]
name = "corner"
center = [9, 3, 1.5]
size = [0.3, 5, 3]
"""
    sight = played(tmp_path, body)["sight"].groupby("subject").last()
    assert sight.exposure["leaning"] == pytest.approx(0.06, abs=0.01)
    assert (sight.level["green"], sight.illuminance["green"]) == (0, 105)
