"""`limen serve --record` keeps a file for each run."""

import pytest

import limen
from tests.service import patrol
from tests.service.harness import Server
from tests.test_recordings import TICKS, assert_plays_as, replay


def streamed(engine):
    session = engine.session()
    for n in range(TICKS):
        yield session.perceive(**patrol.tick(n))


def unary(engine, seed=7):
    state = None
    for n in range(TICKS):
        tick = engine.perceive(**patrol.tick(n) | {"seed": seed}, state=state)
        state = tick.state
        yield tick


def test_streams_and_chains_of_calls_are_told_apart_and_outlive_a_kill(tmp_path):
    with Server("--record", tmp_path / "runs") as server:
        engine = limen.connect(server.address)
        ticks = list(zip(streamed(engine), unary(engine), unary(engine, 8), strict=True))
    files = sorted((tmp_path / "runs").iterdir())
    assert [it.name for it in files] == [f"run-00000{n}.limen" for n in (1, 2, 3)]
    for path, run in zip(files, zip(*ticks, strict=True), strict=True):
        assert_plays_as(path, run)
        # No state is written after the first tick.
        assert path.stat().st_size < 1.1 * files[0].stat().st_size


def test_a_restarted_server_keeps_the_old_file_and_the_new_one_stands_alone(tmp_path):
    with Server("--record", tmp_path) as server:
        run = streamed(limen.connect(server.address))
        before = [next(run) for _ in range(TICKS - 3)]
        server.kill()
        server.start()
        after = list(run)
    assert_plays_as(tmp_path / "run-000001.limen", before)
    assert_plays_as(tmp_path / "run-000002.limen", before + after)


def test_the_cap_holds_for_all_files_together_and_no_tick_fails(tmp_path):
    with Server("--record", tmp_path, "--record-bytes", 50_000) as server:
        engine = limen.connect(server.address)
        assert [len(list(streamed(engine))) for _ in range(4)] == [TICKS] * 4
        assert server.log.count("reached its cap") == server.log.count("reached their cap") == 1
    files = sorted(tmp_path.iterdir())
    assert 35_000 < sum(it.stat().st_size for it in files) <= 50_000
    assert "reached its cap" in replay(files[-1])[1]


def test_a_folder_that_cannot_be_made_stops_the_start(tmp_path):
    (tmp_path / "file").touch()
    with (
        pytest.raises(AssertionError, match=r"--record.*file"),
        Server("--record", tmp_path / "file"),
    ):
        pass
