import numpy as np
import pytest

import limen
from tests.perceive.story import Story, angle, azimuth, person, toward
from tests.support import EYE, published

AHEAD = np.array([1.0, 0, 0])


def spot(bearing, distance=50):
    return toward(bearing, distance) + EYE


def reach_for(bearing, **task):
    return limen.Tasks(1, "reach", places=spot(bearing), **task)


def test_saccades_last_as_long_as_peoples(engine, record_property):
    ratios = []
    for row in published("vision/lund_saccades.csv")[1:]:
        amplitude = float(row["median_amplitude_deg"])
        story = Story(engine, 0.4, 2000, tasks=reach_for(amplitude), predictable=True)
        eye = azimuth(story.column("gaze", "eye"))
        assert eye[-1] == pytest.approx(amplitude)
        moving = np.abs(np.diff(eye)) > 1e-10
        assert moving.sum() == pytest.approx(story.column("gaze", "saccade").sum(), abs=1)
        ratios.append(moving.sum() / 2 / float(row["median_duration_ms"]))
    record_property("ratios", ratios)
    assert ratios == pytest.approx([1] * 5, abs=0.25)


@pytest.mark.parametrize(("behaviour", "share"), [("speak", 0.41), ("listen", 0.75)])
def test_speakers_and_listeners_look_at_their_partner_as_people_do(
    engine, behaviour, share, record_property
):
    talkers = limen.Agents(EYE, id=range(30))
    story = Story(
        engine,
        300,
        5,
        agents=talkers,
        entities=person((1.5, 0, 0)),
        tasks=limen.Tasks(range(30), behaviour, subjects=7),
    )
    at_face = angle(story.column("gaze", "eye"), AHEAD) < 5
    record_property("share", at_face.mean())
    assert at_face.mean() == pytest.approx(share, abs=0.05)


@pytest.mark.parametrize(
    ("bearing", "head", "body"), [(10, 0, 0), (-55, -30.8, 0), (180, 140, 65), (-170, -130, -55)]
)
def test_eyes_head_and_body_share_a_turn_and_move_smoothly(engine, bearing, head, body):
    story = Story(engine, 2, 200, tasks=reach_for(bearing))
    eyes, heads, bodies = (story.column("gaze", name) for name in ("eye", "head", "body"))
    assert angle(eyes[-1], toward(bearing)) < 1e-3
    assert azimuth([heads[-1], bodies[-1]]) == pytest.approx([head, body], abs=0.1)
    assert np.linalg.norm([eyes, heads, bodies], axis=2) == pytest.approx(1)
    assert angle(eyes, heads).max() <= 50.001
    assert angle(heads, bodies).max() <= 75.001
    assert angle(heads[1:], heads[:-1]).max() * 200 < 400
    assert story.times[(angle(eyes, AHEAD) > 0.01).argmax()] == pytest.approx(0.2, abs=0.011)


def test_a_seated_agent_cannot_look_behind(engine):
    gaze = Story(engine, 2, tasks=reach_for(170, fixed_body=True)).at(2).gaze
    assert azimuth([gaze.eye[0], gaze.head[0], gaze.body[0]]) == pytest.approx([125, 75, 0])


def test_the_eyes_follow_when_the_caller_turns_the_body(engine):
    story = Story(
        engine,
        2,
        agents=lambda time: limen.Agents(EYE, toward(0 if time < 1 else 120), id=1),
        predictable=True,
    )
    assert azimuth(story.at(1.7).gaze.eye[0]) == pytest.approx(120, abs=1)


def test_gaze_feeds_vision_unless_the_caller_supplies_its_own(engine):
    far = person(toward(40, 200))
    assert (
        Story(engine, 3, entities=far, tasks=reach_for(40), predictable=True).at(3).seen.level[0]
        == 3
    )
    given = Story(
        engine,
        3,
        agents=limen.Agents(EYE, id=1, gaze=AHEAD),
        entities=far,
        tasks=reach_for(40),
        predictable=True,
    )
    assert (len(given.at(3).seen), given.at(3).gaze.cause[0]) == (0, "given")


@pytest.mark.parametrize(("speed", "saccades"), [(10, (0, 1)), (60, (8, 20))])
def test_pursuit_is_smooth_when_slow_and_catches_up_when_fast(engine, speed, saccades):
    def runner(time):
        return person(
            toward(speed * (time - 1), 10),
            velocity=toward(speed * (time - 1) + 90, 10 * np.radians(speed)),
        )

    story = Story(
        engine,
        3.5,
        200,
        entities=runner,
        tasks=limen.Tasks(1, "track", subjects=7),
        predictable=True,
    )
    late = story.times >= 1
    assert (
        np.abs(azimuth(story.column("gaze", "eye")) - speed * (story.times - 1))[late].max()
        < speed / 10 + 1
    )
    assert (
        saccades[0]
        <= (np.diff(story.column("gaze", "saccade")[late].astype(int)) > 0).sum()
        <= saccades[1]
    )


def looks_at(story, bearing):
    """How many separate looks went there."""
    there = (angle(story.column("gaze", "focus") - EYE, toward(bearing)) < 3).astype(int)
    return (np.diff(there, prepend=0) > 0).sum()


def test_monitoring_revisits_by_criticality(engine):
    story = Story(
        engine,
        120,
        tasks=limen.Tasks(1, "monitor", places=[spot(-40), spot(40)], criticality=[1, 0.25]),
    )
    assert (looks_at(story, -40), looks_at(story, 40)) == pytest.approx((55, 15), rel=0.15)


def test_limit_monitoring_looks_more_often_near_the_limit(engine):
    story = Story(
        engine,
        120,
        tasks=limen.Tasks(1, "monitor_limit", places=[spot(-40, 60), spot(40, 20)], limit=10),
    )
    assert (looks_at(story, -40), looks_at(story, 40)) == pytest.approx((12, 55), rel=0.15)


def test_a_search_favours_expected_places_and_finds_what_is_there(engine):
    def seconds_to_find(**task):
        seekers = limen.Agents(EYE, id=range(40))
        story = Story(
            engine,
            10,
            15,
            agents=seekers,
            entities=person(toward(50, 600)),
            tasks=limen.Tasks(range(40), "search", **task),
        )
        return np.median([[*story.times_of("noticed", agent), 10][0] for agent in range(40)])

    assert 1 < seconds_to_find(places=[spot(-30, 600), spot(50, 600)]) < 3
    assert 5 < seconds_to_find() <= 10


def test_return_is_inhibited(engine):
    story = Story(
        engine,
        200,
        tasks=limen.Tasks(1, "search", places=[spot(bearing) for bearing in (-40, -20, 0, 20, 40)]),
    )
    focus = azimuth(story.column("gaze", "focus") - EYE).round(6)
    visits = [it for it in focus[np.diff(focus, prepend=99) != 0] if it % 20 == 0]
    # Without inhibition, a quarter of the moves would go straight back.
    assert 0.02 < np.mean(np.equal(visits[2:], visits[:-2])) < 0.19


def test_motion_in_the_periphery_takes_the_gaze_unless_it_is_ignored(engine):
    def causes(**task):
        def lurker(time):
            return person(toward(75, 8), velocity=(1.5 * (time >= 4), 0, 0))

        story = Story(engine, 5, entities=lurker, tasks=limen.Tasks(1, **task), predictable=True)
        return [story.at(time).gaze.cause[0] for time in (0.8, 3.9, 4.3)]

    assert causes() == ["onset", "ahead", "motion"]
    assert causes(distractibility=0) == ["ahead"] * 3


def test_an_idle_agent_glances_about_but_mostly_looks_ahead(engine):
    away = angle(Story(engine, 200).column("gaze", "eye"), AHEAD)
    assert 0.05 < (away > 0.5).mean() < 0.3
    assert 10 < away.max() < 28
