"""Sun, sky and lamps: the light that falls on things, and the shadows that the level casts."""

import numpy as np
import pytest

import limen
from tests.support import EYE, FRAMES, blocks, in_frame, unit
from tests.test_acoustics import shell

GUARD = limen.Agents(EYE)
GROUND = ((-500, 500), (-500, 500), (-1, 0))


def clear(illuminance=0, **conditions):
    return limen.Environment(illuminance, visual_range=1e12, **conditions)


def test_a_lamp_follows_the_inverse_square_law_inside_its_cone(engine):
    lamp = limen.Lights([0, 0, 0], 400, forward=[1, 0, 0], cone=60)
    points = [(2, 0, 0), (20, 0, 0), (3, 1, 0), (3, 2, 0), (-2, 0, 0)]
    lux = engine.light_at(points, environment=clear(0.5, lights=lamp))
    np.testing.assert_allclose(lux, np.add([100, 1, 40, 0, 0], 0.5))


def test_lights_count_in_their_own_world_alone(engine):
    night = clear(lights=limen.Lights([0, 0, 0], world=3))
    lux = [engine.light_at([(1, 0, 0)], environment=night, world=it)[0] for it in (0, 3)]
    assert lux == pytest.approx([0, 100])


@pytest.mark.parametrize("frame", FRAMES)
def test_a_wall_casts_a_shadow_as_long_as_the_suns_height_makes_it(frame):
    engine, wall = (
        limen.Engine(frame),
        limen.Boxes(in_frame(frame, (0, 0, 2)), np.multiply((0.1, 50, 4), unit(frame))),
    )
    # The sun is 1 up in 2, so the shadow of 4 m ends 8 m from the wall.
    day = clear(10, sun=in_frame(frame, (2, 0, 1)), sun_illuminance=700, boxes=wall)
    points = in_frame(frame, [(3, 0, 0), (-1, 0, 0), (-7.9, 0, 0), (-8.2, 0, 0), (-4, 0, 2.1)])
    assert engine.light_at(points, environment=day) == pytest.approx([710, 10, 10, 710, 710])


def test_a_roof_shades_what_is_just_under_it_and_a_far_hill_shades_too(engine):
    roof, hill = ((-1, 1), (-1, 1), (2, 2.01)), ((5000, 5100), (-900, 900), (0, 2000))
    assert engine.light_at([(0, 0, 1.97)], blocks(GROUND, roof), clear(sun=(0, 0, 1)))[0] == 0
    low, high = (clear(sun=(1, 0, it)) for it in (0.3, 0.5))
    assert [engine.light_at([EYE], blocks(hill), it)[0] for it in (low, high)] == [0, 50_000]


def test_a_sun_that_has_set_gives_no_light_and_a_point_on_the_ground_is_lit(engine):
    assert engine.light_at([EYE], environment=clear(sun=(1, 0, -0.1)))[0] == 0
    day = clear(sun=(1, 1, 1), sky_illuminance=1000)
    lux = engine.light_at([(0, 0, 0), (0, 0, -0.03)], blocks(GROUND), day)
    assert lux == pytest.approx([51_000] * 2)


def test_sunlight_needs_a_sun(engine):
    with pytest.raises(limen.InvalidInput, match=r"environment\.sun_illuminance: needs sun"):
        engine.light_at([EYE], environment=limen.Environment(sun_illuminance=5))


def test_sky_light_is_the_share_of_the_sky_that_a_place_sees(engine):
    def share(*spans, at=(0, 0, 1)):
        return engine.light_at([at], blocks(GROUND, *spans), clear(sky_illuminance=1))[0]

    assert share() == pytest.approx(1)
    assert share(((0.1, 1), (-400, 400), (0, 400))) == pytest.approx(0.5, abs=0.04)
    # From under its middle, the top of a cube takes a third of the upper half of a sphere.
    assert share(((-2, 2), (-2, 2), (3, 3.1))) == pytest.approx(2 / 3, abs=0.04)
    assert share(*shell((-3, 3), (-3, 3))) == 0
    tunnel = [((0, 40), y, (0, 3)) for y in ((-2.2, -2), (2, 2.2))] + [((0, 40), (-2, 2), (3, 3.2))]
    inward = [share(*tunnel, at=(x, 0, 1)) for x in (-6, 0, 2, 15)]
    assert inward == sorted(inward, reverse=True)
    assert inward[0] > 0.9
    assert inward[-1] < 0.03


def test_glass_and_foliage_dim_the_sun_and_a_door_shuts_it_out(engine):
    pane = limen.Boxes([0, 0, 5], [9, 9, 0.01], material=limen.Material(transparency=0.6))
    crown = limen.Volumes([0, 0, 5], [9, 9, 2], extinction=0.5)
    shades = {"boxes": pane}, {"volumes": crown}, {"boxes": limen.Boxes([0, 0, 5], [9, 9, 0.1])}
    lux = [engine.light_at([EYE], None, clear(sun=(0, 0, 1), **it))[0] for it in shades]
    assert lux == pytest.approx([30_000, 50_000 / np.e, 0])


def test_a_sighting_gives_the_light_on_the_thing(engine):
    wall = blocks(GROUND, ((0, 90), (3, 3.2), (0, 4)))
    moon = clear(0.002, sun=(0, 1, 0.6), sun_illuminance=0.2)
    men = limen.Entities([(25, 1.5, 0), (25, -8, 0), (25, -9, 0)], illuminance=[None, None, 7])
    seen = engine.see(GUARD, men, wall, moon, explain=True, predictable=True)
    assert seen.illuminance == pytest.approx([0.002, 0.202, 7])
    assert list(seen.level[:2]) == [0, 2]


def test_a_sealed_cellar_is_dark_by_day(engine):
    cellar = blocks(*shell((0, 20), (-3, 3)))
    day = limen.Environment(0, sun=(1, 1, 2), sky_illuminance=10_000, visual_range=500)
    seen = engine.see(
        limen.Agents((1, 0, 1.65)), limen.Entities((9, 0, 0)), cellar, day, explain=True
    )
    assert (seen.reason[0], seen.illuminance[0]) == ("too_dark", 0)


@pytest.mark.parametrize("as_box", [False, True])
@pytest.mark.parametrize("thickness", [0.01, 0.1])
@pytest.mark.parametrize("gap", [0.005, 0.02, 0.08, 0.19, 0.205, 0.3])
def test_no_lamp_shines_or_shows_through_a_wall_that_it_hangs_on(engine, gap, thickness, as_box):
    wall = None if as_box else blocks(((0, thickness), (-9, 9), (-9, 9)))
    door = limen.Boxes((thickness / 2, 0, 0), (thickness, 18, 18)) if as_box else None
    night = clear(lights=limen.Lights((-gap, 0, 1.8), id=9), boxes=door)
    beyond = [(3, 0, 1.8), (0.5, 3, 1), (1, -1, 4)]
    assert not engine.light_at(beyond, wall, night).any()
    assert len(engine.see(limen.Agents(beyond, (-1, 0, 0)), None, wall, night)) == 0
    assert engine.light_at([(-gap - 2, 0, 1.8)], wall, night)[0] == pytest.approx(25, rel=0.03)
    assert list(engine.see(limen.Agents((-5, 0, 1.65)), None, wall, night).entity) == [9]


def test_a_lamp_shines_out_of_its_fitting_but_not_through_the_wall_behind(engine):
    level = blocks(((-0.2, 0), (-0.08, 0.08), (1.7, 1.9)), ((0, 0.05), (-9, 9), (-9, 9)))
    night = clear(lights=limen.Lights((-0.1, 0, 1.8)))
    lux = engine.light_at(
        [(-5, 0, 1.8), (-0.2, 5, 1.8), (-0.2, -5, 1.8), (5, 0, 1.8)], level, night
    )
    assert lux == pytest.approx([4, 4, 4, 0], rel=0.06)


def test_a_light_is_as_visible_as_its_intensity_makes_it(engine):
    def level(metres, candelas, lux=0.001):
        night = clear(lux, lights=limen.Lights((metres, 0, 1.65), candelas))
        return engine.see(GUARD, None, None, night, predictable=True, explain=True).level[0]

    assert [level(30, 1e-3), level(200, 1e-9), level(10, 100)] == [1, 0, 3]
    assert [level(1000, 1), level(1000, 1, lux=10_000)] == [1, 0]


def test_a_lamp_right_on_a_wall_shines_to_the_open_side(engine):
    wall, night = blocks(((0, 0.3), (-9, 9), (-9, 9))), clear(lights=limen.Lights((0, 0, 1)))
    lux = engine.light_at([(-5, 0, 1), (5, 0, 1)], wall, night)
    assert lux == pytest.approx([4, 0], rel=0.02)


def test_too_many_points_and_lamps_are_refused_by_name():
    engine = limen.Engine(limits=limen.Limits(pairs=1000))
    night = clear(lights=limen.Lights(np.zeros((20, 3))))
    with pytest.raises(limen.LimitExceeded, match="pairs"):
        engine.light_at(np.ones((51, 3)), environment=night)
    assert len(engine.light_at(np.ones((50, 3)), environment=night)) == 50
