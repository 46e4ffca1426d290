"""The released names, signatures, columns and flags keep working. Additions are free."""

import argparse
import json

import pytest

import limen
from tests.python_surface import BASELINE, breaks, describe, flags, move_baseline, parameters

RELEASED = json.loads(BASELINE.read_text())


def test_the_package_breaks_no_released_caller():
    assert breaks(RELEASED, describe()) == []


def test_changes_to_the_package_itself_would_be_caught(monkeypatch):
    monkeypatch.setattr(limen, "__all__", [it for it in limen.__all__ if it != "connect"])
    monkeypatch.setattr(limen, "MEDIA", limen.MEDIA[1:])
    monkeypatch.delattr(limen.Sightings, "why")
    monkeypatch.setitem(limen.Engine.see.__kwdefaults__, "seed", 1)
    assert {it.split()[0].rstrip(":") for it in breaks(RELEASED, describe())} == {
        "limen.connect",
        "limen.MEDIA",
        "limen.Sightings.why",
        "limen.Engine.see",
    }


SIGNATURES = {
    "the same": (lambda a, b=1, *, c=2, d=3: 0, True),
    "a new keyword": (lambda a, b=1, *, c=2, new=0, d=3: 0, True),
    "a new last position": (lambda a, b=1, new=0, *, c=2, d=3: 0, True),
    "any keywords": (lambda a, b=1, *, c=2, d=3, **more: 0, True),
    "no longer required": (lambda a=0, b=1, *, c=2, d=3: 0, True),
    "removed": (lambda a, b=1, *, c=2: 0, False),
    "renamed": (lambda x, b=1, *, c=2, d=3: 0, False),
    "positions swapped": (lambda b=1, a=0, *, c=2, d=3: 0, False),
    "keywords swapped": (lambda a, b=1, *, d=3, c=2: 0, False),
    "a position taken": (lambda a, new=0, b=1, *, c=2, d=3: 0, False),
    "another default": (lambda a, b=1, *, c=5, d=3: 0, False),
    "now required": (lambda a, b, *, c=2, d=3: 0, False),
    "now keyword only": (lambda a, *, b=1, c=2, d=3: 0, False),
    "now positional only": (lambda a, /, b=1, *, c=2, d=3: 0, False),
    "a new required keyword": (lambda a, b=1, *, c=2, d=3, new: 0, False),
}


@pytest.mark.parametrize("change", SIGNATURES)
def test_a_signature_may_only_grow(change):
    function, is_safe = SIGNATURES[change]
    old, new = (
        {"f": {"parameters": parameters(it)}} for it in (SIGNATURES["the same"][0], function)
    )
    assert (breaks(old, new) == []) == is_safe


@pytest.mark.parametrize(
    ("name", "key", "change", "is_safe"),
    [
        ("limen.Engine.see()", "columns", lambda it: ["new", *it], True),
        ("limen.Engine.see()", "columns", lambda it: it[1:], False),
        ("limen.Engine.see()", "columns", lambda it: it[::-1], False),
        ("limen.Engine.see().level", "dtype", lambda _: "float64", False),
        ("limen.Engine.hear().spectrum", "row_shape", lambda _: [8], False),
        ("limen.scenario.Run.log[sight]", "columns", lambda it: it[:-1], False),
        ("limen.InvalidInput", "bases", lambda it: [*it, "Another"], True),
        ("limen.InvalidInput", "bases", lambda _: ["Error", "Exception", "BaseException"], False),
        ("limen.Agents.age", "default", lambda _: "30", False),
        ("limen.Scene.names", "type", lambda _: "function", False),
        ("limen.PRESETS", "members", lambda it: ["new", *it], True),
        ("limen.ml.hide_and_seek.ACTIONS", "numbered", lambda it: [*it, "jump"], True),
        ("limen.ml.hide_and_seek.ACTIONS", "numbered", lambda it: ["jump", *it], False),
        ("$ limen serve --listen", "default", lambda _: "127.0.0.1:1", False),
        ("$ limen serve --listen", "variable", lambda _: None, False),
        ("$ limen serve --log-format", "members", lambda _: ["text"], False),
    ],
)
def test_a_fact_may_change_only_where_callers_cannot_tell(name, key, change, is_safe):
    changed = RELEASED | {name: RELEASED[name] | {key: change(RELEASED[name][key])}}
    assert len(breaks(RELEASED, changed)) == (0 if is_safe else 1)


def test_a_new_flag_must_be_optional():
    def with_flag(name, **options):
        parser = argparse.ArgumentParser()
        parser.add_argument(name, **options)
        return dict(flags("$ x", parser))

    bare = dict(flags("$ x", argparse.ArgumentParser()))
    assert breaks(bare, with_flag("--new")) == []
    assert breaks(with_flag("--old"), with_flag("--new")) == ["$ x --old is gone"]
    assert breaks(bare, with_flag("--new", required=True)) == [
        "$ x: required was [], and is ['--new']"
    ]


def test_the_baseline_moves_only_forward(tmp_path):
    path, grown = tmp_path / "baseline.json", RELEASED | {"limen.new": {"value": "1"}}
    move_baseline(path, RELEASED)
    assert path.read_text() == BASELINE.read_text()
    move_baseline(path, grown)
    with pytest.raises(SystemExit, match=r"limen\.new is gone"):
        move_baseline(path, RELEASED)
    assert json.loads(path.read_text()) == grown
