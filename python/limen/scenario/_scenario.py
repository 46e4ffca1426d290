"""The public face of a scenario. Loading, playing and reporting each have their own package."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import limen
from limen._base.errors import InvalidInput
from limen._base.files import PathLike
from limen._engine.ground import Ground
from limen._report.folder import prepare_folder, save
from limen._report.log import Columns
from limen._report.rerun_log import to_rerun
from limen._report.summary import summarize
from limen._report.trace import Trace
from limen.scenario._load.definition import Definition, check_seed, read_definition
from limen.scenario._load.document import Document
from limen.scenario._play.loop import play
from limen.scenario._play.world import World

if TYPE_CHECKING:
    from rerun import RecordingStream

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

    def _folder(self, folder: PathLike) -> Path:
        """Makes the folder for the files of a run, unless they could not be written there."""
        return prepare_folder(folder, self._loaded.log, self._loaded.files)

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
        trace, end = play(self._definition, engine, seed, progress)
        return Run(self, int(seed), trace, end)

    def __repr__(self) -> str:
        return f"Scenario({self.name!r}, {self.duration:g} s)"


class Run:
    """What `Scenario.run` returns.

    Attributes:
        scenario: What was played.
        seed: The seed that it was played with.
        log: The tables "ticks", "poses", "events", "sight", "hearing" and "memory", or those
            that the scenario chose, and "suspicion" if an agent is suspicious. Each is a dictionary
            of NumPy columns, which `pandas.DataFrame` takes as it is.
    """

    def __init__(self, scenario: Scenario, seed: int, trace: Trace, end: World) -> None:
        self.scenario, self.seed, self._trace, self._end = scenario, seed, trace, end
        self.log: dict[str, Columns] = trace.log

    def summary(self) -> str:
        """Who saw, heard and remembered what, and why not."""
        return summarize(self.scenario.name, self._trace, self.log, f"seed {self.seed}")

    def save(self, folder: PathLike) -> None:
        """Writes a CSV or Parquet file for each table of the log, and replay.html."""
        save(self.scenario._folder(folder), self.scenario.name, self._trace, self.log)

    def to_rerun(self, path: PathLike | None = None) -> RecordingStream:
        """Logs the level, gaze, sounds and beliefs to Rerun, in 3D. It needs `limen[rerun]`.

        Args:
            path: An .rrd file to write. Without one, the result holds the data: call its `spawn()`
                for Rerun's viewer, or its `notebook_show()`.
        """
        return to_rerun(self.scenario.name, self._trace, path)

    def __repr__(self) -> str:
        return f"Run({self.scenario.name!r}, seed={self.seed})"
