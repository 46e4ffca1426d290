"""Levels against frequency."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._world.spectrum import SILENCE_DB, SpectrumLike
from limen.plots._matplotlib import Axes, axes

_EDGES_HZ = np.append(limen.BANDS / 10**0.05, limen.BANDS[-1] * 10**0.05)
_OCTAVES_HZ = (31.5, 63, 125, 250, 500, 1000, 2000, 4000, 8000, 16_000)
_AUDIOMETRIC_HZ = (125, 250, 500, 1000, 2000, 3000, 4000, 6000, 8000)
# What is shown is Limen's own choice. This is the range of levels below the peak.
_SHOWN_DB = 60
_UNREACHABLE_DB = 200
_MOST_LISTENERS = 20


def _frequency_axis(ax: Axes, ticks_hz: Sequence[float]) -> None:
    ax.set_xscale("log")
    ax.set_xticks(ticks_hz, [f"{hz / 1000:g}k" if hz >= 1000 else f"{hz:g}" for hz in ticks_hz])
    ax.minorticks_off()
    ax.set_xlabel("Frequency (Hz)")
    ax.grid(alpha=0.25)


def _bands(ax: Axes, levels: Floats, label: str | None, color: str | None = None) -> None:
    levels = np.maximum(levels, SILENCE_DB)
    steps_hz, steps_db = _EDGES_HZ.repeat(2)[1:-1], levels.repeat(2)
    (line,) = ax.plot(steps_hz, steps_db, label=label, color=color)
    ax.fill_between(steps_hz, SILENCE_DB, steps_db, color=line.get_color(), alpha=0.15, linewidth=0)
    _frequency_axis(ax, _OCTAVES_HZ)
    ax.set_xlim(_EDGES_HZ[0], _EDGES_HZ[-1])
    ax.set_ylabel("Level (dB SPL)")


def spectrum(sound: SpectrumLike, *, label: str | None = None, ax: Axes | None = None) -> Axes:
    """The third-octave levels of a `Spectrum`, a preset's name, or the level of pink noise.

    Call it again with the same `ax` to compare sounds.
    """
    if isinstance(sound, str):
        label = label or sound
        sound = limen.Spectrum.preset(sound)
    elif isinstance(sound, int | float | np.number):
        sound = limen.Spectrum.pink(float(sound))
    if not isinstance(sound, limen.Spectrum):
        raise limen.InvalidInput("sound: must be a Spectrum, the name of a preset, or a level")
    ax = axes(ax)
    peak_db = max(sound.levels.max(), 0.0)
    low_db, high_db = ax.get_ylim() if ax.has_data() else (np.inf, -np.inf)
    _bands(ax, sound.levels, label)
    ax.set_ylim(min(low_db, max(peak_db - _SHOWN_DB, -10)), max(high_db, peak_db + 10))
    if label:
        ax.legend(loc="lower right")
    return ax


def masking(heard: limen.Hearings, *, ax: Axes | None = None) -> Axes:
    """A sound's spectrum at the head and its excitation pattern, against the masked threshold.

    `heard` is one row of `Engine.hear` with `explain=True`.
    """
    if not isinstance(heard, limen.Hearings) or len(heard) != 1:
        raise limen.InvalidInput("heard: must be one row of what hear returns, such as heard[0]")
    if heard.excitation.size == 0:
        raise limen.InvalidInput("heard: has no excitation; call hear with explain=True")
    ax = axes(ax)
    levels, excitation, threshold = heard.spectrum[0], heard.excitation[0], heard.threshold[0]
    _bands(ax, levels, "Spectrum at the head", "0.55")
    ax.plot(limen.BANDS, excitation, color="C0", label="Excitation")
    ax.plot(limen.BANDS, threshold, color="C3", linestyle="--", label="Masked threshold")
    above = (excitation > threshold).tolist()
    ax.fill_between(
        limen.BANDS, threshold, excitation, above, interpolate=True, alpha=0.25, color="C0"
    )
    # Beyond an agent's range the threshold is out of reach, and not worth showing.
    marks_db = [
        max(levels.max(), 0),
        *threshold[(threshold < _UNREACHABLE_DB) & (threshold <= np.median(threshold))],
    ]
    ax.set_ylim(min(marks_db) - 20, max(marks_db) + 20)
    margin = f" ({heard.margin[0]:+.1f} dB)" if heard.margin[0] > SILENCE_DB else ""
    ax.set_title(heard.why()[0].capitalize() + margin)
    ax.legend()
    return ax


def _thresholds_db(engine: limen.Engine, listener: limen.Agents) -> Floats:
    """Plays tones one after another at the listener's position, which counts as from ahead."""
    tones = limen.Sounds(
        listener.position[0],
        [limen.Spectrum.tone(hz, 0) for hz in _AUDIOMETRIC_HZ],
        world=listener["world"][0],
        start=10 * np.arange(len(_AUDIOMETRIC_HZ)),
        duration=5,
        velocity=listener["velocity"][0],
    )
    heard = engine.hear(listener, tones, explain=True)
    return heard.level - heard.margin


def audiogram(
    agents: limen.Agents, *, labels: Sequence[str] | None = None, ax: Axes | None = None
) -> Axes:
    """Each agent's threshold for tones in quiet, relative to that of ears with no loss.

    It is measured through `Engine.hear`, so protectors and `hearing_gain` show too, and of two
    ears it is the better.
    """
    if not isinstance(agents, limen.Agents) or not 0 < len(agents) <= _MOST_LISTENERS:
        raise limen.InvalidInput(f"agents: must be Agents with 1 to {_MOST_LISTENERS} rows")
    labels = [f"Agent {id}" for id in agents.id] if labels is None else labels
    if isinstance(labels, str) or len(labels) != len(agents):
        raise limen.InvalidInput(f"labels: must be a list of {len(agents)}, one for each agent")
    ax, engine = axes(ax), limen.Engine(threads=1)
    normal_db = _thresholds_db(engine, limen.Agents((0, 0, 0), audiogram=0))
    for row, label in enumerate(labels):
        ax.plot(_AUDIOMETRIC_HZ, _thresholds_db(engine, agents[row]) - normal_db, "o-", label=label)
    _frequency_axis(ax, _AUDIOMETRIC_HZ)
    ax.set_ylim(max(ax.dataLim.y1 + 10, 60), min(ax.dataLim.y0 - 5, -10))
    ax.set_ylabel("Hearing level (dB HL)")
    ax.legend()
    return ax
