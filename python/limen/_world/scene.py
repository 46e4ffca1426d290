"""Static level geometry."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limen import _native
from limen._base.arrays import Floats
from limen._base.errors import InvalidInput, LimitExceeded, require
from limen._base.files import PathLike, errors_naming, read_bytes
from limen._base.limits import Limits, limits_or_default
from limen._base.settings import Settings
from limen._world.columns import with_defaults
from limen._world.materials import Material, MaterialLike, material_fields
from limen._world.mesh_files import TRIMESH_SUFFIXES, as_glb


class Scene:
    """Triangles that block sight and sound from both sides.

    Args:
        vertices: Points, in the frame of the engine that uses the scene.
        triangles: Three indices into `vertices` for each.
        material: A `Material` or its name, for all triangles or for each.
        limits: Where the scene is larger than the default `Limits`.
    """

    _is_heightmap = False

    def __init__(
        self,
        vertices: ArrayLike,
        triangles: ArrayLike,
        material: MaterialLike | Iterable[MaterialLike] = "concrete",
        *,
        limits: Limits | None = None,
    ) -> None:
        require(locals(), "vertices", "triangles")
        source: dict[str, Any] = {"vertices": vertices, "triangles": triangles}
        if isinstance(material, str | Material) or not isinstance(material, Iterable):
            source["material"] = material_fields(material)
        else:
            palette: dict[MaterialLike, int] = {}
            listed: Any = with_defaults(material, lambda _: "concrete")
            source["triangle_materials"] = [palette.setdefault(it, len(palette)) for it in listed]
            source["materials"] = [material_fields(it) for it in palette]
        self._set(source, limits_or_default(limits))
        for warning in self._summary["warnings"]:
            warnings.warn(warning, stacklevel=2)

    def _set(self, source: dict[str, Any], limits: Limits) -> None:
        self._native = _native.Scene(source)
        self._limits = limits
        self._summary = self._native.inspect("ros", limits)

    @classmethod
    def _of(cls, source: _native.Scene) -> Scene:
        """One that a recording holds."""
        scene, (fields,) = cls.__new__(cls), source.__getnewargs__()
        scene._set(fields, limits_or_default(None))
        scene._is_heightmap = len(fields["heightmap"]["heights"]) > 0
        return scene

    @classmethod
    def from_heightmap(
        cls,
        heights: ArrayLike,
        cell: ArrayLike = 1.0,
        origin: ArrayLike = (0.0, 0.0, 0.0),
        material: MaterialLike = "ground",
        *,
        limits: Limits | None = None,
    ) -> Scene:
        """Terrain, in the axes and the unit of the engine that uses the scene.

        Args:
            heights: At least 2 by 2. `heights[i, j]` is at `origin + cell * (i, j)` along the
                frame's two level axes, in the order x, y, z.
            cell: From one height to the next: one number, or one for each level axis.
            origin: A point, whose height is added to all; or two numbers along the level axes.
            material: A `Material` or its name.
            limits: Where the two triangles of each cell are more than the default `Limits` allow.
        """
        require(locals(), "heights")
        scene, limits = cls.__new__(cls), limits_or_default(limits)
        try:
            # The mask is kept, for the native module to refuse.
            grid: NDArray[Any] = np.ma.array(heights, subok=False)
        except ValueError as error:
            raise InvalidInput("heights: every row must have the same length") from error
        if grid.ndim != 2 or min(grid.shape) < 2:
            raise InvalidInput(f"heights: must be at least 2 by 2, not {list(grid.shape)}")
        check_heightmap_size(grid.shape, limits)
        heightmap = {
            "heights": grid.reshape(-1),
            "columns": grid.shape[1],
            "cell": cell,
            "origin": origin,
        }
        scene._set({"heightmap": heightmap, "material": material_fields(material)}, limits)
        scene._is_heightmap = True
        return scene

    @classmethod
    def load(
        cls,
        path: PathLike,
        material: MaterialLike = "concrete",
        *,
        materials: Mapping[str, MaterialLike] | None = None,
        up: str = "y",
        scale: float = 1.0,
        buffers: Mapping[str, bytes] | None = None,
        limits: Limits | None = None,
    ) -> Scene:
        """Reads a .glb, .gltf or .obj file. It lands where each engine's importer would put it.

        With the extra `limen[meshes]`, it also reads .ply, .stl, .off, .dae and .3mf files.

        Args:
            path: The file. A glTF's buffers are read from its folder, and never from outside it.
            material: For all that `materials` does not match.
            materials: From the name of a material, mesh, node, object or group to a material, such
                as {"window*": "glass"}. Letter case is ignored, and the first match wins.
            up: The file's up axis, "y" or "z".
            scale: Metres per unit of the file.
            buffers: The contents of a glTF's buffers by name, where they are not in its folder.
            limits: Where the file is larger than the default `Limits`.
        """
        scene, limits, given = cls.__new__(cls), limits_or_default(limits), dict(buffers or {})
        if not isinstance(materials, Mapping | None):
            raise InvalidInput('materials: must be a dict, such as {"window*": "glass"}')
        rules = [
            {"pattern": pattern, "material": material_fields(it)}
            for pattern, it in (materials or {}).items()
        ]
        with errors_naming(path) as file:
            data = read_bytes(file, limits.file_bytes)
            if file.suffix.lower() in TRIMESH_SUFFIXES:
                data = as_glb(data, file.suffix.lower())
            total_bytes = len(data)
            for name in _native.buffer_names(data):
                if name not in given and total_bytes <= limits.file_bytes:
                    given[name] = read_bytes(_buffer_path(file, name), limits.file_bytes)
                    total_bytes += len(given[name])
            named = [{"name": name, "data": contents} for name, contents in sorted(given.items())]
            source = {"file": data, "buffers": named, "up": up, "scale": scale, "rules": rules}
            scene._set(source | {"material": material_fields(material)}, limits)
        if unmatched := scene._summary["unmatched"]:
            warnings.warn(f"{path}: nothing is named {unmatched}; see Scene.names", stacklevel=2)
        for warning in scene._summary["warnings"]:
            warnings.warn(f"{path}: {warning}", stacklevel=2)
        return scene

    @property
    def triangle_count(self) -> int:
        """With instances expanded."""
        return int(self._summary["triangle_count"])

    @property
    def names(self) -> list[str]:
        """The names in the file that `materials` can match: the first 1,000, sorted."""
        return list(self._summary["names"])

    def bounds(self, frame: str = "ros") -> Floats:
        """The low and the high corner in `frame`. "godot" has a glTF's own axes."""
        summary = self._summary if frame == "ros" else self._native.inspect(frame, self._limits)
        return np.array([summary["low"], summary["high"]])

    def triangles(self, frame: str = "ros") -> Floats:
        """The corners of every triangle in `frame`, with the shape (triangles, 3, 3)."""
        return self._native.corners(frame, self._limits).reshape(-1, 3, 3)

    def __repr__(self) -> str:
        return f"Scene({self.triangle_count:,} triangles)"


def check_heightmap_size(shape: tuple[int, ...], limits: Limits) -> None:
    """Refuses a grid by its shape alone, so that a vast one is never decoded or copied."""
    rows, columns = shape
    if (triangles := 2 * (rows - 1) * (columns - 1)) > limits.triangles:
        raise LimitExceeded(
            f"limit `triangles` is {limits.triangles}, but a heightmap of {rows} by {columns} has "
            f"{triangles}; use a coarser grid, or place it as several scenes"
        )


def _buffer_path(level: Path, name: str) -> Path:
    """The path of a glTF's buffer, which must be within the level's folder.

    Otherwise a level from a stranger could have any file read, and sent to a server.
    """
    relative = PureWindowsPath(name)
    if relative.anchor or ".." in relative.parts or ":" in name or "\0" in name:
        raise InvalidInput(
            f"names {name!r}, outside its folder; move it in, or pass it in `buffers`"
        )
    path = level.parent.joinpath(*relative.parts)
    if not path.exists() and path.parent.is_dir():
        # Levels made on Windows or macOS often get the letter case wrong.
        return next(
            (it for it in sorted(path.parent.iterdir()) if it.name.lower() == path.name.lower()),
            path,
        )
    return path


class PlacedScene(Settings):
    """A scene that is moved, turned or scaled. A streamed level is a list of these.

    Args:
        scene: What to place.
        position: Where its origin goes.
        forward: Where the frame's forward axis is turned to.
        up: Where the frame's up axis is turned to.
        scale: The same along all axes. Default 1.
    """

    def __init__(
        self,
        scene: Scene,
        position: ArrayLike | None = None,
        *,
        forward: ArrayLike | None = None,
        up: ArrayLike | None = None,
        scale: float | None = None,
    ) -> None:
        require(locals(), "scene")
        self._set(locals())
        self._placement = _native.Placement(self)


Scenes = Scene | PlacedScene | Iterable[Scene | PlacedScene]


def placements(scenes: Scenes | None) -> list[object] | None:
    """The `scenes` of a request."""
    if scenes is None:
        return None
    if isinstance(scenes, str | os.PathLike):
        raise InvalidInput("scene: must be a limen.Scene; read a file with limen.Scene.load")
    listed: Any = scenes if isinstance(scenes, Iterable) else [scenes]
    return [it._placement if isinstance(it, PlacedScene) else {"scene": it} for it in listed]
