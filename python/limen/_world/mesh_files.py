"""Turns the mesh files that the core does not read into GLB, through trimesh."""

from __future__ import annotations

import io
import re
from typing import Any

import numpy as np

from limen._base.errors import InvalidInput

TRIMESH_SUFFIXES = (".3mf", ".dae", ".off", ".ply", ".stl")
# The count of faces in the header of a PLY or an OFF file.
_STATED_FACES = re.compile(rb"(?s:ply\s.*?)element face +(\d{1,18})|OFF\s+\d+ +(\d{1,18})")
_HEADER_BYTES = 4096


def as_glb(data: bytes, suffix: str) -> bytes:
    """The file's triangles, with the names of its nodes and meshes. No other file is opened."""
    form = suffix[1:].upper()
    try:
        import trimesh

        loaded = trimesh.load_scene(
            io.BytesIO(data), file_type=suffix[1:], process=False, skip_materials=True
        )
        shapes, centres = trimesh.Scene(), {}
        for name, mesh in loaded.geometry.items():
            if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
                # GLB holds single precision, which would blur a mesh in map coordinates.
                centres[name] = np.round(mesh.bounds.mean(axis=0))
                shapes.geometry[name] = trimesh.Trimesh(
                    mesh.vertices - centres[name], mesh.faces, process=False
                )
        for node in loaded.graph.nodes_geometry:
            matrix, name = loaded.graph[node]
            if name in centres:
                moved = matrix.copy()
                moved[:, 3] = matrix @ np.append(centres[name], 1)
                shapes.graph.update(node, matrix=moved, geometry=name)
        glb: Any = shapes.export(file_type="glb") if centres else None  # type: ignore[no-untyped-call]
    except ImportError as error:
        raise InvalidInput(
            f'is {form}, which needs trimesh: pip install "limen[meshes]" ({error})'
        ) from error
    # Its readers raise whatever a damaged file leads them to.
    except Exception as error:
        raise InvalidInput(f"is not a whole {form} file ({error!r:.200})") from error
    if glb is None:
        raise InvalidInput(
            f"holds no triangles; it may be cut short, or not {form}, or only points"
        )
    # trimesh takes a text file that ends early for a smaller mesh.
    count = sum(len(it.faces) for it in shapes.geometry.values())
    stated = _STATED_FACES.match(data[:_HEADER_BYTES])
    if stated and count < (faces := int(stated[1] or stated[2])):
        raise InvalidInput(f"is cut short: it holds {count} of its {faces} faces")
    return bytes(glb)
