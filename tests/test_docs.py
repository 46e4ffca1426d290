"""The docs, and the Python classes, keep up with the code."""

import inspect
import re
import runpy
import wave
from urllib.parse import unquote

import numpy as np
import pytest

import limen
from limen import _native
from limen._world.input_table import Input
from tests import manual
from tests.crowd import Crowd
from tests.levels import Gltf
from tests.support import ROOT

README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def prose_of(page):
    return manual.FENCE.sub("", text_of(page))


def links_in(text):
    without_code = re.sub(r"`[^`]*`", "", text)
    return re.findall(r"\]\((?![a-z]+:)([^)\s]+)", without_code)


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings}


def broken_links(page):
    broken = []
    for link in links_in(prose_of(page)):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


@pytest.fixture
def readers_desk(tmp_path, monkeypatch, address):
    """A folder with the files that examples name, and a server for those that connect."""
    town = Gltf()
    for name in ("Window.001", "Sky"):
        town.node(mesh=town.mesh(name=name))
    (tmp_path / "town.glb").write_bytes(town.glb())
    with wave.open(str(tmp_path / "speech.wav"), "wb") as speech:
        speech.setparams((1, 2, 16_000, 0, "NONE", ""))
        speech.writeframes(np.random.default_rng(0).integers(-9999, 9999, 8000, np.int16).tobytes())
    monkeypatch.chdir(tmp_path)

    connect = limen.connect

    def connect_to_ours(_address=None, *arguments, **options):
        return connect(address, *arguments, **options)

    monkeypatch.setattr(limen, "connect", connect_to_ours)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.usefixtures("readers_desk")
@pytest.mark.parametrize(
    "page", [it for it in PAGES if manual.examples(text_of(it))], ids=lambda page: page.name
)
def test_examples_run_and_print_what_the_docs_say(page):
    manual.run(page)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("```python\n1 / 0\n```", ZeroDivisionError),
        ("```\n1 / 0\n```", ZeroDivisionError),
        ("~~~py no-run\n1 / 0\n~~~", ZeroDivisionError),
        ("1. A step:\n\n   ```python\n   1 / 0\n   ```", ZeroDivisionError),
        ("```python\nprint(1)\n```", AssertionError),
        ("```python\nprint(1)\n```\n\n```output\n2\n```", AssertionError),
        ("```sh\nls\n```\n\n```output\n2\n```", AssertionError),
        ("```python\n>>> 1\n2\n```", AssertionError),
        ("```text\n>>> 1\n2\n```", AssertionError),
    ],
)
def test_a_wrong_example_fails_however_it_is_fenced(tmp_path, text, error):
    page = tmp_path / "page.md"
    page.write_text(text)
    with pytest.raises(error):
        manual.run(page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_fence_is_closed_and_every_prompt_is_in_one(page):
    assert re.findall("```|~~~|>>> ", prose_of(page)) == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    assert broken_links(page) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# Tran's `run`\n[a](#trans-run) [`b`](page.md#runs) ![c](gone.png)")
    assert broken_links(page) == ["page.md#runs", "gone.png"]


def test_the_readme_indexes_every_page():
    index = prose_of(README).partition("\n## Docs\n")[2]
    assert set(PAGES) - {ROOT / link for link in links_in(index)} == {README}


def test_every_table_of_the_core_is_listed_with_its_source_and_terms():
    page = text_of(ROOT / "docs/data.md")
    rows = re.findall(r"^\| `(\w+\.\w+)` \|(?: [^|]+ \|){3,}$", page, re.MULTILINE)
    assert sorted(rows) == sorted(table.name for table in (ROOT / "core/data").iterdir())


def test_the_reference_is_fresh():
    generator = runpy.run_path(str(ROOT / "docs/generate_reference.py"))
    assert generator["PAGE"].read_text() == generator["render"](), "run docs/generate_reference.py"


@pytest.mark.parametrize("table", Input.__subclasses__())
def test_input_tables_take_and_explain_every_field_of_the_core(table):
    arguments = set(inspect.signature(table).parameters)
    assert arguments == set(_native.restore_rows(table._kind, []).names())
    assert arguments == set(re.findall(r"^ +(\w+): ", table.__doc__, re.MULTILINE))


def test_result_tables_declare_every_column_and_convert_to_pandas(engine):
    tables = Crowd(0).run(engine, explain=True)
    for table in (*tables, tables[3].categories, tables[4].forgotten):
        assert set(table.columns) <= set(type(table).__annotations__)
        assert len(table.to_pandas()) == len(table)
        assert repr(table).startswith(f"{type(table).__name__}: {len(table)} rows\nagent")


@pytest.mark.parametrize(
    ("page", "names"), [("scenes.md", limen.MATERIALS), ("hearing.md", limen.PRESETS)]
)
def test_built_in_names_are_listed(page, names):
    text = (ROOT / "docs" / page).read_text()
    assert [name for name in names if f"`{name}`" not in text] == []
