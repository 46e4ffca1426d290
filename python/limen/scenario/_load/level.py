"""A scenario's level: a file, a heightmap, blocks, or any of them together."""

from __future__ import annotations

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._engine.ground import Ground
from limen._world.blocks import block_scene
from limen.scenario._load import values
from limen.scenario._load.heightmap import FORMATS, read_heightmap
from limen.scenario._load.keys import arguments
from limen.scenario._load.section import Section, plain, unknown

_OWN_KEYS = ["heightmap", "on_ground", "floor"]


class Level(NamedTuple):
    """`ground` holds the scenes. `on_ground` says whether things are put on it."""

    ground: Ground
    on_ground: bool


def read_level(top: Section, blocks: list[Section]) -> Level:
    """With no scenes, it is open space."""
    given = top.values.get("level")
    if isinstance(given, limen.Scene):
        scenes, on_ground, limits, floor_m = [given], given._is_heightmap, given._limits, 0.0
    else:
        level, scenes, limits = top.table("level"), [], None
        level.allow(["file", *arguments(limen.Scene.load), *_OWN_KEYS])
        if given is not None and not (level.values and level.values.keys() <= {*_OWN_KEYS}):
            scenes.append(_from_file(level))
        if has_terrain := "heightmap" in level.values:
            if not isinstance(level.values["heightmap"], Section):
                raise level.error(
                    "heightmap", "must be a table: put `file` under [level.heightmap]"
                )
            scenes.append(read_heightmap(level.table("heightmap")))
        on_ground = level.flag("on_ground", has_terrain)
        floor_m = level.number("floor", 0, least=-values.FURTHEST_M, most=values.FURTHEST_M)
    ground = Ground(limen.Engine(threads=1, limits=limits), scenes, floor_m)
    if blocks:
        scene, solids = _from_blocks(top, blocks)
        ground = replace(ground, scenes=[*scenes, scene], blocks=scene, solids=solids)
    return Level(ground, on_ground)


def _from_file(level: Section) -> limen.Scene:
    level.allow(level.values, ["file"])
    path, rules = level.path("file"), level.table("materials")
    if path.suffix.lower() in FORMATS:
        raise level.error("file", "is a heightmap, so it goes under [level.heightmap]")
    options = {key: it for key, it in plain(level).items() if key not in ("file", *_OWN_KEYS)}
    if "material" in options:
        options["material"] = values.setting(level, "material", limen.Material)
    options["materials"] = {it: values.setting(rules, it, limen.Material) for it in rules.values}
    # The library only warns of a pattern that matches nothing; in a file it is a mistake.
    with level.locating_errors("file"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*nothing is named")
        scene = limen.Scene.load(path, **options)
    if unmatched := scene._summary["unmatched"]:
        raise level.error("materials", unknown("name", unmatched[0], scene.names))
    return scene


def _from_blocks(top: Section, blocks: list[Section]) -> tuple[limen.Scene, Floats]:
    """The scene, and the corners of those blocks that are not of air."""
    corners, materials = [], []
    # A scene holds few materials, so blocks that are written alike share one.
    palette: dict[str, limen.Material] = {"None": limen.Material()}
    for block in blocks:
        low, high = values.point(block, "low"), values.point(block, "high")
        if not np.less(low, high).all():
            raise block.error("high", "must be above `low` in x, y and z")
        spelling = repr(plain(block.values.get("material")))
        if spelling not in palette:
            palette[spelling] = values.setting(block, "material", limen.Material)
        corners.append((low, high))
        materials.append(palette[spelling])
    is_solid = [it.name.casefold() != "air" for it in materials]
    with top.locating_errors("blocks"):
        return block_scene(corners, materials), np.array(corners)[is_solid]
