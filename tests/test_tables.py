"""Tables with pyarrow, Polars, pandas and notebooks, and `replace` and `concat`."""

import inspect
import re
import subprocess
import sys

import lxml.html
import nanoarrow
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import limen
from tests.support import EYE, assert_same

TWO = [[0.0, 0.0, 1.65], [0.0, 9.0, 1.65]]
THINGS = limen.Entities(
    [(4, 0, 0), (5, 1, 0), (5, -1, 0)],
    id=[1, 2, 2**62 + 1],
    kind=["<b>$x$</b> & \u5b88", "", "crate"],
    attributes=[{"rank": "cook", "armed": "no"}, None, {"mark": ""}],
)


@pytest.fixture(scope="module")
def results(engine):
    """One table of each class, with rows."""
    agents, sounds = limen.Agents(EYE, id=0), limen.Sounds([(5, 2, 1)] * 2, [70, -30], id=[0, 1])
    tasks = limen.Tasks(0, goal=(9, 0, 1.65), suspicious=True)
    state = engine.perceive(agents, THINGS, sounds, time=0, tasks=tasks).state
    tick = engine.perceive(agents, THINGS, sounds, time=1, state=state, tasks=tasks, explain=True)
    sorted_out = engine.categorize([[0.1, 0.2], [0.9, 0.9]])
    tables = [
        *(it for it in vars(tick).values() if isinstance(it, limen.Table)),
        engine.see(agents, THINGS),
        engine.hear(agents, sounds, explain=True),
        engine.remember(limen.Percepts(0, [1, 2], EYE), 0, capacity=1).forgotten,
        engine.auralize(None, (5, 2, 1), EYE).arrivals,
        sorted_out,
        sorted_out.categories,
    ]
    assert all(map(len, tables))
    return {type(it): it for it in tables}


def inputs():
    return [
        limen.Agents(TWO, gaze=[None, (0, 1, 0)], audiogram=[{1000: 20}, None], body=[4, None]),
        THINGS.replace(parts=[[((0, 0, 1), (1, 1, 1))], None, None]),
        limen.Sounds(TWO, ["footstep", limen.Spectrum.impact("wood", "steel", 2)]),
        limen.Tasks([1, 2], places=[TWO, None], groups=[[[1, 2]], None], want_group=[-1, None]),
        limen.Boxes(TWO, material=["wood", limen.Material(transparency=0.5)]),
        limen.Volumes(TWO),
        limen.Lights(TWO),
        limen.Losses([1, 2], 3, [[10], [20] * 8]),
    ]


def test_pyarrow_and_polars_take_every_result_as_it_is(results):
    exported = {getattr(limen, it) for it in limen.__all__ if inspect.isclass(getattr(limen, it))}
    assert set(results) == {it for it in exported if limen.Table in it.__bases__}
    for table in results.values():
        arrow, frame = pa.table(table), pl.DataFrame(table)
        arrow.validate(full=True)
        assert arrow.column_names == frame.columns == table.columns
        for name in set(table.columns) - {"attributes"}:
            np.testing.assert_equal(arrow[name].to_pylist(), table[name].tolist())
            np.testing.assert_equal(frame[name].to_list(), table[name].tolist())
        # So that the tables of many ticks can be joined.
        assert pa.table(table[:0]).schema == pa.table(table[-1]).schema == arrow.schema
    seen = pa.table(results[limen.Sightings])
    assert [dict(it) for it in seen["attributes"].to_pylist()] == THINGS.attributes.tolist()
    assert seen.schema.field("position").type == pa.list_(pa.float64(), 3)


def test_an_export_outlives_its_table_and_needs_neither_pyarrow_nor_pandas():
    script = """if True:
        import gc, sys
        sys.modules["pyarrow"] = sys.modules["pandas"] = None
        import limen, polars
        things = limen.Entities(polars.Series([[9, 0, 0]]), kind=polars.Series(["cat"]))
        frame = polars.DataFrame(limen.Engine().see(limen.Agents([0, 0, 1]), things))
        gc.collect()
        print(frame.select("kind", "position").rows())
    """
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed == "[('cat', [9.0, 0.0, 0.0])]\n"


@pytest.mark.parametrize("table", inputs(), ids=lambda it: type(it).__name__)
def test_inputs_export_too(table, tmp_path):
    arrow = pa.table(table)
    arrow.validate(full=True)
    assert pl.DataFrame(table).shape == arrow.shape == (len(table), len(table.columns))
    pq.write_table(arrow, tmp_path / "table.parquet")
    first = table.columns[0]
    assert pq.read_table(tmp_path / "table.parquet")[first].to_pylist() == table[first].tolist()


def test_every_result_survives_to_parquet(results, tmp_path):
    path = tmp_path / "table.parquet"
    for table in results.values():
        whole = table.to_pandas()
        # The second row of a table has no attributes.
        for frame in (whole, whole[:0], table[1:2].to_pandas(), pd.concat([whole.iloc[1:2]] * 2)):
            frame.to_parquet(path)
            read = pd.read_parquet(path)
            if "attributes" in frame:
                assert [dict(it) for it in read.pop("attributes")] == frame.attributes.tolist()
                frame = frame.drop(columns="attributes")
            assert (list(read), list(read.index)) == (list(frame), list(frame.index))
            for name in frame:
                np.testing.assert_equal(read[name].tolist(), frame[name].tolist())
    seen = results[limen.Sightings].to_pandas()
    assert seen.attributes.str["rank"][0] == "cook"
    seen.to_parquet(path, index=False, partition_cols=None, compression="zstd")
    assert pl.read_parquet(path).height == 3


def test_a_notebook_shows_text_as_text(results, engine):
    seen = results[limen.Sightings]
    page = lxml.html.fromstring(seen._repr_html_())
    names, first, *_ = ([cell.text for cell in row] for row in page.iter("tr"))
    assert dict(zip(names, first, strict=True))["kind"] == THINGS.kind[0]
    assert [it.text for it in page.iter("b")] == ["Sightings: 3 rows"]
    assert len(lxml.html.fromstring(limen.Agents([EYE] * 50)._repr_html_()).xpath("//tr")) == 11
    tick = engine.perceive(limen.Agents(EYE, id=0), THINGS, time=0)
    summaries = lxml.html.fromstring(tick._repr_html_()).xpath("//summary/text()")
    assert summaries[0] == "seen: 3"


COLUMNS = {
    "position": TWO,
    "forward": [None, [0, 1, 0]],
    "id": [2**62 + 1, 5],
    "body": [None, 2**53 - 1],
    "age": [None, 65.5],
    "team": ["red", None],
    "protector": [None, "earplugs"],
    "acuity": [None, None],
}
MAKERS = {
    "pyarrow": pa.array,
    "chunked": lambda cells: pa.chunked_array([pa.array(cells)[:1], pa.array(cells)[1:]]),
    "polars": pl.Series,
    "nanoarrow": lambda cells: nanoarrow.Array(pa.array(cells)),
    "pandas": lambda cells: pd.Series(cells, index=[7, 3], dtype=object).convert_dtypes(),
    "pandas on arrow": lambda cells: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(cells))),
    "pd.NA": lambda cells: [pd.NA if it is None else it for it in cells],
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_inputs_take_foreign_columns_and_a_null_is_the_default(make, engine):
    given = limen.Agents(**{name: make(cells) for name, cells in COLUMNS.items()})
    assert_same(given, limen.Agents(**COLUMNS))
    assert (given.age.tolist(), given.body.tolist()) == ([20, 65.5], [-1, 2**53 - 1])
    tasks = limen.Tasks(make([1, 2]), subjects=make([[4, 5], None]), covert=make([True, None]))
    assert [it.tolist() for it in tasks.subjects] == [[4, 5], []]
    assert tasks.covert.tolist() == [True, False]
    facts = [{"rank": "cook"}, {"mark": "scar"}]
    assert limen.Entities(TWO, attributes=make(facts)).attributes.tolist() == facts
    assert engine.line_of_sight(make(TWO), make(TWO[::-1])).tolist() == [True, True]
    assert engine.categorize(make([[0.1, 0.2], [0.9, 0.9]])).category.tolist() == [0, 1]
    with pytest.raises(limen.InvalidInput, match=r"agents\[1\].position: is required"):
        limen.Agents(make([[0, 0, 1], None]))


@pytest.mark.parametrize("make", [pa.array, pl.Series, lambda it: pd.array(it, "Int64")])
def test_a_null_does_not_round_the_ids_beside_it(make):
    assert limen.Agents(TWO, body=make([None, 2**62 + 1])).body.tolist() == [-1, 2**62 + 1]


def test_nan_is_a_null_only_in_pandas(tmp_path):
    (tmp_path / "men.csv").write_text("x,y,z,age,team,body\n0,0,1.65,,red,\n0,9,1.65,65,,4\n")
    frame = pd.read_csv(tmp_path / "men.csv")
    men = limen.Agents(frame[["x", "y", "z"]], age=frame.age, team=frame.team, body=frame.body)
    assert_same(men, limen.Agents(TWO, age=[20, 65], team=["red", ""], body=[None, 4]))
    for ages in (frame.age.to_numpy(), pa.array([np.nan, 65]), pl.Series([np.nan, 65.0])):
        with pytest.raises(limen.InvalidInput, match=r"agents\[0\].age"):
            limen.Agents(TWO, age=ages)
    with pytest.raises(limen.InvalidInput, match=r"agents.position: is required"):
        limen.Agents(pd.NA)


@pytest.mark.parametrize(
    "make",
    [pd.DataFrame, pl.DataFrame, pa.table, lambda it: pl.DataFrame(it).to_struct()],
    ids=["pandas", "polars", "pyarrow", "a struct"],
)
def test_three_columns_make_a_vector_which_is_null_only_as_a_whole(make):
    position = make({"x": [0, 0], "y": [0, 9], "z": [1.65, 1.65]})
    gaze = make({"x": [None, 0], "y": [None, 1], "z": [None, 0]})
    assert_same(limen.Agents(position, gaze=gaze), limen.Agents(TWO, gaze=[None, (0, 1, 0)]))
    with pytest.raises(limen.InvalidInput, match=r"agents.gaze\[1\]"):
        limen.Agents(position, gaze=make({"x": [1, 0], "y": [0, None], "z": [0, 1]}))


@pytest.mark.parametrize("table", inputs(), ids=lambda it: type(it).__name__)
def test_replace_and_concat_lose_nothing(table):
    # It has every field, also those that no column shows, such as the levels of attributes.
    wanted = repr(table._native.__reduce__())
    for copy in (table.replace(), table[:1].concat(table[1:], table[:0])):
        assert type(copy) is type(table)
        assert repr(copy._native.__reduce__()) == wanted


def test_replace_changes_only_the_given_columns_of_a_copy():
    old = limen.Agents(TWO, id=[7, 3], age=65, team=["red", "blue"], protector="earplugs")
    assert old.age.tolist() == [65, 65]
    new = old.replace(position=(1, 2, 3), age=pl.Series([30, None]), protector=None, audiogram=20)
    assert_same(
        new, limen.Agents([(1, 2, 3)] * 2, id=[7, 3], age=[30, 20], team=old.team, audiogram=20)
    )
    assert (old.position.tolist(), old.age.tolist()) == (TWO, [65, 65])
    assert limen.Lights(TWO, id=[8, 9]).replace(id=None).id.tolist() == [-2, -3]
    assert len(old[:0].replace(age=30)) == 0
    mistakes = {
        "agents.age: has 3 rows, but the table has 2": {"age": [1, 2, 3]},
        r"agents\[1\].forward: must not be zero": {"forward": [(1, 0, 0), (0, 0, 0)]},
        "agents.position: is required": {"position": None},
    }
    for message, columns in mistakes.items():
        with pytest.raises(limen.InvalidInput, match=message):
            old.replace(**columns)
    with pytest.raises(TypeError, match="Agents has no 'postion'"):
        old.replace(postion=EYE)


def test_concat_keeps_given_ids_and_numbers_the_rest(engine):
    named, plain = limen.Agents(TWO, id=[7, 8]), limen.Agents(TWO, age=65)
    assert plain.concat(plain).id.tolist() == [0, 1, 2, 3]
    assert limen.Agents.concat([named, plain]).id.tolist() == [7, 8, 2, 3]
    assert limen.Agents.concat(named, plain).age.tolist() == [20, 20, 65, 65]
    assert limen.Lights(EYE).concat(limen.Lights(EYE)).id.tolist() == [-2, -3]
    # Row numbers cannot be followed from tick to tick.
    with pytest.raises(limen.InvalidInput, match=r"agents.id: is required"):
        engine.perceive(named.concat(plain), None, time=0)
    both = named.concat(plain.replace(id=[1, 2]))
    assert engine.perceive(both, None, time=0).gaze.agent.tolist() == [1, 2, 7, 8]
    with pytest.raises(limen.InvalidInput, match="table 1 must be Agents, not Entities"):
        named.concat(THINGS)
    with pytest.raises(limen.InvalidInput, match="needs at least one table"):
        limen.Agents.concat([])


@pytest.mark.parametrize("kind", [limen.Engine, limen.Session])
def test_help_explains_every_argument_of_every_call(kind):
    calls = inspect.getmembers(kind, inspect.isfunction)
    for name, call in (it for it in calls if not it[0].startswith("_")):
        explained = re.findall(r"^ {4}(\w+): \S", inspect.getdoc(call), re.MULTILINE)
        assert sorted(explained) == sorted(list(inspect.signature(call).parameters)[1:]), name
