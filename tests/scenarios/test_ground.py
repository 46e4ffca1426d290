"""Heightmaps in scenarios, and walkers and points on the ground."""

import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import limen
from limen import scenario
from tests.scenarios import valley
from tests.scenarios.stage import GUARD, assert_same_log, frames, played, track, written

# Five columns to the east, and three rows from the north.
PICTURE = np.arange(15).reshape(3, 5) ** 2 * 301 + 7
RANGE = "height_range = [-10, 645.35]\n"
ON_GROUND = "[level]\non_ground = true\n"


def hill(x):
    return 50 + np.maximum(10 - np.abs(x - 30) / 2, 0)


@pytest.fixture
def terrain(tmp_path):
    np.save(tmp_path / "hill.npy", np.repeat(hill(np.arange(-10, 71, 10.0))[:, None], 5, axis=1))
    return '[level.heightmap]\nfile = "hill.npy"\ncell = 10\norigin = [-10, -20]\n'


def row(part, **keys):
    return f"[[{part}]]\n" + "".join(f"{key} = {it!r}\n" for key, it in keys.items())


def block(low, high):
    return row("blocks", low=list(low), high=list(high))


def png(rows, size=None, depth=16, colour=0):
    """Written by the specification, and not by the library that reads it."""

    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    header = struct.pack(">IIBBBBB", *(size or rows.shape[1::-1]), depth, colour, 0, 0, 0)
    lines = b"".join(b"\0" + it.astype(f">u{depth // 8}").tobytes() for it in rows)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def load_heightmap(folder, name, contents, keys=""):
    if isinstance(contents, bytes):
        (folder / name).write_bytes(contents)
    elif contents is not None:
        np.save(folder / name, contents)
    body = f'[level.heightmap]\nfile = "{name}"\ncell = 2\n{keys}{GUARD}'
    return scenario.load(written(folder, body)).scenes[0]


@pytest.mark.parametrize(
    ("name", "contents", "keys"),
    [
        ("a.npy", PICTURE[::-1].T / 100 - 10, ""),
        ("a.npy", np.asfortranarray(PICTURE[::-1].T / 100 - 10, ">f4"), ""),
        ("a.png", png(PICTURE), RANGE),
        ("A.PNG", png(PICTURE[::-1]), RANGE + 'first_row = "south"\n'),
        ("a.r16", PICTURE.astype("<u2").tobytes(), RANGE + "columns = 5\n"),
        ("a.raw", PICTURE.astype(">u2").tobytes(), RANGE + 'columns = 5\nbyte_order = "big"\n'),
    ],
    ids=lambda it: it[:5] if isinstance(it, str) else "",
)
def test_every_file_of_one_terrain_gives_that_terrain(tmp_path, engine, name, contents, keys):
    scene = load_heightmap(tmp_path, name, contents, keys)
    points = [(2 * column, 4 - 2 * line, 999) for line, column in np.ndindex(3, 5)]
    heights = engine.ground_at(points, scene)[:, 2]
    assert heights == pytest.approx(PICTURE.ravel() / 100 - 10, abs=1e-3)


def test_a_raw_file_is_square_by_default_and_8_bits_reach_the_top_of_the_range(tmp_path):
    square = np.linspace(0, 65_535, 81).astype("<u2").tobytes()
    for name, contents in [("a.r16", square), ("a.png", png(np.eye(9) * 255, depth=8))]:
        bounds = load_heightmap(tmp_path, name, contents, RANGE).bounds()
        np.testing.assert_allclose(bounds, [(0, 0, -10), (16, 16, 645.35)])


@pytest.mark.parametrize(
    ("name", "contents", "keys", "cause"),
    [
        ("a.tif", b"II*", "", r":5: file: must end in one of \.npy"),
        ("a.npy", None, "", ":5: file: .*cannot read a.npy"),
        ("a.npy", b"", "", "not a whole .npy file"),
        ("a.npy", b"\x93NUMPY\x01\x00\x04\x00{(((", "", "not a whole .npy file"),
        ("a.npy", np.array([[{}, {}]] * 2), "", "not a whole .npy file of numbers"),
        ("a.npy", np.ones((2, 2), complex), "", "must hold real numbers"),
        ("a.npy", np.ones((2, 2, 3)), "", ":5: file: .*a.npy: .*at least 2 by 2"),
        ("a.npy", np.array([[0, 1], [np.nan, 0]]), "", r"a.npy: heights\[1\]\[0\]: must be a fin"),
        ("a.npy", PICTURE, RANGE, ":7: height_range: does not apply to a .npy file"),
        ("a.npy", PICTURE, "origin = [1]\n", ":7: origin: must have 2 or 3 values"),
        ("a.npy", PICTURE, "origin = true\n", ":7: origin: must be numbers"),
        ("a.npy", PICTURE, "orign = 1\n", "the nearest is 'origin'"),
        ("a.npy", PICTURE, "origin = [5, 5]\n", r"\[0, 0\] is off the heightmap, which spans \[5,"),
        ("a.png", png(PICTURE), "", "height_range: must be"),
        ("a.png", png(PICTURE), "height_range = [5, 5]\n", ":7: height_range: must be"),
        ("a.png", png(PICTURE), RANGE + 'first_row = "up"\n', ":8: first_row: must be 'north'"),
        ("a.png", png(PICTURE)[:55], RANGE, "not a whole PNG file"),
        ("a.png", b"GIF89a", RANGE, "not a whole PNG file"),
        ("a.png", png(np.ones((2, 2, 3)), colour=2), RANGE, "RGB pixels; save it as 16-bit grey"),
        ("a.png", png(PICTURE, (99_999, 99_999)), RANGE, "limit `triangles`.* 99999 by 99999"),
        ("a.r16", b"", RANGE, "is empty"),
        ("a.r16", b"1", RANGE, "not a square"),
        ("a.r16", bytes(30), RANGE, "30 bytes are not a square"),
        ("a.r16", bytes(30), RANGE + "columns = 4\n", "not whole rows of 4"),
        ("a.r16", np.arange(0, 8100, 100).astype(">u2").tobytes(), RANGE, "looks big-endian"),
    ],
    ids=lambda it: it[:12] if isinstance(it, str) else "",
)
def test_a_bad_heightmap_is_refused_with_its_line_and_cause(tmp_path, name, contents, keys, cause):
    with pytest.raises(limen.InvalidInput, match=cause):
        load_heightmap(tmp_path, name, contents, keys)


@pytest.mark.parametrize("key", ["file", "heightmap"])
def test_a_heightmap_under_the_wrong_heading_is_pointed_to_the_right_one(tmp_path, key):
    with pytest.raises(limen.InvalidInput, match=r"under \[level\.heightmap\]"):
        played(tmp_path, f'[level]\n{key} = "hill.png"\n{GUARD}')


@pytest.mark.parametrize("rate", [1, 10])
def test_walkers_keep_to_a_hill_at_their_speed(tmp_path, terrain, rate):
    body = GUARD + "route = [[60, 0]]\nspeed = 5\n"
    body += row("entities", name="cart", position=[0, 9, 0], route=[[60, 9, 3]], speed=5)
    log = played(tmp_path, terrain + body, 13, {"rate": rate})
    for name, above in [("guard", 1.65), ("cart", 0)]:
        poses = track(log, name)
        np.testing.assert_allclose(poses.position_z, hill(poses.position_x) + above, atol=1e-3)
        assert poses.position_x[[6, 13]].tolist() == pytest.approx([30, 60], abs=0.5)


def test_two_numbers_are_on_the_ground_and_three_stay_as_written(tmp_path, terrain):
    body = row("agents", name="low", position=[20, 0], eye_height=0.5, places=[[30, 0], [1, 2, 3]])
    body += row("agents", name="high", position=[20, 5, 80])
    body += row("entities", name="post", position=[30, 0])
    body += row("entities", name="drone", position=[0, 0, 70], route=[[60, 0]], speed=30)
    body += "on_ground = false\n"
    body += row("lights", name="fire", position=[40, 0], intensity=1)
    body += row("lights", name="lamp", position=[1, 0], intensity=1, carrier="post")
    body += row("sounds", position=[30, 0], spectrum="rifle", every=0.05, scatter=[60, 10])
    loaded = scenario.load(written(tmp_path, terrain + body))
    log = frames(loaded.run())
    heights = log["poses"].groupby("name").position_z.last().to_dict()
    expected = {"low": 55.5, "high": 80, "post": 60, "drone": 70, "fire": 55, "lamp": 60}
    assert heights == pytest.approx(expected, abs=1e-3)
    shots = log["hearing"]
    assert np.ptp(shots.source_z) > 5
    np.testing.assert_allclose(shots.source_z, hill(shots.source_x), atol=1e-3)
    places = loaded._definition.contents.tasks.rows[0]["places"]
    np.testing.assert_allclose(places, [(30, 0, 60.5), (1, 2, 3)], atol=1e-3)


def house(base):
    """Two storeys, with a straight flight of 15 steps that runs east from x = 4."""
    parts = [((-2, -4, -5), (16, 4, 0)), ((-2, -4, 6), (16, 4, 6.2))]
    parts += [((8.5, -4, 2.8), (16, 4, 3)), ((16, -4, 0), (16.2, 4, 6))]
    parts += [((4 + 0.3 * n, -1, 0), (4.3 + 0.3 * n, 1, 0.2 * n + 0.2)) for n in range(15)]
    return "".join(block(*np.add(it, (0, 0, base)).tolist()) for it in parts)


@pytest.mark.parametrize("base", [-30, 0, 100])
@pytest.mark.parametrize("part", ["agents", "entities"])
@pytest.mark.parametrize("rate", [2, 10])
def test_walkers_go_up_and_down_stairs_indoors(tmp_path, base, part, rate):
    body = row("agents", name="watcher", position=[14, 3])
    body += row(part, name="walker", position=[0, 0], route=[[12, 0], [0, 0]])
    log = played(tmp_path, ON_GROUND + house(base) + body, 20, {"rate": rate})
    assert track(log, "watcher").position_z.tolist()[-1] == pytest.approx(base + 1.65, abs=1e-3)
    poses = track(log, "walker")
    feet = poses.position_z - base - 1.65 * (part == "agents")
    np.testing.assert_allclose(feet, np.clip((poses.position_x - 3.85) / 1.5, 0, 3), atol=0.101)
    assert [poses.position_x.max(), poses.position_x.iloc[-1]] == pytest.approx([12, 0], abs=0.7)


def test_a_walkers_third_number_chooses_its_storey(tmp_path):
    body = row("agents", name="above", position=[10, 3, 5], route=[[14, 3]])
    body += row("agents", name="below", position=[10, 3, 2], route=[[14, 3]])
    log = played(tmp_path, ON_GROUND + house(0) + body, 2)
    for name, eyes in [("above", 4.65), ("below", 1.65)]:
        np.testing.assert_allclose(track(log, name).position_z, eyes, atol=1e-3)


def test_floor_chooses_the_storey_of_two_numbers(tmp_path):
    body = ON_GROUND + "floor = 3\n" + house(0) + row("agents", name="guard", position=[12, 0])
    assert track(played(tmp_path, body), "guard").position_z[0] == pytest.approx(4.65, abs=1e-3)


@pytest.mark.parametrize("floor", [-2, 1, 3])
def test_two_numbers_miss_both_the_ceiling_and_the_sky_box(tmp_path, floor):
    sheets = [
        f"v -9 -9 {z}\nv 9 -9 {z}\nv 0 9 {z}\nf -1 -2 -3\n" for z in (-12, floor, floor + 4, 24)
    ]
    (tmp_path / "cave.obj").write_text("".join(sheets))
    log = played(tmp_path, ON_GROUND + 'file = "cave.obj"\nup = "z"\n' + GUARD)
    assert track(log, "guard").position_z[0] == pytest.approx(floor + 1.65, abs=1e-3)


def test_an_agent_that_climbs_stairs_still_goes_round_a_crate(tmp_path):
    body = GUARD + "route = [[10, 0]]\n" + block((4, -1, 0), (6, 1, 0.6))
    poses = track(played(tmp_path, ON_GROUND + body + block((-9, -9, -1), (19, 9, 0)), 12), "guard")
    np.testing.assert_allclose(poses.position_z, 1.65, atol=1e-3)
    assert poses.position_x.iloc[-1] == pytest.approx(10, abs=0.5)


def test_a_hut_with_no_floor_is_not_a_hill(tmp_path):
    (tmp_path / "hut.obj").write_text(
        "v -2 -2 3\nv 2 -2 3\nv 2 2 3\nv -2 2 3\nv 2 -2 0\nv 2 2 0\nf 1 2 3 4\nf 2 3 6 5\n"
    )
    for option in ("true", "false"):
        level = f'[level]\nfile = "hut.obj"\nup = "z"\non_ground = {option}\n'
        log = played(tmp_path, level + GUARD + "route = [[-5, 0]]\n", 4)
        np.testing.assert_allclose(track(log, "guard").position_z, 1.65)


def test_a_walker_climbs_a_cliff_and_keeps_its_height_where_the_terrain_ends(tmp_path):
    cliff = limen.Scene.from_heightmap([[0, 0], [0, 0], [40, 40], [40, 40]], 2, (-1, -1))
    goat = row("entities", name="goat", position=[0, 0], route=[[9, 0]], speed=1)
    poses = track(played(tmp_path, GUARD + goat, 9, {"level": cliff}), "goat")
    assert poses.position_z[[0, 2, 4, 9]].tolist() == pytest.approx([0, 20, 40, 40], abs=1e-3)


@pytest.mark.parametrize("as_triangles", [False, True])
def test_a_run_warns_once_when_a_walker_goes_into_a_hill(tmp_path, as_triangles):
    heights = np.repeat(hill(np.arange(-10, 71, 10.0))[:, None] - 50, 2, axis=1)
    level = limen.Scene.from_heightmap(heights, (10, 40), (-10, -20))
    if as_triangles:
        corners = level.triangles().reshape(-1, 3)
        level = limen.Scene(corners, np.arange(len(corners)).reshape(-1, 3))
    body = GUARD + "route = [[60, 0]]\nspeed = 5\non_ground = false\n"
    with pytest.warns(UserWarning, match=r"'guard' are underground at 2\.7 s, at \(13\.5,") as all_:
        played(tmp_path, body, 8, {"level": level})
    assert len(all_) == 1


def test_a_run_warns_of_eyes_in_a_block_or_under_terrain_but_not_under_a_canopy(tmp_path, terrain):
    played(tmp_path, GUARD + block((-1, -1, 3), (1, 1, 4)))
    played(tmp_path, GUARD + block((-1, -1, 0), (1, 1, 4)) + 'material = "air"\n')
    for level in (block((-1, -1, 0), (1, 1, 4)), "[level]\non_ground = false\n" + terrain):
        with pytest.warns(UserWarning, match="underground at 0 s"):
            played(tmp_path, level + GUARD)


def test_scenes_that_a_caller_sets_afterwards_are_played(tmp_path, terrain):
    loaded = scenario.load(written(tmp_path, terrain + GUARD + "route = [[9, 0]]\n"))
    placed = limen.PlacedScene(loaded.scenes[0], (0, 500, 0))
    loaded.scenes = [placed, limen.Scene.from_heightmap(np.full((2, 2), 45), 20, (-5, -5))]
    assert track(frames(loaded.run()), "guard").position_z[1] == pytest.approx(46.65, abs=1e-3)


@pytest.fixture(scope="module")
def ambush():
    return frames(scenario.load("valley_ambush").run())


def test_everyone_in_the_ambush_is_on_the_valleys_ground(ambush):
    assert Image.open(valley.FILE).size == (51, 41)
    poses = ambush["poses"]
    above = poses.position_z - valley.height(poses.position_x, poses.position_y)
    expected = poses.name.map({"truck": 0, "rifleman": 1}).fillna(1.65)
    # Between its heights the terrain is flat, and the formula is not.
    np.testing.assert_allclose(above, expected, atol=0.6)


def test_the_ambush_tells_its_story(ambush):
    events = ambush["events"]

    def first(agent, subject, kind):
        chosen = (events.agent == agent) & (events.subject == subject) & (events.kind == kind)
        return events.time[chosen].min()

    sight = ambush["sight"].query("agent == 'sentry' and subject == 'truck'")
    assert "hidden by the level" in set(sight.why[sight.time < 10])
    assert 10 < first("sentry", "truck", "noticed") < 32
    shots = [first(it, "shot", "heard") for it in ("sentry", "corporal", "private")]
    assert shots == pytest.approx(32 + np.array([246, 366, 369]) / 343, abs=0.05)
    assert min(first(it, "truck", "noticed") for it in ("corporal", "private")) > 45
    assert track(ambush, "corporal").position_y.iloc[-1] < 225


def test_the_ambush_is_the_same_on_a_server(address):
    loaded = scenario.load("valley_ambush", {"duration": 3, "sounds.shot.start": 1})
    assert_same_log(frames(loaded.run()), frames(loaded.run(limen.connect(address))))
