"""What `Engine.categorize` returns."""

from __future__ import annotations

from limen._base.arrays import Bools, Floats, Ints
from limen._base.table import Table


class Categories(Table):
    """The learnt categories; those with `activity` above 0 are the short-term memory."""

    _shown = ("agent", "category", "activity", "samples")

    agent: Ints
    category: Ints
    activity: Floats
    samples: Ints
    weights: Floats


class Assignments(Table):
    """What `Engine.categorize` returns: a row for each sample, the `categories` and the `state`."""

    _shown = ("agent", "category", "match", "novel")

    agent: Ints
    category: Ints
    match: Floats
    novel: Bools

    categories: Categories
    state: bytes
