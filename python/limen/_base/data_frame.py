"""The pandas frame of a table that has attributes."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any

import pandas as pd


class DataFrame(pd.DataFrame):
    """Writes its column `attributes` to Parquet as a map.

    Left alone, pyarrow takes dicts for structs, and cannot write a struct without fields.
    """

    @property
    def _constructor(self) -> type[DataFrame]:
        return DataFrame

    def to_parquet(self, *arguments: Any, **options: Any) -> Any:
        """As `pandas.DataFrame.to_parquet`."""
        is_pyarrow = options.get("engine") != "fastparquet" and find_spec("pyarrow") is not None
        cells = self.get("attributes")
        if is_pyarrow and cells is not None and any(isinstance(it, dict) for it in cells):
            import pyarrow as pa

            schema = pa.Schema.from_pandas(self, preserve_index=options.get("index"))
            field = pa.field("attributes", pa.map_(pa.string(), pa.string()))
            options.setdefault("schema", schema.set(schema.get_field_index(field.name), field))
        return super().to_parquet(*arguments, **options)
