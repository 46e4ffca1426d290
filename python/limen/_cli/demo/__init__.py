"""`limen demo`: the night patrol against a server, and then each of the five calls."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import limen
from limen import scenario
from limen._cli.demo import five_calls
from limen._cli.demo.placement import in_level
from limen._engine.loopback import loopback_server

Play = Callable[[scenario.Scenario, limen.Engine], scenario.Run]
# The level at 1 m at which a user's sound is played. It is Limen's own choice.
_CRASH_DB = 85.0


def run(level: str | None, sound: str | None, server: str | None, play: Play) -> scenario.Run:
    """Prints who saw, heard and remembered what, and why not. `play` runs the patrol."""
    scene = None if level is None else limen.Scene.load(level)
    crash = None if sound is None else limen.Spectrum.load(sound, level=_CRASH_DB)
    with loopback_server("--log", "warn") if server is None else nullcontext(server) as address:
        engine = limen.connect(address)
        overrides = {} if scene is None else in_level(engine, scene)
        print(f"Server: {address}")
        if level and scene:
            # In the file's own axes.
            low, high = map(five_calls.point, scene.bounds("godot"))
            print(
                f"Level:  {Path(level).name}, {scene.triangle_count:,} triangles, {low} to {high}"
            )
        if sound and crash:
            overrides["sounds.crash.spectrum"] = crash
            loudness = f"{crash.level:.0f} dB at 1 m for {crash.duration:.2f} s"
            print(f"Sound:  {Path(sound).name}, {loudness}")
        played = play(scenario.load("night_patrol", overrides), engine)
        print(played.summary())
        five_calls.show(engine, played)
    return played
