"""Heightmaps, and the ground below a point."""

import json
import pickle

import numpy as np
import pytest
import trimesh
from matplotlib.tri import LinearTriInterpolator, Triangulation

import limen
from tests.service.harness import call
from tests.support import FRAMES, LEVELS, blocks, in_frame, shared, unit

HEIGHTS = np.random.default_rng(0).uniform(0, 30, (7, 5))
FLAT = np.zeros((2, 2))


def test_scenes_without_a_heightmap_keep_the_digests_that_callers_have_stored(engine, tmp_path):
    (tmp_path / "a.obj").write_text("o a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    arrays = limen.Scene([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)], "brick")
    file = limen.Scene.load(tmp_path / "a.obj", materials={"a": "glass"})
    assert [engine.load_scene(it) for it in (arrays, file)] == [
        "f1a16a22ba51418f402778bebbd9aaefdb09ec11980afafee31f3c08dcad8a71",
        "b9354f992fbd0b9f5dd3c8db3c87dfedeb0b694e2964d5c8d5e0365fccb29c9f",
    ]


def test_the_digest_covers_all_of_a_heightmap(engine):
    changes = [
        {},
        {"heights": HEIGHTS + 1},
        {"heights": HEIGHTS.reshape(5, 7)},
        {"cell": 2},
        {"origin": (0, 0, 1)},
        {"material": "brick"},
    ]
    scenes = [limen.Scene.from_heightmap(**{"heights": HEIGHTS} | it) for it in changes]
    assert len({*map(engine.load_scene, scenes)}) == len(changes)
    assert engine.load_scene(pickle.loads(pickle.dumps(scenes[3]))) == engine.load_scene(scenes[3])


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("origin", [(100, -200, 50), (100, -200)])
def test_each_height_is_at_its_place_in_every_frame(frame, origin):
    up, level = (2, [0, 1]) if frame in ("ros", "unreal") else (1, [0, 2])
    scene = limen.Scene.from_heightmap(HEIGHTS, cell=(10, 25), origin=origin)
    expected = np.zeros((HEIGHTS.size, 3))
    expected[:, level] = np.argwhere(np.isfinite(HEIGHTS)) * (10, 25)
    expected[:, up] = HEIGHTS.ravel()
    expected[:, level if len(origin) == 2 else [0, 1, 2]] += origin
    corners = scene.triangles(frame)
    np.testing.assert_allclose(
        np.unique(corners.reshape(-1, 3).round(9), axis=0), np.unique(expected.round(9), axis=0)
    )
    found = limen.Engine(frame).ground_at(expected + 99 * np.eye(3)[up], scene)
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert scene.triangle_count == 2 * 6 * 4


def test_between_heights_the_ground_is_what_matplotlib_interpolates(engine):
    x, y = np.argwhere(np.isfinite(HEIGHTS)).T * 10.0
    firsts = [5 * i + j for i in range(6) for j in range(4)]
    halves = [it for n in firsts for it in ((n, n + 5, n + 6), (n, n + 6, n + 1))]
    surface = LinearTriInterpolator(Triangulation(x, y, halves), HEIGHTS.ravel())
    points = np.random.default_rng(1).uniform((-5, -5, 40), (65, 45, 1e6), (5000, 3))
    found = engine.ground_at(points, limen.Scene.from_heightmap(HEIGHTS, 10))
    np.testing.assert_allclose(found[:, 2], surface(*points.T[:2]).filled(np.nan), atol=1e-4)
    is_found = ~np.isnan(found[:, 2])
    np.testing.assert_array_equal(found[is_found, :2], points[is_found, :2])
    assert np.isnan(found[~is_found]).all()


@pytest.mark.parametrize("name", LEVELS)
def test_the_ground_in_real_levels_is_where_embree_finds_it(engine, name, record_property):
    scene = limen.Scene.load(shared(f"data/levels/{name}"))
    corners = scene.triangles()
    random = np.random.default_rng(0)
    points = random.choice(corners.mean(axis=1), 5000) + random.uniform(-1, 1, (5000, 3))
    mesh = trimesh.Trimesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3))
    hits, rays, _ = mesh.ray.intersects_location(
        np.add(points, (0, 0, 0.01)), np.tile((0, 0, -1), (5000, 1)), multiple_hits=False
    )
    expected = np.full(5000, np.nan)
    expected[rays] = hits[:, 2]
    found = engine.ground_at(points, scene)[:, 2]
    differing = (~np.isclose(found, expected, rtol=0, atol=1e-3, equal_nan=True)).sum()
    record_property("differing", differing)
    assert differing <= 5
    assert len(rays) > 250


@pytest.mark.parametrize("frame", FRAMES)
def test_a_point_finds_its_own_storey_and_one_on_a_floor_stays_there(frame):
    storeys = (
        blocks(*[((0, 9), (0, 9), (z - 0.2, z)) for z in (0, 3, 6)]).triangles().reshape(-1, 3)
    )
    scene = limen.Scene(in_frame(frame, storeys), np.arange(len(storeys)).reshape(-1, 3))
    points, floors = (
        [(4, 5, z) for z in it] for it in ((1.6, 3, 2.995, 5.7, 9e6), (0, 3, 3, 3, 6))
    )
    found = limen.Engine(frame).ground_at(in_frame(frame, points), scene)
    np.testing.assert_allclose(found, in_frame(frame, floors), atol=1e-5 * unit(frame))


def test_glass_boxes_and_placed_scenes_count_but_air_and_other_worlds_do_not(engine):
    level = [
        limen.PlacedScene(limen.Scene.from_heightmap(FLAT + 1, 10), (5e6, 0, 7), scale=2),
        limen.PlacedScene(blocks(((0, 1), (0, 9), (0, 12)), material="glass"), (5e6, 0, 0)),
        limen.PlacedScene(blocks(((0, 99), (0, 99), (0, 15)), material="air"), (5e6, 0, 0)),
    ]
    lift = limen.Environment(boxes=limen.Boxes((5e6 + 5, 5, 13), (2, 2, 1), world=4))
    points = [(5e6 + x, 5, 20) for x in (0.5, 5, 15)]
    assert engine.ground_at(points, level, lift)[:, 2] == pytest.approx([12, 9, 9], abs=1e-5)
    assert engine.ground_at(points, level, lift, world=4)[1, 2] == pytest.approx(13.5)
    assert np.isnan(engine.ground_at(points)).all()
    assert engine.ground_at([], level).shape == (0, 3)


def test_a_ridge_hides_and_muffles(engine):
    ridge = limen.Scene.from_heightmap([[0, 0], [0, 0], [20, 20], [0, 0], [0, 0]], (25, 200))
    ears, shot = limen.Agents([(10, 100, 1.65)]), limen.Sounds((90, 100, 1.5), "rifle")
    assert engine.line_of_sight(
        (10, 100, 1.65), [(90, 100, 1.5), (40, 100, 14)], ridge
    ).tolist() == [
        False,
        True,
    ]
    assert 10 < engine.hear(ears, shot).level[0] - engine.hear(ears, shot, ridge).level[0] < 40


def test_a_server_gives_the_same_ground_to_the_bit(engine, address):
    scene = limen.Scene.from_heightmap(HEIGHTS, (3, 4), (-1, -2, -3), "brick")
    points = np.random.default_rng(2).uniform((-3, -3, 0), (20, 20, 40), (500, 3))
    remote = limen.connect(address)
    np.testing.assert_array_equal(remote.ground_at(points, scene), engine.ground_at(points, scene))
    assert remote.load_scene(scene) == engine.load_scene(scene)


def by_json(address, method, fields):
    return call(address, "json", method, json.dumps(fields).encode())


def test_json_takes_heights_and_leaves_a_point_with_nothing_below_unchanged(address):
    heightmap = {"heights": [0, 0, 0, 8, 8, 8], "columns": 3, "cell": [4]}
    request = {"scenes": [{"scene": {"heightmap": heightmap}}], "points": [1, 7, 9, 5, 7, 9]}
    reply = json.loads(by_json(address, "GroundAt", request).reply)
    assert reply["found"] == [True, False]
    assert reply["points"] == pytest.approx([1, 7, 2, 5, 7, 9], abs=1e-5)


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ({"heightmap": {"heights": [0] * 4}}, "heightmap.heights: has 4 values in rows of 0"),
        ({"heightmap": {"heights": [0] * 5, "columns": 2}}, "it needs whole rows"),
        ({"heightmap": {"columns": 2**32 - 1}}, "at least 2 by 2"),
        ({"heightmap": {"columns": 2}, "file": "AA=="}, "cannot be given with a file"),
    ],
)
def test_a_bad_heightmap_on_the_wire_is_refused_with_its_cause(address, scene, cause):
    outcome = by_json(address, "LoadScene", {"scene": scene})
    assert outcome.code == "INVALID_ARGUMENT"
    assert cause in outcome[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"heights": None}, "heights: is required"),
        ({"heights": [1, 2, 3]}, r"at least 2 by 2, not \[3\]"),
        ({"heights": [[1, 2, 3]]}, r"at least 2 by 2, not \[1, 3\]"),
        ({"heights": [[1, 2], [3]]}, "the same length"),
        ({"heights": [[0, 0, 0], [0, 0, np.nan]]}, r"heights\[1\]\[2\]: must be a finite number"),
        ({"heights": [[0, 0], [-3.4e38, 0]]}, r"heights\[1\]\[0\]: must be a finite number"),
        ({"heights": np.ma.masked_equal(np.eye(2), 1)}, "heights.*masked"),
        ({"heights": [["a", "b"], ["c", "d"]]}, "must be a number"),
        ({"cell": 0}, "cell.*above 0"),
        ({"cell": (1, 2, 3)}, "cell: must have 1 or 2 values"),
        ({"origin": 5}, "origin: must have 2 or 3 values"),
        ({"origin": (0, np.inf)}, r"origin\[1\]: must be a finite number"),
        ({"material": "grond"}, "did you mean"),
    ],
)
def test_a_bad_heightmap_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(limen.InvalidInput, match=cause):
        limen.Scene.from_heightmap(**{"heights": FLAT} | arguments)


def test_input_past_a_limit_is_refused_by_name_before_it_is_copied():
    with pytest.raises(limen.LimitExceeded, match=r"limit `triangles`.* 1000000 by 1000000"):
        limen.Scene.from_heightmap(np.broadcast_to(0.0, (10**6, 10**6)))
    strict = limen.Engine(limits=limen.Limits(triangles=47, rows=2))
    with pytest.raises(limen.LimitExceeded, match=r"limit `triangles` is 47.* 48"):
        strict.load_scene(limen.Scene.from_heightmap(HEIGHTS))
    with pytest.raises(limen.LimitExceeded, match="limit `rows`"):
        strict.ground_at(np.zeros((3, 3)))


@pytest.mark.parametrize(
    ("points", "cause"), [(None, "is required"), ([(0, 0)], "shape"), ((0, np.nan, 0), "finite")]
)
def test_bad_points_are_refused_with_their_cause(engine, points, cause):
    with pytest.raises(limen.InvalidInput, match=f"points.*{cause}"):
        engine.ground_at(points)


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("riser", "step_height", "is_straight"),
    [(0.18, 0, False), (0.18, 0.2, True), (0.33, 0.35, True), (0.25, 0.2, False), (3, 0.5, False)],
)
def test_steering_goes_up_stairs_only_within_its_step_height(
    frame, riser, step_height, is_straight
):
    spans = [((0.5 + 0.3 * n, 9), (-1, 1), (0, riser * (n + 1))) for n in range(12)]
    corners = blocks(*spans, ((-9, 9), (-9, 9), (-1, 0))).triangles().reshape(-1, 3)
    stairs = limen.Scene(in_frame(frame, corners), np.arange(len(corners)).reshape(-1, 3))
    task = limen.Tasks(0, goal=in_frame(frame, (8, 0, 4)), step_height=step_height * unit(frame))
    walker = limen.Agents(in_frame(frame, (0, 0, 1.65)))
    heading = limen.Engine(frame).steer(walker, tasks=task, time=0, scene=stairs).direction[0]
    assert np.allclose(heading, in_frame(frame, (1, 0, 0)) / unit(frame)) == is_straight
