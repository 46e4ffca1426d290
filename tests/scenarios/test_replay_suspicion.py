"""Suspicion and the meter of awareness, on the page and in the log."""

import numpy as np
import pytest

import limen
from limen._cli.main import main
from tests.scenarios.browser import has_colour
from tests.scenarios.stage import GUARD, frames

# A thief shows for too short a time to be noticed. Then there are two crashes, and quiet.
WATCH = f"""{GUARD}gaze = [1, 0, 0]
suspicious = true
calm_time = 4
notice_curve = [[2, 2], [40, 8]]
[[agents]]
name = "cook"
position = [-6, -6]
gaze = [-1, 0, 0]
[[entities]]
name = "thief"
position = [10, -1]
route = [[10, 4]]
speed = 3
[[blocks]]
low = [5, 0.4, 0]
high = [5.3, 6, 3]
[[sounds]]
name = "crash"
position = [0, -8, 1.65]
spectrum = 95
duration = 0.1
start = 3
"""


def test_the_meter_and_the_words_follow_the_agents_suspicion(show):
    page = show(WATCH, 8)
    log = frames(show.run)["suspicion"].set_index("time")
    assert set(log.agent) == {"guard"}
    page["suspicion"].click()
    assert page.text("why") == "guard suspects nothing."
    for time_s in (3.2, 5.5):
        page.go_to(time_s)
        row = log.loc[time_s]
        assert page.text("suspicion-note") == f"{row.level:.0%}, {row.alert}"
        fill = page["suspicion-fill"]
        share = fill.size["width"] / fill.find_element("xpath", "..").size["width"]
        assert share == pytest.approx(row.level, abs=0.02)
        assert "That was last fed by the sound crash." in page.text("why")
    assert (log.alert[3.2], log.alert[5.5]) == ("suspicious", "calm")

    page.go_to(3.2)
    x, y = page.on_screen(log.guess_x[3.2], log.guess_y[3.2])
    assert has_colour(page.colours("map", x - 17, y, 1), "uneasy")
    size = page["event-marks"].size
    uneasy, calm = (
        page.colours("event-marks", size["width"] * it / 8, size["height"] - 2) for it in (3.4, 7.5)
    )
    assert (uneasy.any(), calm.any()) == (True, False)
    page.choose("agent", "cook")
    assert not page["suspicion"].is_displayed()


def test_events_of_suspicion_are_explained(show):
    page = show(WATCH, 8)
    page.row("events", "crash", "suspicious").click()
    assert page.text("why").startswith("At 3.0 s, guard became suspicious, over the sound crash.")
    assert "crash was noticed by guard" in page.text("why")
    page.row("events", "crash", "calmed").click()
    assert "guard calmed down, after the sound crash." in page.text("why")


def test_awareness_shows_while_it_fills_and_while_it_drains(show, engine):
    page = show(WATCH, 3)
    session = engine.session(scene=show.run.scenario.scenes, predictable=True)
    guard = limen.Agents([0, 0, 1.65], gaze=[1, 0, 0], id=0)
    task, meters = limen.Tasks(0, notice_curve=[(2, 2), (40, 8)]), []
    for tick in range(31):
        place = [10, min(0.3 * tick - 1, 4), 0]
        thief = limen.Entities(place, id=1, forward=[0, 1, 0], velocity=[0, 3, 0])
        reply = session.perceive(guard, thief, time=tick / 10, tasks=task)
        meters.append(reply.awareness.awareness.sum().round(2))
    for tick, reason in (4, "not yet noticed"), (9, "hidden by the level"):
        page.seek(tick)
        assert page.listed("sight")["thief"] == f"{reason}, {meters[tick]:.0%} aware"
        assert f"Awareness of it is at {meters[tick]:.0%}." in page.why("thief")
        x, y = page.on_screen(10, 0.3 * tick - 1)
        assert has_colour(page.colours("map", x + 1, y - 8, 1), "uneasy")
        assert not has_colour(page.colours("map", x - 8, y, 1), "uneasy")
    page.seek(30)
    assert page.listed("sight")["thief"] == "hidden by the level"
    hidden = frames(show.run)["sight"].query("agent == 'guard' and reason == 'hidden_by_scene'")
    share = 1 - hidden.time.iloc[0] / 3
    assert f"in this replay: hidden by the level ({share:.0%} of the time)" in page.text("why")
    assert f"peaks at {max(meters):.0%}, at {np.argmax(meters) / 10} s." in page.text("why")


def test_word_of_a_sound_and_a_missing_thing_are_told_apart_by_more_than_id(tmp_path, show, engine):
    session = engine.session(record=tmp_path / "run.limen", predictable=True)
    eyes, gaze = [[0, 0, 1.65], [-20, 0, 1.65]], [[1, 0, 0], [-1, 0, 0]]
    guards = limen.Agents(eyes, gaze, gaze=gaze, id=[1, 2], team="watch", hearing_range=[99, 5])
    tasks = limen.Tasks([1, 2], suspicious=True, expect=[[7], []], ignore_kind=[[], ["vase"]])
    for tick in range(70):
        vase = limen.Entities([4, 0, 0], id=7, kind="vase") if tick < 40 else None
        crash = limen.Sounds([0, 8, 1], 95, id=7, start=1.5, duration=0.1, kind="crash", priority=1)
        session.perceive(guards, vase, crash if tick == 15 else None, time=tick / 10, tasks=tasks)
    assert main(["replay", str(tmp_path / "run.limen"), "--out", str(tmp_path / "out")]) == 0
    page = show.saved(tmp_path / "out")
    page.row("events", "vase 7", "missing").click()
    assert "agent 1 found that vase 7 was not where it had been." in page.text("why")
    page["suspicion"].click()
    assert "fed by the absence of vase 7" in page.text("why")
    page.choose("agent", "agent 2")
    page.go_to(3)
    assert "fed by word of crash 7" in page.text("why")
