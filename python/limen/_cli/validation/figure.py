"""The checks as one figure, with a panel for each."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np

from limen._cli.validation.check import Check
from limen.plots._matplotlib import Axes, Figure, Line2D

_COLUMNS = 4
_UNITS = {"°": "degrees", "°/s": "degrees a second", "log": "log₁₀"}
# Red is kept for misses.
_COLORS = ("C0", "C1", "C2", "C4", "C5", "C9")
_PEOPLE: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": 4, "fillstyle": "none"}
_MISS: dict[str, Any] = {"marker": "x", "linestyle": "", "markersize": 7, "color": "red"}


def _panel(ax: Axes, check: Check) -> None:
    names = list(dict.fromkeys(point.series for point in check.points))
    # A few named conditions lie on no curve.
    is_curve = len(check.points) > 2
    model: dict[str, Any] = (
        {"linewidth": 1.2}
        if is_curve
        else {"marker": "_", "linestyle": "", "markersize": 24, "markeredgewidth": 1.5}
    )
    for name, color in zip(names, cycle(_COLORS)):
        points = [point for point in check.points if point.series == name]
        places: list[Any] = [point.at for point in points]
        ax.plot(places, [point.model for point in points], color=color, label=name, **model)
        ax.plot(places, [point.human for point in points], color=color, **_PEOPLE)
    missed: list[Any] = [point.at for point in check.misses]
    if missed:
        ax.plot(missed, [point.human for point in check.misses], **_MISS)
    if check.log_axis:
        ax.set_xscale("log")
        ax.minorticks_off()
        low, high = ax.get_xlim()
        if high < 100 * low:
            ax.set_xticks(sorted({float(point.at) for point in check.points}))
        if low > 1e-3:
            ax.xaxis.set_major_formatter("{x:g}")
    if not is_curve:
        ax.margins(x=0.5, y=0.2)
        ax.set_ylim(bottom=min(-0.05 * ax.get_ylim()[1], ax.get_ylim()[0]))
    if 1 < len(names) <= len(_COLORS):
        low, high = ax.get_ylim()
        ax.set_ylim(low, high + 0.25 * (high - low))
        ax.legend(fontsize=7, ncols=3, loc="upper center", columnspacing=0.8, handlelength=1.2)
    lines = [check.name, *check.source.split("; ")]
    ax.set_title("\n".join(lines) + f": {check.kind}", fontsize=8.5)
    ax.set_xlabel(check.axis, fontsize=8)
    ax.set_ylabel(_UNITS.get(check.unit, check.unit), fontsize=8)
    ax.tick_params(labelsize=8)
    ax.grid(alpha=0.25)


def figure(checks: Sequence[Check]) -> Figure:
    rows = -(-len(checks) // _COLUMNS)
    page = Figure(figsize=(3.5 * _COLUMNS, 2.9 * rows), layout="constrained")
    panels = np.ravel(page.subplots(rows, _COLUMNS))
    for ax, check in zip(panels, checks, strict=False):
        _panel(ax, check)
    for ax in panels[len(checks) :]:
        ax.set_axis_off()
    key = [
        Line2D([], [], color="black", label="Limen"),
        Line2D([], [], color="black", label="People", **_PEOPLE),
        Line2D([], [], label="Missed by more than is allowed", **_MISS),
    ]
    page.legend(handles=key, loc="outside upper center", ncols=len(key), frameon=False)
    return page
