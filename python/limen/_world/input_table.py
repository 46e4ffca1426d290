"""The base of the tables that describe the true world.

Each argument is a column: any array-like with a value for each row, or one value for all. None
in a row is the default. Lengths are in the engine's frame and its unit. Ids default to the row
number.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from limen import _native
from limen._base.errors import InvalidInput, require
from limen._base.table import Table
from limen._world.columns import blank_rows, with_defaults

Column = ArrayLike | Iterable[Any] | None


class Input(Table):
    """A table that is copied and checked when it is made."""

    # The native module's name for a row's type, and the table's name in error messages.
    _kind: ClassVar[str]
    _name: ClassVar[str]
    _required: ClassVar[tuple[str, ...]] = ("position",)

    def _set(self, arguments: dict[str, Any], **converted: object) -> None:
        """Takes the arguments of `__init__`. Those in `converted` replace the ones given."""
        columns = {
            name: list(values) if isinstance(values, Iterator) else values
            for name, values in (arguments | converted).items()
        }
        require(columns, *self._required, within=self._name)
        for name in self._required:
            if blank := blank_rows(columns[name]):
                raise InvalidInput(f"{self._name}[{blank[0]}].{name}: is required")
        ids: Any = columns.get("id")
        self._has_ids = ids is not None and not blank_rows(ids)
        if ids is not None and not self._has_ids:
            # A lone None stands for all rows, however many there are.
            columns["id"] = with_defaults(ids, self._default_id) if len(ids) > 1 else None
        self._native = _native.make_rows(self._kind, self._name, columns)
        if columns.get("id") is None and self._default_id(0) != 0:
            columns["id"] = [self._default_id(row) for row in range(len(self))]
            self._native = _native.make_rows(self._kind, self._name, columns)

    def _default_id(self, row: int) -> int:
        return row
