"""Bearings, impulse responses and categories."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

import limen
from limen._base.arrays import Floats
from limen._world.spectrum import SILENCE_DB
from limen.plots._matplotlib import Axes, Rectangle, axes

# What is shown is Limen's own choice. This is the range of levels below the peak.
_SHOWN_DB = 60
# A response is drawn as the peaks of this many windows of time.
_WINDOWS = 400
_MOST_LABELS = 30


def localization(judged: limen.Bearings, true: limen.Bearings, *, ax: Axes | None = None) -> Axes:
    """Each judged azimuth against the direction from which the sound arrived.

    `judged` is a result of `Engine.localize`, and `true` that of the same call with
    `predictable=True`.
    """
    if not (
        isinstance(judged, limen.Bearings)
        and isinstance(true, limen.Bearings)
        and all(np.array_equal(judged[name], true[name]) for name in ("agent", "sound", "start"))
    ):
        raise limen.InvalidInput("judged and true: must be results of localize with the same rows")
    ax, heard = axes(ax), judged.reason == "heard"
    ax.plot([-180, 180], [-180, 180], color="0.3", linewidth=0.8, label="True")
    mirror = [-180, 0, np.nan, 0, 180], [0, -180, np.nan, 180, 0]
    ax.plot(*mirror, color="0.3", linewidth=0.8, linestyle="--", label="Front and back swapped")
    dots = ax.scatter(
        true.azimuth[heard], judged.azimuth[heard], 9, judged.margin[heard], alpha=0.7, linewidths=0
    )
    ax.figure.colorbar(dots, ax=ax, label="Margin (dB)")
    ticks = range(-180, 181, 90)
    ax.set(xlim=(-180, 180), ylim=(-180, 180), xticks=ticks, yticks=ticks, aspect="equal")
    ax.set(xlabel="Azimuth of arrival (°, left is positive)", ylabel="Judged azimuth (°)")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def _decibels(pressures: Floats) -> Floats:
    return np.asarray(20 * np.log10(np.maximum(np.abs(pressures), 10 ** (SILENCE_DB / 20))))


def impulse_response(result: limen.Auralization, *, ax: Axes | None = None) -> Axes:
    """The response of `Engine.auralize` in decibels, with each separate arrival marked."""
    if not isinstance(result, limen.Auralization):
        raise limen.InvalidInput("result: must be what auralize returns")
    ax = axes(ax)
    channels = result.response.reshape(len(result.response), -1).T
    levels_db, arrivals_db = _decibels(channels), _decibels(result.arrivals.gain)
    top_db = max(levels_db.max(), arrivals_db.max(initial=SILENCE_DB))
    count = np.flatnonzero((levels_db > top_db - _SHOWN_DB).any(axis=0)).max(initial=0) + 1
    # With every sample drawn, one ear's line would paint over the other's.
    starts = np.arange(0, count, max(count // _WINDOWS, 1))
    peaks_db = np.maximum.reduceat(levels_db[:, :count], starts, axis=1)
    names = ["Response"] if len(channels) == 1 else ["Left ear", "Right ear"]
    for name, channel_db in zip(names, peaks_db, strict=True):
        ax.plot(1000 * starts / result.sample_rate, channel_db, linewidth=0.8, label=name)
    delays_ms = 1000 * result.arrivals.delay
    ax.plot(delays_ms, arrivals_db, ".", color="black", markersize=4, label="Arrivals, at 1 kHz")
    ax.set(xlim=(0, 1050 * count / result.sample_rate), ylim=(top_db - _SHOWN_DB, top_db + 5))
    ax.set(xlabel="Time since emission (ms)", ylabel="Peak pressure (dB re 1 m)")
    if rt60_s := result.rt60[np.abs(limen.OCTAVES - 1000).argmin()]:
        ax.set_title(f"RT60 at 1 kHz: {rt60_s:.2f} s")
    ax.grid(alpha=0.25)
    ax.legend(loc="upper right")
    return ax


def categories(
    features: ArrayLike,
    result: limen.Assignments,
    *,
    columns: tuple[int, int] = (0, 1),
    ax: Axes | None = None,
) -> Axes:
    """Samples coloured by category, and each category's box, in two of the features' `columns`.

    `result` is what `Engine.categorize` gave for `features`, or the rows of one agent.
    """
    samples = np.atleast_2d(np.asarray(features, float))
    if not isinstance(result, limen.Assignments) or len(result) != len(samples):
        raise limen.InvalidInput("result: must be from categorize, with a row for each sample")
    if len(set(result.agent)) != 1:
        raise limen.InvalidInput("result: must hold the rows of one agent")
    learnt = result.categories[result.categories.agent == result.agent[0]]
    width, shown = samples.shape[1], list(columns)
    if len(learnt) and learnt.weights.shape[1] != 2 * width:
        raise limen.InvalidInput("features: must be those that were categorized")
    if len(shown) != 2 or not all(0 <= column < width for column in shown):
        raise limen.InvalidInput(f"columns: must be two of the features' {width}")
    ax = axes(ax)
    colors = ["black" if category < 0 else f"C{category}" for category in result.category]
    ax.scatter(samples[:, shown[0]], samples[:, shown[1]], s=14, c=colors, linewidths=0)
    for category, weights in zip(learnt.category, learnt.weights, strict=True):
        (left, bottom), (right, top) = weights[:width][shown], 1 - weights[width:][shown]
        color = f"C{category}"
        ax.add_patch(Rectangle((left, bottom), right - left, top - bottom, fill=False, color=color))
        if len(learnt) <= _MOST_LABELS:
            ax.text(left, top, str(category), color=color, verticalalignment="bottom")
    ax.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.06), aspect="equal")
    ax.set(xlabel=f"Feature {shown[0]}", ylabel=f"Feature {shown[1]}")
    return ax
