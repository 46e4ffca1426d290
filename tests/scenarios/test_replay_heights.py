"""The replay of levels with storeys and hills, and of a sound that is made many times."""

import re

import numpy as np
import pytest
from selenium.webdriver import Keys

import limen
from tests.scenarios.browser import has_colour
from tests.scenarios.stage import GUARD, frames
from tests.support import shared

# The guard is on a gallery. A man stands in the hall below, past a wall that only the hall has.
HALL = """
[[agents]]
name = "guard"
position = [0, 0, 5.65]
gaze = [1, 0, -0.3]
[[entities]]
name = "man"
position = [12, 0, 0]
[[blocks]]
low = [-8, -8, 3.8]
high = [1, 8, 4]
[[blocks]]
low = [-8, -8, -0.2]
high = [16, 8, 0]
[[blocks]]
low = [4, -8, 0]
high = [4.3, 8, 2.5]
[[blocks]]
low = [-8, -8, 8]
high = [16, 8, 8.2]
[[agents]]
name = "cook"
position = [0, 0.5]
gaze = [1, 0, 0]
"""


def blocked_m(page):
    return float(re.search(r"blocked ([\d.]+) m from the eyes", page.text("why"))[1])


def test_the_plan_is_cut_at_the_chosen_agents_floor(show):
    page = show(HALL, 1)
    page.seek(10)
    gallery, hall = (page.colours_at(x, -7, 3)[:, :3].mean() for x in (-5, 10))
    assert gallery > 1.5 * hall
    assert not has_colour(page.colours_at(4, -6, 2), "wall")
    assert "4.0 m lower and 100% exposed" in page.why("man \u25bc 4.0 m")
    assert has_colour(page.colours_at(9, 0, 1), "seen")

    page.choose("agent", "cook")
    assert page.colours_at(-5, -7, 3)[:, :3].mean() == pytest.approx(gallery, abs=1)
    assert page.colours_at(14, -7, 3)[:, :3].mean() == pytest.approx(gallery, abs=1)
    assert has_colour(page.colours_at(4, -6, 2), "wall")
    assert {"man", "guard \u25b2 4.0 m"} <= set(page.labels())
    assert page.text("why").startswith("man is not seen by cook: hidden by the level")
    assert blocked_m(page) == 4.0
    assert has_colour(page.colours_at(4, 1 / 3, 2), "blocked")
    assert not has_colour(page.colours_at(2, 5 / 12, 2), "blocked")


@pytest.mark.parametrize(
    ("blocker", "reason"),
    [
        ("[[blocks]]\nlow = [7, -2, 0]\nhigh = [7.2, 2, 3]", "hidden by the level"),
        (
            '[[boxes]]\nname = "van"\ncenter = [8, 0, 1.5]\nsize = [5, 2, 3]\nforward = [0, 1]',
            "van",
        ),
    ],
)
def test_the_sight_line_passes_through_glass_to_what_blocks_it(show, blocker, reason):
    body = f"""{GUARD}gaze = [1, 0, 0]
    [[entities]]
    name = "thief"
    position = [12, 0]
    [[blocks]]
    low = [3, -2, 0]
    high = [3.01, 2, 3]
    material = "glass"
    """
    page = show(body + blocker, 0)
    assert not page["side-view"].is_displayed()
    assert reason in page.why("thief")
    assert blocked_m(page) == 7.0
    assert has_colour(page.colours_at(7, 0, 2), "blocked")
    size = page["side"].size
    assert has_colour(page.colours("side", size["width"] / 2, size["height"] / 2, 60), "blocked")


def test_in_a_real_level_the_line_ends_where_the_engines_does(show, engine):
    level, eyes = limen.Scene.load(shared("data/levels/zdm2.glb")), np.array([-10.81, 1.16, 1.23])
    men = {"below": (1.19, 0.72, -4.02), "hidden": (3.29, 3.39, -5.22)}
    overrides = {
        "level": level,
        "agents.guard.position": eyes,
        "entities": [{"name": name, "position": it} for name, it in men.items()],
    }
    page = show(f"{GUARD}gaze = [1, 0, -0.3]", 1, overrides)
    page.seek(10)
    assert "3.6 m lower" in page.why("below \u25bc 3.6 m")
    assert "hidden by the level" in page.why("hidden \u25bc 4.8 m")
    way = np.add(men["hidden"], (0, 0, 0.9)) - eyes
    ends = eyes + np.outer(blocked_m(page) + np.array([-0.5, 0.5]), way / np.linalg.norm(way))
    assert engine.line_of_sight(eyes, ends, level).tolist() == [True, False]


def test_terrain_is_shaded_above_the_agent_too(show):
    # A ridge along y, which is higher than the guard's eyes.
    heights = np.tile(20 - np.abs(np.arange(-20.0, 21))[:, None], 41)
    level = limen.Scene.from_heightmap(heights, 4, (-80, -80))
    overrides = {
        "level": level,
        "agents.guard.position": [-70, 0, 4.15],
        "entities": {"name": "scout", "position": [70, 0, 2.5]},
    }
    page = show(f"{GUARD}gaze = [1, 0, 0]\nfield_of_view = 10", 0, overrides)
    page["fit"].click()
    light = {x: np.median(page.colours_at(x, -50, 2)[:, :3]) for x in (-60, -20, 20, 60)}
    # It is brighter where it is higher, and where it faces west.
    assert light[-20] > light[-60] > light[60]
    assert light[-20] > light[20] > light[60] > 0
    assert "hidden by the level" in page.why("scout")
    # The slope rises by 0.25 and the line falls by 0.75 in 140, from 1.65 m above the ground.
    assert blocked_m(page) == pytest.approx(1.65 / (0.25 + 0.75 / 140), abs=0.06)


def test_each_shot_of_tran_is_told_apart_and_is_the_same_for_every_soldier(show):
    page = show.named("tran", {"duration": 175, "rate": 2.5})
    shots = frames(show.run)["hearing"].query("sound == 'shot'")
    soldiers = sorted(set(shots.agent))

    # A shot that the old man misses, while he still remembers an earlier one.
    his = shots.query("agent == 'soldier 65'")
    missed = his[~his.noticed & his.noticed.shift(fill_value=False)].iloc[0]
    earlier = his[his.start < missed.start].iloc[-1]
    name, earlier_name = (f"shot of {it.start:.1f} s" for it in (missed, earlier))
    page.choose("agent", "soldier 65")
    page.go_to(shots[shots.start == missed.start].time.max() - 1e-6)
    told = page.why(name)
    assert f"{abs(missed.margin):.0f} dB" in told
    assert "remembers" not in told
    rows = shots[shots.start == missed.start]
    noticed = {who for who, note in page.rows("listeners") if note.startswith("noticed")}
    assert sorted(page.listed("listeners")) == soldiers
    assert noticed == set(rows[rows.noticed].agent)
    assert told.endswith(f"Of 4 agents, {len(noticed)} noticed it.")
    page.row("beliefs", earlier_name).click()
    assert page.text("why").startswith(f"soldier 65 remembers {earlier_name}")
    assert f"bearing was {earlier.error:.0f}\u00b0 off" in page.text("why")

    page.press(Keys.ESCAPE)
    page.go_to(171.2)
    shown = []
    for soldier in soldiers:
        page.choose("agent", soldier)
        shown.append({it for it in page.listed("hearing") if it.startswith("shot")})
    assert shown[0]
    assert shown == shown[:1] * 4
