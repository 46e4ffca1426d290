"""The terrain of the shipped scenario. `python -m tests.scenarios.valley` writes its file."""

import numpy as np
from PIL import Image

from tests.support import ROOT

FILE = ROOT / "python/limen/scenario/shipped/valley.png"
LOW_M, HIGH_M = 100, 160


def height(x, y):
    def hump(along, width):
        return np.exp(-((along / width) ** 2))

    north = 40 * hump(y - 220, 100) * (0.85 + 0.15 * np.cos(x / 110))
    south = 35 * hump(y + 250, 130) * (0.8 + 0.2 * np.sin(x / 90))
    knoll = 28 * hump(x + 170, 70) * hump(y - 40, 70)
    return 105 + x / 200 + north + south + knoll


if __name__ == "__main__":
    heights = height(*np.meshgrid(np.arange(-500, 501, 20), np.arange(400, -401, -20)))
    Image.fromarray(np.round((heights - LOW_M) / (HIGH_M - LOW_M) * 65_535).astype("u2")).save(FILE)
