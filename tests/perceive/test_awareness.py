import numpy as np
import pytest

import limen
from tests.perceive.story import GUARD, STARING, Story, angle, azimuth, person, toward
from tests.support import EYE, blocks


@pytest.mark.parametrize(
    ("distance", "least", "most"), [(0.4, 0, 0), (2, 0.02, 0.1), (100, 0.15, 0.3), (1500, 2, 3.1)]
)
def test_noticing_takes_longer_the_fainter_the_target(engine, distance, least, most):
    story = Story(engine, 4, agents=STARING, entities=person((distance, 0, 0)), predictable=True)
    assert least <= story.times_of("noticed")[0] <= most


def test_awareness_rises_evenly_and_drains_when_the_target_hides(engine):
    story = Story(
        engine,
        4,
        agents=STARING,
        predictable=True,
        entities=lambda time: None if 1.01 < time < 2 else person((1500, 0, 0), kind="spy"),
    )
    half, one, two = (story.at(time).seen for time in (0.5, 1, 2))
    assert 0.3 < one.awareness[0] == pytest.approx(2 * half.awareness[0])
    assert two.awareness[0] == pytest.approx(one.awareness[0] - 0.2, abs=0.01)
    assert (one.level[0], one.reason[0], len(story.at(1).memory)) == (0, "unnoticed", 0)


def test_a_sentry_turns_to_a_shot_then_detects_recognises_and_understands(engine, record_property):
    shooter, sentries = toward(150, 60), range(100)
    story = Story(
        engine,
        6,
        agents=limen.Agents(EYE, id=sentries),
        entities=person(shooter, kind="sniper", team="red"),
        sounds=limen.Sounds(shooter + EYE, "rifle", id=1, start=1),
    )
    found = 0
    for sentry in sentries:
        (_, _, heard_at, guess), *sightings = story.events(
            "kind", "level", "time", "position", agent=sentry
        )
        assert heard_at == pytest.approx(1 + 60 / 343.2, abs=0.002)
        assert angle(story.at(1.5).gaze.focus[sentry] - EYE, np.subtract(guess, EYE)) < 0.01
        # One that has swapped front and back looks the wrong way.
        if guess[0] < 0:
            kinds, levels, times, _ = zip(*sightings[:3], strict=True)
            assert (kinds, levels) == (("noticed", "level_changed", "level_changed"), (1, 2, 3))
            assert 1.5 < times[0] < times[1] < times[2] < 4.5
            found += 1
    record_property("found", found)
    assert 85 <= found <= 99


def test_a_level_falls_with_distance_but_not_with_a_glance_elsewhere(engine):
    def guard(time):
        return limen.Agents(EYE, id=1, gaze=toward(40 if 2 < time < 6 else 0))

    story = Story(
        engine,
        10,
        agents=guard,
        entities=lambda time: person((50 if time < 7 else 400, 0, 0)),
        predictable=True,
    )
    assert story.events("kind", "level")[3:] == [("level_changed", 2)]
    assert story.events("time")[3] == pytest.approx(8, abs=0.05)


def test_a_changed_attribute_is_reported_once_and_only_when_seen(engine):
    def door(time):
        return person(
            (10, 0, 0),
            attributes={"state": "shut" if time < 2 else "open" if time < 4.2 else "broken"},
        )

    smoke = limen.Environment(volumes=limen.Volumes((5, 0, 1), (4, 9, 9), extinction=9))
    story = Story(
        engine,
        6,
        agents=STARING,
        entities=door,
        environment=lambda time: smoke if 4 < time < 4.8 else None,
    )
    assert story.events("kind", "time", "attribute", "value")[3:] == [
        ("attribute_changed", 2, "state", "open"),
        ("attribute_changed", 4.8, "state", "broken"),
    ]


def test_a_steady_sound_is_heard_once_while_it_lasts(engine):
    engine_noise = limen.Sounds((0, 68.64, 1.65), "truck", id=2)
    story = Story(
        engine, 10, sounds=lambda time: engine_noise if 1 <= time < 4 or time >= 7 else None
    )
    assert story.times_of("heard") == pytest.approx([1.2, 7.2])
    assert [len(story.at(time).heard) for time in (1.1, 1.3, 5)] == [0, 1, 0]


def test_a_shot_masks_only_while_it_passes(engine):
    sounds = limen.Sounds(
        [(5, 0, 1.65), (0, 34.32, 1.65)],
        [limen.Spectrum.tone(500, 45), "rifle"],
        id=[1, 2],
        start=1,
    )
    story = Story(engine, 2, sounds=sounds)
    assert [list(story.at(time).heard.sound) for time in (1.05, 1.13, 1.25, 1.5)] == [
        [1],
        [2],
        [],
        [1],
    ]


@pytest.mark.parametrize(
    ("source", "fuses"), [((20, 4, 1), True), ((20, -25, 1), False), ((200, 40, 1), False)]
)
def test_a_guess_fuses_with_a_track_only_where_they_could_be_the_same(engine, source, fuses):
    # The emitter is the same each time, and must not matter.
    story = Story(
        engine, 5, agents=STARING, predictable=True,
        entities=lambda time: person((20, 0, 0)) if time < 1 else None,
        sounds=limen.Sounds(source, 90, id=3, start=4, duration=0.1, emitter=7),
    )  # fmt: skip
    before, after = story.at(4).memory, story.at(5).memory
    assert len(story.times_of("heard")) == 1
    assert list(after.subject) == ([7] if fuses else [3, 7])
    # Sight and sound are weighed by their variances, at 20 m.
    error_m = 20 * np.radians(story.column("heard", "uncertainty")[-1])
    gain = 1 / (1 + (error_m / (before.uncertainty[0] + 0.1)) ** 2) if fuses else 0
    assert azimuth(after.predicted[-1]) == pytest.approx(11.3 * gain, abs=0.2)
    assert (story.at(4.1).memory.uncertainty[-1] < before.uncertainty[0]) == fuses


def test_a_fused_sound_changes_neither_what_was_seen_nor_when(engine):
    story = Story(
        engine, 5, 10, agents=STARING, predictable=True,
        entities=lambda time: person((20, 0, 0)) if time < 1 else None,
        sounds=limen.Sounds((20, 4, 1), 90, id=3, start=4, duration=0.1),
    )  # fmt: skip
    memory, state = story.at(5).memory, story.session.state
    assert (memory.sensor[0], memory.sound[0]) == ("sight", 3)
    assert (memory.position[0].tolist(), memory.age[0]) == ([20, 0, 0], pytest.approx(4.1))
    assert [len(engine.remember(None, time, state)) for time in (30.8, 31)] == [1, 0]

    moved = engine.edit_state(state, shift_time=100, shift_origin=(0, 0, 50))
    again = engine.remember(None, 105, moved)
    assert again.predicted[0] - again.position[0] == pytest.approx(memory.predicted[0] - (20, 0, 0))
    assert again.uncertainty == pytest.approx(memory.uncertainty)


@pytest.mark.parametrize("is_steady", [False, True], ids=["footsteps", "a hum"])
def test_a_moving_sound_cannot_lead_a_stale_track_away(engine, is_steady):
    def passer_by(time):
        cue = {} if is_steady else {"start": time, "duration": 0.05}
        return limen.Sounds(toward(4 * time, 20) + EYE, 90, id=3, **cue) if time >= 2 else None

    story = Story(
        engine, 25, 2, agents=STARING, predictable=True, sounds=passer_by,
        entities=lambda time: person((20, 0, 0)) if time <= 1.5 else None,
    )  # fmt: skip
    assert story.at(5).memory.sound.tolist() == [3]
    memory = story.at(25).memory
    assert (memory.subject.tolist(), memory.sensor.tolist()) == ([3, 7], ["hearing", "sight"])
    assert memory.age == pytest.approx([0, 23.5])
    # The track lets go when its doubt reaches a third of its distance, at about 8 s.
    assert azimuth(memory.predicted) == pytest.approx([99, 30], abs=2.5)
    assert memory.position[1].tolist() == [20, 0, 0]


def test_a_listener_says_when_it_has_no_room_for_more_sounds(engine):
    volley = limen.Sounds((300, 0, 0), "rifle", id=range(300))
    assert engine.perceive(GUARD, None, volley, time=0).dropped == 44


def test_lights_follow_the_inverse_square_law_and_their_carrier_casts_no_shadow(engine):
    def lux(target, **lights):
        night = limen.Environment(0, 1e12, lights=limen.Lights(**lights))
        return engine.see(GUARD, target, environment=night, explain=True).illuminance[-1]

    both = limen.Entities(
        [(100, 20, 0), (100, 0, 0)], size=[(2, 2, 2), (0.3, 0.5, 1.8)], blocks_sight=True
    )
    torch = {"position": (100, 20, 1), "intensity": 4000}
    assert lux(both, **torch, carrier=0) == pytest.approx(10, abs=0.01)
    assert lux(both, **torch) == 0


def test_a_candle_shows_for_a_few_kilometres_by_night_and_not_by_day(engine):
    def reach(lux, scene=None):
        places = np.outer(np.geomspace(100, 20_000, 60), (1, 0, 0)) + EYE
        candles = limen.Lights(places, 1, world=range(60))
        return engine.see(
            limen.Agents(EYE, world=range(60)),
            limen.Entities([]),
            scene,
            limen.Environment(lux, lights=candles),
            predictable=True,
        ).distance.max(initial=0)

    assert 1500 < reach(0.002) < 8000
    assert reach(10_000) < 400
    assert reach(0.002, blocks(((50, 51), (-9, 9), (0, 9)))) == 0
