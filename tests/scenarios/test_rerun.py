"""What is logged to Rerun, as Rerun's own reader finds it in the file."""

import sys

import numpy as np
import pytest
from rerun.chunk import RrdReader

import limen
from limen import scenario
from limen._cli.main import main
from tests.scenarios import game
from tests.scenarios.stage import GUARD, frames, read_log, written


class Logged:
    def __init__(self, path):
        self._rows = {}
        for chunk in RrdReader(path).stream():
            rows = chunk.to_record_batch().to_pylist()
            self._rows.setdefault(chunk.entity_path.replace("\\", ""), []).extend(rows)
        self.entities = set(self._rows)

    def history(self, entity, component):
        """By time, in seconds. What is static has the time -1."""
        rows = [it for it in self._rows.get(entity, []) if it.get(component) is not None]
        timed = [(it["time"].total_seconds() if "time" in it else -1, it[component]) for it in rows]
        return sorted(timed, key=lambda it: it[0])

    def at(self, entity, component, time_s):
        """What the viewer would show."""
        earlier = [it for when, it in self.history(entity, component) if when <= time_s + 1e-6]
        return np.array(earlier[-1] if earlier else [])


def test_a_recording_is_logged_with_beliefs_beside_the_truth_in_metres_with_z_up(tmp_path):
    game.record(tmp_path / "run.limen", "unreal", events_only=True)
    assert main(["replay", str(tmp_path / "run.limen"), "--out", str(tmp_path), "--rerun"]) == 0
    logged, guard, log = Logged(tmp_path / "replay.rrd"), "/agents/guard 101", read_log(tmp_path)

    def at(entity, component, time_s, wanted):
        found = logged.at(entity, component, time_s)
        np.testing.assert_allclose(found, np.array(wanted, float), atol=0.02, strict=True)

    corners = logged.at("/level/0", "Mesh3D:vertex_positions", 0)
    np.testing.assert_allclose([corners.min(0), corners.max(0)], [(5, 1.4, 0), (5.3, 6, 3)], 1e-6)
    at("/things/thief 7", "Boxes3D:centers", 2.5, [(10, 5, 0.9)])
    at("/things/thief 7", "Boxes3D:half_sizes", 2.5, [(0.15, 0.25, 0.9)])
    at("/agents/agent 2/gaze", "Arrows3D:origins", 1, [(-6, -6, 1.65)])
    at("/agents/agent 2/gaze", "Arrows3D:vectors", 1, [(-3, 0, 0)])
    at(f"{guard}/sees", "LineStrips3D:strips", 1, [[(0, 0, 1.65), (10, 2, 0.9)]])
    at(f"{guard}/sees", "LineStrips3D:strips", 2, [])

    at("/sounds", "Points3D:positions", 1.9, [])
    at("/sounds", "Points3D:positions", 2, [(0, -8, 1.65)])
    at(f"{guard}/hears", "LineStrips3D:strips", 2, [])
    at(f"{guard}/hears", "LineStrips3D:strips", 2.5, [[(0, -8, 1.65), (0, 0, 1.65)]])
    memory = log["memory"].query("agent == 'guard 101' and time == 2.5").set_index("subject")
    guesses = memory.filter(like="guess") * [0.01, -0.01, 0.01]
    at(f"{guard}/bearings", "LineStrips3D:strips", 2.5, [[(0, 0, 1.65), guesses.loc["step 7"]]])
    labels = logged.at(f"{guard}/beliefs", "Points3D:labels", 2.5)
    assert sorted(labels) == ["step 7?", "thief 7?"]
    at(f"{guard}/beliefs", "Points3D:positions", 2.5, guesses.loc[[it[:-1] for it in labels]])
    at(f"{guard}/belief_errors", "LineStrips3D:strips", 2.5, [[guesses.loc["thief 7"], (10, 5, 0)]])

    events = log["events"].query("agent == 'guard 101'")
    texts = [text for _, (text,) in logged.history(f"{guard}/events", "TextLog:text")]
    assert texts == (events.kind + ": " + events.subject).tolist()
    at(f"{guard}/suspicion", "Scalars:scalars", 2.5, log["suspicion"].query("time == 2.5").level)


def test_a_scenario_is_logged_even_far_from_the_origin_and_with_odd_names(tmp_path):
    body = f"""{GUARD}
    [[sounds]]
    name = "hum"
    position = [1e7, 9.25, 1]
    spectrum = -10
    start = 0.3
    until = 0.7
    """
    name = "a/b <i> \u5b88"
    overrides = {"agents.guard.position": [1e7, 0], "agents.guard.name": name}
    run = scenario.load(written(tmp_path, body), overrides).run()
    # Without a path, the stream holds the data until it is sent somewhere.
    stream = run.to_rerun()
    stream.save(tmp_path / "run.rrd")
    stream.disconnect()
    logged, missed = Logged(tmp_path / "run.rrd"), f"/agents/{name}/misses"
    assert logged.at(f"/things/{name}", "Boxes3D:labels", 0).tolist() == [name]
    assert logged.at("/sounds", "Points3D:positions", 0.5).tolist() == [[0, 9.25, 1]]
    why = frames(run)["hearing"].why[0]
    assert logged.at(missed, "LineStrips3D:labels", 0.5).tolist() == [f"hum: {why}"]
    for time_s in (0.2, 0.8):
        assert len(logged.at("/sounds", "Points3D:positions", time_s)) == 0
        assert len(logged.at(missed, "LineStrips3D:strips", time_s)) == 0


def test_a_bad_path_or_a_missing_extra_is_named(tmp_path, monkeypatch, capsys):
    run = scenario.load(written(tmp_path, GUARD, 0)).run()
    with pytest.raises(limen.InvalidInput, match=r"cannot write .*No such file"):
        run.to_rerun(tmp_path / "gone/run.rrd")
    with pytest.raises(limen.InvalidInput, match=r"cannot write .*directory"):
        run.to_rerun(tmp_path)
    monkeypatch.setitem(sys.modules, "rerun", None)
    game.record(tmp_path / "run.limen", ticks=[0])
    assert main(["replay", str(tmp_path / "run.limen"), "--rerun", "--out", str(tmp_path)]) == 1
    assert "pip install 'limen[rerun]'" in capsys.readouterr().err
    assert not (tmp_path / "replay.html").exists()
