"""Reads audiograms from CSV: a row for each listener, or a column for each."""

from __future__ import annotations

import re
from pathlib import Path

from limen.scenario._load.csv_file import Sheet, is_blank, is_remark

Audiogram = dict[float, float]

_FREQUENCY = re.compile(r"(\d+(?:[.,]\d+)?(?:e\+?\d\d?)?) ?(k?)(?:hz)?(?: ?\(db(?: hl)?\))?")
_THOUSANDS = re.compile(r"(?<=\d)[., '\u00a0\u202f](?=\d{3}(?!\d|e| ?k))")
_FREQUENCY_HEADING = re.compile(r"(freq\w*|f|k?hz)[ _]?([(\[]?k?hz[)\]]?)?")
_NAME_HEADINGS = {"name", "id", "agent", "listener", "subject", "participant"}
_AUDIBLE_HZ = (20, 20_000)


def hertz(text: str, unit_hz: float = 1) -> float | None:
    """The frequency that "1000", "1,000 Hz", "1k" or "1.0 kHz" stands for."""
    text = text.casefold()
    found = _FREQUENCY.fullmatch(_THOUSANDS.sub("", text) if unit_hz == 1 else text)
    if found is None:
        return None
    hz = float(found[1].replace(",", ".")) * (1000 if found[2] else unit_hz)
    return hz if _AUDIBLE_HZ[0] <= hz <= _AUDIBLE_HZ[1] else None


def _is_frequency_heading(cell: str) -> bool:
    return _FREQUENCY_HEADING.fullmatch(cell.casefold()) is not None


def _headings(cells: list[str]) -> int:
    """A row of losses may look like frequencies, but not like rising ones from 100 Hz."""
    if any(map(_is_frequency_heading, cells)):
        return sum(map(bool, cells))
    frequencies = [hz for hz in map(hertz, cells) if hz and hz > 120]
    return len(frequencies) if len(frequencies) > 1 else 0


def read_audiograms(path: Path) -> dict[str, Audiogram]:
    """The losses in dB HL at each frequency, by the listener's name."""
    sheet = Sheet(path, _headings, "name, 500, 1000 and 2000, or frequency and a listener's name")
    is_wide = sum(hertz(cell) is not None for cell in sheet.header) > 1
    down = next((n for n, cell in enumerate(sheet.header) if _is_frequency_heading(cell)), None)
    points = _across(sheet) if is_wide or down is None else _down(sheet, down)
    audiograms: dict[str, Audiogram] = {}
    for line, name, hz, cell in points:
        if is_blank(cell):
            continue
        loss = sheet.number(line, re.sub(r"(?i)\s*db( hl)?$", "", cell))
        if loss is None:
            raise sheet.error(line, f"the loss at {hz:g} Hz must be a number, not {cell!r:.60}")
        if hz in audiograms.setdefault(name, {}):
            raise sheet.error(line, f"{name!r:.60} has a second loss at {hz:g} Hz")
        audiograms[name][hz] = loss
    return audiograms


def _name_column(sheet: Sheet) -> int | None:
    return next((n for n, it in enumerate(sheet.header) if it.casefold() in _NAME_HEADINGS), None)


def _across(sheet: Sheet) -> list[tuple[int, str, float, str]]:
    """Frequencies are headings. Columns before or after them, such as a date, are left."""
    frequencies, named = [hertz(cell) for cell in sheet.header], _name_column(sheet)
    for n, cell in enumerate(sheet.header):
        is_among = any(frequencies[:n]) and any(frequencies[n:]) and n != named
        is_meant = any(map(str.isdigit, cell)) or (is_among and any(it[n] for _, it in sheet.rows))
        if frequencies[n] is None and is_meant and not is_remark(cell):
            raise sheet.error(sheet.header_line, f"{cell!r:.60} is not 20 to 20000 Hz")
    if named is None and None in frequencies:
        named = frequencies.index(None)
    return [
        (line, "" if named is None else cells[named], hz, cell)
        for line, cells in sheet.rows
        for hz, cell in zip(frequencies, cells, strict=True)
        if hz
    ]


def _down(sheet: Sheet, down: int) -> list[tuple[int, str, float, str]]:
    """Frequencies are a column. Names are headings, or else a column beside that of losses."""
    unit_hz = 1000 if "khz" in sheet.header[down].casefold() else 1
    named = _name_column(sheet)
    points = []
    for line, cells in sheet.rows:
        if (hz := hertz(cells[down], unit_hz)) is None:
            raise sheet.error(line, f"{cells[down]!r:.60} is not 20 to 20000 Hz")
        points += [
            (line, heading if named is None else cells[named], hz, cells[n])
            for n, heading in enumerate(sheet.header)
            if heading and n not in (down, named) and not is_remark(heading)
        ]
    return points
