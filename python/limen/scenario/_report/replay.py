"""Packs a run into one HTML page that needs nothing else."""

from __future__ import annotations

import base64
import json
import math
from pathlib import Path
from typing import Any

import numpy as np

import limen
from limen._base.arrays import Bools, Floats
from limen._world.defaults import FIELD_OF_VIEW_DEG, PERSON_FOOTPRINT_M
from limen.scenario._load.contents import Contents
from limen.scenario._load.definition import Definition
from limen.scenario._play.log import Columns

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = ("recording.js", "plan.js", "map.js", "panel.js", "controls.js")
# These limits are Limen's own. They keep the page small enough for a browser.
_MOST_AGENTS = 32
_MOST_ROWS = 200_000
_MOST_TRIANGLES = 100_000
_CONTOURS = 12
# Length and width on the map, for things that have no `size`.
_SIZES_M = {"agent": PERSON_FOOTPRINT_M, "entity": PERSON_FOOTPRINT_M, "light": (0.2, 0.2)}
_COLUMNS = {
    "poses": "time name position_x position_y position_z heading gaze",
    "sight": "time agent subject level visibility exposure distance why",
    "hearing": "time agent sound start audible noticed margin intelligibility error uncertainty "
    "why listener_x listener_y source_x source_y guess_x guess_y",
    "memory": "time agent subject sensor kind age uncertainty hearsay guess_x guess_y",
    "events": "time agent subject sensor kind level",
}


def replay_page(definition: Definition, log: dict[str, Columns]) -> str:
    """The HTML. Names reach it only as JSON and are shown only as text, so none can run."""
    data = json.dumps(_recording(definition, log), separators=(",", ":"), allow_nan=False)
    parts = {
        "style": (_PAGE / "style.css").read_text(encoding="utf-8"),
        "script": "".join((_PAGE / it).read_text(encoding="utf-8") for it in _SCRIPTS),
        "data": data.replace("<", "\\u003c"),
    }
    return (_PAGE / "replay.html").read_text(encoding="utf-8").format_map(parts)


def _recording(definition: Definition, log: dict[str, Columns]) -> dict[str, Any]:
    contents, notes = definition.contents, []
    agents = [it.name for it in contents.things if it.noun == "agent"]
    if len(agents) > _MOST_AGENTS:
        notes.append(f"Only the first {_MOST_AGENTS} of {len(agents)} agents can be chosen.")
    chosen = set(agents[:_MOST_AGENTS])
    kept: dict[str, Bools] = {
        table: np.array([it in chosen for it in log[table]["agent"]], bool)
        for table in _COLUMNS
        if table != "poses"
    }
    poses, times_s = log["poses"], log["ticks"]["time"]
    stride = math.ceil((len(poses["time"]) + kept["memory"].sum()) / _MOST_ROWS)
    if stride > 1:
        notes.append(f"One tick in {stride} is shown.")
        times_s = np.union1d(times_s[::stride], times_s[-1:])
    kept["memory"] &= np.isin(log["memory"]["time"], times_s)
    # What never moves has a single pose, which must stay.
    kept["poses"] = np.isin(poses["time"], times_s)
    kept["poses"][list({name: row for row, name in enumerate(poses["name"])}.values())] = True

    positions = np.column_stack([poses[f"position_{axis}"] for axis in "xyz"])
    origin = np.median(positions, axis=0).round()
    triangles = _triangles(definition.scenes) - origin
    if len(triangles) > _MOST_TRIANGLES:
        notes.append(f"Only the nearest {_MOST_TRIANGLES:,} triangles are drawn.")
        # Distance is measured to the bounding box, so that a wide floor counts as near.
        gaps_m = np.linalg.norm(np.clip(0, triangles.min(axis=1), triangles.max(axis=1)), axis=1)
        triangles = triangles[np.argsort(gaps_m, kind="stable")[:_MOST_TRIANGLES]]
    return {
        "name": definition.name,
        "notes": notes,
        "times": times_s.round(3).tolist(),
        "agents": agents[:_MOST_AGENTS],
        "things": _things(contents),
        "sounds": [
            {"name": it.thing.name, "steady": it.duration_s is None} for it in contents.sources
        ],
        "origin": origin.tolist(),
        "contours": (_contour_heights(definition.ground.terrain) - origin[2]).tolist(),
        "triangles": base64.b64encode(triangles.astype("<f4").tobytes()).decode(),
        "log": {it: _packed(log[it], _COLUMNS[it].split(), kept[it]) for it in _COLUMNS},
    }


def _triangles(scenes: list[limen.Scene]) -> Floats:
    return np.concatenate([np.empty((0, 3, 3)), *(scene.triangles() for scene in scenes)])


def _contour_heights(terrain: list[limen.Scene]) -> Floats:
    """Evenly spaced between the lowest and the highest ground. There are none without terrain."""
    spans = [it.bounds()[:, 2] for it in terrain]
    return np.ravel([np.linspace(low, high, _CONTOURS + 2)[1:-1] for low, high in spans])


def _things(contents: Contents) -> list[dict[str, Any]]:
    rows = [
        row for builder in (contents.entities, *contents.fixtures.values()) for row in builder.rows
    ]
    things = [
        {
            "name": thing.name,
            "type": thing.noun,
            "size": list(row.get("size", _SIZES_M.get(thing.noun, (1, 1)))[:2]),
            "round": str(row.get("shape")).casefold() == "ellipsoid",
            "until": None if thing.until_s == math.inf else thing.until_s,
        }
        for thing, row in zip(contents.things, rows, strict=True)
    ]
    for thing, row in zip(things, contents.agents.rows, strict=False):
        thing["field"] = row.get("field_of_view", FIELD_OF_VIEW_DEG / row.get("magnification", 1))
        thing["range"] = row.get("sight_range")
    return things


def _packed(columns: Columns, names: list[str], kept: Bools) -> dict[str, Any]:
    """Text becomes indices into a list of `words`, and a missing number becomes null."""
    packed: dict[str, Any] = {}
    for name in names:
        column = columns[name][kept]
        if column.dtype == object:
            words: dict[str, int] = {}
            indices = [words.setdefault(it, len(words)) for it in column]
            packed[name] = {"words": list(words), "values": indices}
        else:
            numbers = column.astype(float).round(3).tolist()
            packed[name] = {"values": [it if math.isfinite(it) else None for it in numbers]}
    return packed
