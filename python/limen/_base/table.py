"""Tables, for input and results alike."""

from __future__ import annotations

import html
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from limen._native import Rows

if TYPE_CHECKING:
    import pandas as pd


Readers = dict[str, Callable[[Any], object]]

_T = TypeVar("_T", bound="Table")
_ROWS_SHOWN = 10


class Table:
    """Rows with a read-only NumPy array for each column, as an attribute.

    `table[mask]`, `table[indices]`, `table[a:b]` and `table[n]` give a table of those rows;
    `table["name"]` is a column. To go through the rows, zip their columns. pyarrow and Polars
    take a table as it is.
    """

    _native: Rows
    # The columns that `repr` prints.
    _shown: ClassVar[tuple[str, ...]] = ("id", "position")
    # For each column of records, what converts a record back into the form that users write.
    _readers: ClassVar[Readers] = {
        "attributes": lambda facts: {fact["name"]: fact["value"] for fact in facts}
    }

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError(f"only the calls of an Engine make {type(self).__name__}")

    @classmethod
    def _of(cls: type[_T], rows: Rows, **extras: object) -> _T:
        table = cls.__new__(cls)
        extras["_native"] = rows
        table.__dict__.update(extras)
        return table

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return self._native.names()

    def __len__(self) -> int:
        return len(self._native)

    def _column(self, name: str) -> NDArray[Any]:
        if name not in self.__dict__:
            column = self._native.column(name)
            if read := self._readers.get(name):
                for row, fields in enumerate(column):
                    column[row] = read(fields)
            # Later calls read the rows, not this array, so a change to it would be lost.
            column.flags.writeable = False
            self.__dict__[name] = column
        return np.asarray(self.__dict__[name])

    def _lacks(self, name: str) -> str:
        return f"{type(self).__name__} has no {name!r}; it has {', '.join(self.columns)}"

    # Hidden from type checkers, so that they still catch a misspelt column.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> NDArray[Any]:
            if name.startswith("_"):
                raise AttributeError(name)
            if name not in self.columns:
                raise AttributeError(self._lacks(name))
            return self._column(name)

        __iter__ = None

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"{type(self).__name__} cannot be changed; make a new one")
        super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.columns})

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name not in self.columns}

    def __getitem__(self, rows: ArrayLike | slice) -> Any:
        if isinstance(rows, str):
            if rows not in self.columns:
                raise KeyError(self._lacks(rows))
            return self._column(rows)
        chosen: Any = rows
        indices = np.atleast_1d(np.arange(len(self))[chosen])
        extras = self.__getstate__()
        return self._of(extras.pop("_native").take(indices.tolist()), **extras)

    def to_pandas(self) -> pd.DataFrame:
        """A data frame, in which a vector `point` becomes `point_x`, `point_y` and `point_z`."""
        import pandas as pd

        from limen._base.data_frame import DataFrame

        data: dict[str, Any] = {}
        for name in self.columns:
            column = self._column(name)
            if column.ndim == 1:
                data[name] = column
            elif column.shape[1] == 3:
                data.update({f"{name}_{axis}": column[:, n] for n, axis in enumerate("xyz")})
            elif column.shape[1] > 0:
                data[name] = list(column)
        return DataFrame(data) if "attributes" in data else pd.DataFrame(data)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        """For `pyarrow.table(table)`, `polars.DataFrame(table)` and the like."""
        from limen._base.arrow import arrow_stream

        return arrow_stream({name: self._column(name) for name in self.columns})

    def _preview(self) -> tuple[str, list[list[str]], list[str]]:
        """A title, the columns that are shown with their names first, and the lines below them."""
        head = self[:_ROWS_SHOWN]
        cells = [[name, *map(_cell, head[name])] for name in self._shown]
        notes = ["..."] if len(self) > _ROWS_SHOWN else []
        if others := [name for name in self.columns if name not in self._shown]:
            notes.append(f"also: {', '.join(others)}")
        return (
            f"{type(self).__name__}: {len(self)} row{'' if len(self) == 1 else 's'}",
            cells,
            notes,
        )

    def __repr__(self) -> str:
        title, cells, notes = self._preview()
        padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in cells]
        return "\n".join([title, *map("  ".join, zip(*padded, strict=True)), *notes])

    def _repr_html_(self) -> str:
        title, cells, notes = self._preview()
        names, *rows = zip(*cells, strict=True)
        head = "".join(f"<th>{it}</th>" for it in names)
        body = "".join(
            f"<tr>{''.join(f'<td>{html.escape(it)}</td>' for it in row)}</tr>" for row in rows
        )
        # Without these classes, a notebook would typeset the text between two dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{html.escape(title)}</b><table>'
            f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
            f"<small>{'<br>'.join(notes)}</small></div>"
        )


def _cell(value: object) -> str:
    if isinstance(value, np.ndarray):
        return f"({', '.join(map(_cell, value))})"
    if isinstance(value, float):
        return f"{value:.2f}"
    return repr(value) if isinstance(value, str) and not value.isprintable() else str(value)
