"""Each engine's client plays one story against a real server, in that engine's axes.

A guard faces a wall with a thief behind it. A second cell is prepared. After 30 ticks it streams
in, and the thief steps out and shouts. Once the client has met a failure the thief steps back, and
is lost.
"""

import os
import random
import re
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.clients.programs import DOTNET
from tests.service.harness import PATIENCE_S, SCHEMA, Server, needs_linux, running, schema
from tests.support import ROOT, program

HERE = Path(__file__).parent
TOKEN = "the-games-token"


def build(*command):
    ended = subprocess.run(command, capture_output=True, text=True, env=os.environ | DOTNET)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended.stdout


@pytest.fixture(scope="module")
def unity(tmp_path_factory):
    dotnet, folder = program("dotnet"), tmp_path_factory.mktemp("csharp")
    places = "--artifacts-path", folder, "--output", folder / "out"
    build(dotnet, "build", HERE / "csharp", "--disable-build-servers", *places)
    return [dotnet, folder / "out/Outage.dll"]


@pytest.fixture(scope="module")
def unreal(tmp_path_factory):
    plugin, folder = program("grpc_cpp_plugin"), tmp_path_factory.mktemp("cpp")
    outputs = f"--cpp_out={folder}", f"--grpc_out={folder}", f"--plugin=protoc-gen-grpc={plugin}"
    build(program("protoc"), f"-I{SCHEMA.parent}", *outputs, SCHEMA.name)
    libraries = build(program("pkg-config"), "--cflags", "--libs", "grpc++", "protobuf").split()
    flags = "-std=c++17", "-fno-exceptions", "-Wall", "-Werror", f"-I{ROOT}/clients/unreal"
    source = HERE / "outage.cpp"
    build(program("g++"), *flags, "-isystem", folder, source, "-o", folder / "story", *libraries)
    return [folder / "story"]


@pytest.fixture(scope="module")
def godot3(tmp_path_factory):
    project = shutil.copytree(ROOT / "clients/godot3", tmp_path_factory.mktemp("godot") / "project")
    shutil.copy(HERE / "outage.gd", project)
    return ["stdbuf", "-oL", program("godot3-server"), "--path", project, "--script", "outage.gd"]


def for_godot_4(folder, *settings):
    project = shutil.copytree(ROOT / "clients/godot", folder / "project")
    script = (HERE / "outage.gd").read_text()
    for old, new in (
        (r"\.instance\(", ".instantiate("),
        ("target_fps", "max_fps"),
        ("_idle", "_process"),
        (r'self, "(\w+)"(, \[\])?', r"\1"),
        ("(?=\troot.add_child)", "".join(f"\tlimen.{it}\n" for it in settings)),
    ):
        script = re.sub(old, new, script)
    (project / "outage.gd").write_text(script)
    return [program("godot"), "--headless", "--path", project, "--script", "outage.gd", "--"]


@pytest.fixture
def godot4(tmp_path):
    return for_godot_4(tmp_path)


@pytest.fixture
def godot4_without_threads(tmp_path):
    return for_godot_4(tmp_path, "use_threads = false")


@pytest.fixture(params=["unity", "unreal", "godot3", "godot4", "godot4_without_threads"])
def command(request):
    return request.getfixturevalue(request.param)


@contextmanager
def playing(command, address, token, home):
    """Gives a function that reads the game's lines up to one that starts as given."""
    variables = DOTNET | {"LIMEN_TOKEN": token, "STORY_ADDRESS": address, "HOME": home}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    options["start_new_session"] = True
    with running(
        [*command, address], env={"PATH": os.environ["PATH"]} | variables, **options
    ) as game:
        watchdog = threading.Timer(PATIENCE_S, game.kill)
        watchdog.start()

        def until(*wanted):
            lines = []
            while not all(any(line.startswith(it) for line in lines) for it in wanted):
                lines.append(game.stdout.readline())
                assert lines[-1], f"the game ended before {wanted}: {''.join(lines)}"
            assert not [line for line in lines if "SCRIPT ERROR" in line]
            return "".join(lines)

        try:
            yield until
            assert game.wait() == 0
        finally:
            watchdog.cancel()


@needs_linux
def test_the_story_survives_a_stall_and_a_restart(command, tmp_path):
    with (
        Server(LIMEN_TOKEN=TOKEN) as server,
        playing(command, server.address, TOKEN, tmp_path) as until,
    ):
        story = until("prepared", "steps out", "noticed 2", "heard 3")
        assert "noticed" not in story.partition("steps out")[0]
        assert "\nfailed" not in f"\n{story}"
        assert server.metric("calls_total", call="Prepare", code="OK") == 1
        assert server.metric("calls_total", call="LoadScene") == 2
        assert server.metric("calls_total", code="NOT_FOUND") == 0

        server.process.send_signal(signal.SIGSTOP)
        assert "failed" not in until("still running") + until("still running")
        server.kill()
        until("failed")
        server.start()
        # Only a guard who still knows of the thief can lose him, and only behind a wall.
        assert "noticed" not in until("lost 2")
        assert server.metric("calls_total", code="NOT_FOUND") == 1


def test_a_wrong_token_is_reported_in_the_servers_words(command, tmp_path):
    with (
        Server(LIMEN_TOKEN=TOKEN) as server,
        playing(command, server.address, "x", tmp_path) as until,
    ):
        assert "the bearer token is not one of this server's" in until("failed")


def fill(message, luck):
    for field in message.DESCRIPTOR.fields:
        held = getattr(message, field.name)
        values = {
            field.TYPE_DOUBLE: [-1.5e300, 0.1],
            field.TYPE_FLOAT: [-1.5, 2.0**100],
            field.TYPE_INT32: [-(2**31), 300],
            field.TYPE_INT64: [-(2**63), 2**63 - 1, 1],
            field.TYPE_UINT32: [2**32 - 1, 128],
            field.TYPE_UINT64: [2**64 - 1, 127],
            field.TYPE_BOOL: [True],
            field.TYPE_ENUM: [1, 2, 200],
            field.TYPE_STRING: ["é门🚪", "x" * 200],
            field.TYPE_BYTES: [b"\0\xff", bytes(20_000)],
        }.get(field.type)
        if values is None:
            for inner in [held.add(), held.add()] if field.is_repeated else [held]:
                fill(inner, luck)
        elif field.is_repeated:
            held.extend([type(values[0])(), *luck.choices(values, k=20)])
        else:
            setattr(message, field.name, luck.choice(values))
    return message


def test_csharp_reads_and_writes_every_field_as_protobuf_does(unity):
    names = list(schema().DESCRIPTOR.message_types_by_name)
    sent = [fill(getattr(schema(), name)(), random.Random(name)) for name in names]
    # Field 1000 of a later release, in each wire type.
    unknown = "c03e01" + "c13e" + "00" * 8 + "c23e0100" + "c53e00000000"
    lines = [
        f"{n} {unknown}{it.SerializeToString().hex()}\n" for n, it in zip(names, sent, strict=True)
    ]
    options = {"input": "".join(lines), "text": True, "env": os.environ | DOTNET}
    echoed = subprocess.check_output([*unity, "echo"], **options).splitlines()
    for message, line in zip(sent, echoed, strict=True):
        assert type(message).FromString(bytes.fromhex(line)) == message
