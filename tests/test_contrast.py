"""Thresholds of detection, and what sets a thing off: its backdrop, colour, clutter and glare."""

import numpy as np
import pytest

import limen
from limen._cli.validation.patch import Patch, least_log, side_deg
from tests.support import EYE, assert_same, blocks
from tests.test_acoustics import shell
from tests.test_cases import assert_finite

GUARD = limen.Agents(EYE)
GREEN, RED = (0.1, 0.28, 0.1), (0.6, 0.1, 0.1)
DISTANCES_M = np.geomspace(1, 6000, 900)


def look(engine, target, scene=None, agent=GUARD, **conditions):
    night = limen.Environment(**{"visual_range": 1e12} | conditions)
    seen = engine.see(agent, target, scene, night, predictable=True, explain=True)
    return seen[seen.entity == 0]


def range_m(engine, lux=10_000, agent=None, **columns):
    row = limen.Entities(DISTANCES_M[:, None] * (1, 0, 0), **columns)
    eye = limen.Agents((0, 0, 0.9), **agent or {})
    seen = engine.see(eye, row, environment=limen.Environment(lux), predictable=True)
    return seen.distance.max(initial=0)


@pytest.mark.parametrize(
    ("cd_m2", "degrees", "age", "threshold"),
    [(100, 0, 25, 0.01296), (100, 30, 25, 0.5226), (100, 30, 70, 1.125), (0.01, 0, 25, 0.4922)],
)
def test_thresholds_are_those_of_a_separate_prototype(engine, cd_m2, degrees, age, threshold):
    patch = Patch(side_deg(10), cd_m2, degrees, age)
    assert 10 ** patch.log_threshold(engine) == pytest.approx(threshold, rel=0.002)


@pytest.mark.parametrize("arcmin", [2, 300])
def test_a_threshold_factor_multiplies_the_least_contrast_of_any_size(engine, arcmin):
    one, five = (Patch(side_deg(arcmin), 10, threshold_factor=it) for it in (1, 5))
    assert 10 ** (five.log_threshold(engine) - one.log_threshold(engine)) == pytest.approx(5, 0.001)


@pytest.mark.parametrize(
    ("lux", "released_m", "factor"),
    [(10_000, 1645, 1.2), (0.25, 181, 1.5), (0.02, 53.9, 1.5), (0.001, 10.9, 1.5)],
)
def test_default_ranges_are_near_those_of_the_first_release(engine, lux, released_m, factor):
    assert 1 / factor < range_m(engine, lux) / released_m < factor


def test_nothing_is_recognised_that_is_barely_detected(engine):
    dull = limen.Agents(EYE, id=range(200), threshold_factor=np.geomspace(1, 100, 200))
    seen = engine.see(dull, limen.Entities((200, 0, 0)), predictable=True, explain=True)
    assert list(dict.fromkeys(seen.level)) == [3, 2, 1, 0]
    np.testing.assert_array_equal(seen.level, np.digitize(seen.visibility, [0.01427, 0.3, 0.7]))


def test_a_dark_figure_before_a_lit_wall_is_a_silhouette_whose_team_does_not_show(engine):
    corridor = blocks(*shell((-1, 14), (-1, 1), 2.6))
    lamp = limen.Lights((10, 0, 2.3), 500, forward=(1, 0, -0.3), cone=100, hidden=True)
    man = limen.Entities((6, 0, 0), kind="man", team="red")
    seen = look(engine, man, corridor, illuminance=0, lights=lamp)
    assert (seen.level[0], seen.kind[0], seen.team[0], seen.illuminance[0]) == (2, "man", "", 0)
    assert seen.contrast[0] == pytest.approx(1, abs=0.1)
    assert look(engine, man, corridor, illuminance=0).reason[0] == "too_dark"


@pytest.mark.parametrize(("turn_deg", "behind_lx"), [(0, 100), (60, 50)])
def test_a_backdrop_takes_light_by_the_cosine_law(engine, turn_deg, behind_lx):
    sun = np.cos(np.radians(turn_deg)), np.sin(np.radians(turn_deg)), 0
    wall, awning = ((-31, -30), (-99, 99), (-9, 9)), ((-19.5, -19.4), (0.3, 2), (-1, 3))
    screen = ((-19.5, -19.4), (-0.3, 0.3), (-1, 3))
    # He stands in the shadow of a screen, which the eye looks past from the side.
    eye = limen.Agents((-12, -8, 0.9), gaze=(-1, 0.2, 0))
    seen = look(
        engine,
        limen.Entities((-20, 0, 0), size=(0.1, 0.1, 1.8), contrast=0),
        blocks(wall, awning, screen),
        eye,
        illuminance=10,
        sun=sun,
        sun_illuminance=100,
    )
    assert (seen.illuminance[0], seen.contrast[0]) == pytest.approx(
        (10, behind_lx / (behind_lx + 10))
    )


def test_a_man_on_the_skyline_shows_further_than_one_below_it(engine):
    def level(z):
        man = limen.Entities((200, 0, z))
        return look(engine, man, illuminance=0, sky_illuminance=0.02).level[0]

    assert (level(10), level(-10)) == (1, 0)


def test_a_lit_man_stands_out_from_the_dark_and_even_light_changes_nothing(engine):
    man, lamp = limen.Entities((600, 0, 0)), limen.Lights((598, 0, 2), 5, hidden=True)
    lit = look(engine, man, illuminance=0.002, lights=lamp)
    even = look(engine, man, illuminance=lit.illuminance[0])
    assert (lit.level[0], even.level[0]) == (1, 0)
    far = limen.Lights((0, 9000, 2), 500, hidden=True)
    with_lamp, without = (look(engine, man, illuminance=50, lights=it) for it in (far, None))
    assert with_lamp.visibility[0] == pytest.approx(without.visibility[0], rel=1e-9)


def test_no_light_behind_a_man_makes_him_vanish(engine):
    wall, man = blocks(((12, 13), (-9, 9), (-9, 9))), limen.Entities((10, 0, 0))
    for candelas in np.geomspace(0.01, 100, 40):
        lamp = limen.Lights((11, 0, 1), candelas, cone=170, hidden=True)
        front = limen.Lights((5, 0, 1), 100, forward=(1, 0, 0), cone=30, hidden=True, id=-9)
        assert look(engine, man, wall, illuminance=0, lights=[lamp, front]).contrast[0] > 0.28


def test_a_backdrop_is_found_through_glass_and_past_the_things_own_model(engine):
    statue, wall = ((9.7, 10.3), (-0.3, 0.3), (0, 2)), ((20, 21), (-9, 9), (-9, 9))
    lamp = limen.Lights((16, 0, 1), 500, cone=170, hidden=True)
    pane = limen.Boxes((12, 0, 0), (0.01, 9, 9), material="glass")
    thing = limen.Entities((10, 0, 0), (0.6, 0.6, 2), in_scene=True)
    seen = look(engine, thing, blocks(statue, wall), illuminance=0, lights=lamp, boxes=pane)
    assert seen.contrast[0] == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("degrees", "excess"), [(0, 68.2), (30, 4.25)])
def test_red_on_green_is_as_far_above_threshold_as_in_the_prototype(engine, degrees, excess):
    def is_lost(factor):
        # The green is a little lighter than Limen's ordinary background.
        patch = Patch(side_deg(10), 100 * 0.2 / 0.227, degrees, threshold_factor=factor)
        return patch.level(engine, color=RED, background=GREEN) == 0

    assert 10 ** least_log(is_lost, 0, 3) == pytest.approx(excess, rel=0.01)


def test_camouflage_works_by_colour_and_hue_is_lost_at_night(engine):
    olive, rust = (0.11, 0.27, 0.1), (0.45, 0.13, 0.1)
    by_day, by_night = (
        [range_m(engine, lux, color=it, background=GREEN) for it in (olive, rust)]
        for lux in (10_000, 0.002)
    )
    assert 0 < by_day[0] < by_day[1] / 3
    assert by_night == [0, 0]
    assert look(engine, limen.Entities((9, 0, 0), color=rust, background=GREEN)).level[0] == 3


def test_clutter_hides_a_still_man_but_not_one_who_moves(engine):
    still = limen.Entities((40, 0, 0), contrast=0.1)
    assert look(engine, still).level[0] == 3
    assert look(engine, still, clutter=0.2).why() == ["lost in the clutter round it"]
    in_the_open = limen.Entities((40, 0, 0), contrast=0.1, clutter=0)
    walking = limen.Entities((40, 0, 0), contrast=0.1, velocity=(0, 1, 0))
    assert [look(engine, it, clutter=0.2).level[0] for it in (in_the_open, walking)] == [3, 3]


@pytest.mark.parametrize(
    ("age", "veils"), [(25, (15.18, 0.9585, 0.0677, 0.0090)), (70, (23.00, 1.844, 0.1528, 0.0202))]
)
def test_the_veil_of_a_lamp_is_that_of_cie_146(engine, age, veils):
    own_cd_m2 = 0.2 * 1 / np.pi
    for degrees, veil in zip((1, 3, 10, 30), veils, strict=True):
        way = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
        lamp = limen.Lights(EYE + 50 * way, 2500, id=9)
        dot = limen.Entities((90, 0, 1.6), (0.1, 0.1, 0.1), illuminance=1)
        seen = look(engine, dot, None, limen.Agents(EYE, age=age), illuminance=0, lights=lamp)
        assert own_cd_m2 * (0.3 / seen.contrast[0] - 1) == pytest.approx(veil, rel=0.005)


def test_a_torch_in_the_eyes_is_named_unless_it_is_shaded_hidden_or_ones_own(engine):
    def seen(scene=None, **light):
        torch = limen.Lights((7.6, 1, 1.5), 20_000, forward=(-7.6, -1, 0), cone=15, id=9, **light)
        guard = limen.Agents(EYE, body=5)
        return look(engine, limen.Entities((8, 0, 0)), scene, guard, illuminance=0.25, lights=torch)

    assert (seen().reason[0], seen().blocker[0]) == ("dazzled", 9)
    post = blocks(((4, 4.1), (0.4, 0.7), (0, 3)))
    assert [it.level[0] for it in (seen(post), seen(hidden=True), seen(carrier=5))] == [3] * 3


def test_lights_side_by_side_do_not_veil_each_other_but_a_brighter_one_does(engine):
    def seen(*candelas):
        lights = limen.Lights(
            [(900, 0.3 * n, 2) for n in range(len(candelas))], candelas, id=range(len(candelas))
        )
        return look(engine, None, illuminance=0.002, lights=lights)

    assert seen(*[1] * 10).visibility[0] == pytest.approx(seen(1).visibility[0], rel=0.01)
    assert seen(1, 1e5).reason[0] == "dazzled"


def test_a_low_sun_dazzles_those_who_face_it(engine):
    def seen(x):
        man, guard = limen.Entities((900 * x, 0, 0)), limen.Agents(EYE, (x, 0, 0))
        return look(engine, man, None, guard, illuminance=5000, sun=(1, 0, 0.02))

    assert (seen(1).reason[0], seen(1).blocker[0], seen(-1).reason[0]) == ("dazzled", -1, "seen")


def test_the_spot_of_a_beam_is_seen_where_the_lamp_is_not(engine):
    yard = blocks(((5, 5.3), (-10, 10), (0, 4)), ((-5, 2), (2, 2.3), (0, 4)))

    def seen(position, lux=0.01, agent=GUARD, **light):
        aim = np.subtract((5, 0, 1.3), position)
        torch = limen.Lights(position, 300, forward=aim, **{"cone": 15, "id": 9} | light)
        return engine.see(agent, None, yard, limen.Environment(lux, lights=torch), predictable=True)

    hidden, open_place = (1.3, 4, 1.3), (3, -2, 1.3)
    np.testing.assert_allclose(seen(hidden).position, [(5, 0, 1.3)], atol=0.03)
    np.testing.assert_allclose(seen(open_place).position, [open_place], atol=0.11)
    behind_the_wall = limen.Agents((9, 0, 1.65), (-1, 0, 0))
    unseen = (
        seen(hidden, lux=10_000),
        seen(hidden, agent=behind_the_wall),
        seen(hidden, hidden=True),
        seen(hidden, cone=120),
        seen(hidden, agent=limen.Agents(EYE, body=7), carrier=7),
    )
    assert [len(it) for it in unseen] == [0] * 5


def test_among_many_lamps_a_backdrop_takes_the_brightest(engine):
    wall, man = blocks(((20, 21), (-99, 99), (-9, 9))), limen.Entities((10, 0, 0), contrast=0)
    places = np.random.default_rng(0).uniform((15, -90, 0), (19, 90, 5), (300, 3))
    near = limen.Lights((18, 0, 1), 40, cone=170, hidden=True, id=1000)

    def contrast(*more):
        faint = limen.Lights(places, 1e-3, cone=170, hidden=True)
        return look(engine, man, wall, illuminance=10, lights=[faint, *more]).contrast[0]

    # The near lamp gives 5.6 and 10 lx where the two lines meet the wall.
    assert (contrast(), contrast(near)) == pytest.approx((0, 7.8 / 17.8), abs=0.005)


@pytest.mark.parametrize("seed", range(6))
def test_extreme_light_gives_finite_rows_whoever_else_is_asked_and_a_state_that_opens(engine, seed):
    random, count = np.random.default_rng(seed), 30

    def some(*values, shape=count):
        return random.choice(values, shape)

    places = some(0, 0.1, 2, 30, shape=(count, 3))
    room = blocks(*shell((0, 30), (0, 30))[1:-1])
    columns = {
        "position": places,
        "forward": random.normal(size=(count, 3)),
        "id": np.arange(count),
        "threshold_factor": some(None, 0.01, 1e6),
        "range_error": some(0, 1),
        "light_gain": some(1e-9, 1, 1e9),
        "magnification": some(0.001, 1, 1000),
        "age": some(0, 130),
    }
    colours = some(0, 0.5, 1, shape=(2, count, 3))
    entities = limen.Entities(
        random.permutation(places),
        id=range(count),
        contrast=some(0, 0.3, 1e9),
        color=colours[0],
        background=[it if n % 2 else None for n, it in enumerate(colours[1])],
        clutter=some(None, 0, 10),
        parts=[some(1e-9, 1, 1e4, shape=(n % 3, 2, 3)) for n in range(count)],
    )
    lights = limen.Lights(
        places, some(0, 1e-9, 1e12), cone=some(1e-6, 60, 360), forward=columns["forward"]
    )
    light = {"sun": (1, 0, seed), "sky_illuminance": 1e6} if seed % 2 else {}
    world = {
        "scene": room,
        "environment": limen.Environment(seed % 3 * 1e-7, lights=lights, **light),
    }
    seen = engine.see(limen.Agents(**columns), entities, explain=True, **world)
    assert_finite(seen)
    assert_same(
        engine.see(limen.Agents(**columns)[7], entities, **world),
        seen[(seen.agent == 7) & (seen.level > 0)],
    )
    state = None
    for time in (0, 1, 2):
        tick = engine.perceive(limen.Agents(**columns), entities, time=time, state=state, **world)
        state = tick.state
        assert_finite(tick.memory)
