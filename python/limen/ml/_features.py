"""Which rows and columns of each result an agent may know. All else is the simulator's truth."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import limen
from limen._base.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class FeatureSet:
    """How one kind of result becomes an array of features.

    Attributes:
        name: Of its array.
        features: Columns, and axes of vectors such as `velocity_x`; `offset` is `position` less
            the agent's own position.
        position: The column that holds a position in the world.
        labels: Columns of text, each of which adds a one-hot feature for each known word.
        perceived: Which rows the agent knows of. Default: all.
        identity: What the agent would take to be the same thing again, as three numbers a row.
        order: The feature by which rows are sorted; with a minus, the largest comes first.
        is_single: Whether an agent has one row at most.
    """

    name: str
    features: tuple[str, ...]
    position: str = ""
    labels: tuple[str, ...] = ()
    perceived: Callable[[Any], Bools] | None = None
    identity: Callable[[Any], Ints] | None = None
    order: str = ""
    is_single: bool = False

    def values(self, table: limen.Table, eyes: Floats) -> Floats:
        """A row of `features` for each row of `table`, whose agents' eyes are at `eyes`."""
        columns = []
        for feature in self.features:
            vector, _, axis = feature.rpartition("_")
            if feature == "by_ear":
                columns.append(table["sensor"] == "hearing")
            elif axis in _AXES:
                column = table[self.position] - eyes if vector == "offset" else table[vector]
                columns.append(column[:, _AXES.index(axis)])
            else:
                columns.append(table[feature])
        return np.column_stack(columns).astype(float)


_AXES = ("x", "y", "z")
# Each sort of thing has ids of its own.
_ENTITY, _SOUND_EVENT, _SOUND_RECORD, _GROUP = range(4)


def _xyz(*vectors: str) -> tuple[str, ...]:
    return tuple(f"{vector}_{axis}" for vector in vectors for axis in _AXES)


def _is_heard(table: limen.Hearings | limen.Bearings) -> Any:
    return table.reason == "heard"


def _identities(sort: ArrayLike, ids: Ints, detail: ArrayLike = 0) -> Ints:
    identities = np.empty((len(ids), 3), np.int64)
    identities[:, 0], identities[:, 1], identities[:, 2] = sort, ids, detail
    return identities


def _sound_events(table: limen.Hearings | limen.Bearings) -> Ints:
    """Each start is its own thing, or a shared id would reveal that two shots had one gun."""
    return _identities(_SOUND_EVENT, table.sound, (table.start + 0.0).view(np.int64))


FEATURE_SETS: dict[type, FeatureSet] = {
    limen.Sightings: FeatureSet(
        "seen",
        ("level", "visibility", "distance", "azimuth", "elevation"),
        labels=("kind", "team"),
        perceived=lambda table: table.level > 0,
        identity=lambda table: _identities(_ENTITY, table.entity),
        order="distance",
    ),
    limen.Hearings: FeatureSet(
        "audible",
        ("noticed", "margin", "level"),
        labels=("kind",),
        perceived=_is_heard,
        identity=_sound_events,
        order="-margin",
    ),
    limen.Bearings: FeatureSet(
        "heard",
        ("noticed", "margin", "level", "distance", "azimuth", "elevation", "uncertainty"),
        labels=("kind",),
        perceived=_is_heard,
        identity=_sound_events,
        order="-margin",
    ),
    limen.Memories: FeatureSet(
        "memory",
        (
            "by_ear",
            "level",
            "age",
            "precision",
            "uncertainty",
            "hearsay",
            *_xyz("offset", "velocity"),
        ),
        position="predicted",
        labels=("kind", "team"),
        identity=lambda table: _identities(
            np.where(table.sensor == "sight", _ENTITY, _SOUND_RECORD), table.subject
        ),
        order="-precision",
    ),
    limen.Groups: FeatureSet(
        "groups",
        ("count", *_xyz("offset", "extent", "velocity")),
        position="center",
        identity=lambda table: _identities(_GROUP, table.group),
        order="-count",
    ),
    limen.Observations: FeatureSet(
        "obstacles", ("distance", "azimuth", "size", "alarm"), order="distance"
    ),
    limen.Assignments: FeatureSet("categories", ("category", "match", "novel")),
    limen.Glances: FeatureSet("gaze", _xyz("eye", "head", "body"), is_single=True),
    limen.Headings: FeatureSet(
        "steering", (*_xyz("direction", "velocity"), "arrived"), is_single=True
    ),
}
