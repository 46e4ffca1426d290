"""A thing that a task expects raises "missing" when its place is seen empty."""

import pytest

import limen
from tests.perceive.story import STARING, Story
from tests.support import EYE

RATE = 5
TASK = limen.Tasks(1, expect=[7], suspicious=True)
AWAY = limen.Agents(EYE, (-1, 0, 0), id=1, gaze=(-1, 0, 0))


def vase(y=0.0, **columns):
    return limen.Entities((5, y, 1), id=7, kind="vase", size=(0.3, 0.3, 0.5), **columns)


def turns_away(engine, then, back_s=5, **script):
    """The vase is replaced by `then` at 3 s, behind the guard's back."""
    script = {"tasks": TASK, "predictable": True} | script
    return Story(
        engine, back_s + 4, RATE,
        agents=lambda time: AWAY if 2 < time < back_s else STARING,
        entities=lambda time: vase() if time < 3 else then, **script,
    )  # fmt: skip


@pytest.mark.parametrize("back_s", [5, 60])
def test_it_is_missed_once_when_the_guard_looks_again_however_much_later(engine, back_s):
    story = turns_away(engine, None, back_s)
    assert story.times_of("missing") == pytest.approx([back_s + 0.3], abs=0.31)
    assert ("missing", 7, "vase", [5, 0, 1]) in story.events("kind", "subject", "label", "position")
    row = story.ticks[-1].suspicion
    assert (row.alert[0], row.cause[0], row.subject[0]) == ("suspicious", "missing", 7)


def test_it_is_missed_when_it_now_stands_elsewhere(engine):
    assert len(turns_away(engine, vase(3)).times_of("missing")) == 1


def test_nothing_is_missed_that_is_still_there_or_is_not_expected(engine):
    assert "missing" not in turns_away(engine, vase()).events()
    assert "missing" not in turns_away(engine, None, tasks=limen.Tasks(1, expect=[8])).events()


@pytest.mark.parametrize("then", [None, vase()])
@pytest.mark.parametrize(
    "later", [limen.Environment(1e-5), limen.Environment(boxes=limen.Boxes((3, 0, 1), (0.1, 2, 2)))]
)
def test_a_place_that_is_dark_or_hidden_tells_nothing(engine, then, later):
    story = turns_away(engine, then, environment=lambda time: later if time > 3 else None)
    assert "missing" not in story.events()


def test_one_who_is_seen_to_walk_off_is_not_missed(engine):
    def sentry(time):
        return limen.Entities((5, 1.4 * max(time - 2, 0), 0), id=7) if time < 6 else None

    story = Story(engine, 9, RATE, agents=STARING, entities=sentry, tasks=TASK, predictable=True)
    assert "lost" in story.events()
    assert "missing" not in story.events()


def test_an_edited_state_moves_or_forgets_what_is_expected(engine):
    state = Story(engine, 2, RATE, agents=STARING, entities=vase(), tasks=TASK).session.state

    def guard(time):
        return AWAY if time < 104.5 else STARING

    def missed(entities, **edits):
        edited = engine.edit_state(state, shift_time=100, **edits)
        story = Story(engine, 2, RATE, 104, edited, agents=guard, entities=entities, tasks=TASK)
        return story.events().count("missing")

    assert missed(None) == missed(vase(), shift_origin=(0, 3, 0)) == 1
    assert missed(vase(3), shift_origin=(0, 3, 0)) == 0
    assert missed(None, forget=[7]) == missed(None, clear_memory=True) == 0
