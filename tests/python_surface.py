"""Describes all that a Python caller can rely on, and compares it with what was released.

`python -m tests.python_surface` moves proto/baseline_python.json forward to the installed package.
It refuses if the package breaks the baseline. It uses only public names, so it can describe any
release.

A description maps the name of each thing to its facts. How a fact may change depends on its key:
see `RULES`.
"""

import argparse
import contextlib
import importlib
import inspect
import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np

import limen
from limen import ml, scenario
from limen.ml import hide_and_seek

BASELINE = Path(__file__).parents[1] / "proto/baseline_python.json"
MODULES = ["limen", "limen.scenario", "limen.plots", "limen.ml", "limen.ml.hide_and_seek"]
# Callers use the members of these by position, so a new member must go at the end.
NUMBERED = {"ACTIONS"}
# Only Limen makes these, so their constructors are not a promise.
MADE_BY_LIMEN = {"Auralization", "Run", "Scenario", "Session", "Tick"}
OPERATORS = {"__len__", "__getitem__"}
EYE = (0, 0, 1.65)


def describe():
    """The surface of the installed package, as JSON would give it back."""
    parts = [_names(), _defaults(), _results(), _learning(), _log(), _commands(), _serve()]
    surface = {}
    for part in parts:
        for name, facts in part:
            surface.setdefault(name, {}).update(facts)
    return json.loads(json.dumps(surface))


def _names():
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            if inspect.isclass(value):
                yield from _class(path, value)
            elif callable(value):
                yield path, {"parameters": parameters(value)}
            elif isinstance(value, tuple):
                yield path, {"numbered" if name in NUMBERED else "members": list(value)}
            else:
                yield path, {"value": _plain(value)}
    yield "limen.__version__", {"type": type(limen.__version__).__name__}


def _is_ours(kind):
    return kind.__module__.partition(".")[0] == "limen"


def _class(path, kind):
    bases = [it for it in kind.__mro__[1:-1] if not _is_ours(it) or it.__name__ in limen.__all__]
    yield path, {"bases": [it.__name__ for it in bases if it.__name__ != "Generic"]}
    is_result = kind.__init__ is limen.Table.__init__ or kind.__name__ in MADE_BY_LIMEN
    if not (is_result or issubclass(kind, Exception)):
        yield path, {"parameters": parameters(kind)}
    own = {name for base in kind.__mro__ if _is_ours(base) for name in vars(base)}
    for name in sorted(it for it in own if it[0] != "_" or it in OPERATORS):
        member = inspect.getattr_static(kind, name)
        facts = {"type": type(member).__name__}
        if callable(getattr(kind, name)):
            facts["parameters"] = parameters(getattr(kind, name))
        yield f"{path}.{name}", facts


def parameters(function):
    """The name and kind of each, and then its default if it has one."""
    return [
        [it.name, it.kind.name.lower(), *([] if it.default is it.empty else [repr(it.default)])]
        for it in inspect.signature(function).parameters.values()
    ]


def _plain(value):
    """Nine digits, since the last bits of a computed constant are not a promise."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(it) for it in value]
    return f"{value:.9g}" if isinstance(value, float) else repr(value)


def _defaults():
    """A signature shows most defaults as None. The values that the core fills in read back."""
    tables = [
        *(kind(EYE) for kind in (limen.Agents, limen.Entities, limen.Lights)),
        *(kind(EYE) for kind in (limen.Boxes, limen.Volumes)),
        limen.Sounds(EYE, 60),
        limen.Tasks(0),
        limen.Percepts(0, 1, EYE),
        limen.Exposures(0, 1, 0.5),
        limen.Losses(0, 1, 10),
    ]
    for table in tables:
        path = f"limen.{type(table).__name__}"
        yield from _columns(path, {name: table[name] for name in table.columns})
        for name, _, *default in parameters(type(table)):
            if default:
                yield f"{path}.{name}", {"default": _plain(table[name][0])}
    for kind in (limen.Environment, limen.Limits, limen.Material, limen.Medium):
        for name in inspect.signature(kind).parameters:
            yield f"limen.{kind.__name__}.{name}", {"default": _plain(getattr(kind(), name))}


def _array(array):
    """The first axis counts rows, so it is left out."""
    return {"dtype": array.dtype.name, "row_shape": list(array.shape[1:])}


def _columns(path, columns):
    yield path, {"columns": list(columns)}
    for name, column in columns.items():
        yield f"{path}.{name}", _array(column)


def _attributes(path, value):
    """The columns and attributes of a result, and those of the results within it."""
    columns = value.columns if isinstance(value, limen.Table) else []
    if columns:
        assert len(value), f"{path} has no rows, so the shapes of its columns do not show"
        yield from _columns(path, {name: value[name] for name in columns})
    for name, part in list(vars(value).items()):
        if name[0] == "_" or name in columns:
            continue
        facts = _array(part) if isinstance(part, np.ndarray) else {"type": type(part).__name__}
        yield f"{path}.{name}", facts
        if isinstance(part, limen.Table):
            yield from _attributes(f"{path}.{name}", part)


def _calls():
    """The result of every call, in a world that leaves no table empty."""
    engine, agents = limen.Engine(threads=1), limen.Agents(EYE, id=0)
    entities = limen.Entities([(4, 0, 0), (5, 1, 0), (5, -1, 0)], id=[1, 2, 3])
    sounds, tasks = (
        limen.Sounds((5, 2, 1), 70, id=0),
        limen.Tasks(0, goal=(9, 0, 1.65), suspicious=True),
    )
    state = engine.perceive(agents, entities, sounds, time=0, tasks=tasks).state
    rendered = engine.auralize(None, (5, 2, 1), EYE, binaural=True, dry=[1.0], sample_rate=48_000)
    return {
        "see": engine.see(agents, entities, explain=True),
        "hear": engine.hear(agents, sounds, explain=True),
        "localize": engine.localize(agents, sounds, explain=True),
        "categorize": engine.categorize([[0.1, 0.2]]),
        "remember": engine.remember(limen.Percepts(0, [1, 2], EYE), 0, capacity=1),
        "perceive": engine.perceive(agents, entities, sounds, time=1, state=state, tasks=tasks),
        "steer": engine.steer(agents, entities, tasks=tasks, time=0),
        "auralize": rendered,
        "localize_audio": engine.localize_audio(rendered.audio, rendered.sample_rate),
        "line_of_sight": engine.line_of_sight(EYE, (5, 0, 0)),
        "light_at": engine.light_at(EYE),
        "ground_at": engine.ground_at(EYE),
        "prepare": engine.prepare([]),
        "edit_state": engine.edit_state(state),
    }


def _results():
    for call, result in _calls().items():
        path = f"limen.Engine.{call}()"
        yield path, {"type": type(result).__name__}
        if isinstance(result, np.ndarray):
            yield path, _array(result)
        elif _is_ours(type(result)):
            yield from _attributes(path, result)


def _learning():
    observer, results = ml.Observer(), _calls()
    for name, features in observer.features.items():
        yield f"limen.ml.Observer.features[{name}]", {"numbered": features}
    given = [results[it] for it in ("perceive", "hear", "categorize")]
    for name, array in observer.observe(limen.Agents(EYE), *given).items():
        yield f"limen.ml.Observer.observe()[{name}]", _array(array)
    game = hide_and_seek.parallel_env()
    path = "limen.ml.hide_and_seek.HideAndSeek"
    yield from _attributes(path, game)
    yield f"{path}.possible_agents", {"numbered": game.possible_agents}
    for name, array in game.reset(seed=0)[0]["seeker_0"].items():
        yield f"{path}.reset()[{name}]", {"dtype": array.dtype.name, "shape": array.shape}


def _log():
    run = scenario.load("night_patrol", {"duration": 0}).run()
    yield from _attributes("limen.scenario.Scenario", run.scenario)
    yield from _attributes("limen.scenario.Run", run)
    for table, columns in run.log.items():
        yield from _columns(f"limen.scenario.Run.log[{table}]", columns)


def _commands():
    """Catches the parser as `python -m limen` is about to use it."""
    catch = mock.patch.object(
        argparse.ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit
    )
    with catch as parse, mock.patch("sys.argv", ["limen"]), contextlib.suppress(SystemExit):
        runpy.run_module("limen")
    yield from flags("$ limen", parse.call_args.args[0])


def flags(path, parser):
    """The flags of an argparse parser, and of its subcommands."""
    required = []
    for action in parser._actions:
        if isinstance(action.choices, dict):
            for name, command in action.choices.items():
                yield from flags(f"{path} {name}", command)
            continue
        names = action.option_strings or [action.dest]
        required += names[:1] if action.required else []
        for name in names:
            facts = {"action": type(action).__name__.strip("_"), "nargs": action.nargs}
            yield f"{path} {name}", facts | {"default": repr(action.default)}
            if action.type in (int, float):
                yield f"{path} {name}", {"type": action.type.__name__}
    yield path, {"required": required}


def _serve():
    """The server parses its own flags, so they are read from its help."""
    environment = {name: it for name, it in os.environ.items() if not name.startswith("LIMEN_")}
    command = [sys.executable, "-m", "limen", "serve", "--help"]
    text = subprocess.check_output(command, env=environment, text=True)
    for variable in re.findall(r"LIMEN_\w+", text):
        yield f"$ limen serve ${variable}", {}
    for entry in re.split(r"^ +(?=--?[a-zA-Z])", text, flags=re.MULTILINE)[1:]:
        short, name, value = re.match(r"(?:(-\w), )?(--[\w-]+)( <)?", entry).groups()
        notes = dict(re.findall(r"\[([a-z ]+): (.*?)=?\]", " ".join(entry.split())))
        facts = {"takes_value": bool(value), "variable": notes.get("env")}
        facts["default"] = notes.get("default")
        if "possible values" in notes:
            facts["members"] = notes["possible values"].split(", ")
        for flag in filter(None, [short, name]):
            yield f"$ limen serve {flag}", facts


def _keeps_order(old, new):
    """New members may go anywhere."""
    return [it for it in new if it in old] == old


def _keeps_positions(old, new):
    return new[: len(old)] == old


def _takes_old_calls(old, new):
    """A new parameter is optional, and does not take the position of an old one."""
    names = [name for name, *_ in old]
    kept, added = ([it for it in new if (it[0] in names) == is_old] for is_old in (True, False))
    old_positions, new_positions = (
        [it[0] for it in s if "positional" in it[1]] for s in (old, new)
    )
    return (
        len(kept) == len(old)
        # A required parameter may gain a default.
        and all(_keeps_positions(*pair) for pair in zip(old, kept, strict=True))
        and all(default or kind.startswith("var_") for _, kind, *default in added)
        and _keeps_positions(old_positions, new_positions)
    )


# Whether a new value of a fact is safe for old callers. Any other fact must stay as it is.
RULES = {
    "parameters": _takes_old_calls,
    "bases": _keeps_order,
    "columns": _keeps_order,
    "members": _keeps_order,
    "numbered": _keeps_positions,
}


def breaks(old, new):
    """A line for each change that could break a caller of `old`."""
    found = []
    for name, facts in old.items():
        if name not in new:
            found.append(f"{name} is gone")
            continue
        for key, was in facts.items():
            now, is_safe = new[name].get(key), RULES.get(key)
            if not (is_safe(was, now) if is_safe and now is not None else now == was):
                found.append(f"{name}: {key} was {was}, and is {now}")
    return found


def move_baseline(path, surface):
    """Writes a line for each name, so that a diff shows what a release adds."""
    if path.exists() and (found := breaks(json.loads(path.read_text()), surface)):
        sys.exit("\n".join([f"{path.name} stays as it is, since callers would break:", *found]))
    lines = [f"{json.dumps(name)}: {json.dumps(surface[name])}" for name in sorted(surface)]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    move_baseline(BASELINE, describe())
