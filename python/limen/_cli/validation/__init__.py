"""`limen validate`: the model against human data, recomputed through the public calls."""

from __future__ import annotations

from pathlib import Path

import limen
from limen._cli.validation import (
    colour,
    darkness,
    gaze,
    hearing,
    localization,
    loudness,
    two_ears,
    vision,
    weather,
)
from limen._cli.validation.check import Check
from limen._cli.validation.table import table

DPI = 90
_EXPERIMENTS = (
    hearing.masked_thresholds,
    hearing.absolute_thresholds,
    hearing.loss_by_age,
    hearing.loss_by_age_in_older_surveys,
    two_ears.release_from_masking,
    weather.loss_by_weather,
    loudness.of_tones,
    loudness.of_noises,
    localization.error_by_bandwidth,
    localization.error_in_narrow_bands,
    localization.error_by_snr,
    localization.error_in_mild_noise,
    localization.front_back_confusions,
    localization.one_ear,
    vision.contrast_thresholds,
    vision.contrast_thresholds_in_search,
    vision.periphery,
    vision.periphery_and_age,
    vision.large_discs_aside,
    vision.clutter,
    colour.discs,
    colour.discs_aside,
    darkness.early_recovery,
    darkness.late_recovery,
    gaze.saccade_durations,
    gaze.saccade_speeds,
    gaze.social_gaze,
)


def checks() -> list[Check]:
    engine = limen.Engine()
    return [experiment(engine) for experiment in _EXPERIMENTS]


def run(output: Path | None = None) -> None:
    """Prints the table. Given a folder, also writes validation.md and validation.png there."""
    results = checks()
    print(table(results), end="")
    if output is not None:
        write(results, output)
        print(f"Wrote validation.md and validation.png to {output}")


def write(results: list[Check], folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "validation.md").write_text(table(results), encoding="utf-8")
        from limen._cli.validation.figure import figure

        figure(results).savefig(folder / "validation.png", dpi=DPI)
    except ImportError as error:
        raise limen.Error(str(error)) from error
    except OSError as error:
        raise limen.InvalidInput(f"cannot write to {folder}: {error.strerror}") from error
