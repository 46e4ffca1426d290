"""The exceptions of the package, and the checks that several parts of it share."""

import math
from collections.abc import Mapping


class Error(Exception):
    """The base of all of Limen's errors."""


class InvalidInput(Error, ValueError):
    """The input is wrong. The message names the field, the row and what is allowed."""


class LimitExceeded(InvalidInput):
    """The input is larger than one of the `Limits`, which the message names."""


class Unavailable(Error, ConnectionError):
    """The server could not be reached, or could not answer."""


class Overloaded(Unavailable):
    """The server had no room for the call, on any of the tries."""


class DeadlineExceeded(Unavailable, TimeoutError):
    """The answer did not come in time."""


class Unauthenticated(Error, PermissionError):
    """The server wants a token or a client certificate, or another one."""


def require(arguments: Mapping[str, object], *names: str, within: str = "") -> None:
    """Refuses None for any of `names` in `arguments`, which the core would take for a default."""
    for name in names:
        if name in arguments and arguments[name] is None:
            raise InvalidInput(f"{within}{'.' if within else ''}{name}: is required")


def is_number(value: object) -> bool:
    """Whether it is a finite number. True and False do not count."""
    try:
        return not isinstance(value, bool) and math.isfinite(value)  # type: ignore[arg-type]
    except (TypeError, OverflowError):
        return False
