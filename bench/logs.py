"""What a crowd's log costs, with each choice under `[log]`."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.timing import Row
from limen import scenario

CHOICES = {
    '`format = "parquet"`': {"format": "parquet"},
    "`reasons = false`": {"reasons": False},
    "two `agents`": {"agents": ["man 0", "man 1"]},
    '`tables = ["events"]`': {"tables": ["events"]},
}


def crowd() -> dict[str, object]:
    """200 agents in two teams walk for 10 s, in the streets between 25 houses."""
    random, streets = np.random.default_rng(0), np.arange(-60, 61, 24)
    places = random.choice(streets, (200, 4, 2)) + random.uniform(-6, 6, (200, 4, 2))
    agents = [
        {"name": f"man {n}", "team": n % 2, "position": it[0], "route": it[1:]}
        for n, it in enumerate(places)
    ]
    corners = [(x, y) for x in streets[:-1] + 8 for y in streets[:-1] + 8]
    houses = [{"low": (x, y, 0), "high": (x + 8, y + 8, 4)} for x, y in corners]
    return {"agents": agents, "blocks": houses, "duration": 10}


def cost(log: dict[str, object]) -> tuple[float, int]:
    """The processor seconds to play and save it, and the bytes of its tables."""
    with tempfile.TemporaryDirectory() as name:
        (file := Path(name, "crowd.toml")).write_text("version = 1")
        loaded, began_s = scenario.load(file, crowd() | {"log": log}), time.process_time()
        loaded.run().save(folder := Path(name, "run"))
        tables = [it for it in folder.iterdir() if it.suffix != ".html"]
        return time.process_time() - began_s, sum(it.stat().st_size for it in tables)


def run() -> Iterator[Row]:
    whole_s, whole_bytes = cost({})
    for name, log in CHOICES.items():
        taken_s, size = cost(log)
        yield Row(
            f"200 agents for 10 s, with {name}",
            f"The whole log, of {whole_bytes / 1e6:.0f} MB",
            f"{size / 1e6:.1f} MB, in {taken_s / whole_s:.0%} of the time",
        )
