"""Writes small glTF files."""

import base64
import json
import struct

import numpy as np

COMPONENTS = {
    "int8": 5120,
    "uint8": 5121,
    "int16": 5122,
    "uint16": 5123,
    "uint32": 5125,
    "float32": 5126,
}
SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
CORNERS = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0)], np.float32)


class Gltf:
    def __init__(self, **document):
        self.data = b""
        self.document = {
            "asset": {"version": "2.0"},
            "bufferViews": [],
            "accessors": [],
            "meshes": [],
            "nodes": [],
        } | document

    def _add(self, kind, item):
        self.document[kind].append(item)
        return len(self.document[kind]) - 1

    def view(self, array, **more):
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes} | more
        self.data += array.tobytes() + bytes(-array.nbytes % 4)
        return self._add("bufferViews", view)

    def accessor(self, array, **more):
        shape = SHAPES[array.shape[1] if array.ndim > 1 else 1]
        accessor = {
            "componentType": COMPONENTS[array.dtype.name],
            "count": len(array),
            "type": shape,
        }
        return self._add("accessors", accessor | {"bufferView": self.view(array)} | more)

    def mesh(self, positions=None, name=None, **primitive):
        positions = self.accessor(CORNERS[:3]) if positions is None else positions
        return self._add(
            "meshes",
            {"name": name, "primitives": [{"attributes": {"POSITION": positions}} | primitive]},
        )

    def node(self, **node):
        return self._add("nodes", node)

    def json(self, **buffer):
        return json.dumps(
            self.document | {"buffers": [{"byteLength": len(self.data)} | buffer]}
        ).encode()

    def embedded(self):
        return self.json(
            uri="data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        )

    def glb(self):
        text = self.json()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self.data), b"BIN\0")
            + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def one_triangle(**document):
    gltf = Gltf(**document)
    gltf.node(mesh=gltf.mesh())
    return gltf
