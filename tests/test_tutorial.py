"""The tutorial works word for word, and what its prose says of the story is true."""

import re
import runpy
import shutil

import pytest

from tests import manual
from tests.support import ROOT, shared

PAGE = ROOT / "docs/tutorial.md"
STORY = ["heard", "noticed", "level_changed", "level_changed", "lost"]
POST, START, END = [4, 5, 0], [15, 8.5, 0], [15, 1.5, 0]


def events_in(printed):
    return re.findall(r"^ *[\d.]+ s  (\w+) .* level \d at", printed, re.MULTILINE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Where a reader has followed the page."""
    folder = tmp_path_factory.mktemp("first-guard")
    (folder / "printed.txt").write_text(manual.follow(PAGE, folder))
    return folder


@pytest.fixture(scope="module")
def script(folder):
    """The names that the reader's script defines."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return runpy.run_path("guard.py")


def test_the_guard_hears_sees_loses_and_forgets(folder):
    printed = (folder / "printed.txt").read_text()
    assert events_in(printed) == [*STORY, "forgotten", "forgotten", *STORY]


def test_the_last_step_tells_the_same_story_in_a_real_level(tmp_path):
    shutil.copy(shared("data/levels/zdm2.glb"), tmp_path)
    promise = r'`(try_level\("zdm2[^`]*)`\s+prints:\n\n```text\n(.*?)```'
    call, output = re.search(promise, PAGE.read_text(encoding="utf-8"), re.DOTALL).groups()
    manual.follow(PAGE, tmp_path, manual.Example(0, call, output))
    assert events_in(output) == STORY


def test_a_guard_who_misses_the_thief_heard_the_crash_and_looked_the_wrong_way(script):
    missed = 0
    for seed in range(50):
        ticks = script["play"](script["gallery"], script["guard"], START, END, seconds=7, seed=seed)
        if "thief" not in ticks[-1].memory.kind:
            missed += 1
            assert list(ticks[-1].memory.kind) == ["crash"]
            assert ticks[-1].memory.position[0, 0] < POST[0]
    assert missed == 50 - script["caught"] > 0


@pytest.mark.parametrize(
    ("post", "options"),
    [(POST, {}), (POST, {"up": "z", "scale": 0.01}), ([4, 5, 1.65], {"up": "z"})],
    ids=["axes", "unit", "eyes for feet"],
)
def test_the_usual_mistakes_with_a_level_are_caught(script, folder, capsys, post, options):
    script["try_level"](folder / "gallery.obj", post, START, END, **options)
    assert capsys.readouterr().out.endswith(f"No one can stand at {post}.\n")
