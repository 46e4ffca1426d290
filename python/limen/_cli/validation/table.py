"""The checks as a Markdown table that also reads well in a terminal."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from limen._cli.validation.check import Check

_HEADER = ("Check", "Against", "Kind", "Bias", "Mean", "Worst", "Allowed", "Result")
_DECIMALS = {"dB": 2, "log": 2, "sones": 2, "°/s": 0}
_KEY = """\
Bias is Limen less people, on average; Mean and Worst are the size of the error.
What Limen leaves unseen at any contrast is a miss, and is in none of those three.
An input went into the model, and a fit had constants tuned to it: neither is a validation.
"""


def _amount(number: str, unit: str) -> str:
    # A difference of percentages is in points.
    unit = "points" if unit == "%" else unit
    return f"{number}{'' if unit.startswith('°') else ' '}{unit}"


def _cells(check: Check) -> tuple[str, ...]:
    decimals, tolerance = _DECIMALS.get(check.unit, 1), check.tolerance
    errors = check.errors[~np.isinf(check.errors)]
    # Adding zero drops the sign of a bias that rounds to nothing.
    bias = f"{round(errors.mean(), decimals) + 0:+.{decimals}f}"
    mean, worst = (f"{it:.{decimals}f}" for it in (np.abs(errors).mean(), np.abs(errors).max()))
    allowed = [_amount(f"{tolerance.amount:g}", check.unit)] if tolerance.amount else []
    allowed += [f"{tolerance.share:.0%}"] if tolerance.share else []
    count, misses = len(check.points), len(check.misses)
    result = f"MISS: {misses} of {count}" if misses else f"all {count} within"
    if unseen := count - len(errors):
        result += f", {unseen} unseen"
    return (
        check.name,
        check.source,
        check.kind,
        *(_amount(it, check.unit) for it in (bias, mean, worst)),
        " or ".join(allowed),
        result,
    )


def table(checks: Sequence[Check]) -> str:
    rows = [_HEADER, *map(_cells, checks)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, tuple("-" * width for width in widths))
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    return "\n".join([*lines, "", _KEY])
