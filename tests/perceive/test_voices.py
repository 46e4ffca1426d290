"""News that is told by voice must be made out."""

import pytest

import limen
from tests.perceive.story import Story, person
from tests.support import EYE, blocks

BEHIND = (-10, 0, 1.65)


def told_s(engine, share_by="voice", listener=BEHIND, seconds=4, traits=None, **script):
    """Guard 1 sees a thief. Guard 2 faces away."""
    guards = limen.Agents(
        [EYE, listener], id=[1, 2], gaze=[(1, 0, 0), (-1, 0, 0)], team="watch", **traits or {}
    )
    story = Story(
        engine, seconds, 10, predictable=True, agents=guards, entities=person((6, 0, 0)),
        tasks=limen.Tasks([1, 2], share_by=share_by, share_range=500), **script,
    )  # fmt: skip
    return story.times_of("told", agent=2)[:1]


def cell(gap=0.0):
    """Round the listener, with a doorway on its far side."""
    return blocks(
        ((-8, -7.7), (-2, 2), (0, 3)), ((-12.3, -12), (-2 + gap, 2), (0, 3)),
        ((-12.3, -7.7), (2, 2.3), (0, 3)), ((-12.3, -7.7), (-2.3, -2), (0, 3)),
        ((-12.3, -7.7), (-2.3, 2.3), (3, 3.3)), ((-30, 30), (-30, 30), (-0.3, 0)),
    )  # fmt: skip


@pytest.mark.parametrize("refresh", [0, 0.2])
def test_in_the_open_a_voice_does_what_a_radio_does(engine, refresh):
    radio, voice = (told_s(engine, it, traits={"refresh": refresh}) for it in ("radio", "voice"))
    assert len(radio) == 1
    assert voice == pytest.approx(radio, abs=0.45)


def test_walls_stop_a_voice_but_not_a_radio_and_a_doorway_lets_it_in(engine):
    night = limen.Environment(ambient="rural_night")
    assert told_s(engine, scene=cell(), environment=night) == []
    assert told_s(engine, "radio", scene=cell(), environment=night)
    assert told_s(engine, scene=cell(gap=1), environment=night)


def test_noise_distance_and_deafness_stop_it(engine):
    assert told_s(engine, environment=limen.Environment(ambient=75)) == []
    assert told_s(engine, sounds=limen.Sounds((-11, 0, 1), 90, id=1)) == []
    assert told_s(engine, listener=(-450, 0, 1.65), environment=limen.Environment(ambient=35)) == []
    assert told_s(engine, traits={"hearing_range": 5}) == []


def test_it_is_told_once_the_noise_stops(engine):
    drill = limen.Sounds((-11, 0, 1), 90, id=1)
    found = told_s(engine, seconds=6, sounds=lambda time: drill if time < 3 else None)
    assert found == pytest.approx([4.15], abs=0.2)


def test_it_carries_as_far_as_hear_finds_a_raised_voice_intelligible(engine):
    street = limen.Environment(ambient=50)
    call = limen.Sounds(EYE, "raised_voice")
    verdicts = []
    for distance in (4, 8, 16, 32, 64):
        ears = (-distance, 0, 1.65)
        row = engine.hear(limen.Agents(ears, (-1, 0, 0)), call, None, street, explain=True)
        verdicts.append(row.intelligibility[0] >= 0.3)
        assert bool(told_s(engine, listener=ears, environment=street)) == verdicts[-1]
    assert verdicts[0] != verdicts[-1]
