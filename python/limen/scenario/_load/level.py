"""A scenario's level: a file, blocks, or both."""

from __future__ import annotations

import warnings

import numpy as np

import limen
from limen._world.blocks import block_scene
from limen.scenario._load import values
from limen.scenario._load.keys import arguments
from limen.scenario._load.section import Section, plain, unknown


def read_level(top: Section, blocks: list[Section]) -> list[limen.Scene]:
    """The scenes of the level. An empty list is open space."""
    given = top.values.get("level")
    scenes = []
    if given is not None:
        scenes.append(given if isinstance(given, limen.Scene) else _from_file(top.table("level")))
    if blocks:
        scenes.append(_from_blocks(top, blocks))
    return scenes


def _from_file(level: Section) -> limen.Scene:
    level.allow(["file", *arguments(limen.Scene.load)], ["file"])
    options, path, rules = plain(level), level.path("file"), level.table("materials")
    del options["file"]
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


def _from_blocks(top: Section, blocks: list[Section]) -> limen.Scene:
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
    with top.locating_errors("blocks"):
        return block_scene(corners, materials)
