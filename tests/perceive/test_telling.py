"""Only news is told, by a teller who is still there, and never about the listener itself."""

import pytest

import limen
from tests.perceive.story import Story, person
from tests.support import EYE

# The first looks ahead, and the second stands behind it and looks the other way.
PAIR = limen.Agents([EYE, (-20, 0, 1.65)], gaze=[(1, 0, 0), (-1, 0, 0)], id=[1, 2], team="a")


def told(story, *columns):
    events = story.events("kind", *columns, agent=2)
    return [tuple(rest) for kind, *rest in events if kind == "told"]


def tell(engine, seconds, entities, **script):
    script = {"agents": PAIR, "predictable": True} | script
    return Story(engine, seconds, 10, entities=entities, **script)


@pytest.mark.parametrize(
    ("absent", "times"), [((0.5, 99), []), ((0.5, 2), [3.1]), ((3, 3.35), [3.3])]
)
def test_the_teller_must_be_there_when_the_word_is_due(engine, absent, times):
    story = tell(
        engine, 6, person((6, 0, 0)),
        agents=lambda time: PAIR[1] if absent[0] <= time < absent[1] else PAIR,
        tasks=lambda time: None if time >= 0.5 else limen.Tasks(1, share_delay=3),
    )  # fmt: skip
    assert [time for (time,) in told(story, "time")][:1] == pytest.approx(times)


def test_word_comes_again_when_the_teller_learns_more_and_not_otherwise(engine):
    def thief(time):
        distance = 900 if time < 4 else 400 if time < 8 else 50
        state = {"hands": "down" if time < 14 else "up"}
        return person((distance, 0, 0), kind="thief", team="red", attributes=state)

    story = tell(engine, 40, thief)
    assert told(story, "level", "label") == [(1, ""), (2, "thief"), (3, "thief"), (3, "thief")]
    memory = story.at(40).memory
    assert (memory.attributes[1], memory.age[1] <= 2.1) == ({"hands": "up"}, True)


def test_word_comes_again_when_a_lost_thing_turns_up_elsewhere(engine):
    def thief(time):
        place = (9, 0, 0) if time < 3 else (20, 9, 0) if time > 15 else None
        return place and person(place, kind="thief")

    story = tell(engine, 20, thief)
    late = [it for it in told(story, "time", "position") if it[0] > 15]
    assert late[0] == (pytest.approx(story.times_of("noticed")[1] + 1, abs=0.1), [20, 9, 0])


def test_a_mate_tells_what_a_thing_is_to_one_who_only_sees_it(engine):
    near_and_far = limen.Agents(
        [(880, 0, 1.65), EYE], gaze=(1, 0, 0), id=[1, 2], team="a", sight_range=[99, None]
    )
    story = tell(
        engine, 8, person((900, 0, 0), kind="thief"), agents=near_and_far,
        tasks=limen.Tasks([1, 2], share_range=1000, share_delay=3),
    )  # fmt: skip
    memory = story.at(8).memory
    assert (story.at(8).seen.level[1], memory.kind[1], memory.hearsay[1]) == (1, "thief", False)
    assert told(story, "level", "label") == [(3, "thief")]


@pytest.mark.parametrize("is_its_own", [True, False])
def test_no_one_is_told_of_its_own_body_steps_or_torch(engine, is_its_own):
    story = tell(
        engine, 3, person((20, 0, 0), id=50),
        agents=limen.Agents(
            [EYE, (20, 0, 1.65)], gaze=(1, 0, 0), id=[1, 2], team="a", hearing_range=[99, 0],
            body=[None, 50 if is_its_own else None], touch_range=0, sight_range=[99, 0],
        ),
        sounds=limen.Sounds((0, 20, 0), 80, id=51, emitter=50, duration=0.1),
        environment=limen.Environment(lights=limen.Lights((19, 0, 1), id=52, carrier=50)),
    )  # fmt: skip
    assert {subject for (subject,) in told(story, "subject")} == (
        set() if is_its_own else {50, 51, 52}
    )


def test_no_one_is_told_what_it_ignores(engine):
    deer = person((9, 0, 0), kind="deer")
    tasks = limen.Tasks([1, 2], notice_time=0, ignore_kind=[[], ["deer"]])
    assert told(tell(engine, 4, deer, tasks=tasks), "label") == []
    assert told(tell(engine, 4, deer, tasks=tasks[0]), "label") == [("deer",)]
