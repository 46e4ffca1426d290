"""Plots of what agents perceive. They need matplotlib: pip install "limen[plots]".

Each draws on `ax`, or else on a new figure, and returns the axes.
"""

from limen.plots._hearing import audiogram, masking, spectrum
from limen.plots._maps import audibility_map, light_map, visibility_map
from limen.plots._results import categories, impulse_response, localization

__all__ = [
    "audibility_map",
    "audiogram",
    "categories",
    "impulse_response",
    "light_map",
    "localization",
    "masking",
    "spectrum",
    "visibility_map",
]
