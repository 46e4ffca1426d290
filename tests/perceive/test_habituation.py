"""What is known takes nothing from what is new, and raises no more events while it is unchanged."""

import numpy as np
import pytest

import limen
from tests.perceive.story import STARING, Story, person, toward
from tests.support import EYE, blocks

COUNT = 40


def known(time, how):
    places = np.array([toward(bearing, 6 + n % 5) for n, bearing in enumerate(range(-40, 40, 2))])
    if how == "pacing":
        places[:, 1] += np.sin(time)
    columns = {"priority": 3} if how == "important" else {}
    return places, {"kind": "spy", "contrast": 2} | columns


def with_newcomer(how, count, from_s):
    def entities(time):
        places, columns = known(time, how)
        everyone = limen.Entities([*places[:count], (60, 4, 0)], id=[*range(count), 99], **columns)
        return everyone if time >= from_s else everyone[:count]

    return entities


def times_of(story, kind, subject):
    return [at for *it, at in story.events("kind", "subject", "time") if it == [kind, subject]]


@pytest.mark.parametrize(("capacity", "count"), [(2, 12), (16, 40)])
@pytest.mark.parametrize("how", ["still", "pacing", "important", "wanted"])
def test_a_newcomer_is_not_starved_by_what_is_known(engine, how, capacity, count):
    task = limen.Tasks(1, attention_capacity=capacity, want_within=20 if how == "wanted" else None)
    script = {"agents": STARING, "tasks": task, "predictable": True}
    story = Story(engine, 41, 10, entities=with_newcomer(how, count, 40), **script)
    alone = Story(engine, 1, 10, entities=person((60, 4, 0), contrast=2), **script)
    assert times_of(story, "noticed", 99) == pytest.approx(
        [40 + alone.times_of("noticed")[0]], abs=0.11
    )
    assert max(len(tick.seen) + len(tick.groups) for tick in story.ticks) == capacity


def test_hundreds_of_known_lamps_do_not_starve_a_newcomer(engine):
    places = np.random.default_rng(0).uniform((4, -30, 2), (40, 30, 3), (700, 3))
    story = Story(
        engine, 101, 5, agents=STARING, predictable=True, events_only=True,
        environment=limen.Environment(1, lights=limen.Lights(places, 20, id=range(100, 800))),
        entities=lambda time: person((50, 8, 0), illuminance=100) if time >= 100 else None,
    )  # fmt: skip
    assert len(story.times_of("noticed")) > 600
    assert times_of(story, "noticed", 7) == pytest.approx([100.4], abs=0.01)


@pytest.mark.parametrize("change", ["moves", "kind", "attribute"])
def test_a_change_in_the_scenery_gets_attention_back(engine, change):
    def entities(time):
        places, _ = known(time, "still")
        late = (np.arange(COUNT) == 4) & (time >= 30)
        places[late & (change == "moves"), 0] += time - 30
        return limen.Entities(
            places,
            id=range(COUNT),
            kind=np.where(late & (change == "kind"), "man", "statue").tolist(),
            attributes=[
                {"eyes": "open" if it and change == "attribute" else "shut"} for it in late
            ],
        )

    story = Story(engine, 32, 10, agents=STARING, entities=entities, predictable=True)
    assert [it for it in story.events("subject", "time") if 15 < it[1] < 30] == []
    assert 4 not in story.at(29).seen.entity
    assert story.at(31.5).seen.level[story.at(31.5).seen.entity == 4] == [3]


def test_walkers_who_stay_in_view_are_noticed_once_though_attention_cannot_hold_them_all(engine):
    def walkers(time):
        return limen.Entities(known(time, "pacing")[0][:24], id=range(24))

    story = Story(engine, 30, 10, agents=STARING, entities=walkers, predictable=True)
    assert (len(story.times_of("noticed")), story.times_of("lost")) == (24, [])
    assert len(story.at(30).seen) < 16


def sweeping(time):
    return limen.Agents(EYE, id=1, gaze=toward(45 * time))


def test_what_the_gaze_keeps_passing_over_stops_raising_events(engine):
    story = Story(engine, 80, 10, agents=sweeping, entities=person((10, 0, 0)), predictable=True)
    assert len(story.times_of("noticed")) == 2 == len(story.times_of("lost")) + 1
    assert max(story.events("time")) < 10
    assert [list(story.at(time).seen.level) for time in (76, 80)] == [[], [3]]


@pytest.mark.parametrize("exempt", [{"priority": 1}, {}], ids=["a priority", "a task's subject"])
def test_what_matters_is_lost_whenever_it_is_out_of_sight(engine, exempt):
    story = Story(
        engine, 40, 10, agents=sweeping, entities=person((10, 0, 0), **exempt), predictable=True,
        tasks=limen.Tasks(1, subjects=[] if exempt else [7]),
    )  # fmt: skip
    assert len(story.times_of("lost")) == 5


def test_walking_past_a_pillar_does_not_lose_the_lamp_behind_it(engine):
    def guard(time):
        return limen.Agents((0, 3 * np.sin(time / 2), 1.65), id=1, gaze=(1, 0, 0))

    story = Story(
        engine, 60, 10, agents=guard, scene=blocks(((2, 3), (-1, 1), (0, 4))), predictable=True,
        environment=limen.Environment(0.1, lights=limen.Lights((10, 0, 2), id=5)),
    )  # fmt: skip
    assert 0.3 < np.mean([len(tick.seen) for tick in story.ticks]) < 0.8
    assert max(story.times_of("noticed") + story.times_of("lost")) < 10


@pytest.mark.parametrize("end", ["gone", "a door shuts", "the dark"])
def test_a_habituated_thing_is_lost_when_it_fails_to_show(engine, end):
    door = limen.Boxes((5, 0, 1.5), (0.1, 4, 3))
    after = {"a door shuts": limen.Environment(boxes=door), "the dark": limen.Environment(0)}
    story = Story(
        engine, 23, 10, agents=STARING,
        entities=lambda time: None if time > 20 and end == "gone" else person((10, 0, 0)),
        environment=lambda time: after.get(end) if time > 20 else None,
    )  # fmt: skip
    assert story.times_of("lost") == pytest.approx([21], abs=0.11)


def test_a_habituated_thing_that_moved_unseen_is_found_anew(engine):
    story = Story(
        engine, 28, 10, predictable=True,
        agents=lambda time: limen.Agents(EYE, id=1, gaze=toward(180 * (20 < time < 25))),
        entities=lambda time: person((10, 0, 0) if time < 22 else (12, 40, 0), kind="thief"),
    )  # fmt: skip
    late = [it[:2] for it in story.events("kind", "label", "time") if it[2] > 20]
    assert late[:2] == [("lost", "thief"), ("noticed", "")]


def test_known_things_draw_few_looks(engine):
    places = [toward(bearing, 8) for bearing in (-40, -20, 20, 40)]
    idlers, people = limen.Agents(EYE, id=range(20)), limen.Entities(places, id=range(4))
    story = Story(engine, 60, 5, agents=idlers, entities=people)
    is_on_one = story.column("gaze", "subject").reshape(-1, 20) >= 0
    assert 0.3 < is_on_one[:30].mean() < 0.8
    assert 0.01 < is_on_one[150:].mean() < 0.12


@pytest.mark.parametrize("task", [{"ignore_kind": "guard"}, {"ignore_team": ["blue", "green"]}])
def test_what_is_ignored_takes_no_attention_and_raises_no_events(engine, task):
    places = [(5, 0, 0), (6, 1, 0), (7, -1, 0)]
    people = limen.Entities(
        places, id=[1, 2, 3], kind=["guard", "guard", "thief"], team=["blue", "blue", "red"]
    )
    story = Story(
        engine, 3, 10, agents=STARING, entities=people, tasks=limen.Tasks(1, **task), explain=True
    )
    assert set(story.events("subject")) == set(story.at(3).memory.subject) == {3}
    assert list(story.at(3).seen.reason) == ["unattended", "unattended", "seen"]
    assert len(story.at(3).groups) == 0


def test_a_thing_is_ignored_only_once_made_out_and_only_while_it_is_the_same(engine):
    def walker(time):
        distance = np.interp(time, (0, 5, 10, 15), (900, 100, 100, 900))
        return person((distance, 0, 0), kind="guard" if time < 20 else "thief")

    story = Story(
        engine, 25, 10, agents=STARING, entities=walker, predictable=True,
        tasks=limen.Tasks(1, ignore_kind="guard"),
    )  # fmt: skip
    # At 900 m it cannot be told that the guard has become a thief.
    assert story.events("kind", "label") == [("noticed", ""), ("lost", ""), ("forgotten", "")]

    def unmasked(time):
        return person((20, 0, 0), kind="guard" if time < 2 else "thief")

    story = Story(engine, 3, 10, entities=unmasked, tasks=limen.Tasks(1, ignore_kind="guard"))
    assert story.times_of("noticed") == pytest.approx([2], abs=0.15)


def test_what_is_ignored_is_still_steered_round(engine):
    mate = person((2, 0, 0), kind="guard")
    task = limen.Tasks(1, goal=(9, 0, 0), ignore_kind="guard")
    assert list(engine.perceive(STARING, mate, time=0, tasks=task).observations.entity) == [7]


@pytest.mark.parametrize(
    ("distance", "gap", "groups"), [(6, 2, 1), (6, 5, 0), (900, 300, 1), (2000, 700, 0)]
)
def test_by_default_things_group_by_how_near_they_look(engine, distance, gap, groups):
    pair = limen.Entities([(distance, side * gap / 2, 0) for side in (-1, 1)], (9, 1, 9), id=[1, 2])
    assert len(engine.perceive(STARING, pair, time=0, predictable=True).groups) == groups
