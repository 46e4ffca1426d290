"""The replay, as Chromium shows it."""

import json
import re

import numpy as np
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import limen
from limen._report import timeline
from tests.scenarios.browser import has_colour
from tests.scenarios.stage import GUARD, frames

# The thief walks behind a wall at 1.5 s, and doubles back unseen.
YARD = f"""{GUARD}gaze = [1, 0, 0]
[[agents]]
name = "cook"
position = [-6, -6]
gaze = [-1, 0, 0]
protector = "earmuffs"
[[entities]]
name = "thief"
position = [10, 0]
route = [[10, 4], [13, 4]]
speed = 2
[[blocks]]
low = [5, 1.4, 0]
high = [5.3, 6, 3]
[[lights]]
name = "torch"
carrier = "guard"
position = [-2, 0, 1]
[[sounds]]
name = "cough"
position = [0, -8, 1.65]
spectrum = {{ preset = "speech", level = 45 }}
duration = 0.3
start = 1
"""
MAP_SIZE = "return [replay.view.width, replay.view.height]"


def test_it_asks_for_nothing_but_itself(driver, show):
    driver.get("about:blank")
    driver.get_log("performance")
    show(YARD)
    messages = [json.loads(it["message"])["message"] for it in driver.get_log("performance")]
    sent = [it["params"] for it in messages if it["method"] == "Network.requestWillBeSent"]
    urls = {it["request"]["url"] for it in sent if it["documentURL"] == driver.current_url}
    assert urls - {"data:,"} == {driver.current_url}


def test_a_click_says_why_and_beliefs_stand_beside_the_truth(show):
    page = show(YARD)
    page.seek(10)
    assert page.why("thief").startswith("thief is understood by guard: in sight")
    assert page.why("cook").startswith("cook is not seen by guard: outside the field of view")
    assert page.why("torch") == "torch is carried by guard."
    assert page.listed("beliefs")["thief"] == "0.0 m off, 0 s old"
    page.seek(35)
    assert page.text("clock") == "3.5 / 3.5 s"
    assert page.why("thief").startswith("thief is not seen by guard: hidden by the level")
    # It is believed to have gone straight on, to (10, 7), and is at (13, 4).
    assert page.listed("beliefs")["thief"].startswith("4.2 m off")
    assert page.why("cough").startswith("cough was noticed by guard at 1.1 s")
    assert "speech intelligibility" in page.text("why")
    page.choose("agent", "cook")
    assert page.text("why").startswith("cough was not heard by cook")


def test_the_map_shows_walls_the_field_of_view_and_bearings(show):
    def tint(x, y):
        ((red, _, blue, alpha),) = page.colours_at(x, y)
        return (
            "none"
            if alpha == 0
            else "blue"
            if blue > red + 50
            else "orange"
            if red > blue + 50
            else "grey"
        )

    page = show(YARD)
    assert [tint(3, -1), tint(-3, -1), tint(0, -3)] == ["blue", "none", "blue"]
    page.seek(12)
    assert tint(0, -3) == "orange"
    page.choose("agent", "cook")
    assert [tint(3, -1), tint(-8, -7), tint(5, 3), tint(4, 3)] == ["none", "blue", "grey", "none"]


def test_the_field_that_is_drawn_is_the_one_that_the_core_uses(driver, show, engine):
    show(f"{GUARD}magnification = 4", 0)
    half_deg = driver.execute_script("return replay.things[0].field_deg") / 2
    angles = np.radians([half_deg - 0.5, half_deg + 0.5])
    posts = limen.Entities(
        50 * np.column_stack([np.cos(angles), np.sin(angles), [0, 0]]), [0.1] * 3
    )
    seen = engine.see(limen.Agents([0, 0, 0], magnification=4), posts, explain=True)
    assert (seen.reason == "out_of_view").tolist() == [False, True]


def test_play_runs_to_the_end_and_stops(driver, show):
    page = show(YARD)
    page.choose("speed", "16\u00d7")
    page["play"].click()
    WebDriverWait(driver, 60, 0.1).until(lambda _: page.text("clock") == "3.5 / 3.5 s")
    assert page.text("play") == "Play"


def test_a_thing_without_a_label_can_be_clicked(show):
    crowd = [{"name": f"man {n}", "position": [10, n / 20]} for n in range(20)]
    crowd[0]["position"] = [9.8, 0]
    page = show(GUARD, 0, {"entities": crowd[::-1]})
    assert "man 0" not in page.text("marks")
    page.click_at("map", *page.on_screen(9.8, 0))
    assert page.text("why").startswith("man 0 is ")


def test_names_stay_text(driver, show):
    title, agent, thing, sound = (
        "</title><b>{data}</b> &amp;",
        "<i>Zo\u00eb</i> \u5b88\u885b",
        "</script><!--<u>'\"\\",
        "__proto__",
    )
    overrides = {
        "name": title,
        "agents.guard.name": agent,
        "entities": {"name": thing, "position": [10, 0], "team": title},
        "sounds": {"name": sound, "position": [0, 8], "spectrum": 70},
    }
    page = show(f"{GUARD}gaze = [1, 0, 0]", 1, overrides)
    page.seek(10)
    assert (driver.title, page.text("title"), page.text("agent")) == (title, title, agent)
    assert page.why(thing).startswith(f"{thing} is understood by {agent}")
    assert page.why(sound).startswith(f"{sound} is noticed by {agent}")
    assert page.text("teams") == title
    assert set(page.listed("events")) >= {thing}
    assert driver.find_elements(By.CSS_SELECTOR, "b, u, aside i, #marks i") == []


def test_figures_are_those_of_the_moment_shown(show, engine):
    body = f"""{GUARD}gaze = [1, 0, 0]
    [[entities]]
    name = "thief"
    position = [20, 0]
    route = [[60, 0]]
    speed = 10
    [[sounds]]
    name = "hum"
    emitter = "thief"
    position = [0, 0, 1]
    spectrum = 70
    [[blocks]]
    low = [15, -3, 0]
    high = [15.2, 3, 1.3]
    """
    page = show(body)
    guard, told = limen.Agents([0, 0, 1.65]), set()
    for time_s in (1.1, 1.9, 3.4):
        page.go_to(time_s)
        thief = limen.Entities([20 + 10 * time_s, 0, 0])
        seen = engine.see(guard, thief, show.run.scenario.scenes, predictable=True)
        figures = f"{seen.distance[0]:.0f} m away and {100 * seen.exposure[0]:.0f}% exposed"
        assert figures in page.why("thief")
        page.row("hearing", "hum").click()
        told.add(re.search(r"(\d+) dB above", page.text("why"))[1])
    # The log has one row for the first two moments.
    assert len(told) == 3


def test_a_click_on_an_event_goes_to_it_and_explains_it(show):
    page = show(YARD)
    events = frames(show.run)["events"].query("agent == 'guard'").set_index("kind")
    page.seek(35)
    page.row("events", "cough", "heard").click()
    assert page.text("clock").startswith("1.1 /")
    assert page.text("why").startswith("At 1.0 s, guard heard cough. cough was noticed by guard")
    page.row("events", "thief", "lost").click()
    assert 0 <= float(page.text("clock").split()[0]) - events.time["lost"] + 1e-6 < 0.1 + 2e-6
    assert "guard lost sight of thief. thief is not seen by guard: hidden by" in page.text("why")
    page.seek(0)
    assert page.text("why").startswith("thief is not seen by guard: not yet noticed")


def test_events_are_marked_on_the_slider_and_can_be_clicked_there(show):
    page = show(YARD)
    size = page["event-marks"].size
    cough, quiet = (size["width"] * it / 35 for it in (11, 8))
    assert has_colour(page.colours("event-marks", cough, size["height"] - 2, 2), "sound")
    assert not page.colours("event-marks", quiet, size["height"] - 2, 2).any()
    page.click_at("event-marks", cough + 3, 5)
    assert page.text("why").startswith("At 1.0 s, guard heard cough.")
    page.choose("agent", "cook")
    assert not page.colours("event-marks", cough, size["height"] - 2, 2).any()


def test_a_belief_has_a_label_that_can_be_clicked(show):
    page = show(YARD)
    page.seek(35)
    told = page.why("thief?")
    assert told.startswith("guard remembers thief, 4.2 m from the truth. It last saw it 2.")
    label = page.label("thief?").rect
    x, y = page.on_screen(10, 7)
    assert (label["x"], label["y"] + label["height"] / 2) == pytest.approx((x + 10, y), abs=4)


@pytest.mark.parametrize(
    ("maker", "note", "verdict"),
    [
        ("thief", "blamed on thief", "guard blames it on thief, rightly."),
        ("cat", "wrongly blamed on thief", "guard blames it on thief, but cat made it."),
    ],
)
def test_it_shows_whom_a_sound_is_blamed_on(show, maker, note, verdict):
    body = f"""{GUARD}gaze = [1, 0, 0]
    [[entities]]
    name = "thief"
    position = [10, 0]
    [[entities]]
    name = "cat"
    position = [10.5, 0]
    contrast = 0
    size = [0.01, 0.01, 0.01]
    [[sounds]]
    name = "knock"
    emitter = "{maker}"
    position = [0, 0, 1]
    spectrum = 70
    duration = 0.1
    start = 1
    """
    page = show(body, 2)
    page.seek(15)
    assert page.listed("hearing") == {"knock": note}
    page.row("hearing", "knock").click()
    assert page.text("why").endswith(verdict)
    page.seek(11)
    page.row("beliefs", "thief").click()
    assert "It takes the sound knock to come from there." in page.text("why")


def test_a_steady_sound_that_is_on_its_way_says_when_it_arrives(show):
    page = show(GUARD, 2, {"sounds": {"name": "siren", "position": [500, 0], "spectrum": 120}})
    assert page.listed("hearing") == {"siren": "arrives at 1.5 s"}
    page.go_to(1.5)
    assert page.listed("hearing")["siren"].startswith("noticed")


def test_an_agents_own_sound_is_called_its_own(show):
    page = show(YARD, 2, {"sounds.cough.emitter": "guard", "sounds.cough.position": [0, 0, 1.6]})
    page.seek(15)
    assert page.listed("hearing") == {"cough": "its own sound"}
    assert page.why("cough").startswith("cough is guard's own sound")
    assert page.listed("listeners")["guard"] == "its own sound"
    page.row("listeners", "cook").click()
    assert "by cook" in page.text("why")


def test_any_agent_can_be_chosen_and_a_list_can_be_opened(show):
    row = [{"name": f"man {n}", "position": [2 * n, n % 2], "gaze": [-1, 0, 0]} for n in range(40)]
    page = show(GUARD, 0.5, {"agents": row})
    page.choose("agent", "man 39")
    page.seek(5)
    assert (len(page.rows("sight")), page.text("sight-more")) == (12, "Show 27 more")
    page["sight-more"].click()
    last = frames(show.run)["sight"].query("agent == 'man 39'").groupby("subject").last()
    levels = ["", "detected", "recognised", "understood"]
    assert page.listed("sight") == {
        it.Index: levels[it.level] or it.why for it in last.itertuples()
    }
    assert len(last) == 39
    page["sight-more"].click()
    assert len(page.rows("sight")) == 12


def test_teams_have_their_colours(show):
    men = [
        {"name": f"man {n}", "position": [-5, 3 * n], "team": team}
        for n, team in enumerate(["Red", "blue", "wolves", "Red"])
    ]
    page = show(f"{GUARD}gaze = [1, 0, 0]", 0, {"entities": men})
    red, blue, wolves, again = (tuple(page.colours_at(-5, 3 * n)[0, :3]) for n in range(4))
    assert (np.argmax(red[:3]), np.argmax(blue[:3])) == (0, 2)
    assert red == again
    assert wolves not in (red, blue)
    assert page.text("teams") == "Redbluewolves"


def test_the_keyboard_pans_zooms_steps_and_plays(driver, show):
    page = show(YARD)
    (x, y), (far_x, _) = page.on_screen(0, 0), page.on_screen(10, 0)
    page.press(Keys.RIGHT, Keys.UP, Keys.UP)
    assert page.on_screen(0, 0) == pytest.approx([x - 60, y + 120])
    page.press("+", "+", "-")
    assert page.on_screen(10, 0)[0] - page.on_screen(0, 0)[0] == pytest.approx(1.4 * (far_x - x))
    page.press("c")
    assert page.on_screen(0, 0) == pytest.approx([it / 2 for it in page.run(MAP_SIZE)])
    page.press(*"......", ",")
    assert page.text("clock").startswith("0.5 /")
    page.seek(9)
    page.press("n")
    assert page.text("why").startswith("At 1.0 s, guard heard cough.")
    page.press("n", "p")
    assert page.text("why").startswith("At 1.0 s, guard heard cough.")
    page.choose("speed", "\u00bc\u00d7")
    page["map"].send_keys(" ")
    WebDriverWait(driver, 60, 0.02).until(lambda _: not page.text("clock").startswith("1.1 /"))
    page.press(" ")
    assert page.text("play") == "Play"


def test_the_focus_stays_on_its_subject_when_a_list_is_sorted_again(driver, show):
    # Those who are seen come first. When the thief is lost, it drops below the twelfth row.
    behind = [{"name": f"man {n}", "position": [-5, n]} for n in range(14)]
    thief = {"name": "thief", "position": [10, 0], "route": [[10, 4]], "speed": 2}
    page = show(YARD, 3.5, {"entities": [*behind, thief]})
    page.seek(10)
    assert page.rows("sight")[0][0] == "thief"
    page.run("arguments[0].focus()", page.row("sight", "thief"))
    page.seek(35)
    assert page.rows("sight")[12] == ("thief", "hidden by the level")
    assert driver.switch_to.active_element == page.row("sight", "thief")
    page.press(*"," * 25, Keys.ENTER)
    assert page.rows("sight")[0][0] == "thief"
    assert page.text("why").startswith("thief is understood")


@pytest.mark.parametrize(("width", "height"), [(400, 700), (600, 500)])
def test_a_narrow_window_keeps_the_slider_and_the_explanation(show, width, height):
    page = show(YARD)
    page.resize(width, height)
    page.seek(35)
    page.row("events", "cough").click()
    page.run("document.querySelector('aside').scrollTop = 1e4")
    assert page.run("return document.querySelector('aside').scrollTop") > 0
    assert page["time"].size["width"] > 0.9 * width
    assert page["map"].size["height"] > 0.3 * height
    assert page.run("return document.documentElement.scrollWidth") == width
    on_top = """
    const { x, y, width, height } = arguments[0].getBoundingClientRect();
    return [y + 2, y + height - 2].map((it) => document.elementFromPoint(x + width / 2, it)?.id);
    """
    for id in ("why", "time", "play", "fit", "agent"):
        assert page.run(on_top, page[id]) == [id, id]


def test_a_long_run_keeps_fewer_ticks_but_each_is_right_and_no_event_is_lost(show, monkeypatch):
    def shown(page, time_s):
        page.go_to(time_s)
        return [page.why("thief"), *map(page.rows, ("sight", "hearing", "beliefs", "events"))]

    whole = show(YARD)
    wanted = [shown(whole, it) for it in (1.6, 3.2, 3.5)]
    monkeypatch.setattr(timeline, "MOST_ROWS", 40)
    thinned = show(YARD)
    assert re.fullmatch(r"One tick in (4|8|16) is shown.", thinned.text("notes"))
    assert [shown(thinned, it) for it in (1.6, 3.2, 3.5)] == wanted


def test_the_page_says_what_was_not_logged(show):
    log = {"tables": ["sight", "events"], "agents": "guard", "reasons": False}
    page = show(YARD, 3.5, {"log": log})
    assert (page.text("agent"), page.text("notes")) == ("guard", "Not logged: hearing, memory.")
    page.seek(10)
    assert page.why("thief").startswith("thief is understood by guard")
    page.seek(35)
    assert page.why("thief") == "thief is not seen by guard. The reasons were not logged."
    assert page.why("cough") == "Hearing was not logged."
