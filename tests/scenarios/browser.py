"""Headless Chromium, on a replay."""

import os
from contextlib import contextmanager

import numpy as np
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from tests.support import program

_FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking "
    "disable-component-update disable-sync disable-dev-shm-usage window-size=1200,800"
)

_COLOURS = {
    "wall": (195, 204, 217),
    "blocked": (255, 93, 115),
    "seen": (95, 220, 154),
    "uneasy": (242, 217, 78),
    "sound": (255, 169, 77),
}


def has_colour(pixels, name):
    """Whether any is close to one of the page's colours."""
    return bool((np.abs(pixels - (*_COLOURS[name], 255)).max(axis=1) < 40).any())


@contextmanager
def chromium(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in (*_FLAGS.split(), f"user-data-dir={profile}"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


class Replay:
    def __init__(self, driver, path):
        self.driver = driver
        driver.get(path.as_uri())
        WebDriverWait(driver, 60, 0.02).until(lambda _: self.run("return 'replay' in globalThis"))

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def __getitem__(self, id):
        return self.driver.find_element(By.ID, id)

    def text(self, id):
        return self[id].get_attribute("textContent")

    def choose(self, id, option):
        Select(self[id]).select_by_visible_text(option)

    def seek(self, tick):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        self.driver.execute_script(script, self["time"], tick)

    def go_to(self, time_s):
        self.seek(self.run("return replay.times.findIndex((it) => it >= arguments[0])", time_s))

    def rows(self, id):
        """The name and the note of each row of one of the lists."""
        script = "return [...arguments[0].querySelectorAll('span')].map((it) => it.textContent)"
        cells = self.run(script, self[id])
        return list(zip(cells[::2], cells[1::2], strict=True))

    def listed(self, id):
        return dict(self.rows(id))

    def row(self, id, name, note=""):
        """The button of the first row with this name, whose note starts like this."""
        index = next(
            n for n, it in enumerate(self.rows(id)) if it[0] == name and it[1].startswith(note)
        )
        return self[id].find_elements(By.TAG_NAME, "button")[index]

    def labels(self):
        """On the map."""
        return self.run(
            "return [...arguments[0].children].map((it) => it.textContent)", self["marks"]
        )

    def label(self, text):
        return self["marks"].find_elements(By.TAG_NAME, "button")[self.labels().index(text)]

    def why(self, text):
        self.label(text).click()
        return self.text("why")

    def colours(self, id, x, y, reach=0):
        """Of the pixels of a canvas within `reach` of one, as rows of RGBA."""
        script = """
        const [canvas, x, y, reach] = arguments, side = 2 * reach + 1;
        const copy = new OffscreenCanvas(side, side).getContext("2d");
        copy.drawImage(canvas, reach - Math.floor(x), reach - Math.floor(y));
        return [...copy.getImageData(0, 0, side, side).data];
        """
        return np.reshape(self.run(script, self[id], x, y, reach), (-1, 4))

    def on_screen(self, x, y):
        return self.run("return replay.onScreen(...arguments)", float(x), float(y))

    def colours_at(self, x, y, reach=0):
        """Round a point of the level, as the map has it now."""
        return self.colours("map", *self.on_screen(x, y), reach)

    def click_at(self, id, x, y):
        size = self[id].size
        offset = round(x - size["width"] / 2), round(y - size["height"] / 2)
        ActionChains(self.driver, 0).move_to_element_with_offset(
            self[id], *offset
        ).click().perform()

    def press(self, *keys):
        ActionChains(self.driver, 0).send_keys(*keys).perform()

    def resize(self, width, height):
        """Headless Chromium's window cannot be made as narrow as a phone, but its page can."""
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )
