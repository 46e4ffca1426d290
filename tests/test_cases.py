"""Faults that people report in game AI, each as a small scene."""

import numpy as np
import pytest

import limen
from tests.support import EYE, FRAMES, assert_same, blocks, in_frame, unit

GUARD = limen.Agents(EYE)
BAND_500_HZ = 14


def see(engine, target, agents=GUARD, **options):
    return engine.see(agents, target, explain=True, **options)


def hear(engine, sounds, ambient=None, **options):
    return engine.hear(
        GUARD, sounds, environment=limen.Environment(ambient=ambient), explain=True, **options
    )


def test_a_closed_door_hides_until_it_moves(engine):
    def through(y):
        door = limen.Boxes([5.1, y, 1.5], [0.2, 10, 3], id=7)
        return see(engine, limen.Entities([10, 0, 0]), environment=limen.Environment(boxes=door))

    assert (through(0).level[0], through(0).why()) == (0, ["hidden by box 7"])
    assert through(12).level[0] == 3


def test_only_the_head_shows_over_a_wall(engine):
    wall = blocks(((9.4, 9.5), (-5, 5), (0, 1.5)))
    standing = see(engine, limen.Entities([10, 0, 0]), scene=wall)
    assert standing.exposure[0] == pytest.approx(0.17, abs=0.06)
    assert 1.49 < standing.point[0, 2] < 1.8
    assert standing.level[0] > 0
    crouched = see(engine, limen.Entities([10, 0, 0], size=[0.3, 0.5, 1.2]), scene=wall)
    assert (crouched.level[0], crouched.reason[0]) == (0, "hidden_by_scene")


def assert_finite(table):
    assert all(
        np.isfinite(table[name]).all() for name in table.columns if table[name].dtype == float
    )


@pytest.mark.parametrize("feet", [(0, 0, 0), EYE, (0, 0, 0.75), (-0.2, 0, 0), (-0.2, 0, 1.65)])
def test_a_touching_target_is_detected_in_total_darkness(engine, feet):
    seen = see(engine, limen.Entities(feet), environment=limen.Environment(illuminance=0))
    assert (seen.level[0], seen.reason[0]) == (1, "touching")
    assert_finite(seen)


@pytest.mark.parametrize("material", ["concrete", "glass"])
def test_nothing_is_touched_through_a_wall(engine, material):
    wall = blocks(((-0.2, -0.15), (-5, 5), (0, 3)), material=material)
    assert see(engine, limen.Entities([-0.45, 0, 0]), scene=wall).level[0] == 0


@pytest.mark.parametrize("predictable", [False, True])
def test_a_sound_at_the_eye_gives_finite_numbers(engine, predictable):
    sound = limen.Sounds(EYE, 60)
    assert hear(engine, sound).audible[0]
    assert_finite(hear(engine, sound))
    assert_finite(engine.localize(GUARD, sound, predictable=predictable))


def test_an_agent_is_not_blinded_by_its_own_body_and_never_reports_it(engine):
    bodies = limen.Entities(
        [(0, 0, 0), (5, 0, 0), (9, 0, 0.3)],
        size=[(0.3, 0.5, 1.8)] * 2 + [(0.2, 0.2, 1)],
        id=[1, 2, 3],
        blocks_sight=True,
    )
    guard = limen.Agents(EYE, body=1)
    assert list(engine.see(guard, bodies).entity) == [2]
    assert see(engine, bodies, guard).why() == ["its own body", "in sight", "hidden by entity 2"]


def test_glass_stops_sound_and_a_curtain_stops_sight(engine):
    def behind(material):
        pane = material and blocks(((2, 2.01), (-50, 50), (-50, 50)), material=material)
        voice = limen.Sounds([4, 0, 1.65], "speech")
        return see(engine, limen.Entities([4, 0, 0]), scene=pane).level[0], hear(
            engine, voice, scene=pane
        ).level[0]

    (_, open_db), (glass_level, glass_db), (curtain_level, curtain_db) = map(
        behind, [None, "glass", "curtain"]
    )
    assert (glass_level, curtain_level) == (3, 0)
    assert 20 < open_db - glass_db < 32
    assert 0 < open_db - curtain_db < 3


def test_visibility_never_rises_with_the_depth_of_foliage(engine):
    def through(depth):
        bush = limen.Volumes([10, 0, 1.5], [depth, 10, 3], extinction=1.5, id=4)
        return see(engine, limen.Entities([20, 0, 0]), environment=limen.Environment(volumes=bush))

    visibility = [through(depth).visibility[0] for depth in np.arange(0.2, 2.51, 0.05)]
    assert 0.95 < visibility[0] < 1
    assert (np.diff(visibility) <= 0).all()
    assert (through(2.5).level[0], through(2.5).why()) == (0, ["dimmed by volume 4"])


def test_darkness_hides_unless_the_target_has_light_of_its_own(engine):
    starlight = limen.Environment(illuminance=0.002)
    assert see(engine, limen.Entities([200, 0, 0])).level[0] > 0
    dark = see(engine, limen.Entities([200, 0, 0]), environment=starlight)
    assert (dark.level[0], dark.reason[0]) == (0, "too_dark")
    lit = limen.Entities([200, 0, 0], illuminance=10)
    assert see(engine, lit, environment=starlight).level[0] > 0
    assert_same(see(engine, lit, environment=starlight), see(engine, lit))


def test_the_two_faces_of_a_floor_are_one_wall(engine):
    slab = blocks(((-500, 500), (-500, 500), (-0.2, 0)))
    quiet, loud = (limen.Sounds([0, 0, -3.2], level) for level in (50, 120))
    assert hear(engine, quiet, 30, scene=slab).reason[0] == "muffled"
    assert hear(engine, loud, 30, scene=slab).audible[0]
    assert hear(engine, quiet, 30).audible[0]
    loss = hear(engine, loud, 30).spectrum - hear(engine, loud, 30, scene=slab).spectrum
    assert loss[0, BAND_500_HZ] == pytest.approx(50, abs=1)


@pytest.mark.parametrize("shot", [150, limen.Spectrum.preset("rifle", level=150)])
@pytest.mark.parametrize("step", [50, limen.Spectrum.preset("footstep", level=50)])
def test_rain_or_a_shot_masks_a_footstep(engine, step, shot):
    footstep = limen.Sounds([5, 0, 1.65], step)
    assert hear(engine, footstep, 20).audible[0]
    assert hear(engine, footstep, 60).reason[0] == "masked_by_ambient"
    both = limen.Sounds([(5, 0, 1.65), (0, 1, 1.65)], [step, shot], id=[1, 9])
    assert hear(engine, both, 20).why()[0] == "masked by sound 9"


def test_a_loud_sound_does_not_erase_the_background(engine):
    alone = limen.Sounds([1, 0, 1.65], 150)
    with_faint = limen.Sounds([(1, 0, 1.65), (500, 0, 1.65)], [150, 20])
    margin = hear(engine, alone, 30).margin[0]
    assert hear(engine, with_faint, 30).margin[0] == pytest.approx(margin, abs=0.1)
    # A little under 20: at 30 dB the threshold in quiet still adds to the background.
    assert hear(engine, with_faint, 50).margin[0] == pytest.approx(margin - 19.5, abs=0.2)


def test_a_dog_whistle_is_outside_hearing(engine):
    whistle = hear(engine, limen.Sounds([1, 0, 1.65], limen.Spectrum.tone(25_000, 90)))
    assert (whistle.audible[0], whistle.reason[0]) == (False, "outside_hearing")


def test_a_shot_gives_a_bearing_but_never_the_true_position(engine):
    shooter = np.array([-120, 160, 1.65])
    shot = limen.Sounds(shooter, "rifle")
    assert hear(engine, shot).delay[0] == pytest.approx(0.58, abs=0.005)
    guesses = engine.localize(limen.Agents(EYE, id=range(2000)), shot)
    assert np.linalg.norm(guesses.position - shooter, axis=1).min() > 0.1
    assert 3 < np.median(np.abs(guesses.azimuth - 126.9)) < 9
    assert np.std(np.log(guesses.distance)) == pytest.approx(0.4, abs=0.03)
    assert 100 < engine.localize(GUARD, shot, predictable=True).distance[0] < 170


@pytest.mark.parametrize("frame", FRAMES)
def test_axes_and_units_do_not_change_what_is_seen(engine, frame):
    guard = limen.Agents(in_frame(frame, EYE))
    seen = limen.Engine(frame).see(guard, limen.Entities(in_frame(frame, (10, 2, 0))))
    in_ros = engine.see(GUARD, limen.Entities((10, 2, 0)))
    assert seen.azimuth[0] == pytest.approx(11.3, abs=0.02)
    assert seen.visibility[0] == pytest.approx(in_ros.visibility[0], rel=1e-12)
    assert seen.distance[0] == pytest.approx(in_ros.distance[0] * unit(frame))
    np.testing.assert_allclose(seen.point, in_frame(frame, in_ros.point))


def test_a_crowd_in_one_call_equals_one_call_for_each(engine):
    random = np.random.default_rng(0)
    feet = random.uniform(-60, 60, (200, 3)) * (1, 1, 0)
    forward, ids = random.normal(size=(200, 3)) * (1, 1, 0), random.permutation(1000)[:200] - 500
    agents = limen.Agents(feet + EYE, forward, id=ids, body=ids)
    people = limen.Entities(feet, id=ids, blocks_sight=True)
    wall = blocks(((0, 1), (-30, 30), (0, 1.5)))
    together = engine.see(agents, people, wall, seed=3)
    assert 5_000 < len(together) < 30_000
    for row, agent in enumerate(ids):
        assert_same(
            engine.see(agents[row], people, wall, seed=3), together[together.agent == agent]
        )
