"""Writes the table and the figure of docs/validation.md, and the figure of docs/plots.md."""

import doctest
import io
import re
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

from limen._cli import validation
from limen._cli.validation.figure import figure
from limen._cli.validation.table import table

DOCS = Path(__file__).parent


def _save(page: Figure, name: str, dpi: int) -> None:
    """With a palette, which makes the file a third of the size."""
    page.savefig(drawn := io.BytesIO(), dpi=dpi)
    picture = Image.open(drawn).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    picture.save(DOCS / "images" / name, optimize=True)


def _write_validation() -> None:
    checks, page = validation.checks(), DOCS / "validation.md"
    old = page.read_text(encoding="utf-8")
    new = re.sub(r"(?s)\| Check .*?(?=\n!\[)", table(checks), old, count=1)
    page.write_text(new, encoding="utf-8")
    _save(figure(checks), "validation.png", validation.DPI)


def _write_plots() -> None:
    names: dict[str, Figure] = {}
    exec(doctest.script_from_examples((DOCS / "plots.md").read_text(encoding="utf-8")), names)
    _save(names["page"], "plots.png", 75)


if __name__ == "__main__":
    _write_validation()
    _write_plots()
