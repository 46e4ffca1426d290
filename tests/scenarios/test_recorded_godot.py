"""The Godot example plays against a server that records, and its replay is opened."""

import re

import pandas as pd

from limen._cli.main import main
from limen._engine.loopback import loopback_server
from tests.clients.godot_project import assemble, export, run
from tests.scenarios.browser import has_colour
from tests.support import c_library


def test_the_page_says_why_the_sentry_missed_the_thief(tmp_path, show, capsys):
    game = export(assemble(tmp_path, c_library()))
    with loopback_server("--record", str(tmp_path / "runs")) as address:
        options = "--headless", "--fixed-fps", "60", "--", "--thief=shadow", f"--url={address}"
        played = run(game, *options, home=tmp_path)
    # As the thief passes the sentry, the game asks the server why it goes unseen.
    asked = r"(\S+) Sentry: Agent (\d+) does not see entity (\d+): it is too dark. .* (\S+) m away"
    time_s, sentry, thief, distance_m = re.search(asked, played).groups()
    assert "got past" in played

    (recording,), out = (tmp_path / "runs").iterdir(), tmp_path / "out"
    assert main(["replay", str(recording), "--agents", sentry, "--out", str(out)]) == 0
    printed = capsys.readouterr()
    assert printed.err == ""
    assert f"(agent {sentry})\n  never saw thief A: mostly too dark" in printed.out

    page = show.saved(out)
    page.go_to(float(time_s) - 0.01)
    guard, told = page.text("agent"), page.why("thief A")
    assert told.startswith(f"thief A is not seen by {guard}: too dark.")
    assert f"It is {float(distance_m):.0f} m away, 100% exposed and in 0.0005 lx." in told
    assert "It is never seen in this replay: too dark (" in told
    assert told.endswith(f"Its id is {thief}.")
    assert page.text("suspicion-note") == "0%, calm"
    names = pd.read_csv(out / "names.csv").set_index(["name", "type"]).id
    assert (names[guard, "agent"], names["thief A", "entity"]) == (int(sentry), int(thief))
    assert has_colour(page.colours("map", 400, 300, 250), "wall")
