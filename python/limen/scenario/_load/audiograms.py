"""Reads audiograms from CSV: a row for each listener, or a column for each."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from limen.scenario._load.csv_file import CsvFile, is_blank, is_remark

Audiogram = dict[float, float]

_FREQUENCY = re.compile(r"(\d+(?:[.,]\d+)?(?:e\+?\d\d?)?) ?(k?)(?:hz)?(?: ?\(db(?: hl)?\))?")
_THOUSANDS = re.compile(r"(?<=\d)[., '\u00a0\u202f](?=\d{3}(?!\d|e| ?k))")
_FREQUENCY_HEADING = re.compile(r"(freq\w*|f|k?hz)[ _]?([(\[]?k?hz[)\]]?)?")
_NAME_HEADINGS = {"name", "id", "agent", "listener", "subject", "participant"}
# The usual range of human hearing.
_LOWEST_HZ, _HIGHEST_HZ = 20, 20_000
# Audiometers stop at about this level, so a larger number is a frequency and not a loss.
_MOST_LOSS_DB = 120


class _Measurement(NamedTuple):
    """One cell of the file: a listener's loss at one frequency, still as text."""

    line: int
    listener: str
    hz: float
    cell: str


def hertz(text: str, unit_hz: float = 1) -> float | None:
    """The frequency that "1000", "1,000 Hz", "1k" or "1.0 kHz" stands for."""
    text = text.casefold()
    found = _FREQUENCY.fullmatch(_THOUSANDS.sub("", text) if unit_hz == 1 else text)
    if found is None:
        return None
    hz = float(found[1].replace(",", ".")) * (1000 if found[2] else unit_hz)
    return hz if _LOWEST_HZ <= hz <= _HIGHEST_HZ else None


def _is_frequency_heading(cell: str) -> bool:
    return _FREQUENCY_HEADING.fullmatch(cell.casefold()) is not None


def _count_headings(cells: list[str]) -> int:
    """How many cells name columns. A header has a frequency column, or several frequencies."""
    if any(map(_is_frequency_heading, cells)):
        return sum(map(bool, cells))
    frequencies = [hz for hz in map(hertz, cells) if hz and hz > _MOST_LOSS_DB]
    return len(frequencies) if len(frequencies) > 1 else 0


def read_audiograms(path: Path) -> dict[str, Audiogram]:
    """The losses in dB HL at each frequency, by the listener's name."""
    file = CsvFile(
        path, _count_headings, "name, 500, 1000 and 2000, or frequency and a listener's name"
    )
    is_wide = sum(hertz(cell) is not None for cell in file.header) > 1
    hz_column = next((n for n, cell in enumerate(file.header) if _is_frequency_heading(cell)), None)
    measurements = _read_wide(file) if is_wide or hz_column is None else _read_tall(file, hz_column)
    audiograms: dict[str, Audiogram] = {}
    for line, name, hz, cell in measurements:
        if is_blank(cell):
            continue
        loss = file.number(line, re.sub(r"(?i)\s*db( hl)?$", "", cell))
        if loss is None:
            raise file.error(line, f"the loss at {hz:g} Hz must be a number, not {cell!r:.60}")
        if hz in audiograms.setdefault(name, {}):
            raise file.error(line, f"{name!r:.60} has a second loss at {hz:g} Hz")
        audiograms[name][hz] = loss
    return audiograms


def _name_column(file: CsvFile) -> int | None:
    return next((n for n, it in enumerate(file.header) if it.casefold() in _NAME_HEADINGS), None)


def _read_wide(file: CsvFile) -> list[_Measurement]:
    """Frequencies are headings. Columns before or after them, such as a date, are ignored."""
    frequencies, named = [hertz(cell) for cell in file.header], _name_column(file)
    for n, cell in enumerate(file.header):
        is_among = any(frequencies[:n]) and any(frequencies[n:]) and n != named
        is_meant = any(map(str.isdigit, cell)) or (is_among and any(it[n] for _, it in file.rows))
        if frequencies[n] is None and is_meant and not is_remark(cell):
            raise file.error(file.header_line, f"{cell!r:.60} is not 20 to 20000 Hz")
    if named is None and None in frequencies:
        named = frequencies.index(None)
    return [
        _Measurement(line, "" if named is None else cells[named], hz, cell)
        for line, cells in file.rows
        for hz, cell in zip(frequencies, cells, strict=True)
        if hz
    ]


def _read_tall(file: CsvFile, hz_column: int) -> list[_Measurement]:
    """Frequencies are a column. Names are headings, or else a column beside that of losses."""
    unit_hz = 1000 if "khz" in file.header[hz_column].casefold() else 1
    named = _name_column(file)
    measurements = []
    for line, cells in file.rows:
        if (hz := hertz(cells[hz_column], unit_hz)) is None:
            raise file.error(line, f"{cells[hz_column]!r:.60} is not 20 to 20000 Hz")
        measurements += [
            _Measurement(line, heading if named is None else cells[named], hz, cells[n])
            for n, heading in enumerate(file.header)
            if heading and n not in (hz_column, named) and not is_remark(heading)
        ]
    return measurements
