"""The folder that a run's files are written to."""

from __future__ import annotations

from pathlib import Path

from limen._base.errors import InvalidInput
from limen._base.files import PathLike
from limen.scenario._load.definition import Definition
from limen.scenario._play.log import TABLES, Columns
from limen.scenario._report.csv_log import write_csv
from limen.scenario._report.replay import replay_page

REPLAY = "replay.html"


def prepare_folder(folder: PathLike, definition: Definition) -> Path:
    """Makes the folder for a run's files, none of which may replace one of the scenario's."""
    path = Path(folder).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot make the folder {path}: {error.strerror}") from None
    outputs = {(path / f"{table}.csv").resolve() for table in TABLES}
    for file in definition.files:
        if file.resolve() in outputs:
            raise InvalidInput(f"the log would replace {file}; choose another folder")
    return path


def save(folder: PathLike, definition: Definition, log: dict[str, Columns]) -> None:
    """Writes a CSV file for each table of the log, and the replay."""
    path = prepare_folder(folder, definition)
    try:
        for table, columns in log.items():
            write_csv(columns, path / f"{table}.csv")
        (path / REPLAY).write_text(replay_page(definition, log), encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"cannot write {error.filename or path}: {error.strerror}") from None
