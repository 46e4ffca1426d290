"""A run is recorded, and plays again as far as its file is whole.

After raising the format's version, add its file: python -m tests.test_recordings
Never change or remove a file that is there.
"""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest

import limen
from limen import _native
from limen._results.tick import Tick
from tests.service import patrol
from tests.support import ROOT, assert_same

FOLDER = ROOT / "tests/saved_recordings"
TICKS = 12


def record(path, ticks=range(TICKS), state=None, engine=None, **options):
    session = (engine or limen.Engine()).session(state, record=path, **options)
    return [session.perceive(**patrol.tick(n)) for n in ticks]


def replay(path, start=-np.inf, until=np.inf, agents=()):
    """The ticks, and why they ended early."""
    reader = _native.Replay(path)
    return list(iter(lambda: reader.next(start, until, list(agents)), None)), reader.problem


def assert_plays_as(path, ticks):
    replayed, problem = replay(path)
    assert (problem, [it["differs"] for it in replayed]) == (None, [False] * len(ticks))
    assert sum(len(it.events) for it in ticks) > 10
    for again, tick in zip(replayed, ticks, strict=True):
        assert_same(Tick(again["reply"]).events, tick.events)


def entries(contents):
    """The start and end of each, read as docs/architecture.md describes them."""
    spans, at = [], 8
    while at < len(contents):
        length, checksum = struct.unpack_from("<II", contents, at)
        assert zlib.crc32(contents[at + 8 : at + 8 + length]) == checksum
        spans.append((at, at := at + 8 + length))
    return spans


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.limen"


def test_a_run_of_bare_events_plays_again_with_reasons(path):
    ticks = record(path, events_only=True)
    assert_plays_as(path, ticks)
    assert "hidden_by_scene" in Tick(replay(path)[0][-1]["reply"]).seen.reason


def test_a_session_on_a_server_records_at_the_caller(path, address):
    assert_plays_as(path, record(path, engine=limen.connect(address)))


def test_a_run_that_starts_from_a_state_holds_it(path, engine):
    state = engine.perceive(**patrol.tick(0)).state
    assert_plays_as(path, record(path, range(1, TICKS), state))


def test_a_refused_tick_and_a_question_leave_no_trace(path, engine):
    session, ticks = engine.session(record=path), []
    for n in range(TICKS):
        with pytest.raises(limen.InvalidInput):
            session.perceive(**patrol.tick(n) | {"time": np.nan})
        ticks.append(session.perceive(**patrol.tick(n)))
        assert session.why(1, 11)
    assert_plays_as(path, ticks)


def test_reasons_are_only_for_the_chosen_times_and_agents(path):
    record(path)
    replayed, _ = replay(path, 0.25, 0.55, [3])
    assert [n for n, it in enumerate(replayed) if it["reply"]] == [3, 4, 5]
    seen = Tick(replayed[4]["reply"]).seen
    assert set(seen.agent[seen.reason == "out_of_view"]) == {3}


def test_each_scene_is_held_once(path):
    record(path)
    assert len(entries(path.read_bytes())) == 1 + len(patrol.LEVEL) + TICKS


def test_a_reply_that_differs_is_found(path):
    record(path)
    contents = bytearray(path.read_bytes())
    start, end = entries(contents)[-3]
    contents[end - 1] ^= 1
    struct.pack_into("<I", contents, start + 4, zlib.crc32(contents[start + 8 : end]))
    path.write_bytes(contents)
    assert [n for n, it in enumerate(replay(path)[0]) if it["differs"]] == [TICKS - 3]


@pytest.mark.parametrize("inside", [1, 5, 8, 300])
@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda whole, at: whole[:at], "is cut short, as by a crash"),
        (lambda whole, at: whole[:at] + bytes(len(whole) - at), "is damaged"),
        (lambda whole, at: whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :], "is damaged"),
    ],
)
def test_what_is_whole_is_played_and_the_flaw_is_named(path, spoil, words, inside):
    record(path)
    whole = path.read_bytes()
    path.write_bytes(spoil(whole, entries(whole)[-5][0] + inside))
    replayed, problem = replay(path)
    assert [it["differs"] for it in replayed] == [False] * (TICKS - 5)
    assert words in problem
    assert problem.endswith("after tick 7, at 0.60 s")


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (b"", "run.limen: is not a Limen recording"),
        (b"duration = 3\n", "is not a Limen recording"),
        (b"LIMR\x63\0\0\0", "has format version 99; this release reads 1"),
    ],
)
def test_another_kind_of_file_is_refused(path, contents, words):
    path.write_bytes(contents)
    with pytest.raises(limen.InvalidInput, match=words):
        replay(path)


def test_the_cap_ends_the_recording_with_one_warning_and_the_run_goes_on(path):
    with pytest.warns(RuntimeWarning, match="run.limen has ended: it has reached its cap") as seen:
        ticks = record(path, record_bytes=10_000)
    replayed, problem = replay(path)
    assert (len(seen), len(ticks)) == (1, TICKS)
    assert 7000 < path.stat().st_size <= 10_000
    assert problem.startswith(f"the recording reached its cap after tick {len(replayed)}")


def test_a_path_that_cannot_be_written_is_named(engine, tmp_path):
    with pytest.raises(limen.InvalidInput, match=r"record: cannot write .*absent"):
        engine.session(record=tmp_path / "absent/run.limen")


def test_a_process_that_dies_loses_no_tick_that_was_answered(path):
    script = f"""
import os, limen
from tests.service import patrol
session = limen.Engine().session(record={str(path)!r})
for n in range({TICKS}):
    session.perceive(**patrol.tick(n))
os._exit(3)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 3
    replayed, problem = replay(path)
    assert (len(replayed), problem) == (TICKS, None)


def version(contents):
    return struct.unpack_from("<I", contents, 4)[0]


def test_the_recordings_of_every_release_play_to_their_end(path):
    record(path, [])
    for number in range(1, version(path.read_bytes()) + 1):
        replayed, problem = replay(FOLDER / f"v{number}.limen")
        assert (len(replayed), problem) == (TICKS, None)
        seen = Tick(replayed[-1]["reply"]).seen
        assert {"cart"} <= set(seen.kind)
        assert "hidden_by_scene" in seen.reason


if __name__ == "__main__":
    record(new := FOLDER / "new")
    with (FOLDER / f"v{version(new.read_bytes())}.limen").open("xb") as file:
        file.write(new.read_bytes())
    new.unlink()
