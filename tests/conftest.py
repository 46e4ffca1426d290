import pytest

import limen
from limen._engine.loopback import loopback_server

pytest_plugins = ["pytester", "tests.no_skips_in_ci"]


@pytest.fixture(scope="session")
def engine():
    return limen.Engine()


@pytest.fixture(scope="session")
def address():
    with loopback_server() as listening_on:
        yield listening_on


@pytest.fixture
def load(tmp_path):
    """Makes a scene of a level file's bytes."""

    def load(contents, name="level.glb", **options):
        (tmp_path / name).write_bytes(contents)
        return limen.Scene.load(tmp_path / name, **options)

    return load


@pytest.fixture
def record_property(record_property):
    """As text, since NumPy's numbers cannot pass between pytest-xdist's processes."""
    return lambda name, value: record_property(name, str(value))
