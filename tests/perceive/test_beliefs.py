"""Agents change their minds when the world changes, and only by what they could tell."""

import numpy as np
import pytest

import limen
from tests.perceive.story import GUARD, STARING, Story, person
from tests.support import EYE, assert_same, blocks

ARMED = {"kind": "intruder", "team": "red", "attributes": {"weapon": "rifle"}, "priority": 2}
DOOR = limen.Boxes((3, 0, 1.5), (0.1, 40, 3))


def watch(engine, seconds, entities, **script):
    script = {"agents": STARING, "predictable": True} | script
    return Story(engine, seconds, 10, entities=entities, **script)


def changes(story):
    events = story.events("kind", "attribute", "value")
    return {name: value for kind, name, value in events if kind == "attribute_changed"}


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ({"kind": "corpse"}, {"kind": "corpse"}),
        ({"team": "blue"}, {"team": "blue"}),
        ({"attributes": {}}, {"weapon": ""}),
        ({"attributes": {"weapon": "rifle", "hands": "up"}}, {"hands": "up"}),
        ({}, {}),
    ],
)
def test_a_good_look_replaces_what_was_believed(engine, after, expected):
    now = ARMED | after
    story = watch(engine, 4, lambda time: person((9, 0, 0), **(ARMED if time < 2 else now)))
    memory = story.at(4).memory
    assert changes(story) == expected
    assert story.times_of("attribute_changed") == [2] * len(expected)
    assert [memory[it][0] for it in ("kind", "team", "attributes")] == [*now.values()][:3]


def test_a_poor_look_unlearns_nothing(engine):
    story = watch(
        engine, 12, lambda time: person((min(10 + 100 * time, 900), 0, 0), **ARMED),
        tasks=limen.Tasks(1, notice_time=0.1),
    )  # fmt: skip
    tick = story.at(12)
    assert (tick.seen.level[0], tick.memory.team[0], changes(story)) == (1, "red", {})


def test_remember_replaces_by_sightings_and_adds_by_percepts(engine):
    state = engine.remember(engine.see(GUARD, person((9, 0, 0), **ARMED)), 0).state
    looked = engine.remember(engine.see(GUARD, person((9, 0, 0), kind="monk")), 1, state)
    assert (looked.team[0], looked.attributes[0], looked.priority[0]) == ("", {}, 0)
    added = engine.remember(limen.Percepts(1, 7, (9, 0, 0), kind="monk", level=3), 1, state)
    assert (added.kind[0], added.team[0], added.priority[0]) == ("monk", "red", 2)


def comes_back(place, **columns):
    """It is seen until 2 s, a door is shut until 6 s, and it is then at `place`."""
    return {
        "entities": lambda it: person((9, 0, 0), **ARMED) if it < 4 else person(place, **columns),
        "environment": lambda it: limen.Environment(boxes=DOOR) if 2 < it < 6 else None,
    }


def test_an_id_carries_nothing_onto_what_cannot_be_told_to_be_the_same(engine):
    same = watch(engine, 12, **comes_back((900, 0, 0), **ARMED))
    other = watch(engine, 12, **comes_back((900, 0, 0), kind="monk"))
    for table in ("events", "memory", "seen"):
        for a, b in zip(same.ticks, other.ticks, strict=True):
            assert_same(getattr(a, table), getattr(b, table))
    memory = same.at(12).memory
    assert (len(memory), memory.kind[0], memory.priority[0], memory.level[0]) == (1, "", 0, 1)


def test_a_thing_that_is_where_it_was_expected_is_the_same(engine):
    story = watch(engine, 8, **comes_back((9.5, 0, 0), **ARMED | {"kind": "corpse"}))
    assert [it for it in story.events("kind", "label") if it[0] == "noticed"][1][1] == "intruder"
    assert changes(story) == {"kind": "corpse"}


def test_recognising_a_thing_brings_back_what_was_known_of_it(engine):
    story = watch(engine, 12, **comes_back((400, 0, 0), **ARMED))
    assert story.events("level", "label")[-2:] == [(1, ""), (2, "intruder")]
    assert (story.at(12).memory.team[0], changes(story)) == ("red", {})


def test_a_disguise_works_and_the_old_belief_outlives_the_stranger(engine):
    def entities(time):
        if time < 2:
            return person((9, 0, 0), **ARMED)
        return person((20, 5, 0), kind="monk") if 5 < time < 8 else None

    story = watch(engine, 95, entities)
    believed = [list(story.at(time).memory.kind) for time in (4, 7, 37, 39, 95)]
    assert believed == [["intruder"], ["monk"], ["monk"], ["intruder"], []]
    assert (changes(story), story.times_of("forgotten")) == ({}, pytest.approx([91.9]))


@pytest.mark.parametrize(
    ("later", "is_weakened"),
    [
        ({}, True),
        ({"environment": limen.Environment(boxes=DOOR)}, False),
        ({"environment": limen.Environment(1e-5)}, False),
        ({"environment": limen.Environment(1e-5, lights=limen.Lights((8, 0, 3), id=1))}, True),
        ({"scene": blocks(((3, 3.2), (-9, 9), (0, 3)))}, False),
        ({"agents": limen.Agents(EYE, id=1, gaze=(-1, 0, 0))}, False),
        ({"agents": limen.Agents((-5000, 0, 1.65), id=1)}, False),
    ],
    ids=["in plain view", "door", "dark", "lamplight", "wall", "back turned", "far off"],
)
def test_only_a_place_that_is_seen_empty_weakens_the_belief(engine, later, is_weakened):
    seen = watch(engine, 1, person((9, 0, 0), kind="statue"))
    memory = watch(engine, 3, None, start=1, state=seen.session.state, **later).at(4).memory
    assert memory.precision[memory.subject == 7] == pytest.approx(
        [0.05 if is_weakened else 0.5], rel=0.01
    )


@pytest.mark.parametrize("rate", [1, 10, 60])
@pytest.mark.parametrize("speed", [0, 1.4, 90])
def test_motion_is_seen_from_successive_positions(engine, rate, speed):
    story = Story(
        engine, 4, rate, agents=STARING, predictable=True,
        entities=lambda time: person((400, speed * (time - 4), 0), size=(9, 9, 9)),
    )  # fmt: skip
    assert story.at(4).memory.velocity[0] == pytest.approx((0, speed, 0))


def test_a_jump_is_no_velocity(engine):
    story = watch(engine, 4, lambda time: person((20, 0 if time < 2 else 15, 0)))
    assert not story.column("memory", "velocity").any()


@pytest.mark.parametrize(
    ("obstacle", "stop"),
    [
        ({"scene": blocks(((0, 50), (6, 6.3), (0, 4)))}, 5.7),
        ({"environment": limen.Environment(boxes=limen.Boxes((10, 8.1, 1), (3, 0.2, 2)))}, 7.7),
        ({"scene": blocks(((0, 50), (6, 6.3), (0, 0.2)))}, 27),
    ],
    ids=["wall", "door", "kerb"],
)
def test_a_prediction_stops_at_a_wall(engine, obstacle, stop):
    story = watch(
        engine, 9, lambda it: person((10, 5 * it - 10, 0)) if it < 2.45 else None, **obstacle
    )
    assert story.at(3).memory.predicted[0] == pytest.approx((10, 5, 0))
    assert story.at(9).memory.predicted[0] == pytest.approx((10, stop, 0), abs=1e-3)


def test_forget_leaves_no_trace_of_one_entity_and_all_else(engine):
    pair = limen.Agents([EYE, (0, -9, 1.65)], [(1, 0, 0), (-1, 0, 0)], id=[1, 2], team="a")
    both = limen.Entities([(9, 0, 0), (9, 3, 0)], id=[7, 8], kind="thief")
    script = {"agents": pair, "tasks": limen.Tasks([1, 2], ["track", "idle"], subjects=7)}
    shot = limen.Sounds((0, 90, 0), "rifle", id=7, start=0.5)
    saved = watch(engine, 2.5, both, sounds=shot, **script).session.state
    state = engine.edit_state(saved, forget=[7])

    gone = watch(engine, 3, both[1], start=2.5, state=state, **script)
    sights = gone.column("events", "sensor") == "sight"
    assert 7 not in [*gone.column("events", "subject")[sights], *gone.column("gaze", "subject")]
    memory = gone.at(5.5).memory
    assert set(zip(memory.subject, memory.sensor, strict=True)) == {(7, "hearing"), (8, "sight")}
    again = watch(engine, 3, both, start=2.5, state=state, **script)
    assert again.events("kind", "subject", "label")[0] == ("noticed", 7, "")
    assert np.all(again.column("events", "kind") != "lost")
