"""Like sounds that overlap are judged together as well as apart."""

import numpy as np
import pytest

import limen
from tests.support import EYE

LISTENER = limen.Agents(EYE)
QUIET = limen.Environment(ambient="rural_night")
LIKE = ["rifle", "truck", "shout", "footstep", 70, limen.Spectrum.tone(1122, 70)]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("what", LIKE, ids=str)
def test_if_one_alone_is_noticed_so_is_one_among_its_like(engine, what, seed):
    random = np.random.default_rng(seed)
    listeners = limen.Agents(
        random.uniform(-60, 60, (30, 3)) * (1, 1, 0),
        random.normal(size=(30, 3)),
        deaf_ear=random.choice(["none", "left"], 30).tolist(),
    )
    count = random.integers(2, 30)
    sounds = limen.Sounds(random.normal(0, 10, (count, 3)), what, start=random.random(count) / 9)

    def noticers(some):
        rows = engine.hear(listeners, some, None, QUIET)
        return set(rows.agent[rows.noticed])

    alone = set().union(*(noticers(sounds[n]) for n in range(count)))
    assert alone
    assert alone <= noticers(sounds)


@pytest.mark.parametrize("count", [2, 4, 16])
def test_a_stream_has_the_margin_of_its_summed_power(engine, count):
    def best(sounds):
        return engine.hear(LISTENER, sounds, None, QUIET).margin.max()

    one = best(limen.Sounds((30, 0, 1), 52))
    assert 0 < one < 10
    assert best(limen.Sounds((30, 0, 1), [52] * count)) == pytest.approx(
        one + 10 * np.log10(count), abs=0.1
    )


def test_one_sound_stands_for_each_volley(engine):
    starts = np.repeat([0, 5], 8)
    volleys = limen.Sounds([(30, n % 8, 1) for n in range(16)], "rifle", start=starts)
    rows = engine.hear(LISTENER, volleys, None, QUIET)
    assert list(rows.sound[rows.noticed]) == [0, 8]


@pytest.mark.parametrize("loud", ["truck", "rain", 100], ids=str)
def test_a_loud_sound_of_another_kind_still_masks_a_stream(engine, loud):
    masker = limen.Spectrum.preset(loud, level=100) if isinstance(loud, str) else loud
    sounds = limen.Sounds([(30, n, 1) for n in range(8)] + [(3, 0, 1)], ["speech"] * 8 + [masker])
    rows = engine.hear(LISTENER, sounds, explain=True)
    assert list(rows.reason) == ["masked_by_sound"] * 8 + ["heard"]


@pytest.mark.parametrize(
    ("short_s", "long_s", "joins"),
    [(0.1, 0.6, False), (0.4, 5, False), (0.05, 0.4, True), (1, 30, True)],
)
def test_a_sound_stands_for_no_much_longer_ones(engine, short_s, long_s, joins):
    durations, starts = [short_s] + [long_s] * 4, [0] + [0.001] * 4
    sounds = limen.Sounds([(5, 0, 1)] * 5, "speech", duration=durations, start=starts)
    assert engine.hear(LISTENER, sounds, None, QUIET, explain=True).noticed[0] == joins


@pytest.mark.parametrize(("short_s", "leader"), [(0.1, 0), (0.4, 0), (1, 4)])
def test_brief_sounds_form_a_stream_apart_from_a_steady_one(engine, short_s, leader):
    sounds = limen.Sounds([(5, 0, 1)] * 5, "speech", duration=[short_s] * 4 + [None])
    rows = engine.hear(LISTENER, sounds, None, QUIET, explain=True)
    assert list(rows.sound[rows.noticed]) == [leader]


def test_a_listeners_own_sound_joins_no_stream(engine):
    sounds = limen.Sounds([(3, 0, 1)] * 4, "truck", emitter=[5, 5, 5, None])
    margins = [
        engine.hear(limen.Agents(EYE, body=body), sounds, explain=True).margin.max()
        for body in (5, 6)
    ]
    assert margins[0] < 10 < 50 < margins[1]
