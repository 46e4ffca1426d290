"""`session.why` puts the last tick's reasons into words."""

import re

import numpy as np
import pytest

import limen
from tests.perceive.busy_scene import IDS, BusyScene
from tests.perceive.story import STARING, Story, person
from tests.support import EYE, assert_same, blocks, in_frame

AHEAD = (10, 0, 0)
WALL = blocks(((5, 5.3), (-9, 9), (0, 4)))
STEP = limen.Sounds((-5, 0, 0), "footstep", id=7, start=0.5)


def why(engine, seconds=1, **script):
    script = {"agents": STARING, "predictable": True, "events_only": True} | script
    return Story(engine, seconds, 10, **script).session.why(1, 7)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({"entities": person(AHEAD, kind="thief")}, 'sees entity 7, and knows it as "thief"'),
        ({"entities": person((-10, 0, 0))}, "does not see entity 7: it is outside its field"),
        ({"entities": person(AHEAD), "scene": WALL}, "the level is in the way"),
        ({"entities": person(AHEAD), "environment": limen.Environment(1e-5)}, "too dark"),
        ({"entities": limen.Entities([(2, 0, 0), AHEAD], id=[3, 7], blocks_sight=True)},
         "entity 3 is in the way"),
        ({"entities": person(AHEAD), "tasks": limen.Tasks(1, notice_curve=[(10, 4)])},
         "long enough to notice it. The entity is 10.0 m away.*awareness is at 2[45]%"),
        ({"entities": person(AHEAD, kind="cat"), "tasks": limen.Tasks(1, ignore_kind=["cat"])},
         "its task ignores such things"),
        ({"sounds": STEP}, "has heard sound 7.*remembers sound 7, heard 0.[345] s ago"),
        ({"sounds": STEP, "environment": limen.Environment(ambient=70)}, "background noise covers"),
        ({"sounds": limen.Sounds((686, 0, 1), "rifle", id=7)}, "on its way, and arrives in 1.00 s"),
        ({}, "has no entity, light or recent sound 7"),
    ],
)  # fmt: skip
def test_it_names_the_cause(engine, script, words):
    assert re.search(words, why(engine, **script))


def test_it_tells_what_is_remembered_of_a_hidden_thing(engine):
    text = why(engine, 3, entities=person(AHEAD), scene=lambda time: WALL if time > 1 else None)
    assert re.search("level is in the way.*remembers entity 7, seen 2.0 s ago.* 10.1 m away", text)


def test_it_speaks_of_metres_in_any_frame():
    guard = limen.Agents(in_frame("unreal", EYE), id=1)
    thief = person(in_frame("unreal", AHEAD))
    assert "10.0 m away" in why(limen.Engine(frame="unreal"), agents=guard, entities=thief)


def test_an_agent_that_was_not_in_the_tick_is_named(engine):
    with pytest.raises(limen.InvalidInput, match="no agent of the last tick has the id 1"):
        engine.session().why(1, 7)


@pytest.mark.parametrize("refresh", [0, 0.3])
def test_it_agrees_with_the_tick_and_with_a_server_and_changes_nothing(engine, address, refresh):
    scene = BusyScene(0, refresh)
    quiet, asked, remote = engine.session(), engine.session(), limen.connect(address).session()
    verdicts = []
    for n in range(25):
        tick, *others = (it.perceive(**scene.tick(n)) for it in (quiet, asked, remote))
        assert_same(others[0].events, tick.events)
        assert asked.why(n % 16, 7) == remote.why(n % 16, 7)
        for agent in IDS[np.isin(IDS, tick.seen.agent)] if n % 6 == 5 else ():
            own = tick.seen[tick.seen.agent == agent]
            meters = tick.awareness[tick.awareness.agent == agent]
            for entity in IDS:
                is_attended = own.level[own.entity == entity].any()
                is_noticed = meters.awareness[meters.entity == entity].sum() == 1
                verdicts.append(f"sees entity {entity}" in asked.why(agent, entity))
                assert is_attended <= verdicts[-1] <= is_noticed
    assert asked.state == quiet.state
    assert 0.05 < np.mean(verdicts) < 0.95


def test_only_the_chosen_agents_are_explained(engine):
    arguments = BusyScene(0).tick(0)
    plain, whole, chosen = (
        engine.perceive(**arguments, **options)
        for options in ({}, {"explain": True}, {"explain": True, "explain_agents": [3]})
    )
    assert_same(chosen.seen[chosen.seen.agent == 3], whole.seen[whole.seen.agent == 3])
    assert (chosen.seen.agent != 3).sum() == (plain.seen.agent != 3).sum() < len(whole.seen) / 2
    assert chosen.state == plain.state
