import numpy as np
import pytest
import scipy.signal
import soundfile

import limen
from tests.support import shared

RATE = 44_100
TONE = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE)
TONE_DB = 20 * np.log10(0.5 / np.sqrt(2) / 20e-6)


@pytest.mark.parametrize(
    "name", ["glass_breaking.wav", "whistle.wav", "walking.ogg", "blaster.ogg"]
)
def test_real_recordings_have_the_spectrum_that_scipy_finds(name):
    path = shared(f"data/sounds/{name}")
    samples, rate = soundfile.read(path)
    hz, density = scipy.signal.periodogram(samples, rate, nfft=1 << 20, axis=0)
    powers = [
        density[(hz >= f * 10**-0.05) & (hz < f * 10**0.05)].mean(axis=1).sum() * hz[1]
        for f in limen.BANDS
    ]
    expected = 10 * np.log10(np.array(powers) / 20e-6**2)
    spectrum = limen.Spectrum.load(path)
    strong = (expected > expected.max() - 40) & (limen.BANDS > 60)
    assert spectrum.levels[strong] == pytest.approx(expected[strong], abs=0.5)
    assert spectrum.duration == pytest.approx(len(samples) / rate, abs=0.005)
    assert limen.Spectrum.load(path, level=70).level == pytest.approx(70)


@pytest.mark.parametrize(
    ("container", "subtype"),
    [
        ("WAV", "PCM_U8"),
        ("WAV", "PCM_16"),
        ("WAV", "PCM_24"),
        ("WAV", "FLOAT"),
        ("WAV", "DOUBLE"),
        ("WAV", "ULAW"),
        ("WAVEX", "PCM_32"),
        ("FLAC", "PCM_24"),
        ("OGG", "VORBIS"),
        ("AIFF", "PCM_16"),
        ("AIFF", "PCM_24"),
        ("AIFF", "FLOAT"),
        ("MP3", "MPEG_LAYER_III"),
    ],
)
def test_every_encoding_gives_the_same_level(tmp_path, container, subtype):
    # Opposite phases would cancel in a mixdown.
    soundfile.write(
        tmp_path / "tone", np.column_stack([TONE, -TONE]), RATE, subtype, format=container
    )
    spectrum = limen.Spectrum.load(tmp_path / "tone")
    assert spectrum.levels[17] == pytest.approx(TONE_DB, abs=0.2)
    assert spectrum.duration == pytest.approx(1, abs=0.005)


def test_a_wav_that_was_written_to_a_pipe_reads_to_its_end(tmp_path):
    path = tmp_path / "piped.wav"
    soundfile.write(path, TONE, RATE)
    clean = path.read_bytes()
    path.write_bytes(clean[:4] + b"\xff" * 4 + clean[8:40] + b"\xff" * 4 + clean[44:])
    assert limen.Spectrum.load(path).level == pytest.approx(TONE_DB, abs=0.05)


@pytest.mark.parametrize(
    ("samples", "options", "cause"),
    [
        (np.zeros(100), {"level": 60}, "there is no sound"),
        (np.zeros(0), {}, "holds no samples"),
        (np.array([0, np.nan]), {}, "not finite"),
        (TONE, {"limits": limen.Limits(samples=1000)}, "limit `samples`"),
        (TONE, {"limits": limen.Limits(file_bytes=1000)}, "limit `file_bytes`"),
    ],
)
def test_a_bad_recording_is_refused_with_its_cause(tmp_path, samples, options, cause):
    soundfile.write(tmp_path / "bad.wav", samples, RATE, "FLOAT")
    with pytest.raises(limen.InvalidInput, match=f"bad.wav: .*{cause}"):
        limen.Spectrum.load(tmp_path / "bad.wav", **options)


@pytest.mark.parametrize(
    ("name", "rate", "frames", "level"),
    [
        ("item_spawn.mp3", 44_100, 99_229, 77.3),
        ("shot.aiff", 48_000, 21_455, 76.5),
        ("test-44100Hz-le-1ch-4bytes.wav", 44_100, 4410, 87.9),
    ],
)
def test_other_peoples_recordings_have_their_length_and_level(name, rate, frames, level):
    spectrum = limen.Spectrum.load(shared(f"data/files/{name}"))
    assert spectrum.duration * rate == pytest.approx(frames, abs=0.5)
    assert spectrum.level == pytest.approx(level, abs=0.05)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("shot_opus.ogg", "Opus"),
        ("test-44100Hz-2ch-32bit-float-be.wav", "big-endian WAV"),
        ("test-44100Hz-le-1ch-4bytes-rf64.wav", "RF64"),
        ("test-8000Hz-le-1ch-1byte-ulaw.wav", "mu-law with a format header of 20 bytes"),
        ("test-8000Hz-le-4ch-9S-12bit.wav", "12-bit PCM"),
    ],
)
def test_other_peoples_unread_forms_are_named(name, form):
    with pytest.raises(limen.InvalidInput, match=f"{form}.*save it as plain 16-bit PCM WAV"):
        limen.Spectrum.load(shared(f"data/files/{name}"))


@pytest.mark.parametrize(
    ("saved", "form"),
    [
        ({"format": "OGG", "subtype": "OPUS"}, "Opus"),
        ({"format": "WAV", "endian": "BIG"}, "big-endian WAV"),
        ({"format": "RF64"}, "RF64"),
        ({"format": "W64"}, "Wave64"),
        ({"format": "CAF"}, "CAF"),
        ({"format": "AU"}, "Sun AU"),
        ({"format": "WAV", "subtype": "GSM610"}, "GSM 6.10"),
    ],
)
def test_an_unread_form_is_named_with_a_way_to_save_it(tmp_path, saved, form):
    noise = np.random.default_rng(0).uniform(-0.9, 0.9, 48_000)
    soundfile.write(tmp_path / "noise", noise, 48_000, **saved)
    with pytest.raises(limen.InvalidInput, match=f"{form}.*save it as plain 16-bit PCM WAV"):
        limen.Spectrum.load(tmp_path / "noise")


@pytest.mark.parametrize("seed", range(20))
def test_raw_samples_are_not_taken_for_an_mp3(tmp_path, seed):
    random = np.random.default_rng(seed)
    (tmp_path / "raw").write_bytes(
        random.normal(0, 4 ** (seed % 7), 100_000).astype("<i2").tobytes()
    )
    with pytest.raises(limen.InvalidInput, match="is not WAV"):
        limen.Spectrum.load(tmp_path / "raw")


@pytest.mark.parametrize("is_quiet_first", [True, False])
def test_an_mp3_of_varying_rate_that_states_no_length_is_read_whole(tmp_path, is_quiet_first):
    path, halves = tmp_path / "vbr.mp3", [np.random.default_rng(0).normal(0, 0.1, RATE), 0 * TONE]
    samples = np.concatenate(halves[::-1] if is_quiet_first else halves)
    soundfile.write(path, samples, RATE, bitrate_mode="VARIABLE", compression_level=0.1)
    assert b"Xing" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Xing", bytes(4)))
    assert limen.Spectrum.load(path).duration == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("stated", [0, 36, 2 * RATE + 24])
def test_a_wav_whose_whole_length_is_too_short_is_read(tmp_path, stated):
    path = tmp_path / "tone.wav"
    soundfile.write(path, TONE, RATE)
    path.write_bytes(b"RIFF" + stated.to_bytes(4, "little") + path.read_bytes()[8:])
    spectrum = limen.Spectrum.load(path)
    assert (spectrum.level, spectrum.duration) == pytest.approx((TONE_DB, 1), abs=0.05)


@pytest.mark.parametrize("container", ["AIFF", "MP3", "WAV"])
def test_a_recording_that_is_cut_in_half_is_refused(tmp_path, container):
    path = tmp_path / "tone"
    soundfile.write(path, TONE, RATE, format=container)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(limen.InvalidInput, match="cut short"):
        limen.Spectrum.load(path)


def test_noises_and_tones_have_their_shapes_and_levels():
    assert limen.BANDS[[0, 17, 30]] == pytest.approx([20, 1000, 20_000], rel=0.003)
    assert limen.Spectrum.pink(60).levels == pytest.approx(60 - 10 * np.log10(31))
    assert np.diff(limen.Spectrum.white(60).levels) == pytest.approx(1)
    assert list(limen.Spectrum.tone(1100, 60).levels) == [
        *[-np.inf] * 17,
        pytest.approx(60),
        *[-np.inf] * 13,
    ]
    levels = [-np.inf, *range(30)]
    assert list(limen.Spectrum(levels).levels) == levels


@pytest.mark.parametrize(
    ("name", "level"),
    [("speech", 62.35), ("raised_voice", 68.34), ("loud_voice", 74.85), ("shout", 82.30)],
)
def test_speech_presets_sum_to_the_totals_of_ansi_s3_5(name, level):
    assert limen.Spectrum.preset(name).level == pytest.approx(level, abs=0.1)


@pytest.mark.parametrize("name", limen.PRESETS)
def test_every_preset_is_audible_nearby(engine, name):
    assert engine.hear(limen.Agents((0, 0, 0)), limen.Sounds((1, 0, 0), name)).audible[0]


@pytest.mark.parametrize(
    "surface", ["carpet", "grass", "concrete", "wood", "gravel", "water", "metal"]
)
def test_each_surface_has_three_gaits(surface):
    sneak, walk, run = (
        limen.Spectrum.preset(f"{it}_on_{surface}").level for it in ("sneak", "walk", "run")
    )
    assert (walk - sneak, run - walk) == pytest.approx((15, 8))


def test_the_estimated_sounds_keep_their_levels():
    levels = {"helicopter": 138, "tracked_vehicle": 116, "explosion": 170, "alarm": 105}
    assert {it: limen.Spectrum.preset(it).level for it in levels} == pytest.approx(levels)


def test_a_machine_gun_has_the_energy_of_twelve_rifle_shots_a_second():
    gun, rifle = map(limen.Spectrum.preset, ("machine_gun", "rifle"))
    assert gun.level == pytest.approx(rifle.level + 10 * np.log10(12 * rifle.duration), abs=0.1)
