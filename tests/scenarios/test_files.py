"""Files as people save them give the same agents as clean ones."""

import csv
import io
import re
import shutil
import unicodedata

import numpy as np
import pytest

import limen
from limen import scenario
from limen.scenario._load.keys import PARTS, TOP, VERSION, arguments
from tests.scenarios.stage import GUARD, SAVED, assert_same_log, frames, track, written
from tests.support import ROOT

NAMES = ["Zoë Müller", "old hand", "recruit, first class"]


def rewritten(text, delimiter=",", cell=str, heading=str, **dialect):
    header, *rows = csv.reader(io.StringIO(text))
    out = io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, lineterminator="\n", **dialect)
    writer.writerows([map(heading, header), *(map(cell, row) for row in rows)])
    return out.getvalue()


def european(text):
    return rewritten(text, ";", lambda cell: cell.replace(".", ","))


def with_index(text):
    return "".join(f"{n - 1 if n else ''},{line}\n" for n, line in enumerate(text.splitlines()))


FORMS = {
    "semicolons and decimal commas": european,
    "quoted decimal commas": lambda text: rewritten(text, ",", lambda it: it.replace(".", ",")),
    "tabs": lambda text: rewritten(text, "\t"),
    "all quoted": lambda text: rewritten(text, quoting=csv.QUOTE_ALL),
    "capitals": lambda text: rewritten(text, heading=str.upper),
    "spaces": lambda text: rewritten(text, cell=" {} ".format, heading=" {} ".format),
    "typographic minus": lambda text: text.replace("-", "\u2212"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "blanks as NA": lambda text: rewritten(text, cell=lambda it: it or "NA"),
    "title rows": lambda text: f"Listeners, spring 2026\n\n{text}",
    "Excel's hint": lambda text: f"sep=;\n{european(text)}",
    "empty rows and columns": lambda text: text.replace("\n", ",,\n,,,\n"),
    "pandas' index": with_index,
    "byte-order mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r"),
    "Excel's Unicode text": lambda text: rewritten(text, "\t").encode("utf-16"),
    "German Excel": lambda text: f"Hörer;;\n{european(text)}".encode("cp1252"),
}


def resaved(folder, name, form):
    shutil.copytree(SAVED, folder, dirs_exist_ok=True)
    saved = form((SAVED / name).read_text(encoding="utf-8"))
    (folder / name).write_bytes(saved if isinstance(saved, bytes) else saved.encode())
    return scenario.load(folder / "scenario.toml")


def agents_of(loaded):
    contents = loaded._definition.contents
    return [it.name for it in contents.things], contents.agents.rows, contents.tasks.rows


@pytest.fixture(scope="module")
def clean():
    return scenario.load(SAVED / "scenario.toml")


@pytest.fixture(scope="module")
def log(clean):
    return frames(clean.run())


@pytest.mark.parametrize("name", ["listeners.csv", "audiograms.csv"])
@pytest.mark.parametrize("form", FORMS)
def test_csv_as_people_save_it(tmp_path, clean, name, form):
    assert agents_of(resaved(tmp_path, name, FORMS[form])) == agents_of(clean)


@pytest.mark.parametrize(
    "form",
    [
        FORMS["byte-order mark and CRLF"],
        lambda text: text.encode("utf-16"),
        lambda text: text.replace('"hut.obj"', r"'.\hut.obj'").replace(" = ", "\t=\t").rstrip(),
    ],
    ids=["Notepad", "PowerShell", "backslashes and tabs"],
)
def test_toml_as_people_save_it(tmp_path, log, form):
    assert_same_log(frames(resaved(tmp_path, "scenario.toml", form).run()), log)


@pytest.mark.parametrize(
    "table",
    [
        "name,500,1000,4000\nGuard,5,7.5,30\nother,0,0,0",
        "ID;Date;0,5 kHz;1 kHz;4 kHz\nguard;01.02.2026;5;7,5;30\nother;02.02.2026;0;0;0",
        '500 Hz,"1,000 Hz",4k\n5 dB,7.5 dB,30 dB HL',
        "Frequency (Hz),guard,other,Notes\n500,5,0,tired\n1.000E+03,7.5,0\n4000,30,0",
        "kHz;dB HL\n0,5;5\n1;7,5\n4;30",
        "subject,freq,loss\nguard,500,5\nother,500,0\nguard,4000,30\nguard,1000,7.5",
    ],
    ids=["wide", "kilohertz", "units", "tall", "one listener", "long"],
)
def test_every_layout_of_audiograms(tmp_path, table):
    (tmp_path / "ears.csv").write_text(table)
    _, (guard,), _ = agents_of(scenario.load(written(tmp_path, f'{GUARD}audiogram = "ears.csv"')))
    assert guard["audiogram"] == {500: 5, 1000: 7.5, 4000: 30}


UNICODE = [f"utf-{it}" for it in ("8", "8-sig", "16", "16-le", "16-be", "32", "32-le", "32-be")]
WESTERN = ["Søren", "Ægir", "Äijä", "Öz", "€5"]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [*((it, [*WESTERN, "Иван", "דוד", "守衛", "🙂"]) for it in UNICODE), ("cp1252", WESTERN)],
    ids=[*UNICODE, "cp1252"],
)
def test_one_name_is_enough_to_tell_the_encoding(tmp_path, encoding, names):
    path = written(tmp_path, '[[agents]]\nfile = "guards.csv"')
    for name in names:
        # Files of an odd and an even length, since only the even ones could be UTF-16.
        for end in ("", "\n"):
            (tmp_path / "guards.csv").write_bytes(f"name,x,y\r\n{name},0,0{end}".encode(encoding))
            assert agents_of(scenario.load(path))[0] == [name]


def test_the_stored_version_1_is_read_whole(clean):
    names, agents, tasks = agents_of(clean)
    assert names == ["sentry", "runner", *NAMES, "cart", "lurker", "lamp", "gate", "smoke"]
    assert agents[2] == {
        "position": [-2.5, -1.25, 1.65],
        "forward": [1, 0.5, 0],
        "team": "007",
        "acuity": 1.25,
        "age": 34,
        "sex": "female",
        "audiogram": {250: 0, 500: -5, 1000: 2.5, 2000: 5, 4000: 10, 8000: 12.5},
    }
    assert agents[0]["audiogram"] == {500: 5, 4000: 20}
    assert 2000 not in agents[4]["audiogram"]
    assert [it.get("fixed_body") for it in tasks] == [None, None, True, False, False]
    assert (tasks[0]["subjects"], tasks[0]["places"]) == ([5], [[10, 0, 1]])
    hut, screen = clean.scenes
    np.testing.assert_allclose(hut.bounds(), [(-20, -4, 0), (-16, 4, 4)])
    np.testing.assert_allclose(screen.bounds(), [(4, -9, 0), (4.2, -5, 3)], atol=1e-6)


def test_the_stored_version_1_plays_as_it_says(log):
    assert log["ticks"].time.tolist() == pytest.approx(np.arange(21) / 5)
    assert track(log, "cart").position_y[[1, 2]].tolist() == pytest.approx([2, 2])
    assert track(log, "lamp").index[0] == 1
    assert track(log, "runner").position_z[0] == 1.5
    assert track(log, "runner").position_x[2] == pytest.approx(3, abs=0.5)
    cart = log["sight"].query("agent == 'sentry' and subject == 'cart'")
    assert set(cart.query("time < 2").why) == {'hidden by box "gate"'}
    assert cart.level.max() == 3
    bell = log["hearing"].query("sound == 'bell'")
    assert (len(bell), set(bell.start), bell.noticed.all()) == (5, {3}, True)
    assert track(log, "sentry").heading[4] == pytest.approx(np.degrees(np.arctan2(12, 3)), abs=1)
    assert 1.5 <= log["hearing"].query("sound == 'creak'").start.max() < 3


def test_the_manual_names_the_version_and_every_key_that_is_not_an_argument():
    manual = (ROOT / "docs/scenarios.md").read_text(encoding="utf-8")
    tables = (limen.Agents, limen.Entities, limen.Tasks, limen.Sounds, limen.Lights)
    inherited = {key for it in (*tables, limen.Boxes, limen.Volumes) for key in arguments(it)}
    own = {*TOP, *(key for keys in PARTS.values() for key in keys)} - inherited
    assert own - set(re.findall(r"`\[*(\w+)", manual)) == set()
    assert f"`version = {VERSION}`" in manual


def test_the_manuals_examples_play(tmp_path):
    manual = (ROOT / "docs/scenarios.md").read_text(encoding="utf-8")
    for name, language in (("yard.toml", "toml"), ("guards.csv", "text")):
        example = re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1]
        (tmp_path / name).write_text(example, encoding="utf-8")
    assert "understood thief" in scenario.load(tmp_path / "yard.toml").run().summary()
    _, (guard,), _ = agents_of(scenario.load(written(tmp_path, '[[agents]]\nfile = "guards.csv"')))
    assert guard == {
        "position": [-2.5, 1, 1.65],
        "forward": [0, 1, 0],
        "age": 34,
        "protector": "earplugs",
    }


def test_the_manual_names_every_column_of_the_log(log):
    manual = (ROOT / "docs/scenarios.md").read_text(encoding="utf-8")
    for name, table in log.items():
        row = re.search(rf"^\| `{name}` \|.*`(.*)` \|$", manual, re.MULTILINE)
        columns = dict.fromkeys(re.sub("_[xyz]$", "", it) for it in table.columns)
        assert row[1].split() == list(columns)
