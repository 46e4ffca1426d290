"""An agent with a refresh looks less often, and still misses nothing that cannot wait."""

import numpy as np
import pytest

import limen
from bench.castle import Castle
from bench.crowd import Crowd
from bench.refresh import price
from tests.perceive.story import Story, angle, person, toward
from tests.support import EYE, assert_same, blocks, shared

RATE = 60
IDS = np.arange(24)
NIGHT = {"illuminance": 0.002, "ambient": "rural_night"}


def watchers(refresh, **traits):
    """All in one place, so that each phase is tried."""
    return limen.Agents(EYE, id=IDS, refresh=refresh, **{"gaze": (1, 0, 0)} | traits)


def first_ticks(story, kind, subject):
    """For each watcher, the tick that first reports such an event."""
    found = np.full(len(IDS), np.inf)
    for n, tick in reversed(list(enumerate(story.ticks))):
        events = tick.events
        found[events.agent[(events.kind == kind) & (events.subject == subject)]] = n
    return found


def both(engine, kind, subject, seconds=2, refresh=0.2, traits=None, **script):
    stories = (
        Story(engine, seconds, RATE, agents=watchers(it, **traits or {}), **script)
        for it in (0, refresh)
    )
    return [first_ticks(story, kind, subject) for story in stories]


@pytest.mark.parametrize(("refresh", "rate"), [(0.2, 60), (0.5, 30), (0.2, 7)])
def test_each_agent_looks_once_in_its_refresh_and_the_looks_are_spread(engine, refresh, rate):
    story = Story(engine, 10, rate, agents=watchers(refresh), entities=person((9, 0, 0)))
    looks = np.array([tick.work.looks for tick in story.ticks[1:]])
    assert story.ticks[0].work.looks == len(IDS)
    assert looks.sum() == pytest.approx(len(IDS) * 10 / refresh, abs=len(IDS) / 2)
    assert looks.max() <= looks.mean() + 2
    for tick in story.ticks:
        assert len(tick.seen) == tick.work.looks
        assert len(tick.gaze) == len(IDS)
    assert len(story.ticks[-1].memory) == len(IDS)


@pytest.mark.parametrize("distance", [5, 100, 700])
def test_the_time_to_notice_does_not_depend_on_the_refresh_on_average(engine, distance):
    def times(refresh):
        story = Story(
            engine, 4, RATE, agents=watchers(refresh), predictable=True,
            entities=lambda time: person((distance, 0, 0)) if time >= 1 else None,
        )  # fmt: skip
        return np.array([story.times_of("noticed", agent=it)[0] for it in IDS])

    late = times(0.2) - times(0)
    assert late.mean() == pytest.approx(0, abs=0.02)
    assert 0.05 < np.abs(late).max() <= 0.11


@pytest.mark.parametrize("refresh", [0.2, 2])
@pytest.mark.parametrize("shown_s", [1 / RATE, 0.1, 9])
@pytest.mark.parametrize("distance", [0.5, 30])
def test_a_thing_with_a_priority_is_noticed_as_without_a_refresh(
    engine, refresh, shown_s, distance
):
    thief = person((distance, 0, 0), priority=1)
    exact, cheap = both(
        engine, "noticed", 7, refresh=refresh,
        entities=lambda time: thief if 0 <= time - 0.995 < shown_s else None,
    )  # fmt: skip
    assert np.isfinite(exact).all() == (distance < 1 or shown_s > 1 / RATE)
    np.testing.assert_array_equal(cheap, exact)


def test_a_hidden_thing_with_a_priority_wakes_no_one(engine):
    wall = blocks(((4, 4.2), (-9, 9), (0, 3)))
    story = Story(
        engine, 2, RATE, agents=watchers(1), entities=person((9, 0, 0), priority=1), scene=wall
    )
    assert sum(tick.work.looks for tick in story.ticks[1:]) == 2 * len(IDS)


def test_a_subject_of_the_task_is_followed_at_every_tick(engine):
    def walker(time):
        return person((10, time, 0))

    tasks = limen.Tasks(IDS, "track", subjects=7)
    exact, cheap = (
        Story(engine, 2, RATE, agents=watchers(it, gaze=None), entities=walker, tasks=tasks)
        for it in (0, 0.5)
    )
    assert_same(cheap.ticks[-1].memory, exact.ticks[-1].memory)
    assert_same(cheap.ticks[-1].gaze, exact.ticks[-1].gaze)


@pytest.mark.parametrize("duration", [0.002, 1 / RATE, 0.1, 5])
def test_a_flash_is_noticed_as_without_a_refresh(engine, duration):
    flash = limen.Lights((80, 9, 1.5), 5000, id=9, start=1.004, duration=duration)
    night = limen.Environment(**NIGHT, lights=flash)
    exact, cheap = both(engine, "noticed", 9, refresh=1, environment=night)
    assert np.isfinite(exact).all()
    np.testing.assert_array_equal(cheap, exact)


def test_what_a_hidden_flash_lights_up_is_noticed_as_without_a_refresh(engine):
    flash = limen.Lights((38, 0, 3), 5000, id=9, start=1.004, duration=0.2, hidden=True)
    night = limen.Environment(1e-5, lights=flash)
    exact, cheap = both(
        engine, "noticed", 7, refresh=1, environment=night, entities=person((40, 0, 0))
    )
    assert ((exact > 60) & (exact < 75)).all()
    np.testing.assert_array_equal(cheap, exact)


def test_a_faint_flare_counts_for_all_the_time_that_it_burns(engine):
    flare = limen.Lights((2500, 0, 50), 3, id=9, start=0.2, duration=60)
    script = {"environment": limen.Environment(0.1, lights=flare), "predictable": True}
    exact, cheap = both(engine, "noticed", 9, seconds=4, **script)
    assert (exact > RATE).all()
    assert ((cheap >= exact) & (cheap <= exact + 0.2 * RATE)).all()


@pytest.mark.parametrize("sound", ["footstep", "rifle"])
@pytest.mark.parametrize("duration", [None, 3])
def test_a_finite_sound_is_heard_at_the_tick_at_which_it_arrives(engine, sound, duration):
    place = (-4 if sound == "footstep" else -300, 1, 0)
    made = limen.Sounds(place, sound, id=5, start=0.5, duration=duration)
    script = {"environment": limen.Environment(**NIGHT), "sounds": made}
    exact, cheap = both(engine, "heard", 5, refresh=2, **script)
    assert np.isfinite(exact).all()
    np.testing.assert_array_equal(cheap, exact)


def test_a_shot_from_behind_turns_the_head_at_once(engine):
    shot = limen.Sounds(toward(120, 50), "rifle", id=1, start=1)
    for refresh in (0, 3):
        agents = watchers(refresh, gaze=None)
        story = Story(engine, 2, RATE, agents=agents, sounds=shot, predictable=True)
        assert (angle(story.at(1.3).gaze.head, toward(120)) > 80).all()
        assert (angle(story.at(2).gaze.eye, toward(120)) < 5).all()


def test_a_crowd_of_steps_that_are_each_inaudible_is_heard(engine):
    random = np.random.default_rng(0)
    places = random.uniform((45, -9, 0), (50, 9, 0), (500, 3))
    steps = limen.Sounds(places, "footstep", id=range(500), start=random.uniform(0, 1, 500))
    night = limen.Environment(**NIGHT)
    assert engine.hear(limen.Agents(EYE), steps[0], None, night, explain=True).margin[0] < -5
    for refresh in (0, 0.2):
        guard = limen.Agents(EYE, id=1, refresh=refresh)
        story = Story(engine, 1.5, 30, agents=guard, sounds=steps, environment=night)
        assert 2 <= len(story.times_of("heard")) <= 6


ROOMS = blocks(
    ((-8, 8), (-5, 5), (-0.3, 0)), ((-8, 8), (-5, 5), (3, 3.3)),
    ((-8.3, -8), (-5, 5), (0, 3)), ((8, 8.3), (-5, 5), (0, 3)),
    ((-8, 8), (-5.3, -5), (0, 3)), ((-8, 8), (5, 5.3), (0, 3)),
    ((2, 2.3), (-5, 2), (0, 3)), ((2, 2.3), (3, 5), (0, 3)), ((2, 2.3), (2, 3), (2, 3)),
)  # fmt: skip


@pytest.mark.parametrize("change", ["door", "level", "place", "ambient", "ears", "loss", "start"])
def test_a_steady_sound_is_heard_within_two_refreshes_of_whatever_reveals_it(engine, change):
    def now(name, before, after):
        return lambda time: before if name == change and time < 1 else after

    def environment(time):
        door = limen.Boxes((2.15, now("door", 2.5, 4)(time), 1), (0.35, 1.1, 2.1))
        return limen.Environment(ambient=now("ambient", 70, 20)(time), boxes=door)

    def hum(time):
        place, level = now("place", (6, -3, -9), (6, -3, 1))(time), now("level", 0, 45)(time)
        return now("start", None, limen.Sounds(place, level, id=5))(time)

    for refresh in (0, 0.2):
        story = Story(
            engine, 2, 30, scene=ROOMS, environment=environment, sounds=hum,
            agents=now("ears", watchers(refresh, hearing_gain=-60), watchers(refresh)),
            losses=now("loss", limen.Losses(IDS, 5, 60), None),
        )  # fmt: skip
        heard = first_ticks(story, "heard", 5)
        assert ((heard >= 30) & (heard <= 31 + 2 * refresh * 30)).all()
        assert len(story.times_of("heard")) == 1


@pytest.mark.parametrize("refresh", [0.2, 2])
def test_a_steady_sound_is_heard_again_only_after_a_silence(engine, refresh):
    hum = limen.Sounds((9, 0, 1), 60, id=5)
    story = Story(
        engine, 20, 10, agents=limen.Agents(EYE, id=1, refresh=refresh),
        sounds=lambda time: None if 8 < time < 14 else hum,
    )  # fmt: skip
    assert story.times_of("heard") == pytest.approx([0, 14], abs=0.1)
    assert story.ticks[-1].memory.age[0] <= refresh


def test_an_agent_with_a_goal_has_a_heading_at_every_tick_and_gets_there(engine):
    session, eyes, looks = engine.session(events_only=True, with_motion=True), np.array(EYE), 0
    pillar, task = blocks(((3, 4), (-0.6, 0.4), (0, 3))), limen.Tasks(1, goal=(8, 0, 0))
    for n in range(9 * RATE):
        agent = limen.Agents(eyes, id=1, refresh=5)
        tick = session.perceive(agent, None, time=n / RATE, scene=pillar, tasks=task)
        eyes, looks = eyes + tick.steering.velocity[0] / RATE, looks + tick.work.looks
        assert not (2.7 < eyes[0] < 4.3 and -0.9 < eyes[1] < 0.7)
    assert tick.steering.arrived[0]
    assert eyes[:2] == pytest.approx((8, 0), abs=0.3)
    assert 9 / 0.3 < looks < 9 / 0.2


def test_team_mates_are_told_within_two_refreshes_more(engine):
    def told_s(refresh):
        pair = limen.Agents(
            [EYE, (-9, 0, 1.65)],
            id=[0, 1],
            gaze=[(1, 0, 0), (-1, 0, 0)],
            team="red",
            refresh=refresh,
        )
        story = Story(engine, 3, RATE, agents=pair, entities=person((5, 0, 0)))
        return next(
            t for t, it in zip(story.times, story.ticks, strict=True) if "told" in it.events.kind
        )

    assert 0 < told_s(0.2) - told_s(0) <= 0.6


def test_a_shifted_state_and_a_changed_refresh_go_on(engine):
    world = {
        "entities": person((9, 0, 0)),
        "sounds": limen.Sounds((6, -3, 1), 60, id=5),
        "scene": ROOMS,
    }
    first = Story(engine, 1.05, 20, agents=watchers(0.4), **world)
    moved = engine.edit_state(first.session.state, shift_time=-1)
    rest = Story(
        engine, 3, 20, start=0.1, state=moved, **world,
        agents=lambda time: watchers(0 if 1 < time < 2 else 0.4),
    )  # fmt: skip
    assert first.events() == ["heard"]
    assert len(rest.column("events", "kind")) == 0


@pytest.mark.parametrize("refresh", [-1, 11, np.inf])
def test_an_impossible_refresh_is_refused_by_name(refresh):
    with pytest.raises(limen.InvalidInput, match=r"refresh.*from 0 to 10"):
        limen.Agents(EYE, refresh=refresh)


@pytest.mark.parametrize("name", ["castle", "city"])
def test_the_price_of_a_refresh_in_a_busy_scene(name, record_property):
    if name == "castle":
        shared("data/levels/zdm2.glb")
    paid = price(*((Castle(longest_s=9), 8) if name == "castle" else (Crowd(100, stepping=1), 6)))
    noticed = np.isfinite(paid.late_s)
    record_property("price", (len(paid.heard), paid.sounds, noticed.mean(), np.median(paid.late_s)))
    assert len(paid.heard) >= 5
    assert all(paid.heard)
    assert paid.sounds[1] == pytest.approx(paid.sounds[0], rel=0.15)
    assert len(noticed) > 200
    assert noticed.mean() >= 0.97
    assert 0 < np.median(paid.late_s) <= 0.15
