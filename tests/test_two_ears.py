"""Release from masking by two ears."""

import numpy as np
import pytest

import limen
from limen._cli.validation import two_ears
from tests.support import published

HEAD = (0, 0, 0)
NOISE = limen.Spectrum.pink(75)


def at(azimuth, elevation=0):
    azimuth, elevation = np.radians([azimuth, elevation])
    return np.array([np.cos(azimuth), np.sin(azimuth), np.tan(elevation)]) * np.cos(elevation)


def heard(engine, places, spectra, ambient=None, **listener):
    agent, sounds = limen.Agents(HEAD, **listener), limen.Sounds(places, spectra)
    return engine.hear(agent, sounds, None, limen.Environment(ambient=ambient), explain=True)


def release(engine, places, spectra, ambient=None, column="margin"):
    """What the right ear adds for the first sound, to which the left ear is the better."""
    both, left = (heard(engine, places, spectra, ambient, deaf_ear=it) for it in (None, "right"))
    return both[column][0] - left[column][0]


@pytest.mark.parametrize(
    ("hz", "coherent_db", "diffuse_db"),
    [(250, 8.4, 4.1), (500, 9.6, 3.4), (1000, 5.5, 1.8), (2000, 1.2, 0.7), (4000, 0, 0)],
)
def test_a_tone_from_the_side_gains_what_cancellation_predicts(engine, hz, coherent_db, diffuse_db):
    tone = limen.Spectrum.tone(hz, 55)
    assert release(engine, [at(90), at(0)], [tone, NOISE]) == pytest.approx(coherent_db, abs=0.35)
    assert release(engine, at(90), tone, NOISE) == pytest.approx(diffuse_db, abs=0.35)


@pytest.mark.parametrize("place", [at(0), at(40), at(90), at(150, 30)])
@pytest.mark.parametrize("masker", [NOISE, limen.Spectrum.tone(400, 85)], ids=["noise", "tone"])
def test_sounds_from_one_place_gain_nothing(engine, place, masker):
    spectra = [limen.Spectrum.tone(500, 55), masker]
    both = heard(engine, place, spectra).margin[0]
    better = max(heard(engine, place, spectra, deaf_ear=it).margin[0] for it in ("left", "right"))
    assert both == pytest.approx(better, abs=0.3)


def test_the_threshold_in_quiet_is_not_released(engine):
    """A second ear is worth 1.7 dB there, whatever the direction."""
    gains = [release(engine, at(it), limen.Spectrum.tone(500, 20)) for it in (0, 45, 90)]
    assert gains == pytest.approx([1.7] * 3, abs=0.01)


def test_left_and_right_are_alike(engine):
    spectra = [limen.Spectrum.tone(500, 50), NOISE]
    left, right = (heard(engine, [at(70 * it), at(-20 * it)], spectra).margin for it in (1, -1))
    assert left == pytest.approx(right, abs=1e-4)


def test_speech_gains_about_what_listeners_did_when_the_noise_moves_aside(engine):
    """Nilsson, Jayaraman & Soli (1993) found 6.2 dB, and the model 7.6. The index spans 30 dB."""
    noise = limen.Spectrum(heard(engine, at(0), "speech").spectrum[0] + 3)
    ahead, aside = (
        heard(engine, [at(0), at(it)], ["speech", noise]).intelligibility[0] for it in (0, -90)
    )
    assert 30 * (aside - ahead) == pytest.approx(7.6, abs=0.6)
    by_timing = release(engine, [at(0), at(-90)], ["speech", noise], column="intelligibility")
    assert 30 * by_timing == pytest.approx(3.5, abs=1)


def test_the_explained_threshold_includes_the_release(engine):
    spectra, band = [limen.Spectrum.tone(500, 55), NOISE], list(limen.BANDS.round()).index(501)
    lowered = release(engine, [at(90), at(0)], spectra, column="threshold")[band]
    assert lowered == pytest.approx(-9.6, abs=0.5)


def test_a_stream_is_released_as_its_sounds_are(engine):
    tone, places = limen.Spectrum.tone(500, 54), [at(90)] * 4 + [at(0)]
    together = heard(engine, places, [tone] * 4 + [NOISE], notice_margin=40).margin.max(
        where=np.arange(5) < 4, initial=-99
    )
    alone = heard(engine, places[3:], [limen.Spectrum.tone(500, 60.02), NOISE]).margin[0]
    assert together == pytest.approx(alone, abs=0.01)


@pytest.mark.parametrize("refresh", [0, 0.2])
@pytest.mark.parametrize("duration", [None, 0.2])
@pytest.mark.parametrize("hz", [125, 200, 315, 500])
def test_perceive_culls_nothing_that_only_two_ears_notice(engine, hz, duration, refresh):
    town, far = limen.Environment(ambient="industrial"), 60 * at(90)

    def hum(level):
        return limen.Sounds(far, limen.Spectrum.tone(hz, level), id=2, duration=duration, start=0.1)

    def events(level, **listener):
        session, agent = engine.session(), limen.Agents(HEAD, id=1, refresh=refresh, **listener)
        ticks = (
            session.perceive(agent, None, hum(level), environment=town, time=n / 10)
            for n in range(8)
        )
        return sum((tick.events.kind == "heard").sum() for tick in ticks)

    level = 100 - engine.hear(limen.Agents(HEAD), hum(100), None, town, explain=True).margin[0]
    assert [events(level + 10.3), events(level + 9.7)] == [1, 0]
    assert events(level + 10.3, deaf_ear="right") == 0


def test_the_validation_data_are_the_published_ones():
    rows = published("people/binaural_unmasking.csv")
    ours = [[*key, *levels] for key, levels in two_ears._THRESHOLDS.items()]
    assert ours == [[float(it) for it in row.values()] for row in rows]


def test_an_inverted_tone_gains_what_durlachs_formula_gives(engine):
    points = two_ears.release_from_masking(engine).points
    k = 1.0625 * np.exp((2 * np.pi * np.array([it.at for it in points]) * 105e-6) ** 2)
    assert len(points) == 7
    assert [it.model for it in points] == pytest.approx(10 * np.log10((k + 1) / (k - 1)), abs=0.25)
