"""The one place that imports matplotlib, which is optional."""

from __future__ import annotations

try:
    from matplotlib.axes import Axes
    from matplotlib.collections import LineCollection
    from matplotlib.colors import BoundaryNorm, ListedColormap, LogNorm
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Rectangle
except ImportError as error:
    raise ImportError('plots need matplotlib: pip install "limen[plots]"') from error

__all__ = [
    "Axes",
    "BoundaryNorm",
    "Figure",
    "Line2D",
    "LineCollection",
    "ListedColormap",
    "LogNorm",
    "Rectangle",
    "axes",
]


def axes(given: Axes | None) -> Axes:
    """Those that were given, or else those of a new pyplot figure."""
    if given is not None:
        return given
    from matplotlib import pyplot

    return pyplot.subplots(layout="compressed")[1]
