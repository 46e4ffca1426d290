"""Exports columns by Arrow's C stream interface."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import nanoarrow as na
import numpy as np
from numpy.typing import NDArray

# An Arrow array, as nanoarrow holds one.
Array = Any

_PLAIN_TYPES = {bool: na.bool_(), int: na.int64(), float: na.float64(), str: na.string()}
_DTYPES = {it: getattr(na, it)() for it in ("float64", "int64", "uint32", "uint64")}
_DTYPES["bool"] = na.bool_()
# The columns that hold a dict in each row, with the types of its keys and values.
_MAPS = {"attributes": (na.string(), na.string()), "audiogram": (na.float64(), na.float64())}


def arrow_stream(columns: Mapping[str, NDArray[Any]]) -> object:
    """The capsule of a stream with one batch."""
    arrays = {name: _column(name, column) for name, column in columns.items()}
    rows = len(next(iter(columns.values())))
    return na.c_array_stream(_struct(arrays, rows, None)).__arrow_c_stream__()


def _column(name: str, column: NDArray[Any]) -> Array:
    if name in _MAPS:
        return _maps(column.tolist(), *_MAPS[name])
    if column.ndim == 2:
        values, (rows, width) = _column("", column.ravel()), column.shape
        if width == 3:
            return _nested(na.fixed_size_list(values.schema, 3), rows, [None], values)
        return _nested(na.list_(values.schema), rows, [None, _offsets([width] * rows)], values)
    if column.dtype == object:
        return _cells(column.tolist())
    values = _bits(column) if column.dtype == bool else column.tobytes()
    return na.c_array_from_buffers(_DTYPES[column.dtype.name], len(column), [None, values])


def _cells(cells: list[Any]) -> Array:
    """Typed by the first that is not None. Results have only text here, even with no rows."""
    first = next((it for it in cells if it is not None), None if cells else "")
    if first is None:
        return na.c_array_from_buffers(na.null(), len(cells), [], null_count=len(cells))
    if type(first) in _PLAIN_TYPES:
        return na.c_array(cells, _PLAIN_TYPES[type(first)])
    validity = _validity(cells)
    if isinstance(first, list | tuple | np.ndarray):
        lists = [() if it is None else it for it in cells]
        items = (it.tolist() if isinstance(it, np.ndarray) else it for it in lists)
        values, offsets = _cells([*chain(*items)]), _offsets([len(it) for it in lists])
        return _nested(na.list_(values.schema), len(cells), [validity, offsets], values)
    # A spectrum or a material keeps its fields in a dict.
    records = [getattr(it, "_native", it) or {} for it in cells]
    names = dict.fromkeys(chain(*records)) or {"name": None}
    fields = {name: _cells([it.get(name) for it in records]) for name in names}
    return _struct(fields, len(cells), validity)


def _maps(cells: list[Any], key_type: object, value_type: object) -> Array:
    maps = [it or {} for it in cells]
    keys = na.c_array([key for it in maps for key in it], key_type)
    values = na.c_array([value for it in maps for value in it.values()], value_type)
    schema = na.c_schema(na.map_(na.Schema(key_type, nullable=False), value_type))
    entries = _nested(schema.child(0), len(keys), [None], keys, values)
    return _nested(schema, len(maps), [_validity(cells), _offsets([*map(len, maps)])], entries)


def _struct(fields: Mapping[str, Array], rows: int, validity: object) -> Array:
    schema = na.struct({name: it.schema for name, it in fields.items()})
    return _nested(schema, rows, [validity], *fields.values())


def _nested(schema: object, rows: int, buffers: Sequence[object], *children: Array) -> Array:
    return na.c_array_from_buffers(schema, rows, buffers, children=children)


def _offsets(lengths: Sequence[int]) -> NDArray[np.int32]:
    return np.cumsum([0, *lengths], dtype=np.int32)


def _validity(cells: list[Any]) -> NDArray[np.uint8]:
    return _bits(np.array([it is not None for it in cells], bool))


def _bits(truths: NDArray[np.bool_]) -> NDArray[np.uint8]:
    return np.packbits(truths, bitorder="little")
