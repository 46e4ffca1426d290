"""Converts the columns whose rows are not plain numbers or text into what the core takes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limen import _native
from limen._base.errors import InvalidInput
from limen._world.spectrum import BANDS

Text = str | int | Iterable[str | int | None]
Audiogram = Mapping[float, float] | ArrayLike
Attributes = Mapping[str, object] | Sequence[tuple[str, object] | tuple[str, object, int | str]]
Parts = Sequence[Mapping[str, ArrayLike | None] | Sequence[ArrayLike]]


def _is_list(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    if not isinstance(value, Iterable) or isinstance(value, str | Mapping):
        return False
    return not _native.is_bytes(value)


def each(convert: Callable[[Any], object], values: Any) -> object:
    """Applies `convert` to one value, or to each of many."""
    return [convert(value) for value in values] if _is_list(values) else convert(values)


def names_or_none(values: Any) -> object:
    """Names, of which a blank one is the default, "none"."""

    def named(value: object) -> object:
        return None if isinstance(value, str) and not value else value

    return each(named, values)


def lists(values: Any, depth: int = 1) -> object:
    """A column whose rows are lists, from one list for all rows or from one for each.

    A row's list is nested `depth` deep: 1 for ids, 2 for points. Anything shallower, such as a
    lone id or point, becomes a list of one. None is an empty list.
    """
    if values is None:
        return None
    values, found = _listed(values)
    is_by_row = found > depth or (found and any(map(_is_blank, values)))
    return [_deepened(row, depth) for row in (values if is_by_row else [values])]


def _is_blank(row: object) -> bool:
    return row is None or (isinstance(row, list) and not row)


def _deepened(row: Any, depth: int) -> object:
    if _is_blank(row):
        return []
    for _ in range(depth - _depth(row)):
        row = [row]
    return row


def _depth(value: object) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _listed(values: Any) -> tuple[Any, int]:
    """Plain lists, and how deep they go."""
    if not _is_list(values):
        # A masked value is kept for the native module to refuse.
        is_numpy = isinstance(values, np.ndarray | np.generic) and not np.ma.is_masked(values)
        return values.item() if is_numpy else values, 0
    items = [_listed(item) for item in values]
    return [item for item, _ in items], 1 + max((depth for _, depth in items), default=0)


def blank_rows(values: Any) -> list[int]:
    """The rows of a column that hold None."""
    is_numeric = isinstance(values, np.ndarray) and not values.dtype.hasobject
    if is_numeric or not _is_list(values):
        return []
    return [row for row, value in enumerate(values) if value is None]


def with_defaults(values: Any, default: Callable[[int], object]) -> Any:
    """The column, with the `default` of its row in place of each None."""
    values = list(values) if isinstance(values, Iterator) else values
    if not blank_rows(values):
        return values
    return [default(row) if value is None else value for row, value in enumerate(values)]


def audiograms(values: Any) -> object:
    """One audiogram or one for each row: {Hz: dB}, a loss for each band, or one flat loss."""
    if values is None:
        return None
    rows = list(values) if _is_list(values) else [values]
    if len(rows) == len(BANDS) and all(np.isscalar(row) for row in rows):
        rows = [rows]
    return [_audiogram(row, number) for number, row in enumerate(rows)]


def _audiogram(value: Any, row: int) -> object:
    if value is None:
        return None
    if isinstance(value, str):
        raise InvalidInput(
            f"agents[{row}].audiogram: must be {{Hz: dB}}; give a name as standard_audiogram"
        )
    if not isinstance(value, Mapping):
        losses = list(value) if _is_list(value) else [value] * len(BANDS)
        if len(losses) != len(BANDS):
            raise InvalidInput(
                f"agents[{row}].audiogram: must be {{Hz: dB}}, or a loss for each band"
            )
        value = dict(zip(BANDS, losses, strict=True))
    return [{"frequency": hz, "loss": loss} for hz, loss in value.items()]


def read_audiogram(points: list[dict[str, float]]) -> dict[float, float] | None:
    return {point["frequency"]: point["loss"] for point in points} or None


def attribute_rows(values: Any) -> object:
    """One set of attributes or one for each row: {name: value}, or (name, value, level) tuples."""
    if values is None:
        return None
    rows = list(values) if _is_list(values) else [values]
    if _is_attribute(rows):
        rows = [[rows]]
    elif all(map(_is_attribute, rows)):
        rows = [rows]
    return [_attributes(row, number) for number, row in enumerate(rows)]


def _is_attribute(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) in (2, 3) and isinstance(value[0], str)


def _attributes(value: Any, row: int) -> object:
    if value is None:
        return None
    facts = list(
        value.items() if isinstance(value, Mapping) else value if _is_list(value) else [value]
    )
    if not all(map(_is_attribute, facts)):
        raise InvalidInput(
            f"attributes[{row}]: must be {{name: value}}, or (name, value, level) tuples"
        )
    return [
        {"name": name, "value": str(fact), "level": level[0] if level else None}
        for name, fact, *level in facts
    ]


def part_rows(values: Any) -> object:
    """One list of parts or one for each row. A part is (center, size), or a dict."""
    if values is None:
        return None
    rows = _listed(values)[0]
    if not isinstance(rows, list) or _is_part(rows) or all(map(_is_part, rows)):
        rows = [rows]
    return [_parts(row, number) for number, row in enumerate(rows)]


def _is_part(value: object) -> bool:
    if isinstance(value, Mapping):
        return "size" in value
    return isinstance(value, list) and len(value) == 2 and all(map(_is_vector, value))


def _is_vector(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(map(np.isscalar, value))


def _parts(value: Any, row: int) -> object:
    if value is None:
        return None
    parts = value if isinstance(value, list) and not _is_part(value) else [value]
    if not all(map(_is_part, parts)):
        raise InvalidInput(
            f"entities[{row}].parts: each must be (center, size), or a dict with those keys"
        )
    return [
        dict(it) if isinstance(it, Mapping) else {"center": it[0], "size": it[1]} for it in parts
    ]
