"""`limen run`, and the log that it writes."""

import csv
import io
import pickle
import shutil
import time
import warnings

import pandas as pd
import pytest

from limen import scenario
from limen._cli.main import main
from limen._cli.progress import show_progress
from tests.scenarios.stage import GUARD, SAVED, assert_same_log, frames, read_log, written

SHORT_PATROL = ["night_patrol", "--set", "duration=3", "--set", "sounds.crash.start=1"]


def test_a_server_gives_the_same_log_and_replay(tmp_path, address):
    here, there = tmp_path / "here", tmp_path / "there"
    assert main(["run", *SHORT_PATROL, "--seed", "5", "--out", str(here)]) == 0
    assert (
        main(["run", *SHORT_PATROL, "--seed", "5", "--out", str(there), "--server", address]) == 0
    )
    assert len(read_log(here)) == 6
    assert_same_log(read_log(here), read_log(there))
    assert (here / "replay.html").read_bytes() == (there / "replay.html").read_bytes()


def test_a_run_shows_progress_and_a_summary_and_writes_under_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    path = written(tmp_path, f'{GUARD}[[entities]]\nname = "thief"\nposition = [-9, 0]', 4)
    assert main(["run", str(path), "--seed", "3", "--set", "agents.*.distractibility=0"]) == 0
    printed = capsys.readouterr()
    assert printed.err.splitlines() == [f"{25 * n}%: {n} of 4 s" for n in (1, 2, 3, 4)]
    assert printed.out.startswith("scenario: 4 s in 41 ticks, seed 3\n")
    assert "never saw thief: outside the field of view" in printed.out
    assert (tmp_path / "runs/scenario/replay.html").exists()


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("duration_s", "time_s", "shown"),
    [(40, 10, " 25%|"), (0.3, 0.1 + 0.2, "100%|"), (0, 0, "0 of 0 s")],
    ids=["a quarter", "rounded past the end", "no time at all"],
)
def test_a_terminal_gets_a_bar_that_is_wiped_at_the_end(duration_s, time_s, shown):
    terminal = Terminal()
    with show_progress(duration_s, terminal) as progress:
        # Longer than tqdm waits between two drawings.
        time.sleep(0.15)
        progress(time_s)
    *_, last, wiped, rest = terminal.getvalue().split("\r")
    assert shown in last
    assert (wiped, rest) == (" " * len(last), "")


def test_a_run_follows_the_attributes_that_a_caller_has_set(tmp_path):
    loaded = scenario.load(written(tmp_path, GUARD, 4))
    loaded.name, loaded.duration = "shorter", 1
    assert loaded.run().summary().startswith("shorter: 1 s in 11 ticks")


def test_pandas_reads_the_log_as_it_was(tmp_path):
    run = scenario.load(SAVED / "scenario.toml").run()
    run.save(tmp_path)
    for name, kept in frames(run).items():
        read = pd.read_csv(tmp_path / f"{name}.csv")
        text = [column for column, values in run.log[name].items() if values.dtype == object]
        assert (
            read[text].astype(object).fillna("").to_numpy().tolist()
            == kept[text].to_numpy().tolist()
        )
        numbers = (it.drop(columns=text) for it in (read, kept))
        pd.testing.assert_frame_equal(*numbers, rtol=0, atol=1e-6)
    assert len(read_log(tmp_path)["ticks"].query("milliseconds > 0")) == 21


def test_names_stay_text_in_the_log_and_the_summary(tmp_path):
    names = [
        'a,"b"',
        "two\nlines",
        "NA",
        "\u5b88\u885b",
        "{0}",
        "\x1b[2J",
        "=1+1",
        "@A1",
        "-2",
        "+3",
    ]
    agents = [{"name": it, "position": [3 * n, 0]} for n, it in enumerate(names)]
    run = scenario.load(written(tmp_path, GUARD, 0), {"agents": agents[::-1]}).run()
    run.save(tmp_path / "out")
    assert run.log["poses"]["name"].tolist() == names[::-1]
    # A spreadsheet would take the last four for formulas.
    defused = names[:6] + [f"'{it}" for it in names[6:]]
    assert read_log(tmp_path / "out")["poses"].name.tolist() == defused[::-1]
    assert "\x1b" not in run.summary()
    assert "\\x1b[2J" in run.summary()


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_spreadsheet_meets_a_formula_inside_a_name(tmp_path, delimiter):
    names = [f"a{gap}{start}1+1{gap}" for gap in ";\t\n\r," for start in ("=", " @", '"-', "+")]
    agents = [{"name": it, "position": [3 * n, 0]} for n, it in enumerate([*names, "a;b"])]
    scenario.load(written(tmp_path, GUARD, 0), {"agents": agents}).run().save(tmp_path / "out")
    with open(tmp_path / "out/poses.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert "".join(cells).count("1+1") == len(names)
    assert [it for it in cells if it.lstrip(" ").startswith(tuple("=+-@")) and "1+1" in it] == []
    assert read_log(tmp_path / "out")["poses"].name.tolist()[-1] == "a;b"


def test_teams_that_differ_only_in_letter_case_draw_a_warning(tmp_path, capsys):
    rows = "name,x,y,team\nann,0,0,red\nbo,1,0,Red\ncy,2,0,Red\ndi,3,0,blue\ned,4,0,\n"
    (tmp_path / "guards.csv").write_text(rows)
    path = written(tmp_path, '[[agents]]\nfile = "guards.csv"\n', 0)
    expected = r"guards.csv:3: team: 'Red' and 'red', at .*guards.csv:2, differ only in letter case"
    with pytest.warns(UserWarning, match=expected) as warned:
        scenario.load(path)
    assert len(warned) == 1
    with warnings.catch_warnings():
        warnings.simplefilter("default")
        assert main(["run", str(path), "--out", str(tmp_path / "out")]) == 0
    assert capsys.readouterr().err.startswith(f"limen: warning: {warned[0].message}\n")


def test_scenarios_and_runs_pickle():
    loaded = scenario.load(SAVED / "scenario.toml")
    run = loaded.run()
    assert_same_log(frames(pickle.loads(pickle.dumps(loaded)).run()), frames(run))
    assert pickle.loads(pickle.dumps(run)).summary() == run.summary()


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["gone.toml"], "gone.toml: cannot read"),
        (["trann"], "night_patrol, tran"),
        (["."], "cannot read"),
        (["tran", "--seed", "-1"], "seed: must be a whole number"),
        (["tran", "--set", "rate=fast"], "override rate: rate: must be a number from 1 to 1000"),
        (["tran", "--out", "scenario.toml"], "cannot make the folder"),
        (["tran", "--server", "no port"], "address"),
    ],
)
def test_a_failure_is_one_line(tmp_path, monkeypatch, capsys, arguments, problem):
    monkeypatch.chdir(tmp_path)
    written(tmp_path, GUARD)
    assert main(["run", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("limen: ")
    assert problem in line


def test_a_material_that_matches_nothing_is_a_mistake(tmp_path, capsys):
    shutil.copy(SAVED / "hut.obj", tmp_path)
    path = written(tmp_path, f'{GUARD}[level]\nfile = "hut.obj"\nmaterials = {{ pain = "glass" }}')
    assert main(["run", str(path), "--out", str(tmp_path)]) == 1
    assert (
        f"{path}:9: materials: unknown name 'pain'; the nearest is 'pane'"
        in capsys.readouterr().err
    )


def test_the_log_never_replaces_one_of_the_scenarios_files(tmp_path, capsys):
    table = "x,y\n0,0\n"
    (tmp_path / "poses.csv").write_text(table)
    path = written(tmp_path, '[[agents]]\nfile = "poses.csv"')
    assert main(["run", str(path), "--out", str(tmp_path)]) == 1
    assert "the log would replace" in capsys.readouterr().err
    assert (tmp_path / "poses.csv").read_text() == table


def test_validate_hands_its_folder_to_the_checks(tmp_path, monkeypatch):
    folders = []
    monkeypatch.setattr("limen._cli.validation.run", folders.append)
    assert [main(["validate"]), main(["validate", "--out", str(tmp_path)])] == [0, 0]
    assert folders == [None, tmp_path]
