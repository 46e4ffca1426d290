"""Listeners who differ, and what they make of speech."""

from statistics import NormalDist

import numpy as np
import pytest

import limen
from tests.support import assert_same, published

HEAD = (0.0, 0.0, 0.0)
AHEAD = (1.0, 0.0, 0.0)
SPEECH_BANDS = slice(9, 27)
WIDTHS_DB = 15.65 + np.arange(18)

# ISO 1999:2013, Annex D: the loss at percentiles 10, 50 and 90, from 500 Hz to 6 kHz.
NOISE_HZ = (500, 1000, 2000, 3000, 4000, 6000)
ANNEX_D = {
    (85, 40): [(0, 0, 1, 3, 5, 2), (0, 0, 2, 5, 7, 4), (0, 0, 2, 7, 9, 6)],
    (90, 20): [(0, 0, 2, 7, 9, 4), (0, 0, 4, 10, 13, 8), (0, 0, 8, 16, 18, 14)],
    (95, 10): [(0, 1, 0, 8, 13, 5), (0, 2, 5, 16, 20, 14), (1, 4, 13, 25, 27, 23)],
    (100, 40): [(5, 8, 16, 29, 30, 19), (7, 11, 24, 38, 41, 30), (11, 19, 39, 60, 56, 48)],
}


def loss_db(engine, frequencies, **listener):
    """What `auralize` takes from a click, which is the listener's loss exactly."""

    def spectrum(**more):
        options = {"dry": np.eye(1, 6000, 3000)[0], "sample_rate": 24_000}
        audio = engine.auralize(
            None, AHEAD, limen.Agents(HEAD, **listener), **options, **more
        ).audio
        return np.abs(np.fft.rfft(audio, 24_000))[list(frequencies)]

    return 20 * np.log10(spectrum() / spectrum(as_heard=True))


def hear(engine, spectrum, position=AHEAD, ambient=None, speech=None, **listener):
    return engine.hear(
        limen.Agents(HEAD, **listener),
        limen.Sounds(position, spectrum, speech=speech),
        environment=limen.Environment(ambient=ambient),
        explain=True,
    )


def per_hertz(levels):
    """A spectrum from the 18 spectrum levels of ANSI S3.5."""
    bands = np.full(31, -np.inf)
    bands[SPEECH_BANDS] = levels + WIDTHS_DB
    return limen.Spectrum(bands)


@pytest.mark.parametrize("sex", ["male", "female"])
@pytest.mark.parametrize(("percentile", "side"), [(10, "lower"), (95, "upper")])
def test_percentiles_spread_as_in_iso_7029(engine, sex, percentile, side):
    table = published("hearing/age_iso7029_2017_spread.csv")
    rows = [row for row in table if (row["sex"], row["side"]) == (sex, side)]
    frequencies = [int(row["freq_hz"]) for row in rows]
    spreads = np.array([sum(float(row[f"c{n}"]) * 42**n for n in range(6)) for row in rows])
    median, other = (
        loss_db(engine, frequencies, age=60, sex=sex, loss_percentile=it) for it in (50, percentile)
    )
    assert other - median == pytest.approx(
        NormalDist().inv_cdf(percentile / 100) * spreads, abs=0.1
    )


@pytest.mark.parametrize(("exposure", "years"), ANNEX_D)
def test_noise_does_the_harm_that_iso_1999_tabulates(engine, exposure, years):
    for percentile, expected in zip((10, 50, 90), ANNEX_D[exposure, years], strict=True):
        person = {"age": 58, "loss_percentile": percentile}
        by_age = loss_db(engine, NOISE_HZ, **person)
        both = loss_db(engine, NOISE_HZ, noise_exposure=exposure, noise_years=years, **person)
        assert (both - by_age) / (1 - by_age / 120) == pytest.approx(expected, abs=0.6)


def test_a_short_exposure_does_part_of_the_harm(engine):
    losses = [
        loss_db(engine, [4000], age=18, noise_exposure=95, noise_years=years)[0]
        for years in (0, 2, None, 40, 60)
    ]
    assert losses == pytest.approx([0, 20 * np.log(3) / np.log(11), 20, 26, 26], abs=0.1)


def test_standard_audiograms_are_bisgaards(engine):
    for row in published("hearing/audiograms_bisgaard.csv"):
        points = {int(hz): float(loss) for hz, loss in row.items() if hz.isdigit()}
        named = hear(engine, 100, standard_audiogram=row["audiogram"], age=80, noise_exposure=99)
        assert_same(named, hear(engine, 100, audiogram=points))
    assert_same(
        hear(engine, 60, standard_audiogram="N7", audiogram=5), hear(engine, 60, audiogram=5)
    )


def test_one_protector_serves_hearing_and_listening(engine):
    rows = published("hearing/hearing_protectors.csv")
    for name, row in zip(["earplugs", "earmuffs"], rows, strict=False):
        for hz in (250, 1000, 4000):
            tone = limen.Spectrum.tone(hz, 50)
            bare, worn = hear(engine, tone, protector=[None, name]).margin
            assert bare - worn == pytest.approx(float(row[str(hz)]), abs=0.5)
            assert loss_db(engine, [hz], age=18, protector=name) == pytest.approx(
                float(row[str(hz)]), abs=0.1
            )


def test_a_protector_costs_nothing_in_loud_noise(engine):
    bare, worn = hear(
        engine, limen.Spectrum.tone(1000, 95), ambient=100, protector=["", "earplugs"]
    ).margin
    assert 0 < worn - bare < 3


def test_a_deaf_ear_leaves_its_side_in_the_heads_shadow(engine):
    shadow = next(row for row in published("hearing/kemar_ild.csv") if row["azimuth_deg"] == "90")
    both, left, right = hear(
        engine, limen.Spectrum.tone(4000, 30), (0, 1, 0), deaf_ear=[None, "left", "right"]
    ).margin
    assert both - right == pytest.approx(1.7, abs=0.05)
    assert right - left == pytest.approx(float(shadow["4000"]), abs=0.3)


def test_a_deaf_ear_is_silent_in_binaural_listening(engine):
    def peaks(**options):
        source = limen.Sounds(AHEAD, 70, duration=0.05, velocity=options.pop("velocity", None))
        listener = limen.Agents(HEAD, deaf_ear="left")
        audio = engine.auralize(None, source, listener, sample_rate=8000, **options).audio
        return (np.atleast_1d(np.abs(audio).max(axis=0)) > 0).tolist()

    assert peaks(binaural=True, as_heard=True) == [False, True]
    assert peaks(binaural=True, as_heard=True, velocity=(5, 0, 0)) == [False, True]
    assert peaks(binaural=True) == [True, True]
    assert peaks(as_heard=True) == [True]


def test_one_ear_pulls_bearings_its_way_and_earmuffs_lose_front_and_back(engine):
    def guesses(**listener):
        agents = limen.Agents(HEAD, id=range(2000), **listener)
        return engine.localize(agents, limen.Sounds(AHEAD, 100))

    left, right = (np.sin(np.radians(guesses(deaf_ear=it).azimuth)) for it in ("left", "right"))
    assert -left.mean() == pytest.approx(right.mean(), abs=0.05)
    assert 0.4 < right.mean() < 0.8
    swapped = [
        np.mean(np.abs(guesses(protector=it).azimuth) > 90) for it in ("earplugs", "earmuffs")
    ]
    assert swapped == pytest.approx([0.06, 0.5], abs=0.03)


def test_intelligibility_matches_the_standards_own_test_case(engine):
    # The third-octave case of the standard's working group, whose index is 0.445.
    speech = per_hertz(np.array([90, 5, *[40] * 12, *[-10] * 4]))
    noise = per_hertz(np.array([10, -10, -10, 75, *[-10] * 10, *[10] * 4]))
    heard = hear(
        engine,
        [speech, noise],
        speech=[True, False],
        audiogram={limen.BANDS[9]: 90, limen.BANDS[10]: 0},
        deaf_ear="left",
    )
    assert heard.intelligibility == pytest.approx([0.445, 0], abs=0.003)


def test_intelligibility_with_noise_and_loss_matches_another_implementation(engine):
    # Normal speech, 30 dB per Hz of noise and a loss of 40 dB: 0.2185 in phonometry.
    heard = hear(engine, ["speech", per_hertz(30)], audiogram=40, deaf_ear="right")
    assert heard.intelligibility[0] == pytest.approx(0.2185, abs=0.003)


def test_a_far_shout_is_heard_but_not_understood(engine):
    guards = limen.Agents([(-3, 0, 0), (-350, 0, 0), (-3000, 0, 0)])
    town = limen.Environment(ambient="urban_night")
    heard = engine.hear(guards, limen.Sounds(HEAD, "Shout"), environment=town, explain=True)
    assert list(heard.audible) == [True, True, False]
    assert heard.intelligibility[0] > 0.75 > 0.3 > heard.intelligibility[1] > 0
    assert heard.intelligibility[2] == 0


def test_turning_an_ear_from_the_noise_helps_unless_that_ear_is_deaf(engine):
    def index(noise_at, **listener):
        return hear(engine, ["speech", 68], [AHEAD, noise_at], **listener).intelligibility[0]

    assert 0.1 < index((0, 1, 0)) - index(AHEAD) < 0.35
    # The far ear alone has the head's shadow, but not the release that takes two ears.
    assert index(AHEAD) < index((0, 1, 0), deaf_ear="left")
    assert index((0, 1, 0)) - index((0, 1, 0), deaf_ear="left") == pytest.approx(0.12, abs=0.01)
    assert index((0, 1, 0), deaf_ear="right") < index(AHEAD)


def test_a_tick_carries_listeners_and_speech_in_flight(engine):
    agents = limen.Agents(
        HEAD,
        id=[1, 2, 3],
        standard_audiogram=["", "N2", ""],
        protector=["", "", "earmuffs"],
        gaze=AHEAD,
    )
    call = limen.Sounds((100, 0, 0), 95, id=4, duration=1, speech=True)
    state = engine.perceive(agents, None, call, time=0).state
    heard = engine.perceive(agents, None, time=0.3, state=state).heard
    expected = engine.hear(agents, call)
    assert heard.margin == pytest.approx(expected.margin, abs=0.01)
    assert heard.intelligibility == pytest.approx(expected.intelligibility, abs=0.001)
    assert heard.intelligibility[0] > heard.intelligibility[1] > heard.intelligibility[2] > 0


@pytest.mark.parametrize("listener", [{}, {"protector": "earmuffs"}, {"deaf_ear": "right"}])
def test_the_explained_threshold_is_where_a_tone_is_just_heard(engine, listener):
    for band in (11, 17, 23):
        tone = limen.Spectrum.tone(limen.BANDS[band], 70)
        heard = hear(engine, tone, ambient=60, **listener)
        assert heard.excitation[0].argmax() == band
        assert heard.excitation[0, band] == pytest.approx(70, abs=1.5)
        assert heard.threshold[0, band] == pytest.approx(70 - heard.margin[0], abs=1.5)


def test_a_blank_name_means_none():
    agents = limen.Agents(HEAD, protector=["Earplugs", ""], deaf_ear=[None, "LEFT"])
    assert (list(agents.protector), list(agents.deaf_ear)) == (
        ["earplugs", "none"],
        ["none", "left"],
    )


@pytest.mark.parametrize(
    ("listener", "cause"),
    [
        ({"loss_percentile": 0.5}, "loss_percentile: must be a finite number from 1 to 99"),
        ({"noise_exposure": 120}, "noise_exposure: must be a finite number from 0 to 100"),
        ({"protector": "earmuff"}, 'did you mean "earmuffs"'),
        ({"standard_audiogram": ["N1", "N8"]}, r"standard_audiogram\[1\]: unknown value"),
        ({"deaf_ear": True}, "deaf_ear: must be a name"),
        ({"audiogram": "N3"}, "give a name as standard_audiogram"),
    ],
)
def test_a_bad_listener_is_named(listener, cause):
    with pytest.raises(limen.InvalidInput, match=cause):
        limen.Agents(HEAD, **listener)
