"""A flash or a glimpse counts by its strength and duration, at any tick rate."""

import numpy as np
import pytest

import limen
from tests.perceive.story import STARING, Story, angle, person, toward
from tests.support import EYE, FRAMES, in_frame

RATES = [10, 30, 120]


def night(lights):
    return limen.Environment(1e-4, lights=lights)


def watch(engine, rate, lights, seconds=3, **script):
    script = {"agents": STARING, "predictable": True} | script
    return Story(engine, seconds, rate, environment=lambda time: night(lights(time)), **script)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("distance", "count"), [(2, 1), (40, 1), (100, 0)])
def test_a_glimpse_of_a_tenth_of_a_second_is_enough_only_for_what_is_plain(
    engine, rate, distance, count
):
    story = Story(
        engine, 3, rate, agents=STARING, predictable=True,
        entities=lambda time: person((distance, 0, 0)) if 0.999 < time < 1.099 else None,
    )  # fmt: skip
    steady = Story(engine, 1, agents=STARING, entities=person((distance, 0, 0)), predictable=True)
    assert story.times_of("noticed") == pytest.approx([1 + steady.times_of("noticed")[0]] * count)
    assert len(story.times_of("lost")) == count


@pytest.mark.parametrize("rate", RATES)
def test_glimpses_that_are_each_too_short_add_up(engine, rate):
    story = Story(
        engine, 3, rate, agents=STARING, predictable=True,
        entities=lambda time: person((100, 0, 0)) if (time + 1e-6) % 0.2 < 0.1 else None,
    )  # fmt: skip
    # It needs 0.18 s, and has them by 0.28 s.
    assert story.times_of("noticed") == pytest.approx([0.28], abs=0.005)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize("sent", ["ahead", "late", "at every tick"])
@pytest.mark.parametrize(
    ("intensity", "duration", "count"), [(1e4, 0.002, 1), (0.01, 0.002, 0), (0.01, 0.5, 1)]
)
def test_a_flash_counts_by_its_strength_and_duration(
    engine, rate, sent, intensity, duration, count
):
    flash = limen.Lights((40, 0, 1.5), intensity, id=9, start=1.013, duration=duration)
    at = {"ahead": [0.5], "late": [1.8]}.get(sent)
    story = watch(engine, rate, lambda it: flash if not at or np.isclose(it, at) else None, 4)
    assert len(story.times_of("noticed")) == len(story.times_of("lost")) == count
    assert all(1.013 < time < 1.013 + duration for time in story.times_of("noticed"))


@pytest.mark.parametrize("timed", [False, True])
def test_a_flash_turns_the_head(engine, timed):
    place = toward(60, 40) + EYE
    flash = limen.Lights(place, 1e4, id=9, **({"start": 1, "duration": 0.002} if timed else {}))
    story = watch(engine, 30, lambda it: flash if it == 1 else None, agents=limen.Agents(EYE, id=1))
    assert angle(story.at(1.7).gaze.eye[0], place - EYE) < 1


@pytest.mark.parametrize("frame", FRAMES)
def test_a_flare_that_is_sent_once_lights_things_while_it_burns(frame):
    flare = limen.Lights(in_frame(frame, (50, 0, 20)), 1e4, id=9, start=1, duration=2)
    story = watch(
        limen.Engine(frame), 10, lambda time: None if time else flare, 4,
        agents=limen.Agents(in_frame(frame, EYE), id=1, gaze=in_frame(frame, (1, 0, 0))),
        entities=person(in_frame(frame, (60, 0, 0))),
    )  # fmt: skip
    shown = [list(story.at(time).seen.entity) for time in (0.9, 1, 2.9, 3.1)]
    assert shown == [[], [7, 9], [7, 9], []]
    assert story.at(2).seen.position[1] == pytest.approx(in_frame(frame, (50, 0, 19.9)))


def test_a_hidden_light_lights_things_and_is_not_one(engine):
    def seen(hidden):
        lamp = limen.Lights((58, 0, 3), 500, id=9, hidden=hidden)
        return engine.see(STARING, person((60, 0, 0)), None, night(lamp), explain=True)

    assert list(seen(True).entity) == [7]
    assert seen(True).illuminance[0] == seen(False).illuminance[0] > 50
    assert seen(True).visibility[0] > 0.7


def test_flashes_of_one_muzzle_may_share_an_id(engine):
    burst = limen.Lights((40, 0, 1.5), 1e4, id=9, start=1 + np.arange(20) / 20, duration=0.002)
    assert watch(engine, 10, lambda _: burst, 4).events() == ["noticed", "lost"]
    twins = limen.Lights((40, 0, 1.5), id=[9, 9], start=1, duration=0.1)
    with pytest.raises(limen.InvalidInput, match=r"lights\[1\].id: duplicate"):
        watch(engine, 10, lambda _: twins)
