"""`prepare` and `cache_dir` change how long a call takes, and never its result."""

import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import limen
from tests.levels import Gltf
from tests.service.harness import PROTOCOLS, SMALL, Server, call, echoing_room, eventually
from tests.support import FRAMES, assert_same, blocks, in_frame
from tests.test_interruptions import signalled


def hut(length):
    """A room with a doorway, on ground of its own."""
    return blocks(
        ((-5, 25), (-5, 25), (-1, 0)),
        ((0, length), (0, 5), (3, 3.2)),
        ((0, 0.2), (0, 5), (0, 3)),
        ((length - 0.2, length), (0, 5), (0, 3)),
        ((0, length), (4.8, 5), (0, 3)),
        ((0, 2), (0, 0.2), (0, 3)),
        ((3, length), (0, 0.2), (0, 3)),
    )


def street(huts):
    """No two huts are alike, so none can use the survey of another."""
    return [limen.PlacedScene(hut(6 + n / 100), (30 * n, 0, 0)) for n in range(huts)]


LEVEL = street(3)
PLACES = np.array([(30 * n + 4, y, 1.6) for n in range(3) for y in (-3, 3, 8)])
AGENTS, SOUNDS = limen.Agents(PLACES.repeat(8, axis=0)), limen.Sounds(PLACES - (2, 0, 0), 90)
DOOR = limen.Environment(boxes=limen.Boxes((2.5, 0.1, 1), (1, 0.05, 2), material="wood_door"))
# Far more work than any test waits for.
ENDLESS = 1000


def hear(engine):
    return engine.hear(AGENTS, SOUNDS, LEVEL, DOOR, explain=True)


def files(folder):
    """A file that is written again is a new file under the same name."""
    found = {it.name: it.stat() for it in folder.glob("[0-9a-f]*")}
    return {name: (it.st_ino, it.st_mtime_ns) for name, it in found.items()}


def contents(folder):
    return {it.name: it.read_bytes() for it in folder.iterdir()}


@pytest.fixture(scope="module")
def cold():
    return hear(limen.Engine(threads=1))


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pristine")
    limen.Engine(cache_dir=folder).prepare(LEVEL)
    return folder


@pytest.fixture
def filled(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "filled")


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_cold_warm_prepared_and_stored_calls_give_the_same_bits(cold, pristine, tmp_path, threads):
    lazy, prepared = limen.Engine(threads=threads), limen.Engine("ros", threads, cache_dir=tmp_path)
    prepared.prepare(LEVEL)
    for engine in lazy, lazy, prepared, limen.Engine(threads=threads, cache_dir=tmp_path):
        assert_same(hear(engine), cold)
    assert contents(tmp_path) == contents(pristine)


def test_the_air_of_an_earlier_call_leaves_no_trace(cold):
    engine = limen.Engine()
    engine.hear(AGENTS, SOUNDS, LEVEL, limen.Environment(temperature=40, humidity=1))
    assert_same(hear(engine), cold)


def test_a_server_gives_the_same_bits_and_shares_its_folder(cold, pristine, tmp_path):
    with Server("--cache-dir", tmp_path) as server:
        remote = limen.connect(server.address)
        assert remote.prepare(LEVEL) == limen.Engine(cache_dir=tmp_path).prepare(LEVEL)
        assert_same(hear(remote), cold)
    written = files(tmp_path)
    with Server(LIMEN_CACHE_DIR=str(tmp_path)) as server:
        assert_same(hear(limen.connect(server.address)), cold)
    assert files(tmp_path) == written
    assert contents(tmp_path) == contents(pristine)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_prepares(tmp_path, protocol):
    with Server("--cache-dir", tmp_path) as server:
        outcome = call(server.address, protocol, "Prepare", {"scenes": echoing_room()["scenes"]})
    assert outcome.code == "OK"
    assert files(tmp_path)


@pytest.mark.parametrize("frame", FRAMES)
def test_after_prepare_a_call_neither_builds_nor_reads_a_tile(tmp_path, frame):
    corners = in_frame(frame, hut(6).triangles()).reshape(-1, 3)
    scene = limen.Scene(corners, np.arange(len(corners)).reshape(-1, 3))
    places, folder = in_frame(frame, PLACES[:3]), tmp_path / "cache"
    question = limen.Agents(places), limen.Sounds(places[::-1], 90), scene
    engine = limen.Engine(frame, cache_dir=folder)
    survey = engine.prepare(scene)
    assert survey.tile_count > 0
    assert survey.survey_bytes > 0
    # From here on, a tile that is not in memory is built, and that brings the folder back.
    unprepared = limen.Engine(frame, cache_dir=folder)
    shutil.rmtree(folder)
    engine.hear(*question)
    assert engine.prepare(scene) == survey
    assert not folder.exists()
    unprepared.hear(*question)
    assert files(folder)


def test_only_what_is_new_is_prepared(filled):
    before = files(filled)
    limen.Engine(cache_dir=filled).prepare(street(4))
    after = files(filled)
    assert before.items() < after.items()
    assert len(after) < 2 * len(before)


def flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


DAMAGE = {
    "damaged": lambda own, _: flipped(own),
    "truncated": lambda own, _: own[:-1],
    "lengthened": lambda own, _: own + b"\0",
    "swapped": lambda _, other: other,
    "empty": lambda *_: b"",
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_file_is_rebuilt(cold, filled, damage):
    good = contents(filled)
    for name, other in zip(good, np.roll(list(good), 1), strict=True):
        (filled / name).write_bytes(DAMAGE[damage](good[name], good[other]))
    engine = limen.Engine(cache_dir=filled)
    assert_same(hear(engine), cold)
    engine.prepare(LEVEL)
    assert contents(filled) == good


def test_processes_fill_one_folder_together(pristine, tmp_path):
    program = "import pickle, sys; engine, level = pickle.load(sys.stdin.buffer); "
    command = [sys.executable, "-c", program + "engine.prepare(level)"]
    work = pickle.dumps((limen.Engine(threads=1, cache_dir=tmp_path), LEVEL))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: subprocess.run(command, input=work, check=True), range(3)))
    assert contents(tmp_path) == contents(pristine)


def test_a_relative_folder_stays_where_it_was(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    engine = limen.Engine(cache_dir="a/b")
    monkeypatch.chdir(tmp_path / "a")
    pickle.loads(pickle.dumps(engine)).prepare(hut(6))
    assert files(tmp_path / "a/b")
    assert os.listdir(tmp_path / "a") == ["b"]


def test_a_folder_that_cannot_be_created_is_refused_at_the_start(tmp_path):
    (tmp_path / "file").touch()
    folder = tmp_path / "file" / "cache"
    with pytest.raises(limen.InvalidInput, match=r"cache_dir: cannot create the folder .*cache: "):
        limen.Engine(cache_dir=folder)
    command = [sys.executable, "-m", "limen", "serve", "--listen", "127.0.0.1:0"]
    ended = subprocess.run([*command, "--cache-dir", folder], capture_output=True, text=True)
    assert ended.returncode == 1
    assert f"--cache-dir: cannot create the folder {folder}" in ended.stderr


@pytest.mark.parametrize("folder", ["", 7, True, "a\0b"])
def test_what_is_not_a_path_is_refused(folder):
    with pytest.raises(limen.InvalidInput, match=r"^cache_dir: "):
        limen.Engine(cache_dir=folder)


def test_a_failed_write_is_logged_once_and_fails_no_call(cold, tmp_path):
    folder = tmp_path / "cache"
    with Server("--cache-dir", folder) as server:
        folder.rmdir()
        folder.touch()
        assert_same(hear(limen.connect(server.address)), cold)
        assert server.log.count("cannot write to the cache's folder") == 1


@pytest.mark.parametrize("work", [hear, lambda it: it.prepare(LEVEL)], ids=["hear", "prepare"])
def test_calls_that_deadlines_cut_off_keep_their_progress(tmp_path, work):
    with Server("--threads", 1, "--cache-dir", tmp_path) as server:
        patient, hasty = (limen.connect(server.address, timeout=it) for it in (60, 0.02))
        patient.line_of_sight(*PLACES[:2], LEVEL)
        written, cut_off = [], []

        def collect():
            # With its file gone, a tile that is built again shows as a second file.
            for name in files(tmp_path):
                written.append(name)
                (tmp_path / name).unlink()

        def has_got_far():
            try:
                work(hasty)
            except limen.DeadlineExceeded as error:
                cut_off.append(error)
            collect()
            return len(written) >= 2 * len(LEVEL)

        eventually(has_got_far, "the tiles")
        work(patient)
        collect()
        assert cut_off
        assert len(written) == len(set(written))


def test_a_level_past_the_limit_is_refused_before_any_tile_is_built(engine, tmp_path):
    tiles = engine.prepare(LEVEL).tile_count
    strict = limen.Engine(limits=limen.Limits(tiles=tiles - 1), cache_dir=tmp_path)
    with pytest.raises(limen.LimitExceeded, match=f"limit `tiles` is {tiles - 1}, but"):
        strict.prepare(LEVEL)
    assert not files(tmp_path)
    assert limen.Engine(limits=limen.Limits(tiles=tiles)).prepare(LEVEL).tile_count == tiles


def test_nothing_and_open_ground_need_no_tiles(engine):
    field = limen.Scene.from_heightmap(np.zeros((9, 9)), cell=100)
    assert engine.prepare([]) == engine.prepare(field) == limen.Preparation(0, 0)
    with pytest.raises(limen.InvalidInput, match=r"^scene: "):
        engine.prepare(None)


@pytest.mark.skipif(sys.platform == "win32", reason="needs timers")
@pytest.mark.parametrize("threads", [1, 2])
def test_other_threads_are_answered_meanwhile_and_ctrl_c_ends_it(cold, threads):
    # The handler holds up the tile in hand, so the two levels must have none in common.
    engine, level, heard = limen.Engine(threads=threads), street(ENDLESS)[len(LEVEL) :], []

    def hear_and_stop(*_):
        with ThreadPoolExecutor(1) as pool:
            heard.append(pool.submit(hear, engine).result())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), signalled(hear_and_stop):
        engine.prepare(level)
    assert_same(heard[0], cold)


def test_a_server_of_one_thread_answers_while_it_prepares(cold, tmp_path):
    with ThreadPoolExecutor(1) as pool, Server("--threads", 1, "--cache-dir", tmp_path) as server:
        remote = limen.connect(server.address, retries=0)
        preparing = pool.submit(remote.prepare, street(ENDLESS // 4))
        eventually(lambda: files(tmp_path), "the first tile")
        assert call(server.address, "grpc", "See", SMALL).code == "OK"
        assert_same(hear(remote), cold)
        assert not preparing.done()


@pytest.mark.parametrize(
    ("limit", "logged"), [(100, "prepared a scene"), (0, "limit `tiles` is 0")]
)
def test_a_preloaded_level_is_prepared_if_the_limit_allows(tmp_path, limit, logged):
    gltf, file, folder = Gltf(), tmp_path / "hut.glb", tmp_path / "cache"
    corners = in_frame("godot", hut(6).triangles()).reshape(-1, 3)
    gltf.node(mesh=gltf.mesh(gltf.accessor(corners.astype(np.float32))))
    file.write_bytes(gltf.glb())
    flags = "--scene", f"ros={file}", "--cache-dir", folder, "--limit", f"tiles={limit}"
    with Server(*flags) as server:
        eventually(lambda: logged in server.log, "the log")
        written = files(folder)
        limen.connect(server.address).hear(AGENTS[:24], SOUNDS[:3], limen.Scene.load(file))
        assert (files(folder) == written) == (limit > 0)
