"""Turns the columns of pandas and Arrow into arrays and lists, with None for each null."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from limen._base.table import Table

# How pyarrow and Polars give their rows. Any other library's are read through nanoarrow.
_ROW_METHODS = ("to_pylist", "to_list", "to_dicts")


def plain_column(values: Any) -> Any:
    """Anything else comes back as it is. NaN is a null only in pandas, which has no other."""
    if values is None or isinstance(values, str | int | float | Table):
        return values
    if isinstance(values, Iterator):
        values = list(values)
    # Whoever has one of its objects has imported it.
    if pd := sys.modules.get("pandas"):
        if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
            return _from_series(pd.Series(values), pd.ArrowDtype)
        if isinstance(values, pd.DataFrame):
            if not values.isna().to_numpy().any():
                return values.to_numpy()
            return _vectors(values.to_numpy(object, na_value=None).tolist())
        if values is pd.NA:
            return None
        is_objects = isinstance(values, np.ndarray) and values.dtype == object and values.ndim == 1
        if (is_objects or isinstance(values, list | tuple)) and any(it is pd.NA for it in values):
            return [None if it is pd.NA else it for it in values]
    if hasattr(values, "__arrow_c_stream__") or hasattr(values, "__arrow_c_array__"):
        return _from_arrow(values)
    return values


def _from_series(series: Any, arrow_dtype: type) -> Any:
    if isinstance(series.dtype, arrow_dtype):
        return _from_arrow(series.array.__arrow_array__())
    nulls = series.isna()
    if series.dtype != object and not nulls.any():
        return series.to_numpy()
    return [None if is_null else it for it, is_null in zip(series.tolist(), nulls, strict=True)]


def _from_arrow(values: Any) -> Any:
    is_frame = hasattr(values, "columns")
    if hasattr(values, "__array__"):
        # Here nulls become NaN or objects, so only whole columns of numbers pass.
        array = np.asarray(values)
        if array.ndim == 1 + is_frame and array.dtype.kind in "biuf" and not np.isnan(array).any():
            return array
    if method := next((it for it in _ROW_METHODS if hasattr(values, it)), None):
        rows = getattr(values, method)()
    else:
        import nanoarrow

        rows = nanoarrow.Array(values).to_pylist()
    return _vectors([[*it.values()] for it in rows]) if is_frame else [_cell(it) for it in rows]


def _vectors(rows: list[list[Any]]) -> list[Any]:
    """The rows of a frame. Only one that is null throughout is a null."""
    return [None if all(it is None for it in row) else row for row in rows]


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        if value.keys() == {"x", "y", "z"}:
            return _vectors([[value[axis] for axis in "xyz"]])[0]
        # A struct has every field that any row has.
        return {name: it for name, it in value.items() if it is not None}
    is_map = isinstance(value, list) and value and isinstance(value[0], tuple)
    return dict(value) if is_map else value
