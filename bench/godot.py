"""What the castle's 40 guards cost Godot's main thread. It needs `make godot`."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.castle import LEVEL, STEP_S, TORCHES, Castle
from bench.crowd import EYES
from bench.peers import Floats
from bench.timing import Row
from limen._engine.loopback import loopback_server

HERE = Path(__file__).parent
GAME = HERE.parent / "dist/godot"
FRAME_RATE, FRAMES, WARM_FRAMES = 60, 900, 300


def in_godot(points: Floats) -> list[float]:
    forward, left, up = points.reshape(-1, 3).T
    return [float(it) for it in np.stack([-left, up, -forward], axis=1).ravel()]


def write_castle(path: Path) -> None:
    castle = Castle()
    feet = np.array([castle.ears(n / FRAME_RATE) - EYES for n in range(FRAMES + 2)])
    fields = {
        "corners": in_godot(castle.triangles),
        "feet": [in_godot(it) for it in feet],
        "torches": in_godot(castle.places[:TORCHES]),
        "step_frames": round(STEP_S * FRAME_RATE),
        "warm_frames": WARM_FRAMES,
    }
    path.write_text(json.dumps(fields))


def row_of(project: Path, work: str, ticks_per_second: int, url: str = "") -> Row:
    command = ["godot", "--headless", "--path", str(project), "--script", "guards.gd"]
    command += ["--fixed-fps", str(FRAME_RATE), "--", str(ticks_per_second), url]
    measured = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    frames_ms, tick_ms = np.array(measured["frames_ms"]), float(np.mean(measured["ticks_ms"]))
    return Row(
        f"Godot's main thread, 40 guards, {work}",
        f"the tick's own call ({tick_ms:.1f} ms)",
        f"{frames_ms.mean() / tick_ms:.2f}x in a frame ({frames_ms.mean():.2f} ms); "
        f"99th percentile {np.percentile(frames_ms, 99):.2f} ms",
    )


def run() -> Iterator[Row]:
    if not (LEVEL.exists() and GAME.exists()):
        return
    with tempfile.TemporaryDirectory() as folder:
        project = Path(shutil.copytree(GAME, Path(folder) / "project"))
        shutil.copy(HERE / "guards.gd", project)
        write_castle(project / "castle.json")
        yield row_of(project, "a tick at every frame", FRAME_RATE)
        yield row_of(project, "20 ticks a second", 20)
        with loopback_server("--threads", "1") as address:
            yield row_of(project, "20 ticks a second on a server", 20, address)
