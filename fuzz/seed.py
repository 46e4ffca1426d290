"""Writes small valid files of each kind into corpus/, for the fuzzers to start from."""

import base64
import json
import shutil
import struct
from pathlib import Path

import numpy as np
import soundfile
import trimesh

import limen

HERE = Path(__file__).parent


def folder(target: str) -> Path:
    path = HERE / "corpus" / target
    path.mkdir(parents=True, exist_ok=True)
    return path


def levels() -> None:
    trimesh.creation.box().export(folder("level") / "box.glb")
    concave = "o wall\ng a b\nusemtl window\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 .5 0\nv 0 2 0\n"
    (folder("level") / "concave.obj").write_text(concave + "f 1/1 2//1 3 \\\n -2 -1\n")
    data = base64.b64encode(struct.pack("<9f4H", 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 2, 0)).decode()
    points = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    indices = {"bufferView": 1, "componentType": 5123}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": 0}}
    instances = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "SCALE": 2}}}
    primitives = [
        {"attributes": {"POSITION": 0}, "indices": 1, "material": 0, "targets": [{"POSITION": 2}]},
        {"attributes": {"POSITION": 2, "JOINTS_0": 3, "WEIGHTS_0": 3}, "mode": 5},
    ]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"children": [1, 2, 3], "rotation": [0, 0, 0, 1], "scale": [1, 2, 1]},
            {"mesh": 0, "extensions": instances},
            {"mesh": 0, "name": "wall", "matrix": np.eye(4).ravel().tolist()},
            {"mesh": 0, "skin": 0, "weights": [0.5]},
        ],
        "skins": [{"joints": [0, 1, 2]}],
        "materials": [{"name": "window", "alphaMode": "MASK"}],
        "meshes": [{"primitives": primitives}],
        "accessors": [
            points,
            indices | {"count": 3, "type": "SCALAR"},
            points | {"sparse": sparse, "normalized": True},
            {"bufferView": 2, "componentType": 5121, "count": 3, "type": "VEC4"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 36, "byteStride": 12},
            {"buffer": 0, "byteOffset": 36, "byteLength": 8},
            {"buffer": 0, "byteOffset": 32, "byteLength": 12},
        ],
        "buffers": [{"uri": f"data:;base64,{data}", "byteLength": 44}],
    }
    (folder("level") / "instances.gltf").write_text(json.dumps(document))


def audio() -> None:
    samples = 0.5 * np.sin(np.arange(400.0)).reshape(-1, 2)
    kinds = {
        "wav": ["PCM_U8", "PCM_16", "PCM_24", "FLOAT", "ULAW", "IMA_ADPCM", "MS_ADPCM"],
        "wavex": ["PCM_16"],
        "flac": ["PCM_16", "PCM_24"],
        "ogg": ["VORBIS"],
        "aiff": ["PCM_16", "FLOAT"],
        "mp3": ["MPEG_LAYER_III"],
    }
    for kind, subtypes in kinds.items():
        for subtype in subtypes:
            path = folder("audio") / f"{subtype}.{kind}"
            soundfile.write(path, samples, 8000, subtype, format=kind)


def short_recording() -> None:
    """Far quicker to play than the saved ones, whose levels must be surveyed."""
    wall = limen.Scene([(3, -1, 0), (3, 1, 0), (3, 0, 2)], [(0, 1, 2)])
    session = limen.Engine().session(record=folder("recording") / "short.limen")
    guard, thief = limen.Agents((0, 0, 1.65), id=1), limen.Entities((5, 1, 0), id=7)
    session.perceive(guard, thief, time=0, scene=wall, tasks=limen.Tasks(1, suspicious=True))
    session.perceive(guard, thief, limen.Sounds((5, 1, 0), "footstep", id=2), time=0.1)


if __name__ == "__main__":
    levels()
    audio()
    short_recording()
    for target in ("state", "recording"):
        saved = HERE.parent / "tests" / f"saved_{target}s"
        shutil.copytree(saved, folder(target), dirs_exist_ok=True)
