"""The azimuth of a two-channel recording."""

from pathlib import Path

import h5py
import numpy as np
import pytest
import soundfile
from scipy import signal

import limen
from tests.support import shared

RATE = 44_100
KEMAR = Path("/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa")
SOUNDS = ["glass_breaking.wav", "whistle.wav", "walking.ogg", "blaster.ogg"]
NOISE = np.random.default_rng(0).normal(0, 0.1, RATE // 4)
STEREO = np.column_stack([NOISE, np.roll(NOISE, 10) / 2])


@pytest.fixture(scope="module")
def kemar():
    """The responses of both ears, by azimuth over the frontal half plane."""
    if not KEMAR.exists():
        pytest.skip("libmysofa1 is not installed")
    with h5py.File(KEMAR) as sofa:
        assert sofa["Data.SamplingRate"][0] == RATE
        places, responses = sofa["SourcePosition"][:], sofa["Data.IR"][:]
    azimuths = (places[:, 0] + 180) % 360 - 180
    chosen = (places[:, 1] == 0) & (np.abs(azimuths) <= 90)
    return dict(zip(azimuths[chosen], responses[chosen], strict=True))


@pytest.mark.parametrize("name", SOUNDS)
def test_real_sounds_at_kemars_ears_are_found_within_ten_degrees(
    engine, kemar, name, record_property
):
    samples, rate = soundfile.read(shared(f"data/sounds/{name}"))
    dry = signal.resample_poly(samples.mean(axis=1), RATE, rate)[: 2 * RATE]
    random, errors = np.random.default_rng(1), []
    for azimuth, response in kemar.items():
        ears = signal.oaconvolve(dry[:, None], response.T, axes=0)
        noisy = ears + random.normal(0, ears.std(), ears.shape)
        errors.append([engine.localize_audio(it, RATE).azimuth - azimuth for it in (ears, noisy)])
    record_property("errors", (np.abs(errors).mean(axis=0), np.abs(errors).max(axis=0)))
    assert len(errors) == 37
    assert np.abs(errors).mean(axis=0).max() <= 10


def test_a_delay_and_a_gain_are_measured_in_every_band(engine):
    found = engine.localize_audio(STEREO, RATE)
    assert found.itd[10:] == pytest.approx(10 / RATE, abs=10e-6)
    assert found.ild[10:] == pytest.approx(6.02, abs=0.2)
    assert found.coherence[10:] == pytest.approx(1, abs=0.03)
    assert engine.localize_audio(STEREO[:, ::-1], RATE).azimuth == -found.azimuth < 0
    unrelated = engine.localize_audio(np.column_stack([NOISE, NOISE[::-1]]), RATE)
    assert unrelated.coherence[17:].max() < 0.35


def test_the_level_difference_settles_a_tones_ambiguous_phase(engine, kemar):
    tone = np.sin(2 * np.pi * 1000 * np.arange(9000) / RATE) * np.hanning(9000)
    found = engine.localize_audio(signal.oaconvolve(tone[:, None], kemar[60].T, axes=0), RATE)
    assert found.azimuth == pytest.approx(60, abs=10)
    assert found.itd[17] == pytest.approx(600e-6, abs=60e-6)


@pytest.mark.parametrize("azimuth", [-90, -50, 0, 20, 75, 90])
def test_an_equal_power_pan_reads_as_its_angle(engine, azimuth):
    angle = np.radians(45 + azimuth / 2)
    panned = np.outer(NOISE, [np.sin(angle), np.cos(angle)])
    assert engine.localize_audio(panned, RATE).azimuth == pytest.approx(azimuth, abs=1)


@pytest.mark.parametrize(("azimuth", "rate"), [(-60, 48_000), (25, 8000), (140, 96_000)])
def test_limens_own_binaural_sound_is_found(engine, azimuth, rate):
    place = 5 * np.cos(np.radians(azimuth)), 5 * np.sin(np.radians(azimuth)), 0
    audio = engine.auralize(
        None, place, (0, 0, 0), dry=NOISE, sample_rate=rate, binaural=True
    ).audio
    in_front = min(azimuth, 180 - azimuth)
    assert engine.localize_audio(audio, rate).azimuth == pytest.approx(in_front, abs=3)


def test_files_arrays_and_the_server_agree(engine, address, tmp_path):
    soundfile.write(tmp_path / "ears.wav", STEREO, RATE, "FLOAT")
    expected = engine.localize_audio(STEREO, RATE)
    for found in (
        engine.localize_audio(tmp_path / "ears.wav"),
        engine.localize_audio(np.asfortranarray(STEREO, np.float32), RATE),
        limen.connect(address).localize_audio(STEREO, RATE),
        limen.connect(address).localize_audio(str(tmp_path / "ears.wav")),
    ):
        np.testing.assert_equal(vars(found), vars(expected))


@pytest.mark.parametrize(
    ("audio", "rate", "cause"),
    [
        (NOISE, RATE, r"audio: must have the shape \[samples, 2\]"),
        (STEREO.T, RATE, r"not \[2, 11025\]"),
        ([[1, 2], [3]], RATE, "audio: every row"),
        ([["a", "b"]], RATE, "must be a number"),
        (np.zeros((0, 2)), RATE, "samples: must hold left and right pairs, not 0"),
        (np.zeros((500, 2)), RATE, "samples: holds no sound"),
        ([[0, 1], [np.nan, 0]], RATE, r"samples\[2\]: must be a finite number"),
        (STEREO, None, "sample_rate: is required"),
        (STEREO, 44, "sample_rate: must be a finite number from 1000"),
        ("absent.wav", None, "cannot read absent.wav"),
    ],
)
def test_bad_audio_is_refused_with_its_cause(engine, audio, rate, cause):
    with pytest.raises(limen.InvalidInput, match=cause):
        engine.localize_audio(audio, rate)


def test_bad_files_and_long_audio_are_refused(engine, tmp_path):
    soundfile.write(tmp_path / "mono.wav", NOISE, RATE)
    soundfile.write(tmp_path / "ears.flac", STEREO, RATE)
    with pytest.raises(limen.InvalidInput, match="must have 2 channels, not 1"):
        engine.localize_audio(tmp_path / "mono.wav")
    with pytest.raises(limen.InvalidInput, match="must be the recording's, 44100"):
        engine.localize_audio(tmp_path / "ears.flac", 48_000)
    strict = limen.Engine(limits=limen.Limits(samples=1000))
    for audio in (STEREO, tmp_path / "ears.flac"):
        with pytest.raises(limen.LimitExceeded, match="limit `samples`"):
            strict.localize_audio(audio, RATE)
