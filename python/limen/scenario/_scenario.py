"""The public face of a scenario. Loading, playing and reporting each have their own package."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import limen
from limen._base.errors import InvalidInput
from limen._base.files import PathLike
from limen._engine.ground import Ground
from limen.scenario._load.definition import Definition, check_seed, read_definition
from limen.scenario._load.document import Document
from limen.scenario._play.log import Columns
from limen.scenario._play.loop import play
from limen.scenario._play.world import World
from limen.scenario._report.folder import save
from limen.scenario._report.summary import summarize

_SHIPPED = Path(__file__).with_name("shipped")
SHIPPED: tuple[str, ...] = tuple(sorted(it.stem for it in _SHIPPED.glob("*.toml")))
"""The names of the scenarios that come with Limen."""


def load(path: PathLike, overrides: Mapping[str, object] | None = None) -> Scenario:
    """Reads and checks a scenario, with all the files that it names.

    Args:
        path: A TOML file, or one of `SHIPPED`.
        overrides: Values in place of the file's, such as {"duration": 60, "agents.guard.age": 65}.
            The name * stands for every row, and None removes a key or a row. A `Scene` may stand
            for the level, and a `Spectrum` for a spectrum.
    """
    file = Path(os.path.expanduser(path))
    if os.fspath(path) in SHIPPED and not file.is_file():
        file = _SHIPPED / f"{file}.toml"
    elif not (file.suffix or file.exists()):
        raise InvalidInput(f"{file}: is neither a file nor one of {', '.join(SHIPPED)}")
    return Scenario(Document(file, overrides or {}))


class Scenario:
    """What `load` returns. It can be run any number of times.

    Attributes:
        name: Its title.
        duration: In seconds.
        scenes: Its level, as the `scene` of any call.
    """

    def __init__(self, document: Document) -> None:
        self._loaded = read_definition(document)
        self.name: str = self._loaded.name
        self.duration: float = self._loaded.duration_s
        self.scenes: list[limen.Scene] = self._loaded.scenes

    @property
    def _definition(self) -> Definition:
        """With the public attributes as they are now, since a caller may have set them."""
        ground = self._loaded.ground
        if self.scenes != ground.scenes:
            listed = self.scenes if isinstance(self.scenes, list | tuple) else [self.scenes]
            unplaced = [it for it in listed if isinstance(it, limen.Scene)]
            ground = Ground(ground.engine, unplaced, ground.floor)
        return replace(
            self._loaded,
            name=self.name,
            duration_s=self.duration,
            scenes=self.scenes,
            ground=ground,
        )

    def run(
        self,
        engine: limen.Engine | None = None,
        *,
        seed: int | None = None,
        progress: Callable[[float], object] | None = None,
    ) -> Run:
        """Plays it from the start.

        Args:
            engine: In the frame "ros"; one from `limen.connect` will do. Default: in this process.
            seed: In place of the file's.
            progress: Called after each tick with its time, in seconds.
        """
        engine, seed = engine or limen.Engine(), self._loaded.seed if seed is None else seed
        if engine.frame != "ros":
            raise InvalidInput(f'engine: scenarios are in the frame "ros", not {engine.frame!r}')
        try:
            check_seed(seed)
        except InvalidInput as error:
            raise InvalidInput(f"seed: {error}") from None
        log, end = play(self._definition, engine, seed, progress)
        return Run(self, int(seed), log, end)

    def __repr__(self) -> str:
        return f"Scenario({self.name!r}, {self.duration:g} s)"


class Run:
    """What `Scenario.run` returns.

    Attributes:
        scenario: What was played.
        seed: The seed that it was played with.
        log: The tables "ticks", "poses", "events", "sight", "hearing" and "memory". Each is a
            dictionary of NumPy columns, which `pandas.DataFrame` takes as it is.
    """

    def __init__(self, scenario: Scenario, seed: int, log: dict[str, Columns], end: World) -> None:
        self.scenario, self.seed, self.log, self._end = scenario, seed, log, end

    def summary(self) -> str:
        """Who saw, heard and remembered what, and why not."""
        return summarize(self.scenario._definition, self.seed, self.log)

    def save(self, folder: PathLike) -> None:
        """Writes a CSV file for each table of the log, and replay.html."""
        save(folder, self.scenario._definition, self.log)

    def __repr__(self) -> str:
        return f"Run({self.scenario.name!r}, seed={self.seed})"
