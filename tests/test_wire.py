"""The service as other people's clients meet it."""

import importlib
import inspect
import json
import re
import struct
import subprocess
import sys
import urllib.error
import urllib.request

import grpc
import numpy as np
import pytest
from google.protobuf import json_format
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_tools import protoc

import limen
from limen._engine.loopback import loopback_server
from tests.support import EYE, ROOT, assert_same, block_mesh, blocks, program

SCHEMA = ROOT / "proto/limen/v1/limen.proto"
WALL = ((9.4, 9.5), (-5, 5), (0, 1.5))
AGENTS = [{"id": 1, "position": {"z": 1.65}}]
SOUNDS = [{"id": 3, "position": {"x": 5, "y": 5, "z": 1.65}, "spectrum": {"preset": "shout"}}]
# Each call, and one value of its reply.
CALLS = {
    "See": (
        {"agents": AGENTS, "entities": [{"id": 2, "position": {"x": 10, "y": 2}}]},
        "sightings",
        "azimuth",
        11.31,
    ),
    "Hear": ({"agents": AGENTS, "sounds": SOUNDS}, "hearings", "level", 65.3),
    "Localize": (
        {"agents": AGENTS, "sounds": SOUNDS, "predictable": True},
        "bearings",
        "azimuth",
        45,
    ),
    "Categorize": ({"features": [0.2, 0.4, 0.3, 0.4], "width": 2}, "assignments", "match", 0.95),
    "Remember": ({"percepts": [{"agent": 1, "subject": 2}], "time": 3}, "records", "precision", 1),
}


@pytest.fixture(scope="module")
def pb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    assert (
        protoc.main(
            [
                "protoc",
                f"-I{SCHEMA.parent}",
                f"--python_out={folder}",
                f"--grpc_python_out={folder}",
                SCHEMA.name,
            ]
        )
        == 0
    )
    sys.path.append(str(folder))
    yield importlib.import_module("limen_pb2")
    sys.path.remove(str(folder))


@pytest.fixture(scope="module")
def channel(address):
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        yield channel


@pytest.fixture(scope="module")
def stub(pb, channel):
    return importlib.import_module("limen_pb2_grpc").PerceptionStub(channel)


def message(pb, method, fields):
    return json_format.ParseDict(fields, getattr(pb, f"{method}Request")())


def post(address, path, body, content_type="application/json"):
    request = urllib.request.Request(
        f"http://{address}{path}", body, {"content-type": content_type}
    )
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


@pytest.mark.parametrize("method", CALLS)
@pytest.mark.parametrize("client", ["grpcio", "grpcurl", "grpc-web", "json"])
def test_each_client_completes_each_call(pb, stub, address, client, method):
    fields, table, column, expected = CALLS[method]
    request = message(pb, method, fields)
    if client == "grpcio":
        reply = json_format.MessageToDict(getattr(stub, method)(request))
    elif client == "grpcurl":
        command = [
            program("grpcurl"),
            "-plaintext",
            "-d",
            json.dumps(fields),
            address,
            f"limen.v1.Perception/{method}",
        ]
        reply = json.loads(subprocess.check_output(command))
    elif client == "grpc-web":
        framed = struct.pack(">BI", 0, request.ByteSize()) + request.SerializeToString()
        _, body = post(
            address, f"/limen.v1.Perception/{method}", framed, "application/grpc-web+proto"
        )
        length = struct.unpack(">I", body[1:5])[0]
        reply = json_format.MessageToDict(
            getattr(pb, f"{method}Response").FromString(body[5 : 5 + length])
        )
    else:
        reply = json.loads(post(address, f"/v1/{method.lower()}", json.dumps(fields).encode())[1])
    assert reply[table][-1][column] == pytest.approx(
        expected, abs=0.1 if method == "Hear" else 0.01
    )


def test_health_is_served(channel):
    for service in ("", "limen.v1.Perception"):
        reply = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(service=service)
        )
        assert reply.status == reply.SERVING


def touch_every_sub_message(message):
    for field in message.DESCRIPTOR.fields:
        if field.message_type:
            for inner in (
                getattr(message, field.name)
                if field.is_repeated
                else [getattr(message, field.name)]
            ):
                inner.SetInParent()
                touch_every_sub_message(inner)


@pytest.mark.parametrize("method", CALLS)
@pytest.mark.parametrize("frame", range(5))
def test_sub_messages_that_are_present_and_zeroed_mean_the_defaults(pb, stub, method, frame):
    plain = message(pb, method, CALLS[method][0])
    if method != "Categorize":
        plain.frame = frame
    if method in ("See", "Hear", "Localize"):
        plain.explain = True
        plain.scenes.add(digest=stub.LoadScene(pb.LoadSceneRequest(frame=frame)).digest)
        plain.environment.boxes.add(center=pb.Xyz(x=3, y=3, z=1.5))
        plain.environment.volumes.add(center=pb.Xyz(x=5, y=1, z=1.3))
    zeroed = type(plain).FromString(plain.SerializeToString())
    touch_every_sub_message(zeroed)
    assert zeroed.ByteSize() > plain.ByteSize()
    assert getattr(stub, method)(zeroed) == getattr(stub, method)(plain)


def test_the_wires_defaults_are_pythons(pb, stub, engine):
    seen = stub.See(message(pb, "See", CALLS["See"][0])).sightings[0]
    assert (
        seen.visibility == engine.see(limen.Agents(EYE), limen.Entities((10, 2, 0))).visibility[0]
    )
    heard = stub.Hear(message(pb, "Hear", CALLS["Hear"][0])).hearings[0]
    assert (
        heard.margin
        == engine.hear(limen.Agents(EYE), limen.Sounds((5, 5, 1.65), "shout")).margin[0]
    )


BASE = {
    limen.Agents: {"position": EYE, "id": 0},
    limen.Entities: {"position": [(30, 0, 0), (0.4, 0, 0)], "kind": "x"},
    limen.Sounds: {"position": (30, 0, 1), "spectrum": 40, "emitter": 0},
    limen.Material: {},
    limen.Boxes: {"center": (10, 0, 1), "size": (1, 0.1, 9)},
    limen.Volumes: {"center": (20, 0, 1.3)},
    limen.Environment: {},
    limen.Percepts: {"agent": 0, "subject": 9, "position": EYE},
}


@pytest.mark.parametrize(
    ("kind", "field"),
    [(kind, name) for kind in BASE for name in inspect.signature(kind).parameters],
)
def test_an_explicit_zero_means_the_same_in_process_and_over_grpc(engine, address, kind, field):
    def outcome(engine, zero):
        def make(it, **more):
            return it(**BASE[it] | more | ({field: zero} if it is kind else {}))

        try:
            boxes = make(limen.Boxes, material=make(limen.Material))
            environment = make(limen.Environment, boxes=boxes, volumes=make(limen.Volumes))
            options = {"environment": environment, "explain": True}
            agents, sounds = make(limen.Agents), make(limen.Sounds)
            seen, placed = (
                engine.see(agents, make(limen.Entities), **options),
                engine.localize(agents, sounds, **options),
            )
            return pickled(
                seen,
                placed,
                engine.hear(agents, sounds, **options),
                engine.remember(make(limen.Percepts), 0),
            )
        except limen.InvalidInput as error:
            return str(error)

    def pickled(*tables):
        return [table[name].tolist() for table in tables for name in table.columns]

    for zero in (0, (0, 0, 0)):
        assert outcome(limen.connect(address), zero) == outcome(engine, zero)


def test_zero_vigilance_crosses_the_wire(address):
    assert list(limen.connect(address).categorize([[0], [1]], vigilance=0).category) == [0, 0]


def test_a_replica_names_the_scenes_that_it_lacks(pb, stub):
    vertices, triangles = block_mesh(WALL, ((0, 1), (70, 71), (0, 1)))
    source = pb.SceneSource(vertices=vertices.ravel(), triangles=triangles.ravel())
    digest = limen.Engine().load_scene(limen.Scene(vertices, triangles, material=limen.Material()))
    request = message(pb, "See", CALLS["See"][0] | {"scenes": [{"digest": digest}]})
    with pytest.raises(grpc.RpcError) as refusal:
        stub.See(request)
    assert (refusal.value.code(), refusal.value.details()) == (
        grpc.StatusCode.NOT_FOUND,
        f"unknown scenes: {digest}",
    )
    assert stub.LoadScene(pb.LoadSceneRequest(scene=source)).digest == digest
    by_digest = stub.See(request)
    assert by_digest.sightings[0].exposure == pytest.approx(0.17, abs=0.06)
    request.scenes[0].CopyFrom(pb.PlacedScene(scene=source))
    assert stub.See(request) == by_digest


def test_a_scene_that_the_server_cannot_keep_goes_inline(engine):
    question = limen.Agents(EYE), limen.Entities((10, 0, 0)), blocks(WALL)
    with loopback_server("--limit", "cache_bytes=0") as forgetful:
        assert_same(limen.connect(forgetful).see(*question), engine.see(*question))


def test_large_messages_pass_until_the_size_limit(address):
    points = np.zeros((200_000, 3))
    assert limen.connect(address).line_of_sight(points, points).all()
    with loopback_server("--max-message-bytes", "1000", "--limit", "pairs=1") as strict:
        with pytest.raises(limen.LimitExceeded, match="1000"):
            limen.connect(strict).line_of_sight(points[:99], points[:99])
        with pytest.raises(limen.LimitExceeded, match="limit `pairs`"):
            limen.connect(strict).line_of_sight(points[:2], points[:2])
        assert post(strict, "/v1/see", b" " * 2000)[0] == 413
    with pytest.raises(limen.Unavailable, match=strict):
        limen.connect(strict).line_of_sight(EYE, EYE)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"frame": 9}, "frame: unknown value 9"),
        ({"agents": [{}, {"sex": 7}]}, "agents[1].sex: unknown value 7"),
        ({"agents": [{"position": {"x": "NaN"}}]}, "agents[0].position: must be a finite"),
        ({"scenes": [{"scene": {"vertices": [1, 2]}}]}, "scenes[0].scene.vertices: has 2 values"),
        ({"scenes": [{"digest": "level.glb"}]}, "scenes[0].digest: must be"),
    ],
)
def test_bad_requests_are_invalid_arguments(pb, stub, fields, cause):
    with pytest.raises(grpc.RpcError, match=re.escape(cause)) as refusal:
        stub.See(message(pb, "See", fields))
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/see", b'{"agnets": []}', 400, "agnets"),
        ("/v1/see", b"{", 400, "EOF"),
        ("/v1/smell", b"{}", 404, "/v1/see"),
    ],
)
def test_json_errors_have_a_status_and_a_message(address, path, body, status, cause):
    code, reply = post(address, path, body)
    assert code == status
    assert cause in json.loads(reply)["message"]


def test_the_schema_suits_engine_code_generators(pb):
    text = SCHEMA.read_text()
    code = re.sub("//.*", "", text)
    assert not re.search(r"\b(import|optional|oneof|map|Any)\b", code)
    assert not re.search(
        r"\b(Vector3|Quaternion|Transform|Mesh|Material|Scene|Ray|Object|Agent|near|far|min|max|check|ERROR|OPAQUE)\b",
        code,
    )
    for declared in pb.DESCRIPTOR.message_types_by_name.values():
        for used in filter(None, (field.message_type for field in declared.fields)):
            assert code.index(f"message {used.name} ") < code.index(f"message {declared.name} ")
    lines = text.splitlines()
    for number, line in enumerate(lines):
        if re.search(r"= \d+;", line):
            assert lines[number - 1].strip().startswith("//"), line
