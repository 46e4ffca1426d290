"""A scenario's terrain, from a .npy, PNG or raw 16-bit file."""

from __future__ import annotations

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.PngImagePlugin import PngImageFile

import limen
from limen._base.errors import InvalidInput, is_number
from limen._base.files import errors_naming, read_bytes
from limen._world.scene import check_heightmap_size
from limen.scenario._load import values
from limen.scenario._load.section import Section, plain, shown

_IMAGE_KEYS = ["height_range", "first_row"]
_RAW_KEYS = [*_IMAGE_KEYS, "columns", "byte_order"]
# For each ending of a file's name, the keys that only such files take.
FORMATS = {".npy": [], ".png": _IMAGE_KEYS, ".r16": _RAW_KEYS, ".raw": _RAW_KEYS}
_WHITES = {"L": 255, "I": 65_535, "I;16": 65_535}
_BYTE_ORDERS = {"little": "<u2", "big": ">u2"}
# Read in the wrong byte order, ground is noise, in which neighbours differ by a third of the range.
_NOISE_SHARE = 0.1
_FEWEST_TO_JUDGE = 64

_Grid = NDArray[Any]


def read_heightmap(section: Section) -> limen.Scene:
    """The scene that the table [level.heightmap] describes."""
    shared = ["file", "cell", "origin", "material"]
    section.allow([*shared, *_RAW_KEYS], ["file", "cell"])
    path = section.path("file")
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise section.error("file", f"must end in one of {', '.join(FORMATS)}, not {path.name!r}")
    for key in section.values:
        if key not in (*shared, *FORMATS[suffix]):
            raise section.error(key, f"does not apply to a {suffix} file")
    options: dict[str, Any] = {
        key: _numbers(section, key) for key in ("cell", "origin") if key in section.values
    }
    if "material" in section.values:
        options["material"] = values.setting(section, "material", limen.Material)
    heights = _read_array(section, path) if suffix == ".npy" else _read_image(section, path)
    try:
        return limen.Scene.from_heightmap(heights, **options)
    except InvalidInput as error:
        problem = str(error).removeprefix("scene.heightmap.")
        key = next((it for it in options if problem.startswith(it)), "file")
        with section.locating_errors(key):
            raise type(error)(f"{path}: {problem}" if key == "file" else problem) from None


def _numbers(section: Section, key: str) -> Any:
    if not (section.listed(key) and all(map(is_number, section.listed(key)))):
        raise section.error(key, f"must be numbers, not {shown(section.values[key])}")
    return plain(section.values[key])


def _choice(section: Section, key: str, choices: list[str]) -> str:
    """The first is the default."""
    chosen = section.text(key, choices[0]).casefold()
    if chosen not in choices:
        raise section.error(key, f"must be {' or '.join(map(repr, choices))}, not {chosen!r}")
    return chosen


def _read_array(section: Section, path: Path) -> _Grid:
    with section.locating_errors("file"), errors_naming(path):
        try:
            # It is mapped, so a header that claims a vast array costs nothing.
            heights: _Grid = np.lib.format.open_memmap(path, mode="r")
        except OSError as error:
            raise InvalidInput(f"cannot read {path.name}: {error.strerror}") from error
        # NumPy parses the header as Python, which can fail in many ways.
        except Exception as error:
            raise InvalidInput(f"is not a whole .npy file of numbers ({error!s:.200})") from error
        if heights.dtype.kind not in "fiu":
            raise InvalidInput(f"must hold real numbers, not {heights.dtype!s:.60}")
    return heights


def _read_image(section: Section, path: Path) -> _Grid:
    """In metres, with the picture's columns along x and its top towards +y."""
    span = section.listed("height_range")
    if not (len(span) == 2 and all(map(is_number, span)) and span[0] < span[1]):
        problem = "must be [low, high], the heights in metres of black and of white"
        raise section.error("height_range", problem)
    first_row = _choice(section, "first_row", ["north", "south"])
    order = (
        _choice(section, "byte_order", [*_BYTE_ORDERS]) if "byte_order" in section.values else None
    )
    columns = section.number("columns", 0, least=2)
    limits = limen.Limits()
    with section.locating_errors("file"), errors_naming(path):
        data = read_bytes(path, limits.file_bytes)
        is_png = path.suffix.lower() == ".png"
        shares = _png(data, limits) if is_png else _raw(data, columns, order, limits)
    rows = shares[::-1] if first_row == "north" else shares
    return np.asarray(span[0] + (span[1] - span[0]) * rows.T)


def _png(data: bytes, limits: limen.Limits) -> _Grid:
    """From 0 for black to 1 for white."""
    try:
        with PngImageFile(io.BytesIO(data)) as image:
            check_heightmap_size(image.size, limits)
            # Pillow keeps only 8 bits of a colour, which would make terraces of the hills.
            if image.mode not in _WHITES:
                raise InvalidInput(
                    f"has {image.mode} pixels; save it as 16-bit greyscale, with no alpha"
                )
            return np.asarray(np.asarray(image) / _WHITES[image.mode])
    except InvalidInput:
        raise
    except (OSError, SyntaxError, ValueError) as error:
        raise InvalidInput(f"is not a whole PNG file ({error!s:.200})") from error


def _raw(data: bytes, columns: float, order: str | None, limits: limen.Limits) -> _Grid:
    """From 0 to 1. The file is only its rows, of 16-bit numbers."""
    count = len(data) // 2
    width = int(columns) or math.isqrt(count)
    rows = count // width if columns else width
    if columns % 1 or 2 * rows * width != len(data):
        shape = f"whole rows of {columns:g}" if columns else "a square of"
        raise InvalidInput(
            f"its {len(data):,} bytes are not {shape} 16-bit heights; check `columns`, and that "
            "it is not cut short"
        )
    check_heightmap_size((rows, width), limits)
    grid = np.frombuffer(data, _BYTE_ORDERS[order or "little"]).reshape(rows, width)
    if order is None and count >= _FEWEST_TO_JUDGE:
        as_read, swapped = (np.abs(np.diff(it / 65_535)).mean() for it in (grid, grid.byteswap()))
        if swapped < _NOISE_SHARE < as_read:
            raise InvalidInput('looks big-endian; give `byte_order`, "big" or "little"')
    return np.asarray(grid / 65_535)
