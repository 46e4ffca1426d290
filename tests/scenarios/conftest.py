import pytest

from limen import scenario
from tests.scenarios.browser import Replay, chromium
from tests.scenarios.stage import written


@pytest.fixture(scope="package")
def driver(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


class Show:
    """Plays a scenario, keeps it as `run`, and opens its replay."""

    def __init__(self, driver, folder):
        self._driver, self._folder = driver, folder

    def __call__(self, body, duration=3.5, overrides=None):
        return self.named(written(self._folder, body, duration), overrides)

    def named(self, path, overrides=None):
        self.run = scenario.load(path, overrides).run()
        self.run.save(self._folder / "run")
        return self.saved(self._folder / "run")

    def saved(self, folder):
        # Away from the log, since it must need nothing else.
        return Replay(self._driver, (folder / "replay.html").replace(self._folder / "alone.html"))


@pytest.fixture
def show(driver, tmp_path):
    yield Show(driver, tmp_path)
    driver.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert driver.get_log("browser") == []
