"""The folder that a run's files are written to."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from limen._base.errors import InvalidInput
from limen._base.extras import import_extra
from limen._base.files import PathLike
from limen._report.csv_log import write_csv
from limen._report.log import Columns, LogOptions
from limen._report.page import replay_page
from limen._report.trace import Trace

REPLAY, RERUN = "replay.html", "replay.rrd"


def prepare_folder(folder: PathLike, options: LogOptions, inputs: Collection[Path]) -> Path:
    """Makes the folder for a run's files, none of which may replace one of its `inputs`."""
    if options.format == "parquet":
        import_extra("pyarrow.parquet", "parquet", "a log in Parquet")
    path = Path(folder).expanduser()
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot make the folder {path}: {error.strerror}") from None
    names = [REPLAY, RERUN, *(f"{table}.{options.format}" for table in options.tables)]
    outputs = {(path / name).resolve() for name in names}
    for file in inputs:
        if file.resolve() in outputs:
            raise InvalidInput(f"the log would replace {file}; choose another folder")
    return path


def save(
    folder: Path, title: str, trace: Trace, log: Mapping[str, Columns], notes: Sequence[str] = ()
) -> None:
    """Writes a file for each table of the log, and the replay, into a prepared folder."""
    suffix = trace.options.format
    try:
        for table, columns in log.items():
            _WRITERS[suffix](columns, folder / f"{table}.{suffix}")
        (folder / REPLAY).write_text(replay_page(title, trace, notes), encoding="utf-8")
    except OSError as error:
        raise InvalidInput(f"cannot write {error.filename or folder}: {error.strerror}") from None


def _write_parquet(columns: Columns, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # As in the CSV files, NaN is a missing value. An empty column must still have its type.
    arrays = {
        name: pa.array(it, pa.string() if it.dtype == object else None, from_pandas=True)
        for name, it in columns.items()
    }
    with path.open("wb") as file:
        pq.write_table(pa.table(arrays), file, compression="zstd")


_WRITERS = {"csv": write_csv, "parquet": _write_parquet}
