"""`edit_state` selects, merges and shifts what is on its way in each world."""

import numpy as np
import pytest

import limen
from tests.perceive.story import Story

# Agent 1 is in world 0, and agent 2 in world 7.
AGENTS = limen.Agents((0, 0, 0), id=[1, 2], world=[0, 7], gaze=(1, 0, 0))


def sent(engine, agents, id):
    """A shot and a moving siren that arrive at 2 s, and a flash at 1 s, in the agents' worlds."""
    worlds = np.repeat(agents.world, 2)
    sounds = limen.Sounds(
        (686.4, 0, 0),
        ["rifle", limen.Spectrum.tone(100 * id, 150)] * len(agents),
        id=[id, id + 1] * len(agents),
        world=worlds,
        duration=[None, 9] * len(agents),
        velocity=(0, 20, 0),
    )
    flash = limen.Lights((40, 0, 0), 1e7, id=id, world=agents.world, start=1, duration=0.01)
    environment = limen.Environment(lights=flash)
    return engine.perceive(agents, None, sounds, environment=environment, time=0).state


def go_on(engine, state, agents=AGENTS, start=0):
    return Story(engine, 5, 10, start, state, agents=agents, predictable=True)


def subjects(story, agent):
    events = story.events("kind", "subject", agent=agent)
    return {it for it in events if it[0] in ("heard", "noticed")}


def all_of(id):
    return {("heard", id), ("heard", id + 1), ("noticed", id)}


def test_a_table_goes_with_the_last_agent_of_its_world(engine):
    state = sent(engine, AGENTS, 10)
    for edit in ({"keep": [1]}, {"drop": [2]}):
        story = go_on(engine, engine.edit_state(state, **edit))
        assert (subjects(story, 1), subjects(story, 2)) == (all_of(10), set())
    assert subjects(go_on(engine, engine.edit_state(state, clear_memory=True)), 1) == set()


def test_merging_joins_the_tables(engine):
    third = limen.Agents((0, 0, 0), id=3, gaze=(1, 0, 0))
    state = engine.edit_state(sent(engine, AGENTS, 10), sent(engine, third, 20))
    story = go_on(engine, state, limen.Agents((0, 0, 0), id=[2, 4], world=[7, 0]), 0.1)
    assert subjects(story, 2) == all_of(10)
    # The two shots are one stream.
    assert subjects(story, 4) | {("heard", 10), ("heard", 20)} == all_of(10) | all_of(20)


def test_a_shift_moves_all_that_is_on_its_way(engine):
    state, origin = sent(engine, AGENTS, 10), np.array((512, -256, 64))
    here = go_on(engine, state)
    there = go_on(
        engine,
        engine.edit_state(state, shift_time=-32, shift_origin=origin),
        limen.Agents(origin, id=[1, 2], world=[0, 7], gaze=(1, 0, 0)),
        -32,
    )
    assert here.events() == there.events()
    assert subjects(there, 2) == all_of(10)
    for table, name, offset in [
        ("events", "time", -32),
        ("events", "position", origin),
        ("heard", "azimuth", 0),
    ]:
        assert here.column(table, name) + offset == pytest.approx(
            there.column(table, name), abs=1e-4
        )


def test_a_world_without_agents_keeps_nothing_for_long(engine):
    session, sizes = engine.session(), []
    for n in range(40):
        step = limen.Sounds((0, 0, 0), "footstep", id=1, world=100 + n, start=n)
        session.perceive(AGENTS, None, step, time=n, tasks=limen.Tasks([1, 2], covert=True))
        sizes.append(len(session.state))
    assert max(sizes[30:]) < 1.1 * max(sizes[10:20])
