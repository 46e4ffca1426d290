"""Servers on loopback that a test can watch and kill, and plain clients of each protocol."""

import functools
import http.client
import importlib
import json
import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import grpc
import numpy as np
import pytest
from google.protobuf import json_format
from grpc_tools import protoc

from limen._world.blocks import block_mesh
from tests.support import ROOT, program

SCHEMA = ROOT / "proto/limen/v1/limen.proto"
PROXY_FILES = ROOT / "deploy/chart/files"
PROTOCOLS = ["grpc", "grpc-web", "json"]
CODES = {code.value[0]: code.name for code in grpc.StatusCode}
PATIENCE_S = 60

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@functools.cache
def schema():
    """The module that protoc makes of the schema."""
    with tempfile.TemporaryDirectory() as folder:
        assert protoc.main(["", f"-I{SCHEMA.parent}", f"--python_out={folder}", SCHEMA.name]) == 0
        sys.path.append(folder)
        try:
            return importlib.import_module("limen_pb2")
        finally:
            sys.path.remove(folder)


def methods():
    return schema().DESCRIPTOR.services_by_name["Perception"].methods_by_name


def eventually(condition, what):
    deadline = time.monotonic() + PATIENCE_S
    while not (outcome := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.01)
    return outcome


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def channel(address, *options):
    own = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
    return grpc.insecure_channel(address, [*own, ("grpc.max_receive_message_length", -1), *options])


def fetch(address, method, path, body=None, headers=None, tls=None):
    """One HTTP/1.1 exchange: the response, and its body."""
    if tls:
        connection = http.client.HTTPSConnection(address, timeout=PATIENCE_S, context=tls)
    else:
        connection = http.client.HTTPConnection(address, timeout=PATIENCE_S)
    try:
        connection.request(method, path, body, headers or {})
        response = connection.getresponse()
        return response, response.read()
    finally:
        connection.close()


class Outcome(NamedTuple):
    code: str
    message: str
    reply: bytes


def encode(protocol, method, fields):
    if protocol == "json":
        return json.dumps(fields).encode()
    request = getattr(schema(), methods()[method].input_type.name)()
    return json_format.ParseDict(fields, request).SerializeToString()


def call(address, protocol, method, request, headers=None, tls=None):
    """`request` is a dict in the JSON mapping, or bytes that are already encoded."""
    body = request if isinstance(request, bytes) else encode(protocol, method, request)
    path, headers = f"/limen.v1.Perception/{method}", headers or {}
    if protocol == "json":
        path = "/v1/" + re.sub("(?<=.)([A-Z])", r"_\1", method).lower()
        response, reply = fetch(address, "POST", path, body, headers, tls)
        if response.status == 200:
            return Outcome("OK", "", reply)
        return Outcome(CODES[json.loads(reply)["code"]], json.loads(reply)["message"], b"")
    if protocol == "grpc-web":
        headers = headers | {"content-type": "application/grpc-web+proto"}
        framed = struct.pack(">BI", 0, len(body)) + body
        response, reply = fetch(address, "POST", path, framed, headers, tls)
        code = CODES[int(response.getheader("grpc-status", 0))]
        return Outcome(code, unquote(response.getheader("grpc-message", "")), reply)
    with channel(address) as opened:
        try:
            metadata = list(headers.items())
            return Outcome("OK", "", opened.unary_unary(path)(body, PATIENCE_S, metadata))
        except grpc.RpcError as error:
            return Outcome(error.code().name, error.details(), b"")


class Server:
    """`limen serve` on a free loopback port, which it keeps over restarts."""

    def __init__(self, *flags, tls=None, **variables):
        self.flags, self.tls, self.address = [str(flag) for flag in flags], tls, "127.0.0.1:0"
        withheld = ("LIMEN_", "OTEL_")
        inherited = {name: it for name, it in os.environ.items() if not name.startswith(withheld)}
        self.environment = inherited | variables
        descriptor, self._log = tempfile.mkstemp(".log")
        os.close(descriptor)

    def start(self):
        command = [sys.executable, "-m", "limen", "serve", "--listen", self.address, *self.flags]
        with open(self._log, "a") as log:
            self.process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, text=True, env=self.environment
            )
        with self.process.stdout as output:
            announcement = output.readline()
        assert announcement.startswith("listening on "), self.log
        self.address = announcement.split()[-1]
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_):
        self.kill()
        os.remove(self._log)

    @property
    def log(self):
        return Path(self._log).read_text()

    def metric(self, name, **labels):
        """The sum over the series that have these labels."""
        page = fetch(self.address, "GET", "/metrics", tls=self.tls)[1].decode()
        series = re.findall(rf"^limen_{name}(\{{.*\}})? (\S+)$", page, re.MULTILINE)
        wanted = [f'{label}="{value}"' for label, value in labels.items()]
        return sum(float(value) for given, value in series if all(it in given for it in wanted))

    def memory_mib(self, kind="VmHWM"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{kind}:\s+(\d+)", status)[1]) / 1024

    def processor_s(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def certificate(folder, name, issuer=None):
    """The paths of a new certificate for 127.0.0.1 and its key. Without an issuer it is one."""
    paths = folder / f"{name}.crt", folder / f"{name}.key"
    command = [program("openssl"), "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={name}"]
    command += ["-newkey", "rsa:2048", "-out", paths[0], "-keyout", paths[1]]
    if issuer:
        command += ["-CA", issuer[0], "-CAkey", issuer[1], "-addext", "basicConstraints=CA:false"]
        command += ["-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"]
    else:
        command += ["-addext", "keyUsage=critical,keyCertSign"]
    subprocess.run(command, check=True, capture_output=True)
    return paths


def echoing_room(**options):
    """A request of Auralize: two ends in a hard room with a pillar."""
    vertices, triangles = block_mesh(((0, 5), (0, 4), (0, 3)), ((2, 2.5), (3, 3.5), (0.1, 2.9)))
    mesh = {"vertices": vertices.ravel().tolist(), "triangles": triangles.ravel().tolist()}
    return {
        "scenes": [{"scene": mesh}],
        "source": {"position": {"x": 1, "y": 1, "z": 1}},
        "listener": {"position": {"x": 4, "y": 2, "z": 1.5}},
    } | options


def hearing_work(agents, sounds):
    """A Hear request that takes time in proportion to its pairs, and has a short reply."""
    places = np.random.default_rng(0).uniform(-50, 50, (agents + sounds, 2)).tolist()
    rows = [{"id": n, "position": {"x": x, "y": y}} for n, (x, y) in enumerate(places)]
    return {
        "agents": rows[:agents],
        "sounds": [row | {"spectrum": {"level": {"value": 60}}} for row in rows[agents:]],
        "environment": {"ambient": {"level": {"value": 90}}},
    }


def crowd(agents, entities, **more):
    return {
        "agents": [{"id": n} for n in range(agents)],
        "entities": [{"id": n, "position": {"x": 3}} for n in range(entities)],
    } | more


SMALL = {"agents": [{"position": {"z": 1.65}}], "entities": [{"position": {"x": 10}}]}
# Minutes of work.
ENDLESS = hearing_work(20_000, 5_000)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def stalled_uploads(server, size):
    """Two requests hold all but a byte of `size` each."""
    stalled = [http.client.HTTPConnection(server.address) for _ in range(2)]
    for connection in stalled:
        connection.request("POST", "/v1/see", bytes(size - 1), {"content-length": size})
    eventually(lambda: server.metric("request_bytes") == 2 * (size - 1), "the uploads")
    yield
    for connection in stalled:
        connection.close()
    eventually(lambda: server.metric("request_bytes") == 0, "the budget")


def healthy(address, path="/healthz", **options):
    try:
        return fetch(address, "GET", path, **options)[0].status == 200
    except OSError:
        return False


@contextmanager
def haproxy(replicas, tls=None, **variables):
    """The address of the shipped configuration, in front of these servers."""
    address = f"127.0.0.1:{free_port()}"
    with tempfile.NamedTemporaryFile("w", suffix=".cfg") as backend:
        print("backend replicas", file=backend)
        for n, replica in enumerate(replicas):
            print(f"    server replica{n} {replica.address}", file=backend, flush=True)
        command = [program("haproxy"), "-f", PROXY_FILES / "haproxy.cfg", "-f", backend.name]
        with running(command, env=os.environ | variables | {"LIMEN_PROXY_LISTEN": address}):
            eventually(lambda: healthy(address, tls=tls), "HAProxy")
            yield address
