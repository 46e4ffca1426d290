"""Adaptation to the dark, beams, and judged range, as an agent lives through them."""

import numpy as np
import pytest

import limen
from tests.perceive.story import STARING, Story, person
from tests.support import EYE, assert_same, blocks

NIGHT = limen.Environment(0.02)


def lux(cd_m2):
    return np.pi * cd_m2 / 0.2


def veil_cd_m2(engine, before_cd_m2, seconds, steps=1):
    """From what it does to the contrast of a thing whose own light is known."""
    session, card = engine.session(), person((5, 0, 0), illuminance=lux(0.01))
    session.perceive(STARING, None, time=-1, environment=limen.Environment(lux(before_cd_m2)))
    for time in np.linspace(0, seconds, steps + 1):
        dark = limen.Environment(0, visual_range=1e12)
        seen = session.perceive(STARING, card, time=time, environment=dark, explain=True).seen
    return 0.01 * (0.3 / seen.contrast[0] - 1)


@pytest.mark.parametrize(
    ("before", "veils"),
    [(640, (4.2, 1.4, 0.035, 0.0071, 5.3e-6)), (20, (0.15, 0.051, 0.0005, 7.1e-6))],
)
def test_the_veil_decays_as_in_a_separate_prototype_at_any_tick_rate(engine, before, veils):
    for minutes, veil in zip((0.2, 1, 5, 10, 20), veils, strict=False):
        assert veil_cd_m2(engine, before, 60 * minutes) == pytest.approx(veil, rel=0.03)
    assert veil_cd_m2(engine, before, 12, steps=200) == pytest.approx(
        veil_cd_m2(engine, before, 12)
    )


def test_a_guard_from_a_lit_room_is_blind_for_a_while_and_is_told_so(engine):
    def story(indoors_lx):
        return Story(
            engine,
            420,
            rate=1,
            agents=STARING,
            entities=lambda t: person((35, 0, 0)) if t > 0 else None,
            environment=lambda t: NIGHT if t > 0 else limen.Environment(indoors_lx),
            predictable=True,
            explain=True,
        )

    assert story(0.02).times_of("noticed")[0] == pytest.approx(3, abs=0.5)
    dazed = story(300)
    assert dazed.at(30).seen.reason[0] == "unadapted"
    assert 200 < dazed.times_of("noticed")[0] < 400


def test_a_flickering_flame_leaves_no_veil(engine):
    def flame(t):
        hearth = limen.Lights(
            (-1, 0, 1), 30 + 8 * np.sin(40 * t), hidden=True, forward=(1, 0, 1), cone=40
        )
        return limen.Environment(0.02, lights=hearth, visual_range=1e12)

    story = Story(engine, 2, agents=STARING, entities=person((30, 0, 0)), environment=flame)
    assert story.column("seen", "contrast") == pytest.approx(0.3)


def test_adaptation_is_saved_with_the_state(engine):
    def play(**start):
        light = lambda t: NIGHT if t > 0.5 else limen.Environment(50)  # noqa: E731
        return Story(
            engine, rate=10, entities=person((9, 0, 0)), environment=light, explain=True, **start
        )

    resumed = play(seconds=1, start=1, state=play(seconds=0.9).session.state)
    assert_same(resumed.at(2).seen, play(seconds=2).at(2).seen)
    assert resumed.at(2).seen.contrast[0] < 0.25


def test_a_spot_is_believed_in_where_it_falls_and_followed(engine):
    yard = blocks(((5, 5.3), (-10, 10), (0, 4)), ((-5, 2), (2, 2.3), (0, 4)))

    def sweeping(t):
        torch = limen.Lights(
            (1.3, 4, 1.3), 3000, forward=(3.7, t - 4, 0), cone=15, id=99, carrier=7
        )
        return limen.Environment(0.01, lights=torch)

    story = Story(engine, 2, entities=person((1, 4.3, 0)), scene=yard, environment=sweeping)
    memory = story.at(2).memory
    assert (list(memory.subject), len(story.times_of("noticed"))) == ([99], 1)
    np.testing.assert_allclose(memory.position, [(5, 2, 1.3)], atol=0.05)


def test_looking_to_and_fro_between_a_lamp_and_its_spot_is_no_news(engine):
    wall = blocks(((5, 5.3), (-10, 10), (0, 4)))
    night = limen.Environment(0.01, lights=limen.Lights((-5, 2, 3), 300, cone=15, id=99))

    def turning(t):
        return limen.Agents(EYE, (np.cos(t), np.sin(t), 0), id=1, gaze=(np.cos(t), np.sin(t), 0))

    story = Story(engine, 45, rate=10, agents=turning, scene=wall, environment=night)
    assert 1 <= len(story.times_of("noticed")) <= 2
    assert max(time for _, time in story.events("kind", "time")) < 4 * np.pi


FAR = np.array([300, 400, 0])


def test_range_errors_keep_the_bearing_and_have_the_spread_that_is_given(engine):
    scouts = limen.Agents(EYE, FAR, id=range(3000), range_error=0.2)
    seen = engine.see(scouts, limen.Entities([FAR, (3, 4, 0)]), seed=1)
    far, near = (seen[seen.entity == it] for it in (0, 1))
    logs = np.log(np.linalg.norm(far.position, axis=1) / 500)
    assert (logs.mean(), logs.std()) == pytest.approx((0, 0.2), abs=0.012)
    np.testing.assert_allclose(far.position[:, 1] / far.position[:, 0], 4 / 3)
    np.testing.assert_allclose(far.distance, 500 * np.exp(logs), rtol=1e-4)
    assert (near.position == (3, 4, 0)).all()
    assert (engine.see(scouts, limen.Entities(FAR), predictable=True).position == FAR).all()


def test_a_misjudged_range_is_remembered_and_told_and_makes_nothing_seem_to_move(engine):
    scouts = limen.Agents(
        [EYE, (0, 3, 1.65)], [FAR, -FAR], id=[1, 2], gaze=[FAR, -FAR], team="a", range_error=0.3
    )
    story = Story(engine, 8, agents=scouts, entities=person(FAR), seed=1)
    tick = story.at(8)
    believed = tick.seen.position[0]
    assert 30 < np.linalg.norm(believed - FAR) < 400
    assert list(tick.memory.hearsay) == [False, True]
    for places in (tick.memory.position, tick.memory.predicted, story.column("events", "position")):
        np.testing.assert_allclose(places - believed, 0, atol=0.01)
    assert tick.memory.uncertainty[0] == pytest.approx(0.3 * np.linalg.norm(believed), rel=0.01)
    assert (len(story.times_of("noticed")), story.times_of("lost")) == (1, [])
    assert not tick.memory.velocity.any()
    restored = engine.perceive(scouts, None, time=8, state=story.session.state)
    np.testing.assert_array_equal(restored.memory.position, tick.memory.position)
