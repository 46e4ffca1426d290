"""A head that turns during a sound settles whether it is in front or behind."""

import numpy as np
import pytest

import limen
from tests.perceive.story import Story, toward
from tests.support import EYE

IDS = np.arange(200)
BEHIND = (-30, 5, 1.65)
RUMBLE = limen.Spectrum.pink(90, high=1500)
MOTOR = limen.Sounds(BEHIND, RUMBLE, id=1)


def facing(azimuth_deg, **traits):
    def agents(time):
        ahead = toward(azimuth_deg(time))
        return limen.Agents(EYE, ahead, gaze=ahead, id=IDS, **traits)

    return agents


def sweep(span_deg, start_deg=0):
    return lambda time: start_deg + span_deg * np.clip(time - 0.5, 0, 1)


@pytest.mark.parametrize("refresh", [0, 0.2])
@pytest.mark.parametrize("sound", [MOTOR, limen.Sounds(BEHIND, RUMBLE, id=1, duration=10)])
@pytest.mark.parametrize(("span_deg", "start_deg"), [(0, 0), (10, 0), (-32, 0), (20, 170)])
def test_confusion_falls_with_the_span_of_the_turn(engine, span_deg, start_deg, sound, refresh):
    agents = facing(sweep(span_deg, start_deg), refresh=refresh)
    story = Story(engine, 2, rate=10, agents=agents, sounds=sound)
    still = engine.localize(agents(2), MOTOR).confusion[0]
    confusions = np.concatenate([tick.heard.confusion for tick in story.ticks[-2:]])
    assert still > 0.4
    assert confusions.mean() == pytest.approx(still * np.exp(-abs(span_deg) / 10), rel=0.02)


def test_shaking_the_head_adds_nothing_to_one_swing(engine):
    def last_confusion(azimuth_deg):
        return Story(engine, 3, agents=facing(azimuth_deg), sounds=MOTOR).ticks[-1].heard.confusion

    shaken = last_confusion(lambda time: 5 * np.sin(2 * np.pi * time))
    assert shaken == pytest.approx(last_confusion(sweep(10, -5)), rel=0.02)


def test_a_swapped_belief_rights_itself_once(engine):
    story = Story(engine, 2, agents=facing(sweep(50)), sounds=MOTOR)
    is_ahead = np.array([tick.memory.position[:, 0] > 0 for tick in story.ticks[10:]])
    assert 0.35 < is_ahead[0].mean() < 0.6
    assert is_ahead[-1].mean() < 0.03
    assert (np.diff(is_ahead.astype(int), axis=0) > 0).any(axis=0).mean() < 0.03


@pytest.mark.parametrize("start", [0.85, 0.91, 0.912])
def test_a_click_gains_nothing(engine, start):
    click = limen.Sounds(BEHIND, RUMBLE, id=1, start=start, duration=0.01)
    story = Story(engine, 1.5, rate=10, agents=facing(sweep(90)), sounds=click)
    confusions = story.column("heard", "confusion")
    assert len(confusions) >= len(IDS)
    assert confusions.min() > 0.4


def test_the_turn_so_far_is_saved(engine):
    script = {"agents": facing(sweep(20)), "sounds": MOTOR, "rate": 8}
    whole, first = Story(engine, 2, **script), Story(engine, 1, **script)
    rest = Story(engine, 0.875, start=1.125, state=first.session.state, **script)
    assert rest.session.state == whole.session.state
