"""`limen replay`, on the recordings of a game."""

import struct
import zlib

import numpy as np
import pandas as pd
import pytest

import limen
from limen._cli import replay
from limen._cli.main import main
from limen._engine.loopback import loopback_server
from limen._report import log, page
from tests.scenarios import game
from tests.scenarios.browser import has_colour
from tests.scenarios.stage import assert_same_log, read_log
from tests.support import FRAMES, blocks, in_frame


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Of a game that asks for events alone."""
    game.record(path := tmp_path_factory.mktemp("game") / "run.limen", events_only=True)
    return path


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def replayed(out, capsys):
    """Gives what `limen replay` prints."""

    def replayed(path, *flags, code=0):
        assert main(["replay", str(path), "--out", str(out), *map(str, flags)]) == code
        return capsys.readouterr()

    return replayed


def entries(data):
    """Where the body of each starts and ends, after the header, its length and its checksum."""
    end = 8
    while end < len(data):
        start, end = end + 8, end + 8 + struct.unpack_from("<I", data, end)[0]
        yield start, end


def test_the_log_has_the_games_events_and_the_reasons_that_it_did_not_ask_for(
    recording, replayed, out, engine
):
    printed, tables = replayed(recording), read_log(out)
    assert printed.err == ""
    assert printed.out.startswith("run.limen: 3 s in 31 ticks, with every reply as recorded\n")
    assert "guard 101 (agent 1)\n  understood thief 7" in printed.out
    assert "agent 2\n  never saw thief 7: outside the field of view" in printed.out

    ticks = game.play(engine.session(), explain=True)
    events = pd.concat(it.events.to_pandas() for it in ticks).sort_values("time", kind="stable")
    assert tables["events"].kind.tolist() == events.kind.tolist()
    assert tables["events"].time.tolist() == pytest.approx(events.time.tolist(), abs=1e-6)
    assert {"noticed", "lost", "heard", "suspicious"} <= set(events.kind)
    sight = tables["sight"].query("agent == 'guard 101' and subject == 'thief 7'")
    for row in sight.itertuples():
        seen = ticks[round(10 * row.time)].seen
        wanted = seen[(seen.agent == game.GUARD) & (seen.entity == game.THIEF)]
        assert (row.reason, row.level) == (wanted.reason[0], wanted.level[0])
    assert sight.reason.iloc[-1] == "hidden_by_scene"
    levels = [it.suspicion.level[0] for it in ticks]
    assert tables["suspicion"].level.tolist() == pytest.approx(levels, abs=1e-6)
    assert f"suspicion peaked at {max(levels):.0%}" in printed.out


@pytest.mark.parametrize("frame", FRAMES)
def test_the_page_tells_the_same_story_in_every_frame(frame, tmp_path, replayed, out, show):
    game.record(tmp_path / "run.limen", frame, events_only=True)
    assert "understood thief 7 at 0.5 s, 10 m away" in replayed(tmp_path / "run.limen").out
    guess = read_log(out)["memory"].query("subject == 'thief 7'").iloc[0].filter(like="guess")
    assert guess.tolist() == pytest.approx(in_frame(frame, (10, 0.2, 0)), rel=0.01, abs=0.01)

    shown = show.saved(out)
    shown.go_to(2.5)
    told = shown.why("thief 7")
    assert told.startswith("thief 7 is not seen by guard 101: hidden by the level. It is 11 m away")
    assert "The sight line is blocked 5.6 m from the eyes." in told
    assert shown.why("step 7").startswith("step 7 was noticed by guard 101 at 2.1 s")
    # Where each engine's top view has the middle of the wall's near side.
    x, y = {"ros": (5, 4), "unreal": (5, 4), "unity": (-4, 5), "godot": (-4, 5)}[frame]
    assert has_colour(shown.colours_at(x, y, 2), "wall")
    assert not has_colour(shown.colours_at(-x, y, 2), "wall")


def test_a_servers_recording_gives_the_log_of_a_sessions(recording, replayed, out, tmp_path):
    replayed(recording)
    wanted = read_log(out)
    with loopback_server("--record", str(tmp_path / "runs")) as address:
        game.play(limen.connect(address).session(), events_only=True)
    (served,) = (tmp_path / "runs").iterdir()
    assert replayed(served).err == ""
    assert_same_log(read_log(out), wanted)


def test_agents_times_and_tables_can_be_chosen(recording, replayed, out, show):
    replayed(recording)
    whole = read_log(out)
    flags = "--agents 1 --start 2.05 --until 2.5 --tables hearing memory --format parquet"
    assert "run.limen: 2.10 to 2.50 s in 5 ticks" in replayed(recording, *flags.split()).out
    assert {it.stem for it in out.glob("*.parquet")} == {"hearing", "memory", "names"}
    for name in ("hearing", "memory"):
        wanted = whole[name].query("agent == 'guard 101' and 2.05 < time <= 2.5")
        table = pd.read_parquet(out / f"{name}.parquet")
        assert len(table) == len(wanted) > 0
        numbers = (it.select_dtypes("number").dropna(axis=1) for it in (table, wanted))
        np.testing.assert_allclose(*numbers, atol=1e-6)
    # The step was made, and last sent, before the start.
    shown = show.saved(out)
    assert shown.text("agent") == "guard 101"
    assert "The guessed bearing was 0\u00b0 off" in shown.why("step 7")


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda data, at: data[:at], "is cut short, as by a crash"),
        (lambda data, at: data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :], "is damaged"),
        (lambda data, at: data[:at].ljust(len(data), b"\0"), "is damaged"),
    ],
    ids=["cut", "a flipped bit", "zeros"],
)
def test_a_spoilt_recording_gives_what_is_whole(
    spoil, problem, recording, replayed, out, tmp_path, show
):
    replayed(recording, "--until", 2.5)
    wanted, data = read_log(out), recording.read_bytes()
    start, end = list(entries(data))[-5]
    (path := tmp_path / "spoilt.limen").write_bytes(spoil(data, (start + end) // 2))
    (warning,) = replayed(path).err.splitlines()
    assert warning.startswith(f"limen: warning: {path}: the recording {problem}")
    assert warning.endswith("after tick 26, at 2.50 s")
    assert_same_log(read_log(out), wanted)
    assert show.saved(out).text("notes").startswith(f"The recording {problem}")


def test_a_reply_that_differs_is_reported(recording, replayed, out, tmp_path, show):
    data = recording.read_bytes()
    bodies = [data[start:end] for start, end in entries(data)]
    for index in (-3, -2):
        # Field 5 is the fingerprint of the reply. Of two values, protobuf takes the last.
        bodies[index] += struct.pack("<BI", 5 << 3 | 5, 12345)
    framed = (struct.pack("<II", len(it), zlib.crc32(it)) + it for it in bodies)
    (path := tmp_path / "other.limen").write_bytes(data[:8] + b"".join(framed))
    printed = replayed(path)
    assert "2 replies differ from the recording, first at 2.80 s" in printed.err
    assert "31 ticks, not as recorded" in printed.out
    assert show.saved(out).text("notes").startswith("2 replies differ")
    assert replayed(path, "--until", 2.7).err == ""


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        ("--agents 101", "no agent has the id 101 in the chosen times; the ids are 1, 2"),
        ("--start 4", "no tick is in the chosen times; the first is at 0 s, and the last that"),
        ("--until -1", "no tick is in the chosen times; the first is at 0 s"),
        ("--start 2 --until 1", "--start 2 must not be after --until 1"),
        ("--start nan", "--start nan must not be after"),
        (f"--agents {2**70}", "agents[0]: must be a whole number"),
    ],
)
def test_a_choice_that_leaves_nothing_says_why(flags, problem, recording, replayed):
    assert problem in replayed(recording, *flags.split(), code=1).err


def test_a_file_that_holds_no_tick_says_why(recording, replayed, tmp_path):
    data, path = recording.read_bytes(), tmp_path / "run.limen"
    assert "No such file" in replayed(path, code=1).err
    assert f"{tmp_path}: is a folder" in replayed(tmp_path, code=1).err
    for contents, problem in {
        b"": "is not a Limen recording",
        b"version = 1\n": "is not a Limen recording",
        data[:8]: "has no tick with agents",
        data[:40]: "is cut short, as by a crash before its first tick",
    }.items():
        path.write_bytes(contents)
        assert problem in replayed(path, code=1).err


def test_a_log_that_is_too_long_says_what_to_choose(recording, replayed, monkeypatch):
    monkeypatch.setattr(log, "MOST_LOG_ROWS", 100)
    assert "rows; choose less with --agents" in replayed(recording, code=1).err
    assert "no agent has the id 3" in replayed(recording, "--agents", 1, 3, "--until", 1).err


def test_a_game_that_goes_back_to_a_save_gets_a_part_for_each_time(
    tmp_path, replayed, out, engine, monkeypatch
):
    session = engine.session(record=tmp_path / "run.limen")
    game.play(session, ticks=range(11))
    saved = session.state
    for _ in range(2):
        game.play(session, ticks=range(11, 26))
        # As a client's message with a state does, on a stream or in the C library.
        session._native.tick({"state": saved})
    game.play(session, ticks=range(11, 16))
    printed = replayed(tmp_path / "run.limen")
    assert printed.err == ""
    assert "run.limen, part 3: 1.10 to 1.50 s in 5 ticks" in printed.out
    first, second = (read_log(it)["memory"].query("time > 1") for it in (out, out / "part-2"))
    pd.testing.assert_frame_equal(first.reset_index(drop=True), second)
    monkeypatch.setattr(replay, "_MOST_PARTS", 2)
    assert "only 2 parts are written" in replayed(tmp_path / "run.limen").err


def test_the_page_has_the_level_of_each_moment(tmp_path, replayed, out, engine, show, monkeypatch):
    # There is room for the hill, and for a quarter of the lift's places.
    monkeypatch.setattr(page, "_MOST_TRIANGLES", 20 * 12)
    hill = limen.Scene.from_heightmap([[0, 0], [0, 1]], 4, (12, -8))
    lift, session = blocks(((-3, -2), (0, 1), (0, 3))), engine.session(record=tmp_path / "a.limen")
    for tick in range(80):
        level = [hill, limen.PlacedScene(lift, (0, 0, -tick / 100))]
        game.play(session, ticks=[tick], scene=level + [game.wall("ros")] * (tick >= 25))
    replayed(tmp_path / "a.limen")
    shown = show.saved(out)
    assert shown["contours"].is_displayed()
    shown.go_to(2.4)
    assert shown.why("thief 7").startswith("thief 7 is understood")
    assert not has_colour(shown.colours_at(5, 4, 2), "wall")
    shown.go_to(2.5)
    assert has_colour(shown.colours_at(5, 4, 2), "wall")
    assert "blocked 5.6 m from the eyes" in shown.text("why")


def test_a_sound_that_is_steady_or_finite_as_the_core_takes_it(tmp_path, replayed, out, engine):
    session, guard = engine.session(record=tmp_path / "a.limen"), limen.Agents([0, 0, 1.65], id=1)
    for tick in range(40):
        drum = limen.Sounds([5, 0, 1], "footstep", id=3, steady=True) if tick < 25 else None
        if tick in (30, 35):
            drum = limen.Sounds([5, 0, 1], 70, id=3, start=tick / 10, default_duration=0.15)
        session.perceive(guard, None, drum, time=tick / 10)
    replayed(tmp_path / "a.limen")
    heard = read_log(out)["hearing"]
    assert heard.time.tolist() == [0.1, 1, 2, 3.1, 3.6]
    assert heard.source_x.tolist() == [5] * 5


def test_long_ids_become_letters_and_none_is_rounded(tmp_path, replayed, out, engine, show):
    ids = 2**62 + np.arange(28)
    crowd = limen.Entities([(10, n - 14, 0) for n in range(28)], id=ids, kind="man")
    guard = limen.Agents([0, 0, 1.65], id=-(2**62) - 1)
    engine.session(record=tmp_path / "a.limen").perceive(guard, crowd, time=0)
    assert f"agent A (agent {guard.id[0]})" in replayed(tmp_path / "a.limen").out
    names = read_log(out)["names"].set_index("name").id
    assert names[["man A", "man Z", "man AB"]].tolist() == ids[[0, 25, 27]].tolist()
    shown = show.saved(out)
    shown["sight-more"].click()
    shown.row("sight", "man AB").click()
    assert shown.text("why").endswith(f"Its id is {ids[27]}.")


def test_the_page_says_what_a_task_ignores_while_it_does(tmp_path, replayed, out, engine, show):
    session = engine.session(record=tmp_path / "a.limen", predictable=True)
    guard, cat = limen.Agents([0, 0, 1.65], id=1), limen.Entities([5, 0, 0], id=2, kind="cat")
    purr = limen.Sounds([5, 3, 0], 60, id=3, kind="purr")
    for tick in range(40):
        tasks = limen.Tasks(1, ignore_kind=["cat", "purr"]) if tick < 20 else None
        session.perceive(guard, cat, purr, time=tick / 10, tasks=tasks)
    replayed(tmp_path / "a.limen")
    shown = show.saved(out)
    shown.seek(19)
    assert shown.listed("sight") | shown.listed("hearing") == {
        "cat 2": "ignored",
        "purr 3": "ignored",
    }
    assert "agent 1's task ignores such things" in shown.why("cat 2")
    assert "agent 1's task ignores such sounds" in shown.why("purr 3")
    shown.seek(39)
    assert "ignores" not in shown.why("cat 2") + shown.why("purr 3")
