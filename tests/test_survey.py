"""The survey is local: what a change costs, and that seams between tiles do not show."""

import hashlib
from itertools import product

import numpy as np
import pytest

import limen
from bench import walking
from tests.service.harness import Server, needs_linux
from tests.support import assert_same, blocks, shared
from tests.test_acoustics import BEYOND_THE_WALL, building, hear, shell
from tests.test_prepare import files, hut

FURNISHED = limen.Material(absorption=0.15, transmission_loss=100)
# Where the first tile of a scene ends, along X or Y.
SEAM = 26.04
SPACING = 200


def row(numbers, shift=(0, 0, 0)):
    return [
        limen.PlacedScene(hut(6 + n / 100), np.add((SPACING * n, 0, 0), shift)) for n in numbers
    ]


class Builds:
    """An engine that counts the tiles and graphs that each call builds, by the files it writes."""

    def __init__(self, folder):
        self.engine, self._folder = limen.Engine(cache_dir=folder), folder

    def of(self, call):
        before = files(self._folder)
        call(self.engine)
        return len(files(self._folder).items() - before.items())

    def prepare(self, level):
        return self.of(lambda engine: engine.prepare(level))


@pytest.fixture
def builds(tmp_path):
    return Builds(tmp_path)


def test_a_cell_costs_its_own_tiles_and_nothing_else_costs_any(builds):
    first = builds.prepare(row([0]))
    assert first > 0
    assert builds.prepare(row(range(5))) == 4 * first
    assert builds.prepare(row(range(6))) == first
    for level in (row([5, 3, 1, 0, 2, 4]), row([0, 1, 4]), row(range(6), (-1234.567, 8e5, 0.1))):
        assert builds.prepare(level) == 0


def test_cells_that_abut_cost_only_their_surroundings_and_move_with_the_origin(builds):
    def street(count, shift=(0, 0, 0)):
        places = (np.add((30 * n, 0, 0), shift) for n in range(count))
        return [limen.PlacedScene(hut(6 + n / 100), it) for n, it in enumerate(places)]

    cold = builds.prepare(street(20))
    assert 0 < builds.prepare(street(21)) < cold / 5
    assert builds.prepare(street(21, (0.3, -77.7, 1e4))[::-1]) == 0


def test_a_call_builds_only_the_tiles_near_its_sounds(builds):
    level = row(range(8))
    near = builds.of(lambda engine: hear(engine, (4, 3, 1.5), (4, -3, 1.5), level))
    assert 0 < near <= (near + builds.prepare(level)) / 8


def test_a_result_does_not_depend_on_what_else_was_built_or_is_far_away():
    ends = (604, 3, 1.5), [(604, -3, 1.5), (610, 9, 1.5), (440, 0, 1.5)]
    fresh, used = limen.Engine(), limen.Engine()
    used.prepare(row(range(8), (5, 5, 5)))
    assert_same(hear(used, *ends, row(range(8))[::-1]), hear(fresh, *ends, row([2, 3])))


def test_a_moving_door_builds_no_tile_and_leaves_no_trace(builds):
    house = blocks(*building(), material=FURNISHED)
    builds.prepare(house)

    def heard(engine, y):
        door = limen.Boxes((5.1, y, 1.05), (0.05, 1.1, 2.2), material="wood_door")
        return hear(engine, BEYOND_THE_WALL, scene=house, boxes=door)

    slide = [2.5, 3, 3.6, 3, 2.5]
    assert builds.of(lambda engine: [heard(engine, y) for y in slide]) == 0
    for y in slide:
        assert_same(heard(builds.engine, y), heard(limen.Engine(), y))
    shut, half, wide = (heard(builds.engine, y).level[0] for y in slide[:3])
    assert shut + 8 < half < wide


def two_rooms(x):
    """With the wall between them from x to x + 0.2."""
    spans = building(x=(-1, 11.2), y=(0, 5))
    return [(np.add(along, x - 5), *others) for along, *others in spans]


def arrangements(spans):
    """Whole, as two cells with origins of their own, and as a kit of separately placed slabs."""
    yield blocks(*spans, material=FURNISHED)

    def placed(spans, origin):
        moved = np.array(spans) - np.array(origin)[:, None]
        return limen.PlacedScene(blocks(*moved, material=FURNISHED), origin)

    yield [placed(spans[::2], (0, 0, 0)), placed(spans[1::2], (-2.3, -23.6, 0.4))]
    yield [placed([span], np.mean(span, axis=1)) for span in spans]


@pytest.mark.parametrize("door_db", [None, 20])
@pytest.mark.parametrize(
    "x", SEAM + np.array([-3, -1.19, -0.9, -0.3, -0.2, -0.1, 0.01, 0.2, 0.7, 1.03])
)
def test_two_rooms_differ_by_the_textbook_level_wherever_the_seam_is(engine, x, door_db):
    material = limen.Material(transmission_loss=door_db)
    door = door_db and limen.Boxes((x + 0.1, 2.5, 1.05), (0.05, 1, 2.1), material=material)
    area = (126 - 2.1) * 0.15 + (0 if door_db else 2.1)
    for level in arrangements(two_rooms(x)):
        listeners = [(x - 2, 4.2, 1.5), (x + 3.5, 0.8, 1.5)]
        near, far = hear(engine, (x - 5, 0.8, 1.5), listeners, level, boxes=door).spectrum[:, 14]
        assert near - far == pytest.approx((door_db or 0) + 10 * np.log10(area / 2.1), abs=2.6)


@pytest.mark.parametrize("x", SEAM + np.array([-0.6, -0.3, -0.2, -0.1, 0.01, 0.2]))
def test_a_wall_in_a_seam_passes_what_it_should_and_no_more(engine, x):
    material = limen.Material(absorption=0.1, transmission_loss=40)
    wall = ((x, x + 0.2), (0, 5), (0, 3))
    rooms = blocks(*shell((x - 6, x + 6.2), (0, 5)), wall, material=material)
    near, far = hear(engine, (x - 5, 1, 1.5), [(x - 2, 4, 1.5), (x + 4, 2, 1.5)], rooms).spectrum[
        :, 14
    ]
    assert near - far == pytest.approx(40 + 10 * np.log10(12.6 / 15), abs=1.5)


def test_sound_fades_evenly_along_a_corridor_of_many_tiles(engine):
    walk = [(x, 0.3, 1.6) for x in np.arange(10, 88, 0.25)]
    levels = [
        hear(engine, (1, 0, 1.5), walk, level).level
        for level in arrangements(shell((0, 90), (-1.5, 1.5)))
    ]
    assert np.abs(np.diff(levels)).max() < 1
    assert np.percentile(np.abs(np.subtract(levels[1:], levels[0])), 95) < 2


def test_sound_from_a_house_does_not_jump_where_the_survey_ends(engine):
    ground = blocks(((-900, 900), (-900, 900), (0, 0)))
    walk = [(2.5 - 0.2 * it, -it, 1.6) for it in np.arange(3, 160, 0.25)]
    levels = hear(engine, (4, 3, 1.5), walk, [hut(6), ground]).level
    assert np.abs(np.diff(levels)).max() < 3
    assert levels[0] - levels[-1] > 25


@pytest.mark.parametrize("distance", [60, 150, 700])
def test_sound_goes_out_of_one_door_and_in_at_another_over_open_ground(engine, distance):
    ground = blocks(((-900, 900), (-900, 900), (0, 0)))
    level = [ground, hut(6), limen.PlacedScene(hut(6), (distance, 0, 0))]
    ends = (4, 3, 1.5), (distance + 4, 3, 1.5)
    door = limen.Boxes((2.5, 0.1, 1.5), (1.2, 0.05, 3.2), material="concrete")
    ajar, shut = hear(engine, *ends, level), hear(engine, *ends, level, boxes=door)
    assert ajar.level[0] > shut.level[0] + 15
    assert distance < ajar.delay[0] * 343.2 < distance + 15


def test_props_inside_a_level_need_no_tiles_of_their_own(engine):
    crate = blocks(((0, 0.5), (0, 0.5), (0, 0.5)))
    props = [limen.PlacedScene(crate, (x, y, 0)) for x, y in product(range(20), repeat=2)]
    assert engine.prepare([hut(6), *props]).tile_count == engine.prepare(hut(6)).tile_count


def test_a_roof_without_walls_reverberates(engine):
    slabs = [((-60, 60), (-60, 60), (z, z)) for z in (0, 3)]
    roofed, bare = (hear(engine, (20, 0, 1.6), scene=blocks(*it)) for it in (slabs, slabs[:1]))
    assert roofed.level[0] > bare.level[0] + 6


def test_a_thousand_cells_give_the_sight_of_the_few_that_matter(engine):
    random, cell = np.random.default_rng(0), hut(6)
    level = [limen.PlacedScene(cell, (30 * x, 30 * y, 0)) for x, y in product(range(32), repeat=2)]
    few = [it for it in level if max(it.position) <= 60]
    starts, ends = random.uniform((0, 0, 0.1), (80, 80, 3), (2, 400, 3))
    clear = engine.line_of_sight(starts, ends, level)
    assert 50 < clear.sum() < 350
    assert clear.tolist() == engine.line_of_sight(starts, ends, few).tolist()
    agents, things = limen.Agents(starts[:40]), limen.Entities(ends[:40])
    assert_same(*(engine.see(agents, things, it, explain=True) for it in (level, few)))


CUTS = list(product(["dungeon.obj", "zdm2.glb"], [None, 0.3], [False, True]))
# The last misses both of its bounds narrowly. docs/acoustics.md gives the figures.
CUTS[-1] = pytest.param(*CUTS[-1], marks=pytest.mark.xfail(strict=True, raises=AssertionError))


@pytest.mark.parametrize(("name", "absorption", "own_origins"), CUTS)
def test_a_real_level_in_cells_is_the_same_level(engine, name, absorption, own_origins):
    material = limen.Material(absorption=absorption)
    whole = limen.Scene.load(shared(f"data/levels/{name}"), material)
    cells = walking.cut_into_cells(whole.triangles(), material, 25, own_origins=own_origins)
    sources, listeners = np.split(walking.standing_places(engine, whole, 130), [30])
    agents, things = limen.Agents(listeners), limen.Entities(sources - (0, 0, 1.65))
    seen = [engine.see(agents, things, it, predictable=True, explain=True) for it in (whole, cells)]
    assert seen[0].level.tolist() == seen[1].level.tolist()
    errors = np.subtract(*(walking.levels(engine, it, listeners, sources) for it in (whole, cells)))
    assert np.percentile(np.abs(errors), 95) < 2
    if absorption:
        assert 0 < walking.steps(engine, whole, 100, heard_in=cells)[0].max() < 6


def test_scenes_past_their_limit_are_refused_but_copies_count_once():
    engine = limen.Engine(limits=limen.Limits(scene_bytes=1000))
    copies = [limen.PlacedScene(hut(6), (30 * n, 0, 0)) for n in range(3)]
    assert engine.prepare(copies).tile_count > 0
    for call in (engine.prepare, lambda level: hear(engine, (4, 3, 1), scene=level)):
        with pytest.raises(limen.LimitExceeded, match="scene_bytes"):
            call(row([0, 1]))


@needs_linux
def test_millions_of_placed_triangles_take_little_memory():
    resource = pytest.importorskip("resource")
    heights = np.sin(np.arange(201) / 4)[:, None] / 10 + np.zeros(201)
    ground = limen.Scene.from_heightmap(heights, cell=0.25)
    places = list(product(range(0, 1600, 50), repeat=2))[:-1]
    level = [
        *(limen.PlacedScene(ground, (x, y, 0)) for x, y in places),
        limen.PlacedScene(hut(6), (0, 0, 0.2)),
    ]
    with Server("--threads", 1, TOKIO_WORKER_THREADS="2", OPENBLAS_NUM_THREADS="1") as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, [400 << 20] * 2)
        remote = limen.connect(server.address, retries=0, timeout=600)
        assert hear(remote, (4, 3, 1.5), (4, -3, 1.5), level).audible[0]
        assert len(remote.auralize(level, (4, 3, 1.5), (4, 1, 1.5), "paths").arrivals) > 0


def test_a_tangle_too_dense_to_fit_cells_to_still_lets_sound_round_a_wall(engine):
    rubble = np.random.default_rng(0).uniform(12, 13, (60_000, 1, 3)) + np.eye(3) / 100
    heap = limen.Scene(rubble.reshape(-1, 3), np.arange(180_000).reshape(-1, 3))
    house = blocks(*building(x=(-3, 11), y=(-3, 5)), material=FURNISHED)
    heaps = [limen.PlacedScene(heap, (n / 2, 0, 0)) for n in range(17)]
    plain, tangled = (hear(engine, BEYOND_THE_WALL, scene=it) for it in (house, [house, *heaps]))
    assert tangled.level == pytest.approx(plain.level, abs=3)
    assert tangled.delay == pytest.approx(plain.delay, abs=1e-3)


def test_a_changed_survey_has_a_new_revision(builds, tmp_path):
    """If this fails, raise REVISION in acoustics/space/survey.rs and put the new digest here."""
    builds.prepare([hut(6), limen.PlacedScene(hut(7), (21, 3, 0), forward=(3, 1, 0))])
    # The seal at the end covers the package's version.
    bodies = sorted((tmp_path / name).read_bytes()[:-32] for name in files(tmp_path))
    assert hashlib.sha256(b"".join(bodies)).hexdigest()[:16] == "89014a5d5a70e40b"
