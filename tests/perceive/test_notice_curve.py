"""A designer's curve sets how long noticing takes, and the meter can be read as it drains."""

import numpy as np
import pytest

import limen
from tests.perceive.story import STARING, Story, person, toward
from tests.support import EYE, FRAMES, in_frame, unit

CURVE = np.array([(2, 0.3), (12, 1.5), (40, 6)])
TASK = limen.Tasks(1, notice_curve=CURVE)
RATE = 20


def seconds_to_notice(engine, thing, tasks=TASK, agents=STARING, rate=RATE, **script):
    story = Story(
        engine, 20, rate, predictable=True, events_only=True,
        agents=agents, entities=thing, tasks=tasks, **script,
    )  # fmt: skip
    return [*story.times_of("noticed"), np.inf][0]


def looking_at(distance):
    return limen.Agents(EYE, id=1, gaze=(distance, 0, 0.9 - EYE[2]))


@pytest.mark.parametrize(
    ("distance", "seconds"), [(1.5, 0.225), *CURVE, (7, 0.9), (26, 3.75), (68, 10.5)]
)
def test_a_default_person_by_day_takes_the_curves_time(engine, distance, seconds):
    found = seconds_to_notice(engine, person((distance, 0, 0)), agents=looking_at(distance))
    assert found == pytest.approx(seconds, rel=0.03)


@pytest.mark.parametrize("rate", [5, 60])
@pytest.mark.parametrize("refresh", [0, 0.2])
def test_the_time_does_not_depend_on_the_rate_of_sensing(engine, rate, refresh):
    guard = limen.Agents(EYE, id=1, gaze=(1, 0, 0), refresh=refresh)
    found = seconds_to_notice(engine, person((12, 0, 0)), agents=guard, rate=rate)
    assert found == pytest.approx(1.5, rel=0.03)


@pytest.mark.parametrize("frame", FRAMES)
def test_the_distances_are_in_the_callers_unit(frame):
    guard = limen.Agents(in_frame(frame, EYE), id=1, gaze=in_frame(frame, (1, 0, 0)))
    task = limen.Tasks(1, notice_curve=CURVE * (unit(frame), 1))
    thief = person(in_frame(frame, (12, 0, 0)))
    found = seconds_to_notice(limen.Engine(frame=frame), thief, task, guard)
    assert found == pytest.approx(1.5, rel=0.03)


def test_what_is_less_plain_takes_longer_and_what_is_plainer_takes_less(engine):
    def at_12_m(azimuth=0, environment=None, **columns):
        return seconds_to_notice(
            engine, person(toward(azimuth, 12), **columns), environment=environment
        )

    dusk, night = (at_12_m(environment=limen.Environment(it)) for it in (10, 1))
    assert at_12_m(size=(4, 2, 2)) < 0.7 * at_12_m()
    assert at_12_m() < dusk < night < 20
    assert at_12_m() < at_12_m(size=(0.5, 0.5, 0.9)) < 20
    assert at_12_m() < at_12_m(5) < at_12_m(10) < at_12_m(20) < 20


@pytest.mark.parametrize("refresh", [0, 0.2])
@pytest.mark.parametrize("speed", [0, 1.4])
def test_an_inkling_at_the_side_draws_a_look_unless_nothing_distracts(engine, refresh, speed):
    def seconds(distractibility):
        task = limen.Tasks(1, notice_curve=CURVE, distractibility=distractibility)
        guard = limen.Agents(EYE, id=1, refresh=refresh)

        def thief(time):
            return person(
                toward(60 - np.degrees(speed * time / 60), 8), velocity=toward(-30, speed)
            )

        return seconds_to_notice(engine, thief, task, guard)

    assert 2 < seconds(1) < 9


def test_a_curve_makes_nothing_visible(engine):
    at_once = limen.Tasks(1, notice_curve=[(1e6, 0)])
    dark = limen.Environment(1e-5)
    assert seconds_to_notice(engine, person((500, 0, 0)), at_once) == 0
    assert seconds_to_notice(engine, person((500, 0, 0)), at_once, environment=dark) == np.inf


@pytest.mark.parametrize(
    ("curve", "words"),
    [
        ([(5, 1), (5, 2)], r"tasks\[0\].notice_curve\[1\]: distances must rise"),
        ([(5, 2), (9, 1)], r"notice_curve\[1\]: seconds must not fall"),
        ([(0, 1)], r"notice_curve\[0\].distance"),
        ([(1, -1)], r"notice_curve\[0\].seconds"),
        ([(1, 2, 3)], "notice_curve"),
    ],
)
def test_a_wrong_curve_is_named(engine, curve, words):
    with pytest.raises(limen.InvalidInput, match=words):
        engine.perceive(STARING, None, tasks=limen.Tasks(1, notice_curve=curve), time=0)


def meters(engine, shows, seconds, tasks=TASK, **options):
    thief = person((12, 0, 0))
    story = Story(
        engine, seconds, RATE, predictable=True, agents=STARING, tasks=tasks,
        entities=lambda time: thief if shows(time) else None, **options,
    )  # fmt: skip
    return story, lambda time: story.at(time).awareness.awareness.sum()


def test_the_meter_fills_and_drains_while_the_thing_hides(engine):
    story, meter = meters(engine, lambda time: time < 1.2, 7)
    assert [meter(it) for it in (0.3, 0.75, 1.15)] == pytest.approx([0.2, 0.5, 0.77], abs=0.02)
    assert meter(2) - meter(3) == pytest.approx(0.2)
    assert not len(story.at(2).seen)
    assert not len(story.at(7).awareness)
    assert story.events() == []


def test_one_who_was_lost_a_moment_ago_is_found_again_sooner(engine):
    story, meter = meters(engine, lambda time: not 2 < time < 4, 6)
    assert meter(2.9) == 1
    assert meter(3.95) == pytest.approx(0.81, abs=0.02)
    assert story.times_of("noticed") == pytest.approx([1.5, 4.3], abs=0.06)


@pytest.mark.parametrize("refresh", [0, 0.3])
def test_the_meters_come_with_the_events_where_they_are_asked_for(engine, refresh):
    guard = limen.Agents(EYE, id=1, gaze=(1, 0, 0), refresh=refresh)
    task = limen.Tasks(1, notice_curve=CURVE, suspicious=True)
    script = {"agents": guard, "entities": person((12, 0, 0)), "tasks": task}
    whole, bare, metered = (
        Story(engine, 1, RATE, **script, **options)
        for options in ({}, {"events_only": True}, {"events_only": True, "with_meters": True})
    )
    assert all(len(tick.awareness) == 1 for tick in whole.ticks[7:])
    for table, column in (("awareness", "awareness"), ("suspicion", "level")):
        assert list(metered.column(table, column)) == list(whole.column(table, column))
        assert not len(bare.column(table, column))
    assert not len(metered.column("seen", "entity"))


@pytest.mark.parametrize(
    ("azimuth", "lux", "speed", "distance"),
    [
        *[(0, 10_000, 1.4, 6), (0, 100, 0, 20), (0, 1, 0, 63), (0, 0.2, 0, 154)],
        *[(5, 10_000, 0, 25), (20, 10_000, 0, 98), (60, 10_000, 0, 316)],
    ],
)
def test_the_distances_that_the_guide_gives(engine, azimuth, lux, speed, distance):
    thief, task = (
        person(toward(azimuth, 12), velocity=(0, speed, 0)),
        limen.Tasks(1, notice_curve=[(100, 1)]),
    )
    found = seconds_to_notice(engine, thief, task, environment=limen.Environment(lux))
    assert 100 * found == pytest.approx(distance, abs=0.5)
