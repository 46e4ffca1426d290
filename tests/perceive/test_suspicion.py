"""Suspicion rises with what matters, names its cause and place, and decays."""

import numpy as np
import pytest

import limen
from tests.perceive.story import STARING, Story, person
from tests.support import EYE, blocks

RATE = 10
WARY = limen.Tasks(1, suspicious=True, notice_curve=[(10, 2)])
ALERTS = ("suspicious", "alerted", "calmed")
FAINT_DB = 41
BOTTLE = (-8, 3, 0.2)


def play(engine, seconds, rate=RATE, **script):
    script = {"agents": STARING, "tasks": WARY, "predictable": True} | script
    return Story(engine, seconds, rate, **script)


def alerts(story, *columns, agent=1):
    rows = story.events("kind", *columns or ["time"], agent=agent)
    return [it for it in rows if it[0] in ALERTS]


def peak(story, agent=1):
    return story.column("suspicion", "level")[story.column("suspicion", "agent") == agent].max()


def bottles(*starts, spectrum=75, **columns):
    return limen.Sounds(BOTTLE, spectrum, id=20, start=starts, duration=0.2, **columns)


def test_without_the_flag_there_are_no_rows_and_no_such_events(engine):
    story = play(engine, 3, tasks=None, entities=person((9, 0, 0), priority=1), sounds=bottles(1))
    assert {"noticed", "heard"} <= set(story.events())
    assert alerts(story) == []
    assert not len(story.column("suspicion", "level"))


def test_a_guard_with_nothing_to_go_on_is_calm(engine):
    row = play(engine, 1).ticks[-1].suspicion
    assert (row.level[0], row.alert[0], row.cause[0]) == (0, "calm", "none")
    assert row.subject[0] == -1


def test_an_intruder_takes_it_up_with_the_meter_and_through_both_thresholds(engine):
    story = play(engine, 3, entities=person((10, 0, 0), priority=1, kind="thief"))
    assert story.at(1).suspicion.level[0] == pytest.approx(0.5, abs=0.02)
    assert [it[0] for it in alerts(story)] == ["suspicious", "alerted"]
    assert [it[1] for it in alerts(story)] == pytest.approx([0.8, 1.6], abs=0.11)
    row = story.ticks[-1].suspicion
    assert (row.level[0], row.alert[0], row.cause[0], row.subject[0]) == (1, "alerted", "sight", 7)
    assert row.position[0] == pytest.approx((10, 0, 0))


@pytest.mark.parametrize("rate", [2, 30])
def test_it_decays_in_calm_time_at_any_rate(engine, rate):
    thief = person((3, 0, 0), priority=1)
    story = play(
        engine, 13, rate, entities=lambda time: thief if time <= 2 else None,
        tasks=limen.Tasks(1, suspicious=True, calm_time=10),
    )  # fmt: skip
    assert story.at(7).suspicion.level[0] == pytest.approx(0.5)
    assert alerts(story)[2:] == [("suspicious", pytest.approx(6)), ("calmed", pytest.approx(9.5))]
    assert story.at(13).suspicion.cause[0] == "none"


def test_the_place_is_the_last_that_was_seen_and_never_the_hidden_truth(engine):
    wall = blocks(((5, 5.2), (1, 30), (0, 3)))
    story = play(
        engine, 8, scene=wall, entities=lambda time: person((10, 1.5 * time - 3, 0), priority=1)
    )
    assert story.ticks[-1].suspicion.position[0] == pytest.approx((10, 2.3, 0), abs=0.4)


def test_a_priority_that_cannot_be_made_out_tells_nothing(engine):
    def level(priority):
        return peak(play(engine, 6, entities=person((700, 0, 0), priority=priority), tasks=task))

    task = limen.Tasks(1, suspicious=True)
    assert 0 < level(1) == level(0) < 0.4


def test_what_is_wanted_counts_as_a_priority(engine):
    task = limen.Tasks(1, suspicious=True, want_team=["thieves"])
    teams = ("thieves", "cooks")
    found = [peak(play(engine, 2, tasks=task, entities=person((6, 0, 0), team=it))) for it in teams]
    assert found == pytest.approx([1, 0.2])


def test_a_crowd_of_ordinary_people_with_their_steps_leaves_a_guard_calm(engine):
    ids = np.arange(100, 112)

    def feet(time):
        return np.c_[8 + ids % 7, 0.8 * (ids - 106) + 0.5 * time - 2, 0 * ids]

    def steps(time):
        due = (ids + round(time * RATE)) % 6 == 0
        return limen.Sounds(feet(time), "footstep", id=ids, start=time)[due] if time > 3 else None

    story = play(
        engine, 10, tasks=limen.Tasks(1, suspicious=True), sounds=steps,
        entities=lambda time: limen.Entities(feet(time), id=ids, kind="cook"),
        environment=limen.Environment(ambient="rural_night"),
    )  # fmt: skip
    assert story.events().count("noticed") == len(ids)
    assert alerts(story) == []


@pytest.mark.parametrize(
    ("team", "priority", "alert"), [("watch", 0, False), ("watch", 1, True), ("other", 0, True)]
)
@pytest.mark.parametrize("sense", ["sight", "sound"])
def test_a_colleagues_shape_and_steps_are_no_cause(engine, sense, team, priority, alert):
    def feet(time):
        return (150, 1.4 * time, 0) if sense == "sight" else (-3, 1.4 * time, 0)

    def step(time):
        sound = limen.Sounds(feet(time), "footstep", id=1, emitter=7, start=time, priority=priority)
        return sound if sense == "sound" and round(time * RATE) % 6 == 0 else None

    def agents(time):
        eyes = [EYE, np.add(feet(time), EYE)]
        return limen.Agents(eyes, id=[1, 2], body=[6, 7], gaze=(1, 0, 0), team=["watch", team])

    story = play(
        engine, 3, agents=agents, sounds=step, tasks=limen.Tasks([1, 2], suspicious=True),
        entities=lambda time: person(feet(time), velocity=(0, 1.4, 0)),
        environment=limen.Environment(1, ambient="rural_night"),
    )  # fmt: skip
    assert {"sight": "noticed", "sound": "heard"}[sense] in story.events()
    assert (peak(story) > 0.4) == (alert and (sense == "sound" or not priority))


def test_sounds_add_up_by_their_loudness_but_alert_only_with_a_priority(engine):
    faint, loud = (peak(play(engine, 2, sounds=bottles(1, spectrum=it))) for it in (FAINT_DB, 80))
    assert 0.15 < faint < 0.4 < loud < 0.7
    thrice = play(engine, 6, sounds=bottles(1, 3, 5, spectrum=FAINT_DB))
    assert 1.4 * faint < peak(thrice) < 0.7
    assert peak(play(engine, 2, sounds=bottles(1, priority=1))) > 0.9


def test_a_sound_gives_the_guessed_place_and_a_later_one_draws_the_guard_on(engine):
    sounds = limen.Sounds([BOTTLE, (4, -9, 0.2)], 80, id=[20, 21], start=[1, 4], duration=0.2)
    story = play(engine, 5, sounds=sounds, predictable=False)
    guesses = dict(story.events("subject", "position"))
    for time, id in ((3, 20), (5, 21)):
        row = story.at(time).suspicion
        assert (row.cause[0], row.subject[0]) == ("sound", id)
        assert list(row.position[0]) == guesses[id]
    assert alerts(story, "subject", "value") == [("suspicious", 20, "sound")]


def test_a_bottle_does_not_draw_a_guard_from_a_thief_in_plain_sight(engine):
    story = play(engine, 5, entities=person((10, 0, 0), priority=1), sounds=bottles(4))
    assert "heard" in story.events()
    assert set(story.column("suspicion", "cause")[1:]) == {"sight"}


def test_word_of_an_intruder_alerts_a_team_mate_but_word_of_a_cook_does_not(engine):
    def behind(**columns):
        guards = limen.Agents(
            [EYE, (-20, 0, 1.65)], id=[1, 2], gaze=[(1, 0, 0), (-1, 0, 0)], team="a"
        )
        tasks = limen.Tasks([1, 2], suspicious=True)
        return play(engine, 4, agents=guards, tasks=tasks, entities=person((6, 0, 0), **columns))

    told = behind(priority=1)
    assert alerts(told, "subject", "value", agent=2)[-1] == ("alerted", 7, "hearsay")
    assert 0.8 < peak(told, 2) < peak(told, 1)
    cook = behind(kind="cook")
    assert "told" in cook.events(agent=2)
    assert peak(cook, 2) == 0


def test_an_edited_state_moves_forgets_and_clears_it(engine):
    state = play(engine, 3, entities=person((10, 0, 0), priority=1)).session.state

    def after(**edits):
        return engine.perceive(
            STARING, None, tasks=WARY, time=3.1, state=engine.edit_state(state, **edits)
        ).suspicion

    assert after().level[0] == pytest.approx(1, abs=0.01)
    assert after(shift_origin=(5, 0, 0)).position[0] == pytest.approx((15, 0, 0))
    assert after(clear_memory=True).level[0] == 0
    assert after(forget=[7]).subject[0] != 7


@pytest.mark.parametrize(("is_hidden", "cause"), [(False, "sight"), (True, "missing")])
def test_after_a_takedown_a_colleague_finds_the_body_or_the_empty_post(engine, is_hidden, cause):
    post = (8, 0, 0)

    def agents(time):
        ahead = (-1 if 2 < time < 6 else 1, 0, 0)
        both = limen.Agents([EYE, np.add(post, EYE)], ahead, id=[1, 2], body=[6, 7], gaze=ahead)
        return both.replace(team="watch")[: 2 if time < 3 else 1]

    def victim(time):
        if time < 3:
            return person(post, kind="guard", team="watch")
        body = person(post, kind="body", team="watch", size=(1.8, 0.5, 0.3), priority=1)
        return None if is_hidden else body

    task = limen.Tasks(1, suspicious=True, expect=[7])
    story = play(engine, 8, agents=agents, entities=victim, tasks=task)
    assert story.at(5.9).suspicion.level[0] < 0.2
    row = story.ticks[-1].suspicion
    assert (row.cause[0], row.subject[0]) == (cause, 7)
    assert row.alert[0] == ("suspicious" if is_hidden else "alerted")
