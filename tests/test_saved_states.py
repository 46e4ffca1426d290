"""States that earlier releases saved still open, and mean the same.

After raising the format's version, add its file: python -m tests.test_saved_states
Never change or remove a file that is there.
"""

import struct

import numpy as np
import pytest

import limen
from tests.perceive.busy_scene import BusyScene
from tests.perceive.story import Story
from tests.service import patrol
from tests.support import ROOT

FOLDER = ROOT / "tests/saved_states"
TICKS = 31
SAVED_AT_S = (TICKS - 1) * patrol.TICK_S


def fresh_state():
    """Every section is in use, and a shot is in flight."""
    engine = limen.Engine()
    session = engine.session()
    for n in range(TICKS):
        session.perceive(**patrol.tick(n))
    state = engine.edit_state(session.state, keep=[1, 2])
    key = limen.Percepts(1, 99, (3, -4, 5), kind="key", priority=2, precision=0.5)
    state = engine.remember(key, SAVED_AT_S, state).state
    return engine.categorize([[0.1, 0.2], [0.9, 0.8]], state, agent=1).state


def version(state):
    return struct.unpack_from("<I", state, 4)[0]


@pytest.fixture(params=range(1, version(fresh_state()) + 1))
def saved(request):
    state = (FOLDER / f"v{request.param}.state").read_bytes()
    assert version(state) == request.param
    return state


def test_memory_survives(engine, saved):
    records = engine.remember(None, SAVED_AT_S, saved)
    (row,) = np.flatnonzero(records.subject == 99)
    assert (records.agent[row], records.kind[row], records.priority[row]) == (1, "key", 2)
    assert (records.precision[row], records.position[row].tolist()) == (0.5, [3, -4, 5])
    assert set(records.agent[records.kind == "cart"]) == {1, 2}


def test_what_was_learnt_survives(engine, saved):
    sorted_into = engine.categorize([[0.9, 0.8], [0.1, 0.2]], saved, agent=1, learn=False)
    assert (sorted_into.category.tolist(), sorted_into.match.tolist()) == ([1, 0], [1, 1])


def test_the_run_goes_on_and_the_shot_in_flight_arrives(engine, saved):
    session = engine.session(saved)
    ticks = [session.perceive(**patrol.tick(n)) for n in range(TICKS, TICKS + 5)]
    heard = [it.events.agent[it.events.kind == "heard"] for it in ticks]
    # Version 1 kept it for those two alone. Since then it reaches those who join, too.
    assert sorted(np.concatenate(heard)) == ([1, 2] if version(saved) == 1 else list(patrol.AGENTS))


def test_pending_hearsay_arrives(engine, saved):
    """No more is told after the save, so all that arrives was on its way."""
    session, before = engine.session(saved), engine.remember(None, SAVED_AT_S, saved)
    for n in range(TICKS, TICKS + 11):
        quiet = {"tasks": limen.Tasks(patrol.AGENTS, share_range=0), "entities": None}
        memory = session.perceive(**patrol.tick(n) | quiet).memory
    told, refreshed = memory[memory.hearsay], 0
    for agent, subject, age in zip(told.agent, told.subject, told.age, strict=True):
        earlier = before.age[(before.agent == agent) & (before.subject == subject)]
        refreshed += age < earlier.min(initial=np.inf) + 1
    assert refreshed >= 3


def test_what_was_noticed_is_not_noticed_again(engine, saved):
    before = engine.remember(None, SAVED_AT_S, saved)
    in_sight = before[(before.age == 0) & (before.kind == "cart")]
    tick = engine.session(saved).perceive(**patrol.tick(TICKS))
    was_in_sight = {*zip(in_sight.agent, in_sight.subject, strict=True)}
    recognised = tick.seen[tick.seen.level >= 2]
    events = tick.events[np.isin(tick.events.kind, ["noticed", "lost"])]
    assert len(was_in_sight & {*zip(recognised.agent, recognised.entity, strict=True)}) > 3
    assert not was_in_sight & {*zip(events.agent, events.subject, strict=True)}


def test_sounds_of_version_1_reach_the_table_of_their_world(engine):
    """The release saved this at 1 s. The listener, in world 5, had heard the hum (1) and the start
    of a siren of 6 s (2). A shot (3) was on its way, and a bell (4) was to ring at 3 s."""
    saved = (FOLDER / "v1_sounds.state").read_bytes()
    moved = engine.edit_state(saved, shift_time=-11, shift_origin=(0, 0, 50))
    for state, now_s, up in ((saved, 1, 0), (moved, -10, 50)):
        story = Story(
            engine, 6, 10, now_s, state, predictable=True,
            agents=limen.Agents((0, 0, up), id=1, world=5, gaze=(1, 0, 0)),
            sounds=limen.Sounds((9, 0, up), limen.Spectrum.tone(200, 70), id=1, world=5),
        )  # fmt: skip
        assert story.events("kind", "subject") == [("heard", 3), ("heard", 4)]
        assert story.times_of("heard") == pytest.approx([now_s + 1, now_s + 2.1])
        assert [list(story.at(now_s + it).heard.sound) for it in (0, 4, 6)] == [[1, 2], [1, 2], [1]]


def test_a_busy_state_of_version_2_goes_on(engine):
    saved = (FOLDER / "v2_busy.state").read_bytes()
    assert len(engine.edit_state(saved)) >= len(saved) or version(engine.edit_state(saved)) > 2
    # It was saved at 2 s, after a flash at 2.03 s and shots were sent.
    session, scene = engine.session(saved), BusyScene(0)
    dark = {"sounds": None, "environment": limen.Environment(0.5)}
    events = [session.perceive(**scene.tick(n) | dark).events for n in range(21, 40)]
    subjects = np.concatenate([it.subject for it in events])
    assert 108 in subjects
    assert np.isin(subjects, range(50, 62)).any()


def test_no_field_is_dropped_or_retyped(engine, saved):
    """A reader passes over tags that it does not know, which would make the state shorter."""
    rewritten = engine.edit_state(saved)
    assert version(rewritten) > version(saved) or len(rewritten) >= len(saved)


if __name__ == "__main__":
    made = fresh_state()
    with (FOLDER / f"v{version(made)}.state").open("xb") as file:
        file.write(made)
