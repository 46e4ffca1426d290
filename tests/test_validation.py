"""`limen validate`, its human data, and the page that shows it."""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest
from matplotlib import image

import limen
from limen._cli import validation
from limen._cli.validation import colour, darkness, gaze, hearing, localization, loudness, vision
from limen._cli.validation.check import Check, Point, Tolerance
from limen._cli.validation.figure import figure
from limen._cli.validation.table import table
from tests.support import ROOT, published


class Bound(NamedTuple):
    """How many points a row has, and the most that it may be off, in its own unit."""

    points: int
    mean: float
    worst: float
    misses: int
    unseen: int = 0


# The released errors, rounded up to three digits. They are a record of the model, not of what
# people do. Tighten a bound when its row improves, and never loosen one.
BOUNDS = {
    ("Masked threshold of tones", "independent"): Bound(80, 0.65, 1.92, 0),
    ("Absolute threshold", "input"): Bound(30, 0.725, 3.55, 2),
    ("Loss by age", "input"): Bound(30, 0.174, 1.43, 0),
    ("Loss by age", "independent"): Bound(30, 2.65, 11, 4),
    ("Release from masking by two ears", "independent"): Bound(7, 3.55, 7.95, 4),
    ("Loss by wind and weather", "input"): Bound(84, 0.733, 4.34, 9),
    ("Loudness of tones", "input"): Bound(12, 0.213, 1.43, 1),
    ("Loudness of noises", "input"): Bound(12, 0.339, 1.31, 0),
    ("Azimuth error by bandwidth", "fit"): Bound(12, 1.48, 4.81, 0),
    ("Azimuth error in narrow bands", "independent"): Bound(9, 3.4, 7.23, 1),
    ("Azimuth error by SNR", "fit"): Bound(6, 1.38, 2.31, 0),
    ("Rise in error at 6 dB SNR", "independent"): Bound(1, 2.77, 2.77, 1),
    ("Front-back confusions", "input"): Bound(2, 8.09, 16.1, 1),
    ("Azimuth error with one ear", "fit"): Bound(2, 1.25, 1.62, 0),
    ("Contrast threshold of discs", "fit"): Bound(15, 0.115, 0.293, 0),
    ("Contrast threshold in a search", "fit"): Bound(44, 0.131, 0.296, 0),
    ("Smallest detail off the gaze", "fit"): Bound(4, 0.0822, 0.147, 0),
    ("Flashes off the gaze, by age", "fit"): Bound(30, 0.0834, 0.402, 1),
    ("Grey discs off the gaze", "fit"): Bound(5, 0.0717, 0.115, 0),
    ("Edges in texture", "fit"): Bound(3, 0.0783, 0.117, 0),
    ("Coloured discs", "fit"): Bound(30, 0.0607, 0.247, 0),
    ("Coloured discs off the gaze", "fit"): Bound(10, 0.103, 0.237, 0),
    ("Dark adaptation, to 15 min", "fit"): Bound(11, 0.721, 1.54, 7),
    ("Dark adaptation, from 15 min", "fit"): Bound(9, 0.0266, 0.101, 0),
    ("Saccade duration", "fit"): Bound(6, 2.34, 4.01, 0),
    ("Saccade peak speed", "fit"): Bound(6, 26.4, 62.1, 0),
    ("Looking at the partner", "input"): Bound(2, 0.19, 0.321, 0),
}


@pytest.fixture(scope="module")
def checks():
    return validation.checks()


def made_up(*models):
    points = [Point(at, 10 * at, model) for at, model in enumerate(models)]
    return Check("Made up", "No one", "independent", "°", Tolerance(2, 0.35), "Place", points)


def test_the_docs_show_what_is_recomputed(checks):
    assert table(checks) in (ROOT / "docs/validation.md").read_text(encoding="utf-8")


def test_hearing_localization_and_gaze_meet_their_bounds(checks):
    by_name = {check.name: check for check in checks}
    masked = by_name["Masked threshold of tones"]
    assert np.abs(masked.errors).mean() <= 1.5
    for name in (
        masked.name,
        "Azimuth error by bandwidth",
        "Azimuth error by SNR",
        "Saccade duration",
        "Looking at the partner",
    ):
        assert by_name[name].misses == [], name
    assert "young" not in [point.at for point in by_name["Front-back confusions"].misses]


def past(bound, check):
    """The measures by which a row is worse than its bound."""
    errors = np.abs(check.errors)
    seen = errors[~np.isinf(errors)]
    within = {
        "points": len(errors) == bound.points,
        "mean": seen.mean() <= bound.mean,
        "worst": seen.max() <= bound.worst,
        "misses": len(check.misses) <= bound.misses,
        "unseen": len(errors) - len(seen) <= bound.unseen,
    }
    return [measure for measure, holds in within.items() if not holds]


def test_every_row_has_a_bound(checks):
    assert sorted((check.name, check.kind) for check in checks) == sorted(BOUNDS)


@pytest.mark.parametrize("row", BOUNDS, ids=", ".join)
def test_no_row_is_worse_than_its_bound(checks, row):
    (check,) = (it for it in checks if (it.name, it.kind) == row)
    assert past(BOUNDS[row], check) == [], table([check])


def test_every_bound_is_tight_enough_to_catch_errors_that_grow_by_a_fiftieth(checks):
    for check in checks:
        points = [replace(it, model=it.human + 1.02 * (it.model - it.human)) for it in check.points]
        found = past(BOUNDS[check.name, check.kind], replace(check, points=points))
        assert {"mean", "worst"} <= set(found), f"{check.name} has improved: tighten its bound"


def test_a_point_that_is_dropped_or_unseen_breaks_a_bound():
    bound = Bound(points=3, mean=1, worst=1, misses=0)
    assert past(bound, made_up(1, 9, 21)) == []
    assert past(bound, made_up(1, 9)) == ["points"]
    assert past(bound, made_up(1, 9, np.inf)) == ["misses", "unseen"]
    assert past(bound, made_up(1, 9, np.nan)) == ["mean", "worst", "misses"]


def test_a_point_outside_the_tolerance_on_either_side_is_a_miss():
    assert table([made_up(1.9, 6.6, 26.9)]).count("| +1.8° | 4.1° | 6.9°  | 2° or 35% | all 3") == 1
    check = made_up(2.1, 6.4, 20, np.inf, np.nan)
    assert [point.at for point in check.misses] == [0, 1, 3, 4]
    assert "MISS: 4 of 5, 1 unseen" in table([check])


def test_the_figure_draws_the_model_people_and_misses():
    model, people, misses = figure([made_up(0, 15, 21)]).axes[0].lines
    assert list(model.get_ydata()) == [0, 15, 21]
    assert list(people.get_ydata()) == [0, 10, 20]
    assert misses.get_xydata().tolist() == [[1, 10]]


def test_the_command_prints_the_table_and_writes_both_files(checks, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(validation, "checks", lambda: checks)
    validation.run(tmp_path / "new")
    assert capsys.readouterr().out.startswith(table(checks))
    assert (tmp_path / "new/validation.md").read_text(encoding="utf-8") == table(checks)
    shown, written = (it / "validation.png" for it in (ROOT / "docs/images", tmp_path / "new"))
    assert image.imread(written).shape[:2] == image.imread(shown).shape[:2]


def test_what_keeps_the_files_from_being_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(limen.InvalidInput, match=r"cannot write to .*file"):
        validation.write([made_up(0)], tmp_path / "file")
    monkeypatch.delitem(sys.modules, "limen._cli.validation.figure")
    monkeypatch.delitem(sys.modules, "limen.plots._matplotlib")
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    with pytest.raises(limen.Error, match=r"limen\[plots\]"):
        validation.write([made_up(0)], tmp_path)
    assert "Made up" in (tmp_path / "validation.md").read_text(encoding="utf-8")


def verified(name, *columns, **where):
    """Columns of a published table, which must hold nothing that was only recalled."""
    rows = [row for row in published(f"{name}.csv") if where.items() <= row.items()]
    assert {row.get("status", "VERIFIED") for row in rows} == {"VERIFIED"}
    return np.array([[float(row[column]) for column in columns] for row in rows])


def assert_rows(ours, theirs):
    """Whole tables are used, so that no awkward point can be left out."""
    np.testing.assert_allclose(sorted(ours), sorted(theirs.tolist()), rtol=0.003)


def test_the_hearing_data_are_the_published_ones():
    ratios = verified("hearing/critical_ratio_hawkins_stevens", "freq_hz", "critical_ratio_db")
    assert_rows(hearing._CRITICAL_RATIOS.items(), ratios)
    quiet = verified("hearing/threshold_iso389_7", "freq_hz", "free_field_db_spl")
    assert_rows(hearing._QUIET.items(), quiet)
    for sex in ("male", "female"):
        new = verified("hearing/age_iso7029_2017_median", "freq_hz", "a", "b", sex=sex)
        old = verified("hearing/age_iso7029_2000", "freq_hz", "alpha_db_per_year2", sex=sex)
        assert hearing._ISO_7029_2017[sex].items() <= {hz: (a, b) for hz, a, b in new}.items()
        assert hearing._ISO_7029_2000[sex].items() <= {hz: (a, 2) for hz, a in old}.items()


def test_the_loudness_data_are_all_the_published_ones_for_a_free_field():
    name, columns = "people/loudness_iso532_2", ("from_hz", "to_hz", "level_db", "sones")
    examples = {("tone", hz, 0): it for hz, it in loudness._TONES.items()} | loudness._NOISES
    ours = [(low, high, *it) for (_, low, high), row in examples.items() for it in row.items()]
    assert_rows(ours, verified(name, *columns, field="free"))


def test_the_localization_data_are_the_published_ones(checks):
    columns = "centre_hz", "bandwidth_octaves", "rms_error_deg"
    ours = [(hz, *it) for hz, row in localization._BY_BANDWIDTH.items() for it in row.items()]
    assert_rows(ours, verified("hearing/loc_error_vs_bandwidth_yost2014", *columns))
    columns = "snr_db", "mean_abs_azimuth_error_deg"
    ours = localization._BY_SNR.items()
    assert_rows(ours, verified("hearing/loc_error_vs_snr_saddler2024", *columns))
    figures = "hearing/loc_published_figures", "low", "high"
    young = verified(*figures, study="Makous & Middlebrooks 1990", quantity="front-back confusions")
    rise = verified(*figures, study="Abel et al. 2000")
    confusions = next(check for check in checks if check.name == "Front-back confusions")
    assert [point.human for point in confusions.points] == [young.mean(), rise.mean()]


def test_the_vision_and_gaze_data_are_the_published_ones():
    for name, luminances, discs in [
        ("ashraf_discs", vision.ASHRAF_CD_M2, vision._ASHRAF),
        ("blackwell_6s_search", vision._BLACKWELL_CD_M2, vision._BLACKWELL),
    ]:
        ours = [(size, *it) for size in discs for it in zip(luminances, discs[size], strict=False)]
        columns = "diameter_arcmin", "luminance_cd_m2", "log10_threshold"
        assert_rows(ours, verified(f"vision/{name}", *columns))
    columns = "eccentricity_deg", "sensitivity", "cycles_per_deg"
    gratings = verified("vision/virsu_rovamo_periphery", *columns).tolist()
    for degrees, pairs in vision._GRATINGS.items():
        assert all([degrees, *pair] in gratings for pair in zip(*pairs, strict=True))
    columns = "median_amplitude_deg", "median_duration_ms", "median_peak_speed_deg_s"
    ours = zip(gaze._AMPLITUDES_DEG, gaze._DURATIONS_MS, gaze._PEAKS_DEG_S, strict=True)
    assert_rows(ours, verified("vision/lund_saccades", *columns))


def test_the_data_on_the_periphery_clutter_and_darkness_are_the_published_ones():
    ours = [
        (age, *it)
        for age, row in vision._IOWA.items()
        for it in zip(vision._IOWA_DEG, row, strict=True)
    ]
    assert_rows(
        ours, verified("people/iowa_perimetry", "age", "eccentricity_deg", "log10_threshold")
    )
    for column, background in enumerate(("none", "pink")):
        edges = verified(
            "people/edges_in_noise", "ramp_deg", "step_contrast", background=background
        )
        assert_rows([(ramp, it[column]) for ramp, it in vision._EDGES.items()], edges)
    assert_rows(
        darkness._PUGH.items(), verified("people/dark_adaptation", "minutes", "log10_threshold")
    )


def test_the_colour_data_are_the_published_ones():
    name, log = "people/colour_discs", "log10_rms_cone_contrast"
    for hue, row in (colour._HANSEN | {"grey": vision._HANSEN}).items():
        ours = zip(vision.HANSEN_DEG, row, strict=True)
        assert_rows(ours, verified(name, "eccentricity_deg", log, study="hansen", axis=hue))
    for hue, discs in colour._ASHRAF.items():
        ours = [
            (size, *it)
            for size in discs
            for it in zip(vision.ASHRAF_CD_M2, discs[size], strict=True)
        ]
        columns = "diameter_arcmin", "luminance_cd_m2", log
        assert_rows(ours, verified(name, *columns, study="ashraf", axis=hue))
        cones = verified(name, "l", "m", "s", axis=hue)
        lengths = np.linalg.norm(cones, axis=1) * np.linalg.norm(colour._HUES[hue])
        np.testing.assert_allclose(cones @ colour._HUES[hue] / lengths, 1, atol=1e-4)
