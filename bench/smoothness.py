"""How much the level changes with a step, a swap of the ends, or a cut into cells."""

from collections.abc import Iterator
from itertools import product

import numpy as np

import limen
from bench import walking
from bench.scenes import LEVELS
from bench.timing import Row

CELL_M = 25.0


def run() -> Iterator[Row]:
    engine = limen.Engine()
    names = [name for name in ("dungeon.obj", "zdm2.glb") if (LEVELS / name).exists()]
    for name, absorption in product(names, (None, 0.3)):
        material = limen.Material(absorption=absorption)
        scene = limen.Scene.load(LEVELS / name, material)
        work = f"{name}, absorption {absorption or 'of concrete'}"
        shared, own = (
            walking.cut_into_cells(scene.triangles(), material, CELL_M, own_origins=it)
            for it in (False, True)
        )
        for note, level in [("whole", scene), ("in cells with their own origins", own)]:
            changes, crossings = walking.steps(engine, scene, 100, heard_in=level)
            swaps = walking.swaps(engine, scene, 60, heard_in=level)
            yield Row(
                f"{work}, {note}",
                "",
                f"{np.percentile(changes[crossings], 95):.1f} dB for 95% of {crossings.sum()} "
                f"steps across a shadow's edge; "
                f"{changes.max():.1f} dB at worst of {len(changes):,}; "
                f"{np.percentile(swaps, 95):.1f} dB for 95% of swaps",
            )
        sources, listeners = np.split(walking.standing_places(engine, scene, 130), [30])
        whole = walking.levels(engine, scene, listeners, sources)
        for note, level in [("one origin", shared), ("their own origins", own)]:
            errors = np.abs(walking.levels(engine, level, listeners, sources) - whole)
            result = f"{np.percentile(errors, 95):.1f} dB for 95% of {errors.size:,} pairs"
            yield Row(f"{work}, in cells with {note}", "whole", result)
