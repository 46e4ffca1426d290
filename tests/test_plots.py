"""Each plot draws the right numbers."""

import subprocess
import sys

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

import limen
from limen import plots
from tests.support import EYE, FRAMES, block_mesh, blocks, in_frame, unit

GUARD = limen.Agents(EYE)
STEP = limen.Sounds((5, 0, 0), 60)
WALL = ((10, 11), (2, 20), (0, 3))


@pytest.fixture
def ax():
    """Drawn at the end, since matplotlib finds many faults only then."""
    page = Figure(figsize=(4, 3), dpi=40)
    yield page.subplots()
    page.draw_without_rendering()


def curves(ax):
    return {line.get_label(): line.get_xydata().T for line in ax.lines}


def cells(ax):
    """The middle and the value of each cell of a map."""
    mesh = ax.collections[0]
    corners = np.asarray(mesh.get_coordinates())
    return ((corners[1:, 1:] + corners[:-1, :-1]) / 2).reshape(-1, 2), mesh.get_array().ravel()


def test_spectra_are_steps_over_their_bands_and_all_stay_in_view(ax):
    plots.spectrum(limen.Spectrum.pink(90, low=891, high=1122), label="band", ax=ax)
    plots.spectrum("whisper", ax=ax)
    hz, levels = curves(ax)["band"]
    assert hz[levels > 80] == pytest.approx([891, 1122], abs=0.5)
    assert levels.max() == pytest.approx(90, abs=0.01)
    low, high = ax.get_ylim()
    assert low < curves(ax)["whisper"][1].max() < 90 < high


def test_a_tone_stands_above_the_masked_threshold_by_its_margin(engine, ax):
    tone = limen.Sounds((1, 0, 1.65), limen.Spectrum.tone(1000, 70))
    heard = engine.hear(GUARD, tone, environment=limen.Environment(ambient=60), explain=True)
    drawn = curves(plots.masking(heard, ax=ax))
    (hz, excitation), (_, threshold) = drawn["Excitation"], drawn["Masked threshold"]
    assert hz[excitation.argmax()] == pytest.approx(1000)
    assert (excitation - threshold).max() == pytest.approx(heard.margin[0], abs=1.5)
    assert drawn["Spectrum at the head"][1].max() == pytest.approx(70, abs=0.01)
    assert ax.get_title() == f"Above the masked threshold (+{heard.margin[0]:.1f} dB)"


@pytest.mark.parametrize("agent", [{"hearing_range": 1}, {"audiogram": 110}, {"body": 3}])
def test_masking_says_why_a_sound_is_not_heard(engine, ax, agent):
    step = limen.Sounds((5, 0, 0), 60, emitter=3)
    heard = engine.hear(limen.Agents(EYE, **agent), step, explain=True)
    assert plots.masking(heard, ax=ax).get_title().lower().startswith(heard.why()[0])
    assert np.abs(ax.get_ylim()).max() < 200


def test_an_audiogram_reads_back_the_loss_wherever_the_agent_is(ax):
    agents = limen.Agents(
        (900, -40, 2),
        (0, 1, 0),
        velocity=(30, 0, 0),
        world=[0, 4, 4],
        audiogram=[{500: 10, 4000: 40}, 90, 0],
        hearing_gain=[0, 0, -15],
    )
    drawn = curves(plots.audiogram(agents, labels=["sloping", "deaf", "muffled"], ax=ax))
    hz, sloping = drawn["sloping"]
    assert sloping == pytest.approx(np.interp(np.log(hz), np.log([500, 4000]), [10, 40]), abs=2)
    assert drawn["deaf"][1] == pytest.approx(90, abs=3)
    assert drawn["muffled"][1] == pytest.approx(15, abs=0.5)
    assert ax.yaxis_inverted()
    assert ax.get_ylim()[0] > 90


def test_the_audibility_map_loses_six_decibels_with_each_doubling_of_distance(ax):
    tone = limen.Sounds((3, -4, 1.65), limen.Spectrum.tone(125, 55), id=9, world=2)
    places, margins = cells(plots.audibility_map(tone, cells=40, ax=ax))
    # The threshold in quiet at 125 Hz is 22.1 dB (ISO 389-7).
    expected = 55 - 22.1 - 20 * np.log10(np.linalg.norm(places - (3, -4), axis=1))
    assert margins[expected > 2].tolist() == pytest.approx(expected[expected > 2], abs=1.5)
    assert (margins[expected < -2] < 0).all()
    assert 0.05 < np.mean(margins >= 0) < 0.3


def test_the_audibility_map_heeds_maskers_and_the_listener():
    def heard_share(spectra, **listener):
        sounds = limen.Sounds([(0, 0, 1), (20, 0, 1)][: len(spectra)], spectra)
        ax = plots.audibility_map(sounds, listener=listener, cells=20, ax=Figure().subplots())
        return np.mean(cells(ax)[1] >= 0)

    assert heard_share([60]) == 1
    assert 0 < heard_share([60, 80]) < 0.2
    assert 0 < heard_share([60], audiogram=30) < 0.5


def ridge(x):
    """Its crest is 20 m above the plain, at x = 100."""
    return np.maximum(20 - np.abs(x - 100) / 2, 0) - 50


@pytest.mark.parametrize("frame", FRAMES)
def test_a_viewshed_shows_the_near_slope_and_nothing_behind_the_crest(frame, ax):
    heights = np.repeat(ridge(np.arange(0, 201, 10.0))[:, None], 5, axis=1)
    hills = limen.Scene.from_heightmap(heights * unit(frame), 10 * unit(frame), (0, 0))
    place = (1, 20, -48.35) if frame in ("ros", "unreal") else (1, -48.35, 20)
    guard = limen.Agents(np.multiply(place, unit(frame)), forward=(1, 0, 0))
    plots.visibility_map(guard, hills, engine=limen.Engine(frame), cells=40, ax=ax)
    places, levels = cells(ax)
    x = places[:, 0] / unit(frame)
    assert (levels[(x > 30) & (x < 100)] > 0).all()
    assert (levels[x > 105] == 0).all()
    assert ax.collections[1].levels[[0, -1]] / unit(frame) == pytest.approx([-50, -30], abs=3)


def test_a_map_can_be_kept_flat(ax):
    hills = limen.Scene.from_heightmap(np.full((2, 2), 10), 50)
    guard = limen.Agents((0, 25, 11.65))
    assert not cells(plots.visibility_map(guard, hills, on_ground=False, cells=5, ax=ax))[1].any()


@pytest.mark.parametrize("height", [-40, 0, 300])
@pytest.mark.parametrize("floor_kind", ["slab", "terrain"])
def test_listeners_stand_under_a_roof_and_walls_are_drawn_at_any_height(ax, height, floor_kind):
    spans = [((0, 8), (0, 8), (3, 3.2)), ((0, 0.2), (0, 8), (0, 3))]
    spans += [((0, 8), (0, 8), (-0.2, 0))] * (floor_kind == "slab")
    level = [blocks(*(np.add(it, [[0], [0], [height]]) for it in spans))]
    if floor_kind == "terrain":
        level.append(limen.Scene.from_heightmap(np.full((2, 2), height), 8))
    voice = limen.Sounds((4, 4, height + 1.5), 60)
    places, margins = cells(plots.audibility_map(voice, level, cells=4, ax=ax))
    ears = limen.Agents(np.column_stack([places, np.full(16, height + 1.65)]))
    assert margins.tolist() == pytest.approx(
        limen.Engine().hear(ears, voice, level).margin, abs=0.1
    )
    assert np.concatenate(ax.collections[1].get_segments()).max(axis=0) == pytest.approx([0.2, 8])


@pytest.mark.parametrize("frame", FRAMES)
def test_a_wall_casts_its_shadow_to_the_left_in_every_frame(frame, ax):
    vertices, triangles = block_mesh(WALL, ((-20, 40), (-20, 20), (4, 5)))
    scene = limen.Scene(in_frame(frame, vertices + np.array([0, 0, 7])), triangles)
    guard = limen.Agents(in_frame(frame, (0, 0, 8.65)))
    options = {"engine": limen.Engine(frame), "floor": 7 * unit(frame), "cells": 30}
    places, levels = cells(plots.visibility_map(guard, scene, ax=ax, **options))
    level_axes = [0, 1] if frame in ("ros", "unreal") else [0, 2]

    def on_plan(forward, left):
        return in_frame(frame, (forward, left, 0))[level_axes]

    def level_at(*place):
        return levels[np.linalg.norm(places - on_plan(*place), axis=1).argmin()]

    assert [level_at(21, 11), level_at(21, -11) > 0, level_at(21, -1), level_at(-9, 1)] == [
        0,
        True,
        3,
        0,
    ]
    walls = np.concatenate(ax.collections[1].get_segments())
    corners = np.sort([on_plan(10, 2), on_plan(11, 20)], axis=0)
    assert np.array([walls.min(axis=0), walls.max(axis=0)]) == pytest.approx(corners, abs=1e-3)
    # Seen from above, left is anticlockwise from forward.
    origin, *ends = ax.transData.transform([on_plan(0, 0), on_plan(1, 0), on_plan(0, 1)])
    assert np.linalg.det(ends - origin) > 0


def test_the_visibility_map_heeds_the_target_and_the_light():
    def reach_m(**options):
        far = {"extent": (0, 3000, -5, 5), "cells": 300, "ax": Figure().subplots()}
        places, levels = cells(plots.visibility_map(GUARD, **far, **options))
        return places[levels > 0, 0].max()

    square = {"size": (0, 0.75, 0.75)}
    moon = limen.Environment(0.25)
    # The ranges of docs/vision.md.
    assert reach_m() == pytest.approx(1700, rel=0.02)
    assert reach_m(target=square) == pytest.approx(1700 * 0.81, rel=0.02)
    assert reach_m(environment=moon) == pytest.approx(172, abs=10)


def test_the_light_map_shows_a_shadow_and_a_lamp(ax):
    wall = blocks(((-20, 20), (0, 0.2), (0, 5.2)))
    lamp = limen.Lights((0, 10, 3.2), 8)
    night = limen.Environment(0.01, sun=(0, 1, 1), sun_illuminance=0.2, lights=lamp)
    plots.light_map(wall, night, extent=(-10, 10, -10, 14), cells=120, ax=ax)
    places, lux = cells(ax)
    south = places[:, 1] < 0
    np.testing.assert_allclose(lux[south], np.where(places[south, 1] > -4, 0.01, 0.21))
    assert lux.max() == pytest.approx(8 / 2**2 + 0.21, rel=0.01)
    assert places[lux.argmax()] == pytest.approx((0, 10), abs=0.15)


def test_the_scatter_sets_guesses_against_true_azimuths_and_leaves_out_the_unheard(engine, ax):
    sounds = limen.Sounds([(0, 5, 1.65), (5, -5, 1.65), (90, 0, 0)], [70, 70, 0])
    judged, true = (engine.localize(GUARD, sounds, explain=True, predictable=it) for it in (0, 1))
    arrived, guessed = plots.localization(judged, true, ax=ax).collections[0].get_offsets().T
    assert arrived.tolist() == pytest.approx([90, -45])
    assert guessed.tolist() == judged.azimuth[:2].tolist() != arrived.tolist()


def test_the_impulse_response_peaks_at_the_direct_sound_and_the_echo(engine, ax):
    mirror = limen.Material(absorption=0, scattering=0)
    floor = blocks(((-50, 50), (-50, 50), (-1, 0)), material=mirror)
    result = engine.auralize(floor, (0, 0, 4), (6, 0, 4))
    drawn = curves(plots.impulse_response(result, ax=ax))
    paths_m = np.array([6, 10])
    times_ms, gains_db = drawn["Arrivals, at 1 kHz"]
    assert times_ms == pytest.approx(paths_m / 0.3432, abs=0.01)
    assert gains_db == pytest.approx(-20 * np.log10(paths_m), abs=0.2)
    times_ms, levels_db = drawn["Response"]
    assert times_ms[levels_db.argmax()] == pytest.approx(6 / 0.3432, abs=0.2)
    assert ax.get_xlim()[1] > 10 / 0.3432


def test_the_nearer_ear_is_earlier_and_louder(engine, ax):
    result = engine.auralize(None, (0, 3, 0), (0, 0, 0), binaural=True)
    drawn = curves(plots.impulse_response(result, ax=ax))
    (times_ms, left_db), (_, right_db) = drawn["Left ear"], drawn["Right ear"]
    assert times_ms[right_db.argmax()] - times_ms[left_db.argmax()] == pytest.approx(0.66, abs=0.1)
    assert left_db.max() > right_db.max()


def test_each_categorys_box_just_holds_its_samples(engine, ax):
    features = np.array([(0.1, 0.5, 0.2), (0.9, 0.5, 0.8), (0.2, 0.5, 0.4), (0.7, 0.5, 0.9)])
    plots.categories(features, engine.categorize(features, agent=5), columns=(2, 0), ax=ax)
    boxes = [patch.get_bbox().extents for patch in ax.patches]
    np.testing.assert_allclose(boxes, [(0.2, 0.1, 0.4, 0.2), (0.8, 0.7, 0.9, 0.9)], atol=1e-9)
    dots = ax.collections[0]
    assert dots.get_offsets().tolist() == features[:, [2, 0]].tolist()
    assert dots.get_facecolors().tolist() == [list(it.get_edgecolor()) for it in ax.patches] * 2


def test_without_axes_each_call_makes_a_figure():
    pyplot.switch_backend("agg")
    first, second = plots.spectrum("rain"), plots.spectrum(55)
    assert first.figure is not second.figure is pyplot.gcf()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda _: plots.spectrum([60] * 31), "sound: must be a Spectrum"),
        (lambda _: plots.spectrum("riffle"), 'did you mean "rifle"'),
        (lambda it: plots.masking(it.hear(GUARD, STEP)), "explain=True"),
        (lambda it: plots.masking(it.localize(GUARD, STEP)), "one row of what hear returns"),
        (lambda _: plots.audiogram(GUARD, labels="a"), "labels: must be a list of 1"),
        (lambda _: plots.audiogram(limen.Agents(EYE, id=range(21))), "1 to 20 rows"),
        (lambda _: plots.audibility_map(STEP[:0]), "at least 1 row"),
        (lambda _: plots.audibility_map(STEP, listener={"id": 4}), "must not hold 'id'"),
        (lambda _: plots.audibility_map(STEP, listener=GUARD), "listener: must be a dict"),
        (lambda _: plots.audibility_map(STEP, "level.glb"), "scene: must be one Scene"),
        (lambda _: plots.visibility_map(GUARD, cells=10**6), "cells: must be a whole number"),
        (lambda _: plots.visibility_map(GUARD, extent=(0, 0, 1, 1)), "each low below its high"),
        (lambda _: plots.visibility_map(GUARD, floor=np.nan), "floor: must be a finite number"),
        (lambda _: plots.visibility_map(GUARD[[0, 0]]), "agent: must be one row"),
        (lambda it: plots.localization(it.localize(GUARD, STEP), GUARD), "the same rows"),
        (lambda _: plots.impulse_response(np.ones(9)), "what auralize returns"),
        (lambda it: plots.categories([[0, 1]] * 2, it.categorize([0, 1])), "for each sample"),
        (lambda it: plots.categories([0, 1, 1], it.categorize([0, 1])), "were categorized"),
        (lambda it: plots.categories([0], it.categorize([0])), "two of the features' 1"),
    ],
)
def test_bad_input_is_named(engine, draw, cause):
    with pytest.raises(limen.InvalidInput, match=cause):
        draw(engine)


def test_only_plots_need_matplotlib_and_they_say_how_to_get_it():
    script = "import sys; sys.modules['matplotlib'] = None; import limen, limen._cli.validation;"
    script += "print('imported'); import limen.plots"
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ended.stdout == "imported\n"
    assert ended.stderr.endswith('ImportError: plots need matplotlib: pip install "limen[plots]"\n')
