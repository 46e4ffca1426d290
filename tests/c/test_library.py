"""The C library, from C."""

import base64
import ctypes
import json
import re
import subprocess

import pytest

import limen
from tests.perceive.story import Story
from tests.service.harness import SMALL
from tests.support import ROOT, c_library, program
from tests.test_recordings import replay

SUPPRESSIONS = ROOT / "tests/c/valgrind.supp"
VALGRIND = ("--quiet", "--error-exitcode=9", "--leak-check=full", f"--suppressions={SUPPRESSIONS}")


class Bytes(ctypes.Structure):
    _fields_ = (("data", ctypes.c_char_p), ("size", ctypes.c_size_t))


def build(source, folder, *more):
    flags = ("-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'ffi'}")
    command = [program("cc"), *flags, ROOT / source, *more, "-lm", "-o", folder / "program"]
    subprocess.run(command, check=True)
    return folder / "program"


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


@pytest.fixture(scope="module")
def guard(tmp_path_factory):
    return build("examples/c/guard.c", tmp_path_factory.mktemp("guard"), c_library("a"))


def story(engine):
    """That of the example."""
    wall = limen.Scene(
        [(8, -3, 0), (8, 3, 0), (8, 3, 3), (8, -3, 3)], [(0, 1, 2), (0, 2, 3)], "wood"
    )
    bottle = limen.Sounds(
        (11, 0, 0),
        limen.Spectrum.impact("glass", "concrete", speed=6),
        id=20,
        kind="bottle",
        start=1,
    )

    def thief(time):
        y = max(time - 2 if time < 10 else 18 - time, 0)
        return limen.Entities((12, y, 0), id=7, kind="thief", priority=1)

    return Story(
        engine, 40, 10, scene=wall, entities=thief,
        sounds=lambda time: bottle if time == 1 else None,
        tasks=limen.Tasks(1, suspicious=True, notice_curve=[(2, 0.3), (12, 1.5)]),
    )  # fmt: skip


def test_the_example_prints_the_events_of_a_server_and_is_clean_under_valgrind(guard, address):
    *events, why = output(program("valgrind"), *VALGRIND, guard).splitlines()
    served = story(limen.connect(address))
    rows = served.events("time", "kind", "subject")
    assert events == [f"{time:6.2f} s  {kind.upper()} {subject}" for time, kind, subject in rows]
    assert {"heard", "suspicious", "noticed", "alerted", "lost", "calmed"} <= set(served.events())
    assert json.loads(why) == {"text": served.session.why(1, 7)}


def test_a_session_records_and_its_state_goes_on_elsewhere(engine, tmp_path):
    library, handles = ctypes.CDLL(c_library()), (ctypes.c_void_p(), ctypes.c_void_p())
    options = json.dumps({"record": str(tmp_path / "run.limen")}).encode()
    assert library.limen_engine_new(None, ctypes.byref(handles[0]), None) == 0
    assert library.limen_session_new(handles[0], options, ctypes.byref(handles[1]), None) == 0

    def call(name, request):
        text, reply = json.dumps(request).encode(), Bytes()
        size, out = ctypes.c_size_t(len(text)), ctypes.byref(reply)
        assert library.limen_session_call(handles[1], name.encode(), 1, text, size, out) == 0
        fields = json.loads(reply.data)
        library.limen_bytes_free(out)
        return fields

    floor = {"vertices": [0, 0, 0, 9, 0, 0, 0, 9, 0], "triangles": [0, 1, 2]}
    scenes = [{"digest": call("load_scene", {"scene": floor})["digest"]}]
    for n in range(5):
        assert not call("perceive", SMALL | {"time": n / 10, "scenes": scenes})["state"]
    state = base64.b64decode(call("state", {})["state"])
    library.limen_session_free(handles[1])
    library.limen_engine_free(handles[0])

    assert list(engine.remember(None, 0.4, state).subject) == [0]
    ticks, problem = replay(tmp_path / "run.limen")
    assert ([it["differs"] for it in ticks], problem) == ([False] * 5, None)


def test_misuse_is_refused_and_is_clean_under_valgrind(tmp_path):
    misuse = build("tests/c/misuse.c", tmp_path, c_library())
    assert output(program("valgrind"), *VALGRIND, misuse).strip() == limen.__version__


def test_the_library_exports_what_its_header_declares_and_nothing_else():
    declared = re.findall(r"^\w.*\b(limen_\w+)\(", (ROOT / "ffi/limen.h").read_text(), re.MULTILINE)
    symbols = output(program("nm"), "--dynamic", "--defined-only", "--just-symbols", c_library())
    assert sorted(symbols.split()) == sorted(declared)
