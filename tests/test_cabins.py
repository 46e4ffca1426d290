"""A box with `cabin=True` muffles the world for those who ride in it."""

import numpy as np
import pytest

import limen
from tests.support import blocks

TANK, EARS = 7, np.array([0, 0, 1.5])
OUTSIDE, INSIDE = (20, 3, 1.5), (1, 0.5, 1.5)
OCTAVES = [int(np.abs(limen.BANDS - hz).argmin()) for hz in limen.OCTAVES]
# A steel sheet of 1.2 mm: Bies, Hansen & Howard, Table 7.6.
STEEL_DB = np.array([8, 13, 20, 24, 29, 33, 39, 44])
# The bands' centres are not quite the table's round frequencies.
ONE_WALL = pytest.approx(STEEL_DB, abs=0.1)
CREW = limen.Agents(EARS, id=1, body=TANK)


def tank(cabin=True, center=EARS, material="steel", **environment):
    hull = limen.Boxes(center, (4, 3, 2), material=material, entity=TANK, cabin=cabin)
    return limen.Environment(boxes=hull, **environment)


def loss(engine, sound, agent=CREW, scene=None, environment=None):
    """Against the same box without `cabin`."""
    plain, closed = (
        engine.hear(agent, sound, scene, it, explain=True).spectrum[0][OCTAVES]
        for it in (tank(False), environment or tank())
    )
    return plain - closed


def test_sound_from_outside_loses_one_wall(engine):
    assert loss(engine, limen.Sounds(OUTSIDE, 90)) == ONE_WALL


def test_so_does_its_reverberation(engine):
    x, y, z = (-9, 25), (-6, 6), (0, 5)
    walls = [((it, it), y, z) for it in x] + [(x, (it, it), z) for it in y]
    hall = blocks(*walls, *[(x, y, (it, it)) for it in z])
    assert loss(engine, limen.Sounds(OUTSIDE, 90), scene=hall) == ONE_WALL


def test_the_crew_hear_each_other(engine):
    assert loss(engine, limen.Sounds(INSIDE, "speech")) == pytest.approx(0)


def test_a_hull_and_a_turret_are_one_cabin(engine):
    parts = [EARS, (0, 0, 3)], [(4, 3, 2), (2, 2, 1)]
    both = limen.Environment(boxes=limen.Boxes(*parts, material="steel", entity=TANK, cabin=True))
    assert loss(engine, limen.Sounds(OUTSIDE, 90), environment=both) == ONE_WALL
    assert loss(engine, limen.Sounds((0, 0, 3), 90), environment=both) == pytest.approx(0)


@pytest.mark.parametrize("emitter", [None, TANK])
@pytest.mark.parametrize("place", [INSIDE, (-20, 9, 1.5)])
def test_nothing_changes_for_those_outside(engine, place, emitter):
    sound, passer_by = limen.Sounds(place, 90, emitter=emitter), limen.Agents(OUTSIDE, body=8)
    assert not loss(engine, sound, passer_by).any()


def test_the_crew_see_out(engine):
    person = limen.Entities((20, 0, 0))
    seen = [engine.see(CREW, person, environment=it, predictable=True) for it in (tank(), None)]
    assert seen[0].level == seen[1].level > 0


def test_the_background_is_muffled_too(engine):
    voice = limen.Sounds(INSIDE, "speech")
    street = limen.Spectrum(np.full(31, 60.0))
    inside = limen.Spectrum(60 - np.interp(range(31), OCTAVES, STEEL_DB))
    found = engine.hear(CREW, voice, environment=tank(ambient=street))
    expected = engine.hear(CREW, voice, environment=limen.Environment(ambient=inside))
    for column in "margin", "snr", "intelligibility":
        assert found[column] == pytest.approx(expected[column], abs=0.05)


@pytest.mark.parametrize("call", ["hear", "localize"])
@pytest.mark.parametrize(("ambient", "reason"), [(None, "muffled"), (60, "too_quiet")])
def test_the_reason_is_muffled_if_it_would_be_heard_outside(engine, call, ambient, reason):
    whisper = limen.Sounds((4, 0, 1.5), "whisper")
    found = getattr(engine, call)(CREW, whisper, environment=tank(ambient=ambient), explain=True)
    assert found.reason[0] == reason


@pytest.mark.parametrize("method", ["paths", "image", "rays"])
def test_auralize_has_the_same_wall(engine, method):
    def gain(place, cabin):
        sound = limen.Sounds(place, 90, duration=0.1)
        found = engine.auralize(None, sound, CREW, method=method, environment=tank(cabin))
        return 20 * np.log10(found.arrivals.gain[0])

    assert gain(OUTSIDE, False) - gain(OUTSIDE, True) == pytest.approx(STEEL_DB[4])
    assert gain(INSIDE, False) == gain(INSIDE, True)


def heard(engine, world, refresh, ticks=10):
    session, times = engine.session(), []
    for time in np.arange(ticks) / 10:
        ears, sounds, environment = world(time)
        crew = limen.Agents(ears, id=1, body=TANK, refresh=refresh)
        events = session.perceive(crew, None, sounds, environment=environment, time=time).events
        times += events.time[events.kind == "heard"].tolist()
    return times


@pytest.mark.parametrize("refresh", [0, 0.2])
@pytest.mark.parametrize("duration", [None, 0.2])
def test_perceive_culls_no_whisper_that_the_cabin_shelters(engine, refresh, duration):
    whisper = limen.Sounds(INSIDE, "whisper", id=2, duration=duration)
    for cabin in True, False:
        din = tank(cabin, material="concrete", ambient=85)
        assert len(heard(engine, lambda _, din=din: (EARS, whisper, din), refresh)) == cabin


@pytest.mark.parametrize("refresh", [0, 0.2])
def test_a_word_spoken_in_a_fast_vehicle_is_not_left_behind(engine, refresh):
    def world(time):
        driven = np.array([40 * time, 0, 0])
        word = limen.Sounds(driven + INSIDE, "whisper", id=2, start=time, duration=0.3)
        hull = tank(center=EARS + driven, material="concrete")
        return EARS + driven, word if time == 0.3 else None, hull

    assert heard(engine, world, refresh) == pytest.approx([0.3], abs=0.01)


@pytest.mark.parametrize("refresh", [0, 0.2])
def test_a_steady_sound_is_noticed_once_the_hatch_opens(engine, refresh):
    voice = limen.Sounds(OUTSIDE, "speech", id=2)
    (time,) = heard(engine, lambda t: (EARS, voice, tank(t < 0.5, material="concrete")), refresh)
    assert 0.5 <= time <= 0.51 + 2 * refresh


def test_a_cabin_needs_an_entity(engine):
    boxes = limen.Boxes([(9, 9, 0), EARS], id=[5, 3], cabin=[False, True])
    with pytest.raises(limen.InvalidInput, match=r"environment\.boxes\[1\]\.cabin: needs `entity`"):
        engine.hear(CREW, limen.Sounds(OUTSIDE, 90), environment=limen.Environment(boxes=boxes))
