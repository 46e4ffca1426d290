"""The base of the tables that describe the true world.

Each argument is a column: any array-like with a value for each row, or one value for all. None
in a row is the default, and so is a null of pandas or Arrow. Lengths are in the engine's frame and
its unit. Ids default to the row number.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from limen import _native
from limen._base.errors import InvalidInput, require
from limen._base.table import Table
from limen._world.columns import blank_rows, with_defaults
from limen._world.foreign_columns import plain_column

Column = ArrayLike | Iterable[Any] | None
Writers = Mapping[str, Callable[[Any], object]]

_T = TypeVar("_T", bound="Input")


class Input(Table):
    """A table that is copied and checked when it is made."""

    # The native module's name for a row's type, and the table's name in error messages.
    _kind: ClassVar[str]
    _name: ClassVar[str]
    _required: ClassVar[tuple[str, ...]] = ("position",)
    # For each column that is not plain numbers or text, what converts it for the native module.
    _writers: ClassVar[Writers] = {}
    _has_ids: bool

    def _set(self, arguments: dict[str, Any]) -> None:
        """Takes the arguments of `__init__`."""
        columns = self._converted(arguments)
        self._has_ids = self._fill_ids(columns)
        self._native = _native.make_rows(self._kind, self._name, columns)
        if columns.get("id") is None and self._default_id(0) != 0:
            self._native = self._replaced({"id": self._default_ids()})

    def _converted(self, arguments: dict[str, Any]) -> dict[str, Any]:
        columns = {
            name: plain_column(values)
            for name, values in arguments.items()
            if values is not None and values is not self
        }
        require(dict.fromkeys(arguments) | columns, *self._required, within=self._name)
        for name in columns.keys() & self._writers.keys():
            columns[name] = self._writers[name](columns[name])
        for name in self._required:
            if blank := blank_rows(columns.get(name)):
                raise InvalidInput(f"{self._name}[{blank[0]}].{name}: is required")
        return columns

    def _fill_ids(self, columns: dict[str, Any]) -> bool:
        """Gives whether every row has an id of its own."""
        ids = columns.get("id")
        if ids is not None and blank_rows(ids):
            # A lone None stands for all rows, however many there are.
            columns["id"] = with_defaults(ids, self._default_id) if len(ids) > 1 else None
            return False
        return ids is not None

    def _default_id(self, row: int) -> int:
        return row

    def _default_ids(self) -> list[int]:
        return [self._default_id(row) for row in range(len(self))]

    def _replaced(self, columns: dict[str, Any]) -> _native.Rows:
        return _native.replace_columns(self._kind, self._name, self._native, columns)

    def replace(self: _T, **columns: Any) -> _T:
        """A copy with the same rows, in which these columns have new values.

        Args:
            columns: As when the table is made. None puts a column back to its default.
        """
        if unknown := columns.keys() - set(self.columns):
            raise TypeError(self._lacks(min(unknown)))
        converted, has_ids = self._converted(columns), self._has_ids
        if "id" in columns:
            has_ids = self._fill_ids(converted)
            if converted.get("id") is None:
                converted["id"] = self._default_ids()
        given = {name: it for name, it in converted.items() if it is not None}
        rows = self._replaced({name: [None] for name in columns} | given)
        return self._of(rows, **self.__getstate__() | {"_has_ids": has_ids})

    def concat(self: _T, *others: _T) -> _T:
        """A table of these rows, followed by those of the others.

        The rows of a table that was made without ids get the ids of their new places.

        Args:
            others: Tables of the same class. `Agents.concat(tables)` also takes them as one list.
        """
        tables: list[Any] = [*self, *others] if isinstance(self, list | tuple) else [self, *others]
        if not (tables and isinstance(first := tables[0], Input)):
            raise InvalidInput("concat: needs at least one table of inputs")
        for number, table in enumerate(tables):
            if getattr(table, "_kind", None) != first._kind:
                kinds = f"{type(first).__name__}, not {type(table).__name__}"
                raise InvalidInput(f"concat: table {number} must be {kinds}")
        has_ids = np.repeat([it._has_ids for it in tables], [len(it) for it in tables])
        rows = _native.restore_rows(first._kind, tables)
        joined: Any = first._of(rows, _has_ids=bool(has_ids.all()))
        if "id" in first.columns and not has_ids.all():
            ids = np.where(has_ids, rows.column("id"), joined._default_ids())
            joined._native = joined._replaced({"id": ids})
        return joined  # type: ignore[no-any-return]
