"""Converts the values that a file writes differently from Python."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

import numpy as np

import limen
from limen._base.arrays import Floats
from limen._base.errors import is_number
from limen._world.spectrum import SILENCE_DB
from limen.scenario._load.audiograms import Audiogram, hertz, read_audiograms
from limen.scenario._load.keys import arguments
from limen.scenario._load.section import Section, plain, shown, unknown

_T = TypeVar("_T")
# Limen's own limit on a coordinate.
FURTHEST_M = 1e8


class _SpectrumForm(NamedTuple):
    make: Callable[..., limen.Spectrum]
    options: list[str]


# The key that says which kind of spectrum a table is, with the keys that may go with it.
_SPECTRA = {
    "preset": _SpectrumForm(limen.Spectrum.preset, options=["level"]),
    "file": _SpectrumForm(limen.Spectrum.load, options=["level"]),
    "tone": _SpectrumForm(limen.Spectrum.tone, options=["level"]),
    "pink": _SpectrumForm(limen.Spectrum.pink, options=["low", "high"]),
    "white": _SpectrumForm(limen.Spectrum.white, options=["low", "high"]),
}


def _point(section: Section, key: str, value: object, height_m: float) -> list[float]:
    is_point = isinstance(value, list) and len(value) in (2, 3) and all(map(is_number, value))
    if not (is_point and isinstance(value, list)):
        raise section.error(key, f"must be [x, y] or [x, y, z], not {shown(value)}")
    if max(map(abs, value)) > FURTHEST_M:
        raise section.error(key, f"must be within {FURTHEST_M:g} m of the origin")
    return [*map(float, value), height_m][:3]


def point(section: Section, key: str, height_m: float = 0.0) -> list[float]:
    """[x, y, z], where z is `height_m` unless it is given."""
    return _point(section, key, section.values[key], height_m)


def points(section: Section, key: str, height_m: float = 0.0) -> Floats:
    """A list of points, or a lone one. Each z is `height_m` unless it is given."""
    listed = section.listed(key)
    if listed and not isinstance(listed[0], list):
        listed = [section.values[key]]
    return np.array([_point(section, key, it, height_m) for it in listed]).reshape(-1, 3)


def spectrum(section: Section, key: str) -> limen.Spectrum:
    """A preset's name, a level, 31 levels, or a table such as { pink = 70, low = 100 }."""
    value = section.values[key]
    if isinstance(value, Section):
        return _spectrum_table(section, key, value)
    with section.locating_errors(key):
        if isinstance(value, limen.Spectrum):
            return value
        if isinstance(value, str):
            return limen.Spectrum.preset(value)
        if isinstance(value, list):
            return limen.Spectrum(plain(value))
        if is_number(value):
            return limen.Spectrum.pink(value)
    raise section.error(key, f"must be a preset's name, a level or a table, not {shown(value)}")


def _spectrum_table(section: Section, key: str, table: Section) -> limen.Spectrum:
    table.allow([*_SPECTRA, "level", "low", "high"])
    forms = [form for form in _SPECTRA if form in table.values]
    if len(forms) != 1:
        raise section.error(key, f"must have exactly one of {', '.join(_SPECTRA)}")
    form = forms[0]
    make, options = _SPECTRA[form]
    table.allow([form, *options], options if form == "tone" else [])
    numbers = {it: table.number(it, 0, least=SILENCE_DB) for it in options if it in table.values}
    if form in ("preset", "file"):
        first: object = table.path(form) if form == "file" else table.text(form)
    else:
        first = table.number(form, 0, least=SILENCE_DB)
    with section.locating_errors(key):
        return make(first, **numbers)


def setting(section: Section, key: str, make: Callable[..., _T]) -> _T:
    """A material or a medium: its name, or a table of `make`'s arguments."""
    value = section.values[key]
    if isinstance(value, Section):
        value.allow(arguments(make))
        with value.locating_errors():
            return make(**plain(value))
    name = section.text(key)
    with section.locating_errors(key):
        return make(name)


def _folded(name: str) -> str:
    """Alike for names that differ only in letter case, or in ways that the eye cannot see."""
    return normalize("NFKC", name).casefold()


class Audiograms:
    """Reads each file of audiograms once, however many agents use it."""

    def __init__(self) -> None:
        self.files: dict[Path, dict[str, Audiogram]] = {}

    def of(self, agent: Section, name: str) -> Any:
        """The agent's `audiogram`, as `Agents` takes it."""
        value = agent.values["audiogram"]
        if isinstance(value, str) and value.casefold().endswith((".csv", ".tsv", ".txt")):
            return self._from_file(agent, agent.path("audiogram"), name, may_be_any=True)
        if isinstance(value, Section) and "file" in value.values:
            value.allow(["file", "name"])
            is_named = "name" in value.values
            return self._from_file(
                agent, value.path("file"), value.text("name", name), not is_named
            )
        if isinstance(value, Section):
            for frequency in value.values:
                if hertz(frequency) is None:
                    raise value.error(frequency, "must be a frequency of 20 to 20000 Hz, or `file`")
            return {hertz(it): value.number(it, 0, least=SILENCE_DB) for it in value.values}
        # A column of 31 flat losses would be taken for one audiogram.
        return [value] * len(limen.BANDS) if is_number(value) else plain(value)

    def _from_file(self, agent: Section, path: Path, name: str, may_be_any: bool) -> Audiogram:
        if path not in self.files:
            with agent.locating_errors("audiogram"):
                self.files[path] = read_audiograms(path)
        listeners = self.files[path]
        if len(listeners) == 1 and may_be_any:
            return next(iter(listeners.values()))
        matches = [it for it in listeners if _folded(it) == _folded(name)]
        if not matches:
            raise agent.error("audiogram", f"{path}: {unknown('listener', name, listeners)}")
        return listeners[name if name in matches else matches[0]]
