"""What is missing skips a test on a developer's machine, and fails it in CI."""

import pytest

from tests.support import ROOT

LACKING = """
import pytest
from tests.support import program, shared

@pytest.fixture
def level():
    return shared("no such level.glb")

def test_data_in_a_fixture(level): ...
def test_data(): shared("no such table.csv")
def test_program(): program("no such program")
def test_peer(): pytest.importorskip("no_such_peer")

@pytest.mark.skipif(False, reason="another platform")
def test_data_on_this_platform(): shared("no such table.csv")

@pytest.mark.skipif(True, reason="another platform")
def test_another_platform(): ...
"""


@pytest.mark.parametrize(
    ("ci", "outcomes"),
    [("", {"skipped": 7}), ("true", {"failed": 4, "errors": 2, "skipped": 1})],
    ids=["at a desk", "in CI"],
)
def test_only_the_platform_excuses_a_test_in_ci(pytester, monkeypatch, ci, outcomes):
    monkeypatch.setenv("CI", ci)
    monkeypatch.syspath_prepend(ROOT)
    whole_file = "import pytest; pytest.importorskip('no_such_peer')"
    pytester.makepyfile(test_lacking=LACKING, test_whole_file=whole_file)
    result = pytester.runpytest("-p", "tests.conftest", "--continue-on-collection-errors")
    result.assert_outcomes(**outcomes)
