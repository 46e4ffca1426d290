"""Turns a scenario's rows into the library's tables, whose arguments are columns."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from limen._base.table import Table
from limen.scenario._load.keys import arguments
from limen.scenario._load.section import Section, plain, shown

_T = TypeVar("_T", bound=Table)
# Values for the required arguments, so that a table can be made to check one other key.
_PLACEHOLDERS = {"position": (0, 0, 0), "center": (0, 0, 0), "spectrum": 0, "agent": 0}


@cache
def _required(table: Callable[..., Table]) -> dict[str, Any]:
    names = inspect.signature(table).parameters
    return {name: value for name, value in _PLACEHOLDERS.items() if name in names}


@cache
def _default(table: Callable[..., Table], key: str) -> Any:
    """What the library puts in a column that is not given; an empty list for a column of lists."""
    value = table(**_required(table))[key][0]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


@cache
def _keys(table: Callable[..., Table]) -> list[str]:
    return arguments(table)


class TableBuilder(Generic[_T]):
    """Builds one kind of table row by row. The library checks each row as it is added."""

    def __init__(self, table: Callable[..., _T]) -> None:
        self._table = table
        self.rows: list[dict[str, Any]] = []
        self._columns: dict[str, list[Any]] = {}

    def add(self, section: Section, converted: dict[str, Any]) -> None:
        """Adds a row with the keys that the table takes. Values in `converted` come first."""
        row = {}
        for key in _keys(self._table):
            if key in converted or key in section.values:
                value = converted[key] if key in converted else self._cell(section, key)
                if value != []:
                    row[key] = value
        with section.locating_errors():
            self._table(**_required(self._table) | {key: [it] for key, it in row.items()})
        for key in row.keys() - self._columns.keys():
            self._columns[key] = [self._filler(key)] * len(self.rows)
        for key, column in self._columns.items():
            column.append(row[key] if key in row else self._filler(key))
        self.rows.append(row)

    def _cell(self, section: Section, key: str) -> object:
        value, usual = plain(section.values[key]), _default(self._table, key)
        if isinstance(value, bool) and not isinstance(usual, bool):
            raise section.error(key, f"cannot be {shown(value).lower()}")
        # Where each row holds a list, a column of lone values would read as one list for all.
        return [value] if usual == [] and not isinstance(value, list | dict) else value

    def _filler(self, key: str) -> object:
        usual = _default(self._table, key)
        return None if usual == [] or isinstance(usual, dict) else usual

    def column(self, key: str) -> list[Any]:
        """Each row's value, or the default."""
        return self._columns.get(key) or [self._filler(key)] * len(self.rows)

    def make(self, rows: Iterable[int] | None = None, **columns: Any) -> _T:
        """The table of all rows or of some, with `columns` in place of theirs."""
        given = self._columns
        if rows is not None:
            given = {key: [column[row] for row in rows] for key, column in given.items()}
            given = {key: cells for key, cells in given.items() if cells.count(None) < len(cells)}
        return self._table(**given | columns)
