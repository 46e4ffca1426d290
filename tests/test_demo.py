import pytest

from limen import scenario
from limen._cli.main import main
from tests.support import LEVELS, shared

SOUNDS = ["glass_breaking.wav", "whistle.wav", "walking.ogg", "blaster.ogg"]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_night_patrol_shows_all_five_calls_and_why_not(capsys, tmp_path):
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    for line in (
        "Server: 127.0.0.1:",
        "Night patrol: 40 s",
        "noticed crash at 19.1 s",
        "never noticed crash: muffled by what is in the way",
        # The thief's footsteps have not carried the innkeeper off.
        "remembers innkeeper at (13.0, 7.0), by sight 18 s ago",
        # The guard has heard the crash, found the thief and kept at his heels.
        "guard understands the thief at 2 m",
        "guard does not see the poacher at 85 m: too dark",
        "guard notices the crash",
        "guard does not hear the footsteps: masked by the crash",
        "guard places the crash",
        "guard puts the thief in category 0",
        "guard remembers the thief at (31, 12.25, 0)",
        "ordinary records have expired",
    ):
        assert line in printed
    assert (tmp_path / "runs/demo/replay.html").exists()


def test_the_night_patrol_has_a_moon_shadow_and_a_silhouette():
    sight = scenario.load("night_patrol").run().log["sight"]

    def first(subject, level):
        rows = (
            (sight["agent"] == "guard") & (sight["subject"] == subject) & (sight["level"] >= level)
        )
        return {name: column[rows][0] for name, column in sight.items()} if rows.any() else None

    assert first("shepherd", 1)["illuminance"] > 20 * first("poacher", 0)["illuminance"]
    assert (first("poacher", 0)["reason"], first("poacher", 1)) == ("too_dark", None)
    # In even light of 0.02 lx, a man is recognised at 14 m.
    sexton = first("sexton", 2)
    assert (sexton["illuminance"], sexton["distance"]) == pytest.approx((0.022, 33), rel=0.1)
    assert sexton["contrast"] == pytest.approx(0.67, abs=0.1)


@pytest.mark.parametrize(("level", "sound"), list(zip(LEVELS, SOUNDS, strict=True)))
def test_the_demo_runs_on_real_levels_and_sounds(capsys, address, level, sound):
    files = [
        "--level",
        str(shared(f"data/levels/{level}")),
        "--sound",
        str(shared(f"data/sounds/{sound}")),
    ]
    assert main(["demo", "--server", address, *files]) == 0
    printed = capsys.readouterr().out
    assert f"Server: {address}" in printed
    assert f"Level:  {level}" in printed
    assert f"Sound:  {sound}, 85 dB" in printed
    assert "guard remembers the thief at" in printed


def test_a_missing_file_is_one_line_not_a_traceback(capsys):
    assert main(["demo", "--level", "gone.glb"]) == 1
    assert capsys.readouterr().err.startswith("limen: gone.glb: cannot read")
