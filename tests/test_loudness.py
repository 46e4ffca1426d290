"""`loudness`. tests/test_validation.py compares it with the standard's examples."""

import numpy as np
import pytest

import limen

AHEAD = (1, 0, 0)


def sones(engine, spectrum, sound=None, **listener):
    sounds = limen.Sounds(AHEAD, spectrum, **sound or {})
    return engine.hear(limen.Agents((0, 0, 0), **listener), sounds, explain=True).loudness[0]


def tone(level):
    return limen.Spectrum.tone(1000, level)


def test_two_ears_are_half_as_loud_again_as_one(engine):
    assert sones(engine, tone(60)) / sones(engine, tone(60), deaf_ear="left") == pytest.approx(
        1.5, rel=0.01
    )


def test_a_gain_of_10_db_doubles_it(engine):
    assert sones(engine, tone(40), hearing_gain=10) == pytest.approx(
        2 * sones(engine, tone(40)), rel=0.03
    )


def test_earplugs_and_brevity_make_a_sound_softer(engine):
    plain = sones(engine, tone(80))
    assert 0.05 * plain < sones(engine, tone(80), protector="earplugs") < 0.25 * plain
    assert 0.3 * plain < sones(engine, tone(80), {"duration": 0.02}) < 0.6 * plain


def test_what_is_unheard_has_no_loudness(engine):
    sounds = limen.Sounds(AHEAD, [tone(40), limen.Spectrum.pink(90)])
    heard = engine.hear(limen.Agents((0, 0, 0)), sounds, explain=True)
    assert heard.loudness[0] == 0 < heard.loudness[1]


def test_hear_localize_and_perceive_agree(engine):
    agent, voice = limen.Agents((0, 0, 0), id=1), limen.Sounds(AHEAD, "speech", id=2)
    session = engine.session()
    ticks = [session.perceive(agent, None, voice, time=time) for time in (0, 0.01)]
    expected = engine.hear(agent, voice).loudness
    assert 10 < expected[0] < 30
    assert np.array_equal(engine.localize(agent, voice).loudness, expected)
    assert ticks[-1].heard.loudness == pytest.approx(expected, rel=0.01)
