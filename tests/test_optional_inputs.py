"""Optional inputs do what their documentation says, in the frame's unit where they are lengths."""

import inspect

import numpy as np
import pytest

import limen
from limen._world.blocks import block_mesh
from tests.perceive.story import Story
from tests.support import EYE, assert_same, blocks, in_frame, unit

IN_BOTH_UNITS = pytest.mark.parametrize("frame", ["ros", "unreal"])


@IN_BOTH_UNITS
def test_touch_range_reaches_to_the_nearest_face_of_a_body(frame):
    # The person's near face is 1.85 m behind the eyes, in the dark.
    agents = limen.Agents(in_frame(frame, EYE), touch_range=np.array([0, 1.8, 1.9]) * unit(frame))
    person = limen.Entities(in_frame(frame, (-2, 0, 0)))
    seen = limen.Engine(frame).see(agents, person, None, limen.Environment(0))
    assert (list(seen.agent), list(seen.level), list(seen.reason)) == ([2], [1], ["touching"])


@IN_BOTH_UNITS
def test_distance_ratio_scales_only_what_lies_beyond_fifteen_metres(frame):
    agents = limen.Agents((0, 0, 0), distance_ratio=[0.7, 1, 0.25])
    places = in_frame(frame, [(10, 0, 0), (15, 0, 0), (115, 0, 0)])
    sounds = limen.Sounds(places, 100, start=[0, 5, 10], duration=1)
    judged = limen.Engine(frame).localize(agents, sounds, predictable=True).distance
    near, edge, far = judged.reshape(3, 3).T / unit(frame)
    assert near == pytest.approx(near[0])
    assert far - edge == pytest.approx([70, 100, 25])


def test_air_absorbs_alike_at_the_same_frequency_and_humidity_over_pressure(engine):
    # ISO 9613-1 scales so, which is how its figure is drawn.
    def loss_db(kilopascals, humidity):
        air = limen.Environment(pressure=kilopascals, humidity=humidity)
        sound = limen.Sounds((501, 0, 0), limen.Spectrum([150] * 31))
        heard = engine.hear(limen.Agents((0, 0, 0)), sound, None, air, explain=True)
        return 150 - 20 * np.log10(501) - heard.spectrum[0]

    ratio = 10**-0.2
    usual, thin = loss_db(None, 70), loss_db(101.325 * ratio, 70 * ratio)
    assert thin[10:26] == pytest.approx(ratio * usual[12:28], rel=1e-3)


def test_a_noticed_sounds_priority_keeps_it_in_memory(engine):
    sounds = limen.Sounds(
        [(5, 0, 0), (0, 5, 0)], "shout", start=[0, 5], duration=1, priority=[0, 2]
    )
    heard = engine.localize(limen.Agents(EYE, notice_margin=[10, 100]), sounds)
    assert list(heard.priority) == [0, 2, 0, 0]
    state = engine.remember(heard, 0).state
    kept = [engine.remember(None, time, state) for time in (29, 31, 89, 91)]
    assert [len(it) for it in kept] == [4, 1, 1, 0]
    assert (kept[2].agent[0], kept[2].subject[0]) == (0, 1)


def test_a_recognised_entitys_priority_keeps_it_in_a_ticks_memory(engine):
    people = limen.Entities([(9, 0, 0), (9, 1, 0)], id=[7, 8], priority=[0, 1])
    story = Story(engine, 15, 4, entities=lambda time: people if time < 3 else None, retention=5)
    gone = story.events("subject", "time")[-2:]
    assert story.events()[-2:] == ["forgotten"] * 2
    assert np.ravel(gone) == pytest.approx([7, 3 + 5, 8, 3 + 10], abs=0.3)


@IN_BOTH_UNITS
def test_it_is_the_tellers_share_range_that_counts(frame):
    def events(teller_m, hearer_m):
        places = in_frame(frame, [EYE, (-40, 0, 1.65)])
        ahead = in_frame(frame, [(1, 0, 0), (-1, 0, 0)])
        story = Story(
            limen.Engine(frame),
            3,
            5,
            agents=limen.Agents(places, ahead, gaze=ahead, id=[1, 2], team="red"),
            entities=limen.Entities(in_frame(frame, (9, 0, 0)), id=7),
            tasks=limen.Tasks([1, 2], share_range=np.array([teller_m, hearer_m]) * unit(frame)),
        )
        return story.events("kind", "level", agent=2)

    assert events(41, 0) == [("told", 1), ("told", 3)]
    assert events(39, 100) == events(0, 100) == []


@IN_BOTH_UNITS
def test_eye_height_decides_what_is_in_the_way(frame):
    # The eyes are 1.65 m up. The crate is on the ground for one who stands, but is below the feet
    # of a small walker on a ledge.
    agents = limen.Agents(in_frame(frame, EYE), id=[1, 2])
    crate = limen.Entities(in_frame(frame, (2, 0, 0)), np.array([1, 1, 0.9]) * unit(frame))
    tasks = limen.Tasks(
        [1, 2], goal=in_frame(frame, (10, 0, 0)), eye_height=[None, 0.6 * unit(frame)]
    )
    step = limen.Engine(frame).steer(agents, crate, tasks=tasks, time=0)
    assert list(step.observations.agent) == [1]
    assert step.direction[0, 0] < 0.99 < step.direction[1, 0]


@IN_BOTH_UNITS
def test_speed_is_that_of_the_velocity(frame):
    tasks = limen.Tasks([0, 1], goal=in_frame(frame, (0, 50, 0)), speed=[None, 4 * unit(frame)])
    agents = limen.Agents(in_frame(frame, EYE), in_frame(frame, (0, 1, 0)), id=[0, 1])
    velocity = limen.Engine(frame).steer(agents, tasks=tasks, time=0).velocity
    assert velocity == pytest.approx(in_frame(frame, [(0, 1.4, 0), (0, 4, 0)]), abs=1e-6)


@IN_BOTH_UNITS
def test_memory_keeps_every_column_of_a_percept(frame):
    given = {
        "sensor": ["sight", "hearing"],
        "level": [2, 0],
        "team": ["red", ""],
        "sound_level": [0, 62.5],
        "velocity": in_frame(frame, [(1, 2, 0), (0, 0, 0)]),
        "uncertainty": np.array([0.5, 4]) * unit(frame),
    }
    engine = limen.Engine(frame)
    memory = engine.remember(limen.Percepts(1, 7, (0, 0, 0), **given), 0)
    for name, values in given.items():
        assert memory[name].tolist() == np.asarray(values).tolist(), name
    later = engine.remember(None, 2, memory.state)
    assert later.predicted[0] == pytest.approx(in_frame(frame, (2, 4, 0)))


def test_the_limit_on_reflections_ends_an_auralization():
    room, ends = blocks(((0, 5), (0, 4), (0, 3))), ((1, 1, 1), (3, 2, 1))
    strict = limen.Engine(limits=limen.Limits(reflections=1000))
    assert len(strict.auralize(room, *ends, order=1).arrivals) == 7
    with pytest.raises(limen.LimitExceeded, match="limit `reflections`"):
        strict.auralize(room, *ends, "rays")


REQUIRED = {
    limen.Agents: {"position": EYE},
    limen.Entities: {"position": EYE},
    limen.Sounds: {"position": EYE, "spectrum": 60},
    limen.Boxes: {"center": EYE},
    limen.Volumes: {"center": EYE},
    limen.Lights: {"position": EYE},
    limen.Percepts: {"agent": 1, "subject": 2, "position": EYE},
    limen.Tasks: {"agent": 1},
    limen.Exposures: {"agent": 1, "entity": 2, "exposure": 0.5},
    limen.Losses: {"agent": 1, "sound": 2, "loss": 3},
}


@pytest.mark.parametrize("table", REQUIRED, ids=lambda table: table.__name__)
def test_none_in_a_row_is_the_default_unless_the_column_is_required(table):
    given = {name: [value] * 2 for name, value in REQUIRED[table].items()}
    for name in inspect.signature(table).parameters:
        if name in given:
            with pytest.raises(limen.InvalidInput, match=rf"\[1\]\.{name}: is required"):
                table(**given | {name: iter([given[name][0], None])})
        else:
            for blank in ([None, None], [None], np.array([None, None])):
                assert repr(table(**given, **{name: blank})[name]) == repr(table(**given)[name])


def test_none_mixes_with_values():
    agents = limen.Agents(
        EYE, id=[None, 9], distance_ratio=[None, 1], sex=["male", None], velocity=[None, (1, 2, 3)]
    )
    assert (agents.id.tolist(), agents["sex"].tolist()) == ([0, 9], ["male", "average"])
    assert agents["distance_ratio"].tolist() == [0.7, 1]
    assert agents["velocity"].tolist() == [[0, 0, 0], [1, 2, 3]]
    assert limen.Lights(EYE, id=[5, None])["id"].tolist() == [5, -3]
    assert limen.Engine().categorize([[0.1], [0.2]], agent=[None, 4]).agent.tolist() == [0, 4]
    with pytest.raises(limen.InvalidInput, match="id"):
        limen.Engine().perceive(agents, None, time=0)

    tasks = limen.Tasks([0, 1], places=[None, (1, 2, 3)], groups=[[7, 8], None], subjects=[None, 4])
    assert [it.tolist() for it in tasks["places"]] == [[], [[1, 2, 3]]]
    assert tasks["groups"].tolist() == [[[7, 8]], []]
    assert [it.tolist() for it in tasks["subjects"]] == [[], [4]]


def test_none_among_a_scenes_materials_is_concrete(engine):
    mesh = block_mesh(((2, 2.2), (-50, 50), (-50, 50)))
    pair = limen.Agents(EYE), limen.Sounds((4, 0, 1), 120)
    assert_same(*(engine.hear(*pair, limen.Scene(*mesh, [it] * 12)) for it in (None, "concrete")))


def test_a_bearing_says_what_hear_says_of_masking(engine):
    sounds = limen.Sounds([(2, 0, 1), (0, 9, 1)], [100, 30], id=[4, 5])
    heard, placed = (
        it(limen.Agents(EYE), sounds, explain=True) for it in (engine.hear, engine.localize)
    )
    assert placed.why() == ["above the masked threshold", "masked by sound 4"]
    assert placed.snr == pytest.approx([82.6, -82.6], abs=0.3)
    for name in ("snr", "level", "masker"):
        assert placed[name].tolist() == heard[name].tolist()
