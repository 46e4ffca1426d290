"""Input past a limit is refused by the limit's name, within a second and a memory cap."""

import base64
import io
import zlib

import numpy as np
import pytest
import soundfile

import limen
from limen._world.blocks import block_mesh
from tests.levels import Gltf, one_triangle
from tests.service.harness import (
    PROTOCOLS,
    SMALL,
    Server,
    call,
    crowd,
    echoing_room,
    encode,
    hearing_work,
    needs_linux,
)

MEMORY_CAP_MIB = 256
LOWERED = "--limit", "file_bytes=1000000"
MAX_MESSAGE_BYTES = 8 << 20


def text(data):
    return base64.b64encode(data).decode()


def nested_instances():
    """2 ** 40 triangles in a kilobyte."""
    gltf = Gltf()
    node = gltf.node(mesh=gltf.mesh())
    for _ in range(40):
        node = gltf.node(children=[node, node])
    return {"scene": {"file": text(gltf.glb())}}


@pytest.fixture(scope="module")
def silence():
    """80 million samples, which would take 320 MB, in under 1 MB of FLAC."""
    file = io.BytesIO()
    with soundfile.SoundFile(file, "w", 48_000, 8, format="FLAC") as flac:
        for _ in range(10):
            flac.write(np.zeros((1_000_000, 8), np.int16))
    return file.getvalue()


def stating(flac, frames):
    return {"file": text(flac[:22] + frames.to_bytes(4, "big") + flac[26:])}


def scattered_samples():
    features = np.random.default_rng(0).random(2 * 130_000).round(4).tolist()
    return {"features": features, "width": 2, "vigilance": {"value": 0.9999}, "learningRate": 0.5}


def steps_in_turn(agents, sounds):
    step = {"position": {"x": 2}, "spectrum": {"preset": "footstep"}}
    return {
        "agents": [{"id": n} for n in range(agents)],
        "sounds": [step | {"id": n, "start": n} for n in range(sounds)],
    }


def fences():
    """Each runs through 125 tiles."""
    corners, triangles = block_mesh(*[((0, 4000), (n, n + 1), (0, 3)) for n in range(0, 4000, 32)])
    mesh = {"vertices": corners.ravel().tolist(), "triangles": triangles.ravel().tolist()}
    return {"scenes": [{"scene": mesh}]}


CASES = {
    "triangles": lambda _: ("LoadScene", nested_instances()),
    "file_bytes": lambda _: ("LoadScene", {"scene": {"file": text(bytes(1_000_001))}}),
    "scenes": lambda _: ("See", {"scenes": [{}] * 1025}),
    "tiles": lambda _: ("Prepare", fences()),
    "pairs": lambda _: ("See", crowd(15_000, 15_000)),
    "sounds": lambda _: ("Hear", hearing_work(1, 10_001) | {"scenes": echoing_room()["scenes"]}),
    "rows": lambda _: ("See", crowd(3000, 3000)),
    "rows by a hair": lambda _: ("See", crowd(2237, 2236)),
    "rows of a few agents": lambda _: ("See", crowd(170, 30_000)),
    "rows of sounds": lambda _: ("Hear", steps_in_turn(5001, 1000)),
    "rows explained": lambda _: ("See", crowd(3000, 3000, explain=True)),
    "categories": lambda _: (
        "Categorize",
        {"features": np.linspace(0, 1, 110_000).tolist(), "width": 1, "vigilance": {"value": 1}},
    ),
    "categories learnt slowly": lambda _: ("Categorize", scattered_samples()),
    "reflections": lambda _: (
        "Auralize",
        echoing_room(method="AURALIZE_METHOD_RAYS", rays=10**6),
    ),
    "reflections of images": lambda _: ("Auralize", echoing_room(order={"value": 500})),
    "samples": lambda flac: ("MeasureSpectrum", {"file": text(flac)}),
    "samples not stated": lambda flac: ("MeasureSpectrum", stating(flac, 0)),
    "max-message-bytes": lambda _: ("MeasureSpectrum", {"file": text(bytes(MAX_MESSAGE_BYTES))}),
}


@pytest.fixture(scope="module")
def capped():
    resource = pytest.importorskip("resource")
    flags = "--threads", 2, "--max-message-bytes", MAX_MESSAGE_BYTES, *LOWERED
    with Server(*flags, TOKIO_WORKER_THREADS="2", OPENBLAS_NUM_THREADS="1") as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_DATA, [MEMORY_CAP_MIB << 20] * 2)
        yield server


def refusal(server, protocol, method, fields):
    body = fields if isinstance(fields, bytes) else encode(protocol, method, fields)
    # The server's processor time, which other work on the machine does not stretch.
    before_s = server.processor_s()
    outcome = call(server.address, protocol, method, body)
    seconds = server.processor_s() - before_s
    print(f"{seconds:.3f} s, peak {server.memory_mib():.0f} MiB: {outcome.message}")
    assert seconds < 1
    assert call(server.address, protocol, "See", SMALL).code == "OK"
    return outcome


@needs_linux
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused_at_once(capped, silence, case, protocol):
    outcome = refusal(capped, protocol, *CASES[case](silence))
    assert outcome.code == "OUT_OF_RANGE", outcome.message
    assert f"limit `{case.split()[0]}` is" in outcome.message


@needs_linux
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_empty_rows_are_counted_before_they_are_decoded(capped, protocol):
    count = 2_000_000
    if protocol == "json":
        body = b'{"agents":[' + b"{}," * count + b"{}]}"
    else:
        body = encode(protocol, "See", {"agents": [{}]}) * count
    assert "limit `max-message-rows` is" in refusal(capped, protocol, "See", body).message


def nested(tags, rows):
    """Protobuf that has `rows` inside a field of each of these tags, from the outermost in."""
    for tag in reversed(tags):
        length = [len(rows) >> shift & 127 | 128 * (shift < 28) for shift in range(0, 35, 7)]
        rows = bytes([tag << 3 | 2, *length]) + rows
    return rows


def sealed(body):
    state = b"LIMN" + (2).to_bytes(4, "little") + body
    return text(state + zlib.crc32(state).to_bytes(4, "little"))


def empty_tracks(count):
    return nested([1, 2, 1], b"\x22\0" * count)


HOLLOW_STATES = {
    "tracks": lambda: ("Perceive", {"state": sealed(empty_tracks(2_500_000))}),
    "sounds": lambda: ("Steer", {"state": sealed(nested([2, 2], b"\x1a\0" * 2_500_000))}),
    "minds": lambda: ("Categorize", {"state": sealed(b"\x0a\0" * 2_500_000), "width": 1}),
    "in a short parent": lambda: (
        "Remember",
        {"state": sealed(b"\x0a\x01" + empty_tracks(2_500_000)[6:])},
    ),
    "merged": lambda: ("EditState", {"states": [sealed(empty_tracks(100_000))] * 25}),
}


@needs_linux
@pytest.mark.parametrize("case", HOLLOW_STATES)
def test_a_state_of_empty_rows_is_refused_before_it_is_decoded(capped, case):
    outcome = refusal(capped, "grpc", *HOLLOW_STATES[case]())
    assert outcome.code == "INVALID_ARGUMENT"
    assert "has too many empty rows" in outcome.message


def test_a_real_state_of_many_empty_minds_opens(engine):
    crowd = limen.Percepts(np.arange(250_000), 1, (0, 0, 0))
    state = engine.edit_state(engine.remember(crowd, 0).state, clear_memory=True)
    assert engine.edit_state(state) == state


@needs_linux
@pytest.mark.parametrize("form", ["{}", "file://{}", "../../../../../../../..{}"])
def test_a_file_that_a_gltf_names_is_not_opened(capped, tmp_path, form):
    gltf = one_triangle()
    (tmp_path / "level.bin").write_bytes(gltf.data)
    name = form.format(tmp_path / "level.bin")
    outcome = refusal(capped, "grpc", "LoadScene", {"scene": {"file": text(gltf.json(uri=name))}})
    assert outcome.code == "INVALID_ARGUMENT"
    assert f'names the buffer "{name}", which was not given with it' in outcome.message


def test_a_million_triangles_fit_the_default_limits(address):
    corners = np.random.default_rng(0).uniform(0, 1000, (1_000_000, 1, 3)) + np.eye(3)
    scene = limen.Scene(corners.reshape(-1, 3), np.arange(3_000_000).reshape(-1, 3))
    middle = corners[-1].mean(axis=0)
    clear = limen.connect(address).line_of_sight(
        middle + 0.01, [middle - 0.01, middle + 0.02], scene
    )
    assert clear.tolist() == [False, True]


@pytest.mark.parametrize("step", [0, 1], ids=["copies in one place", "a fence"])
def test_triangles_that_tie_are_built_within_the_timeout(address, step):
    """Found by fuzzing: the time grew with the square of their number, to an hour for these."""
    count = 400_000
    corners = np.eye(3) + np.arange(count)[:, None, None] * [step, 0, 0]
    scene = limen.Scene(corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3))
    clear = limen.connect(address).line_of_sight((0, 0, 0), [(1, 1, 1), (-1, 1, 1)], scene)
    assert clear.tolist() == [False, True]
