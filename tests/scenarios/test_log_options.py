"""The table `[log]`."""

import sys

import pandas as pd
import polars as pl
import pytest

import limen
from limen import scenario
from limen._cli.main import main
from tests.scenarios.stage import GUARD, assert_same_log, frames, written

PATROL = {"duration": 22}


@pytest.fixture(scope="module")
def whole():
    return frames(scenario.load("night_patrol", PATROL).run())


def patrol(more=None, **log):
    return scenario.load("night_patrol", PATROL | {"log": log} | (more or {})).run()


def test_chosen_tables_and_agents_are_those_rows_of_the_whole_log(whole, tmp_path):
    run = patrol(tables=["hearing", "poses", "sight", "events"], agents="elder")
    wanted = {it: whole[it].query("agent == 'elder'") for it in ("events", "sight", "hearing")}
    wanted = {name: it.reset_index(drop=True) for name, it in wanted.items()}
    assert_same_log(frames(run), wanted | {"poses": whole["poses"]})
    run.save(tmp_path)
    assert {it.stem for it in tmp_path.iterdir()} == {*run.log, "replay"}
    assert "\nelder\n" in run.summary()
    assert "\nguard\n" not in run.summary()


@pytest.mark.parametrize(
    ("log", "wanted"),
    [
        ({}, (True, None)),
        ({"agents": "guard"}, (True, (0,))),
        ({"reasons": False}, (False, None)),
        ({"tables": ["events", "memory"]}, (False, None)),
    ],
)
def test_reasons_that_are_not_logged_are_not_asked_for(tmp_path, log, wanted):
    asked = []

    class Watched(limen.Engine):
        def session(self, **options):
            asked.append((options["explain"], options["explain_agents"]))
            return super().session(**options)

    scenario.load(written(tmp_path, GUARD, 0), {"log": log}).run(Watched())
    assert asked == [wanted]


def levels(sight):
    """The changes of level alone."""
    before = sight.groupby(["agent", "subject"])["level"].shift(fill_value=0)
    changes = sight[sight.level != before][["agent", "subject", "time", "level"]]
    return changes.sort_values(["agent", "subject", "time"]).reset_index(drop=True)


def test_without_reasons_what_is_perceived_is_logged_as_before(whole):
    log = frames(patrol(reasons=False))
    same = ("events", "memory", "poses")
    assert_same_log({it: log[it] for it in same}, {it: whole[it] for it in same})
    assert len(levels(log["sight"])) > 20
    pd.testing.assert_frame_equal(levels(log["sight"]), levels(whole["sight"]))
    assert not log["sight"].reason.str.startswith(("hidden", "out_of")).any()
    assert log["hearing"].audible.all()
    noticed = (it["hearing"].query("noticed")[["agent", "sound", "start"]] for it in (log, whole))
    pd.testing.assert_frame_equal(*(it.reset_index(drop=True) for it in noticed))


def test_without_reasons_a_thing_stays_seen_between_an_agents_looks(tmp_path):
    body = f"""{GUARD}refresh = 0.5\ngaze = [1, 0, 0]\nfield_of_view = 60
    [[entities]]
    position = [10, 0]
    route = [[10, 20]]
    speed = 2"""
    explained, plain = (
        levels(
            frames(scenario.load(written(tmp_path, body, 5), {"log.reasons": it}).run())["sight"]
        )
        for it in (True, False)
    )
    assert explained.level.tolist()[-2:] == [3, 0]
    pd.testing.assert_frame_equal(plain, explained, atol=0.11)


def test_parquet_holds_the_log_to_the_bit(tmp_path):
    run = patrol(
        {"duration": 3, "sounds.footsteps": None, "sounds.whisper": None}, format="parquet"
    )
    run.save(tmp_path)
    assert not list(tmp_path.glob("*.csv"))
    for name, kept in frames(run).items():
        read = pl.read_parquet(tmp_path / f"{name}.parquet")
        assert read.equals(pl.from_pandas(kept) if len(kept) else read.clear())
        assert read.columns == list(kept)
    assert pl.read_parquet(tmp_path / "hearing.parquet").schema["why"] == pl.String


def test_parquet_without_its_extra_is_refused_before_the_run(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert main(["run", "tran", "--set", "log.format=parquet", "--out", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith("pip install 'limen[parquet]'")


def test_a_run_is_held_to_the_size_of_what_it_logs(tmp_path):
    crowd = {"agents": [{"position": [n, 0]} for n in range(40)], "duration": 5000}
    with pytest.raises(limen.LimitExceeded, match="rows of log"):
        scenario.load(written(tmp_path, GUARD), crowd)
    assert scenario.load(written(tmp_path, GUARD), crowd | {"log.agents": "agent 1"})


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('tables = ["site"]', "8: tables: unknown table 'site'; the nearest is 'sight'"),
        ('agents = "gard"', "8: agents: unknown agent 'gard'; the nearest is 'guard'"),
        ("agents = []", "8: agents: needs at least one"),
        ('format = "parket"', "8: format: unknown format 'parket'; the nearest is 'parquet'"),
        ('reasons = "no"', "8: reasons: must be true or false"),
        ("table = 1", "8: unknown key 'table'; the nearest is 'tables'"),
    ],
)
def test_mistakes_are_named(tmp_path, line, problem):
    with pytest.raises(limen.InvalidInput, match=problem):
        scenario.load(written(tmp_path, f"{GUARD}[log]\n{line}"))


def test_a_log_that_outgrows_its_limit_says_when_and_what_to_do(tmp_path, monkeypatch):
    loaded = scenario.load(written(tmp_path, GUARD))
    monkeypatch.setattr("limen._report.log.MOST_LOG_ROWS", 7)
    with pytest.raises(limen.LimitExceeded, match=r"at 0.3 s .* limit of 7 rows; .* under \[log\]"):
        loaded.run()
