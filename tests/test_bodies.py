"""Things of several parts, large things, and gaps between boxes."""

import pickle

import numpy as np
import pytest

import limen
from tests.support import EYE, FRAMES, assert_same, blocks, in_frame, unit

GUARD = limen.Agents(EYE)
TRUNK, LEANING_HEAD = ((0, 0, 0.75), (0.3, 0.5, 1.5)), ((0, -0.6, 1.55), (0.2, 0.2, 0.25))
CORNER = blocks(((9, 9.3), (0.5, 9), (0, 3)))


def look(engine, target, scene=None, **conditions):
    environment = limen.Environment(**conditions)
    return engine.see(GUARD, target, scene, environment, predictable=True, explain=True)


def test_one_part_is_the_same_as_a_plain_box(engine):
    place = {"position": (30, 4, 0), "forward": (1, 2, 0)}
    plain = look(engine, limen.Entities(**place, size=(1, 2, 3)), CORNER)
    parted = look(engine, limen.Entities(**place, parts=[((0, 0, 1.5), (1, 2, 3))]), CORNER)
    for name in ("level", "visibility", "exposure", "distance", "position", "point"):
        np.testing.assert_allclose(parted[name], plain[name], rtol=1e-9, err_msg=name)


def test_a_lean_shows_only_the_head(engine):
    assert look(engine, limen.Entities((10, 1, 0)), CORNER).reason[0] == "hidden_by_scene"
    thief = limen.Entities((10, 1, 0), parts=[TRUNK, LEANING_HEAD])
    seen = look(engine, thief, CORNER)
    assert seen.exposure[0] == pytest.approx(0.05 / 0.8, rel=0.1)
    assert seen.point[0] == pytest.approx((10, 0.4, 1.55), abs=0.1)
    assert seen.position[0].tolist() == [10, 1, 0]
    assert_same(engine.see(GUARD, thief, CORNER, predictable=True), seen)


@pytest.mark.parametrize("frame", FRAMES)
def test_parts_turn_with_their_entity_in_any_frame(frame):
    barrel = {"center": in_frame(frame, (3, 0, 1)), "size": np.multiply((4, 0.2, 0.2), unit(frame))}
    tank = limen.Entities(
        in_frame(frame, (10, 3, 0)), forward=in_frame(frame, (0, -1, 0)), parts=barrel
    )
    seen = limen.Engine(frame).see(limen.Agents(in_frame(frame, EYE)), tank)
    np.testing.assert_allclose(seen.point, in_frame(frame, [(10, 0, 1)]), atol=1e-6)


def test_light_counts_on_the_parts_that_show_and_only_parts_block_sight(engine):
    thief = limen.Entities((10, 1, 0), parts=[TRUNK, LEANING_HEAD])
    beam = limen.Lights((5, 0.4, 1.55), 250, cone=4, hidden=True)
    assert look(engine, thief, CORNER, illuminance=0, lights=beam).illuminance[0] == pytest.approx(
        10, 0.01
    )
    posts = [((0, y, 1.5), (0.2, 1, 3)) for y in (-1, 1)]
    things = limen.Entities(
        [(5, 0, 0), (10, 0, 0), (10, 2, 0)], parts=[posts, None, None], blocks_sight=True
    )
    assert look(engine, things).why()[1:] == ["in sight", "hidden by entity 0"]


def test_parts_are_read_back_pickled_and_checked():
    men = limen.Entities([(1, 0, 0)] * 2, parts=[[TRUNK, LEANING_HEAD], None])
    assert [len(it) for it in pickle.loads(pickle.dumps(men))["parts"]] == [2, 0]
    assert [len(it) for it in limen.Entities(men.position, parts=men["parts"])["parts"]] == [2, 0]
    assert [len(it) for it in limen.Entities(men.position, parts=np.ones((2, 2, 3)))["parts"]] == [
        2,
        2,
    ]
    for parts, message in [
        ([((0, 0, 0), (1, -1, 1))], r"entities\[0\]\.parts\[0\]\.size"),
        ([TRUNK] * 17, r"parts.*16"),
        ([(0, 0, 1)], r"entities\[0\]\.parts: each must be"),
        ("head", r"entities\[0\]\.parts: each must be"),
    ]:
        with pytest.raises(limen.InvalidInput, match=message):
            limen.Entities((0, 0, 0), parts=parts)


def test_a_large_thing_is_judged_by_its_near_side(engine):
    def ship(bow_m):
        return limen.Entities((bow_m + 100, 0, 0), (200, 30, 25))

    assert look(engine, ship(10), visual_range=100).contrast[0] == pytest.approx(
        0.3 * 0.02**0.1, 0.1
    )
    assert look(engine, ship(130), visual_range=100).reason[0] == "too_hazy"
    smoke = limen.Volumes((100, 0, 0), (150, 500, 500))
    assert [look(engine, ship(it), volumes=smoke).level[0] for it in (10, 40)] == [3, 0]


@pytest.mark.parametrize("seed", range(4))
def test_boxes_hide_just_what_the_same_triangles_hide(engine, seed):
    random = np.random.default_rng(seed)
    middles = random.uniform((6, -4, 0), (9, 4, 2), (12, 3))
    sizes = random.choice([0.05, 0.3, 1.5], (12, 3))
    people = limen.Entities(random.uniform((11, -6, 0), (14, 6, 0), (200, 3)))
    spans = np.stack([middles - sizes / 2, middles + sizes / 2], axis=-1)
    by_triangles = look(engine, people, blocks(*spans)).exposure
    by_boxes = look(engine, people, boxes=limen.Boxes(middles, sizes)).exposure
    assert ((by_triangles > 0) & (by_triangles < 1)).sum() > 50
    np.testing.assert_allclose(by_boxes, by_triangles, atol=1e-9)
