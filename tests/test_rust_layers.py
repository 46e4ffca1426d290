"""Imports run one way inside each crate, and the lower crates stay free of the network."""

import subprocess
from collections import defaultdict

import pytest

from tests.rust_imports import Crate
from tests.support import ROOT, circle, program

# From the top down. A room may import only those after it.
ROOMS = [
    *("engine", "why", "perceive", "mind", "vision", "auralize", "hearing", "acoustics"),
    *("context", "scene", "state", "world", "formats", "geometry", "math", "runtime", "base"),
]


def upward(imports):
    def floor(module):
        return ROOMS.index(module[0]) if module else -1

    return sorted((a, b) for a, b in imports if floor(b) < floor(a))


def sibling_circle(imports):
    """Among the files and folders of any one folder. Empty where there is none."""
    siblings = defaultdict(set)
    for a, b in imports:
        depth = 1
        while a[:depth] == b[:depth]:
            depth += 1
        siblings[a[:depth]].add(b[:depth])
    return sorted({"::".join(module) for module in circle(siblings)})


def test_the_core_has_its_rooms_and_the_manual_lists_them():
    entries = {path.stem for path in (ROOT / "core/src").iterdir()}
    assert entries == {"lib", *ROOMS}
    assert len(entries) <= 20
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    listed = [line.split("`")[1] for line in page.splitlines() if line.startswith("| `")]
    assert [it.rstrip("/").removesuffix(".rs") for it in listed[: len(ROOMS)]] == ROOMS


def test_no_import_in_the_core_runs_upward():
    imports = Crate(ROOT / "core/src").imports()
    assert (("perceive", "tick"), ("vision", "view")) in imports
    assert upward(imports) == []


@pytest.mark.parametrize("crate", ["core", "proto", "host", "server", "ffi", "pybind"])
def test_no_imports_run_in_a_circle(crate):
    imports = Crate(ROOT / crate / "src").imports()
    assert imports
    assert sibling_circle(imports) == []


@pytest.mark.parametrize("crate", ["limen-core", "limen-proto", "limen-ffi"])
def test_the_lower_crates_need_no_network_by_default(crate):
    command = [program("cargo"), "tree", "--locked", "-p", crate, "-e", "normal", "--prefix=none"]
    tree = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    needed = {line.split()[0] for line in tree.splitlines()}
    assert needed & {"prost", "pyo3", "tokio", "tonic"} == {"prost"}


def imports_of(folder, **files):
    small = {
        "lib": "pub use engine::Engine;",
        "engine": "use crate::vision::{Eye, see};",
        "vision/mod": "pub use call::see;\npub use eye::Eye;",
        "vision/call": "use super::eye::Eye;",
        "vision/eye": "/// See [`crate::Engine`].",
    }
    for name, code in (small | {f"vision/{name}": it for name, it in files.items()}).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / f"{name}.rs").write_text(code)
    return Crate(folder).imports()


@pytest.mark.parametrize(
    "code",
    [
        "use crate::engine::Engine;",
        "use crate::{vision::{self, Eye as Own}, Engine};",
        "use super::super::engine::*;",
        "fn look(engine: &crate::Engine) {}",
    ],
)
def test_an_upward_import_is_found_however_it_is_written(tmp_path, code):
    assert upward(imports_of(tmp_path)) == []
    assert upward(imports_of(tmp_path, eye=code)) == [(("vision", "eye"), ("engine",))]


def test_a_circle_is_found_through_a_re_export(tmp_path):
    assert sibling_circle(imports_of(tmp_path)) == []
    assert sibling_circle(imports_of(tmp_path, eye="use super::see;")) == [
        "vision::call",
        "vision::eye",
    ]
