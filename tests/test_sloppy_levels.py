"""Levels as they are really made: stray triangles, sky boxes, copies, and things sunk in walls."""

import numpy as np
import pytest

import limen
from tests.support import EYE, block_mesh, blocks
from tests.test_acoustics import BEYOND_THE_WALL, building, hear, shell

FURNISHED = limen.Material(absorption=0.2)


def soup(*triangles):
    corners = np.concatenate(triangles).reshape(-1, 3)
    return limen.Scene(corners, np.arange(len(corners)).reshape(-1, 3), FURNISHED)


def triangles_of(*spans):
    return np.take(*block_mesh(*spans), axis=0)


def sheet(z):
    return triangles_of(((-200, 200), (-200, 200), (z, z)))


HOUSE = triangles_of(*building())


def outcome(engine, scene, offset=0):
    eye, source = np.add(EYE, offset), np.add(BEYOND_THE_WALL, offset)
    targets = np.add([BEYOND_THE_WALL, (7, 3.5, 1.65), (4.99, 0, 1), (5.01, 0, 1)], offset)
    clear = engine.line_of_sight([eye] * 4, targets, scene)
    assert clear.tolist() == [False, True, True, False]
    return hear(engine, source, eye, scene).level[0]


@pytest.mark.parametrize("far", [3e3, 3e5, 1e8, -1e9 + 1])
@pytest.mark.parametrize("axis", range(3))
def test_a_stray_triangle_changes_nothing(engine, far, axis):
    stray = np.eye(3)[None] + far * np.eye(3)[axis]
    assert outcome(engine, soup(HOUSE, stray)) == pytest.approx(
        outcome(engine, soup(HOUSE)), abs=0.1
    )


@pytest.mark.parametrize("reach", [300, 1e4, 1e7])
def test_a_sky_box_changes_nothing_and_needs_no_tiles(engine, reach):
    boxed = soup(HOUSE, triangles_of([(-reach, reach)] * 3))
    assert outcome(engine, boxed) == pytest.approx(outcome(engine, soup(HOUSE)), abs=0.1)
    assert engine.prepare(boxed).tile_count == engine.prepare(soup(HOUSE)).tile_count


def test_two_towns_far_apart_in_one_scene_are_both_exact(engine):
    far = np.array([32 * 50_000, 0, 0])
    both, alone = soup(HOUSE, HOUSE + far), outcome(engine, soup(HOUSE))
    assert [outcome(engine, both), outcome(engine, both, far)] == pytest.approx(
        [alone] * 2, abs=0.1
    )


@pytest.mark.parametrize("depth", [0.005, 0.02, 0.08])
@pytest.mark.parametrize(
    ("face", "inward"),
    [((3, 1, 0), (0, 0, -1)), ((3, 1, 3), (0, 0, 1)), ((5, 1, 1), (1, 0, 0))],
    ids=["floor", "ceiling", "wall"],
)
def test_a_sunk_sound_or_ear_is_on_its_nearer_side(engine, face, inward, depth):
    room = soup(triangles_of(*shell((-4, 5), (-4, 4))))
    sunk, beside = (np.add(face, np.multiply(inward, it)) for it in (depth, -0.03))
    expected = pytest.approx(hear(engine, beside, EYE, room).level[0], abs=0.5)
    assert hear(engine, sunk, EYE, room).level[0] == expected
    assert hear(engine, EYE, sunk, room).level[0] == expected


def test_a_sound_near_the_far_side_of_a_wall_belongs_there(engine):
    rooms = soup(triangles_of(*building(None)))
    near, far, beyond = hear(engine, [(x, 0, 1.5) for x in (5.05, 5.15, 5.3)], scene=rooms).level
    assert far == pytest.approx(beyond, abs=1)
    assert near > far + 30


@pytest.mark.parametrize("ground", [sheet(0), triangles_of(((-50, 50), (-50, 50), (-1, 0)))])
def test_a_footstep_under_open_ground_is_heard(engine, ground):
    on, under, buried = hear(engine, [(9, 0, z) for z in (0, -0.1, -0.5)], scene=soup(ground)).level
    assert under == pytest.approx(on, abs=0.5)
    assert buried < on - 15


@pytest.mark.parametrize("width", [0.8, 3])
def test_a_sound_close_to_a_wall_or_ceiling_stays_in_its_corridor(engine, width):
    corridor = soup(triangles_of(((-5, 9), (-width / 2, width / 2), (0, 3)))[:, ::-1])
    places = [(4, 0, 1.5), (4, width / 2 - 0.04, 1.5), (4, 0, 2.96)]
    middle, *others = hear(engine, places, scene=corridor).level
    assert others == pytest.approx([middle] * 2, abs=1.5)


def test_a_sunk_eye_sees_into_the_room(engine):
    room, thief = soup(triangles_of(*shell((0, 9), (-4, 4)))), limen.Entities((5, 0, 0), id=7)
    eyes = limen.Agents([(x, 0, 1.65) for x in (0.05, -0.05, -0.15)], id=range(3))
    assert engine.see(eyes, thief, room, predictable=True).agent.tolist() == [0, 1]
    session = engine.session(predictable=True)
    events = [session.perceive(eyes, thief, time=n / 10, scene=room).events for n in range(20)]
    assert {agent for it in events for agent in it.agent[it.kind == "noticed"]} == {0, 1}


def test_a_lamp_sunk_in_the_ceiling_lights_the_room(engine):
    room = soup(triangles_of(((-9, 9), (-9, 9), (3, 3.4)), ((-9, 9), (-9, 9), (-1, 0))))

    def level(z):
        lamp = limen.Lights((7, 6, z), intensity=100, hidden=True, id=9)
        night = limen.Environment(illuminance=1e-4, lights=lamp)
        thief = limen.Entities((7, 0, 0))
        return engine.see(limen.Agents(EYE), thief, room, night, predictable=True, explain=True)

    assert level(3.12).level[0] == level(2.9).level[0] > level(3.6).level[0]


@pytest.mark.parametrize("thickness", [0, 0.05, 0.4])
@pytest.mark.parametrize("apart", [0, 0.002, 0.006])
def test_copies_of_a_wall_are_one_wall(engine, thickness, apart):
    def levels(copies):
        spans = [
            ((5 + n * apart, 5 + thickness + n * apart), (-9, 9), (-1, 4)) for n in range(copies)
        ]
        walls = blocks(*spans, material="wood")
        rooms = [walls, blocks(*shell((-3, 12), (-4, 4)), material="concrete")]
        straight = engine.auralize(rooms, BEYOND_THE_WALL, EYE, "paths").arrivals.gain.max()
        return 20 * np.log10(straight), hear(engine, BEYOND_THE_WALL, scene=rooms).level[0]

    assert levels(3) == pytest.approx(levels(1), abs=0.5)


def test_two_walls_with_room_between_them_are_two(engine):
    def gain_db(*starts):
        walls = blocks(
            *[((x, x + 0.05), (-500, 500), (-500, 500)) for x in starts], material="wood"
        )
        return 20 * np.log10(
            engine.auralize(walls, (10, 0, 1.65), EYE, "paths").arrivals.gain.max()
        )

    assert gain_db(5, 5.2) == pytest.approx(2 * gain_db(5) - gain_db(50), abs=0.5)
