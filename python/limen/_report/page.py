"""Packs a run into one HTML page that needs nothing else."""

from __future__ import annotations

import base64
import json
import math
import zlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._report.level import glass_in
from limen._report.percepts import REASONS
from limen._report.trace import Trace
from limen._results.reasons import REASON_WORDS

_FILES = Path(__file__).with_name("page_files")
_SCRIPTS = "tables run level plan map side_view suspicion words lists panel controls"
# Limen's own limit. It keeps the page small enough for a browser.
_MOST_TRIANGLES = 200_000
# A scene that comes and goes more often than this is the first to be left out.
_FEW_PLACINGS = 16
# Numbers are kept to three decimals, but those of these columns are whole.
_STEPS_PER_UNIT = 1000
_WHOLE = {"frame", "agent", "thing", "emission", "subject", "sound", "teller", "cause", "emitter"}
_WHOLE |= {"level", "reason", "noticed", "is_sound", "kind", "label", "attribute", "value"}
_WHOLE |= {"blamed", "alert", "word", "part", "is_glass"}
_MISSING = -(2**31)


def replay_page(title: str, trace: Trace, notes: Sequence[str] = ()) -> str:
    """The HTML. Names reach it only as JSON and are shown only as text, so none can run."""
    data = json.dumps(_run(title, trace, list(notes)), separators=(",", ":"), allow_nan=False)
    scripts = (_FILES / f"{it}.js" for it in _SCRIPTS.split())
    parts = {
        "style": (_FILES / "style.css").read_text(encoding="utf-8"),
        "script": "".join(it.read_text(encoding="utf-8") for it in scripts),
        "data": data.replace("<", "\\u003c"),
    }
    return (_FILES / "replay.html").read_text(encoding="utf-8").format_map(parts)


def _run(title: str, trace: Trace, notes: list[str]) -> dict[str, Any]:
    timeline, registry, options = trace.timeline, trace.registry, trace.options
    if timeline.stride > 1:
        notes.append(f"One tick in {timeline.stride} is shown.")
    if left_out := [it for it in ("sight", "hearing", "memory", "events") if it not in trace.log]:
        notes.append(f"Not logged: {', '.join(left_out)}.")
    tables = timeline.tables | {"emissions": _emissions(trace)}
    tables["triangles"] = _triangles(trace, notes)
    return {
        "name": title,
        "notes": notes,
        "logged": list(trace.log),
        "hasReasons": options.explain,
        "isThinned": timeline.stride > 1,
        "times": timeline.times_s.round(6).tolist(),
        "agents": trace.agents,
        "showsIds": trace.shows_ids,
        # As text, since JavaScript's numbers would round them.
        "things": [
            vars(it) | {name: str(vars(it)[name]) for name in ("id", "world", "agent")}
            for it in registry.things
        ],
        "sounds": registry.sound_names[np.arange(len(registry.sound_names))].tolist(),
        "soundFacts": [
            {"world": str(world), "id": str(id), "kind": kind}
            for world, id, kind in registry.sounds
        ],
        "reasons": [[it, REASON_WORDS.get(it, "")] for it in REASONS],
        "words": timeline.words,
        "parts": [
            {
                "isTerrain": it.scene._is_heightmap,
                "start": round(it.start_s, 6),
                "until": None if it.until_s == math.inf else round(it.until_s, 6),
            }
            for it in trace.level
        ],
        "tables": {
            table: {name: _packed(name, column) for name, column in columns.items()}
            for table, columns in tables.items()
        },
    }


def _emissions(trace: Trace) -> dict[str, Floats]:
    emissions = trace.registry.emissions
    facts = np.array([(it.sound, it.start_s, it.duration_s, it.emitter) for it in emissions], float)
    origins = trace.axes.points(np.reshape([it.origin for it in emissions], (-1, 3)))
    columns = np.hstack([facts.reshape(-1, 4), origins]).T
    return dict(zip(("sound", "start", "duration", "emitter", *"xyz"), columns, strict=True))


def _triangles(trace: Trace, notes: list[str]) -> dict[str, Floats]:
    """Those nearest to the agents, if there are too many."""
    poses = trace.timeline.tables["poses"]
    eyes = np.column_stack([poses[f"eye_{axis}"] for axis in "xyz"])
    eyes = eyes[np.isin(poses["thing"], trace.agents) & ~np.isnan(eyes[:, 0])]
    middle = np.median(eyes, axis=0) if len(eyes) else np.zeros(3)
    batches, held, count = [np.empty((0, 13))], 0, 0
    placings: Counter[limen.Scene] = Counter()
    for number, part in enumerate(trace.level):
        corners = part.triangles(trace.axes)
        # Distance is measured to the bounding box, so that a wide floor counts as near.
        nearest = np.clip(middle, corners.min(axis=1), corners.max(axis=1))
        gaps_m, indices = np.linalg.norm(nearest - middle, axis=1), np.arange(len(corners))
        # A lift is a new part at each tick. It must not crowd out the rest of the level.
        placings[part.scene] += part.until_s < math.inf
        earlier = placings[part.scene] * (part.until_s < math.inf)
        facts = np.broadcast_arrays(number, indices, gaps_m, max(earlier - _FEW_PLACINGS, 0))
        batches.append(np.column_stack([corners.reshape(-1, 9), *facts]))
        held, count = held + len(corners), count + len(corners)
        if held > 2 * _MOST_TRIANGLES:
            batches, held = [_foremost(batches)], _MOST_TRIANGLES
    rows = _foremost(batches)
    if count > len(rows):
        notes.append(f"Only the nearest {_MOST_TRIANGLES:,} triangles are drawn.")
    numbers = {scene: number for number, scene in enumerate(placings)}
    scenes = np.array([numbers[it.scene] for it in trace.level], int)[rows[:, 9].astype(int)]
    is_glass = np.zeros(len(rows))
    for scene, number in numbers.items():
        if (these := scenes == number).any():
            is_glass[these] = glass_in(scene, trace.axes, rows[these, 10].astype(int))
    names = [f"{axis}{corner}" for corner in range(3) for axis in "xyz"]
    return dict(zip([*names, "part"], rows.T, strict=False)) | {"is_glass": is_glass}


def _foremost(batches: list[Floats]) -> Floats:
    """A row has nine coordinates, its part, its index in that, its distance and its rank."""
    rows = np.vstack(batches)
    return rows[np.sort(np.lexsort(rows[:, 11:].T)[:_MOST_TRIANGLES])]


def _packed(name: str, column: Floats) -> dict[str, Any]:
    """Whole steps from a middle value, as 32-bit differences between rows, which deflate well."""
    is_known = np.isfinite(column)
    middle = round(float(np.median(column[is_known]))) if is_known.any() else 0
    steps_per_unit = 1 if name in _WHOLE else _STEPS_PER_UNIT
    steps = np.clip(((column - middle) * steps_per_unit).round(), _MISSING + 1, -_MISSING - 1)
    whole = np.where(is_known, steps, _MISSING).astype("<i4")
    data = zlib.compress(np.diff(whole, prepend=np.zeros(1, "<i4")).tobytes())
    return {
        "middle": middle,
        "stepsPerUnit": steps_per_unit,
        "data": base64.b64encode(data).decode(),
    }
