"""Every object of `limen` pickles, and works as before afterwards, in other processes too."""

import copy
import multiprocessing
import pickle

import numpy as np
import pytest

import limen
from tests.support import EYE, blocks


def make_world():
    """The arguments of a tick, with one of every kind of input."""
    glass = limen.Material("glass", transparency=0.6, transmission_loss=range(8))
    scene = blocks(((3, 3.1), (-9, 9), (0, 3)), material=glass)
    spectra = [
        limen.Spectrum.tone(440, 90),
        limen.Spectrum.pink(95, low=200, high=900),
        limen.Spectrum.impact(glass, "concrete", 9),
        limen.Spectrum.preset("shout"),
    ]
    return {
        "agents": limen.Agents(EYE, id=[1, 2], audiogram=[{500: 20}, None], body=[None, 8]),
        "entities": limen.Entities(
            [(6, 0, 0), (6, 1, 0), (2, 1, 0)], id=[7, 8, 9], attributes=[("door", "open", 1)]
        ),
        "sounds": limen.Sounds((5, 2, 1), spectra, id=range(4), directivity=6),
        "tasks": limen.Tasks(
            [1, 2], "monitor", places=[(9, 9, 1)], groups=[7, 8], goal=(9, 0, 0), suspicious=True
        ),
        "scene": limen.PlacedScene(scene, (0.5, 0, 0), scale=1.1),
        "environment": limen.Environment(
            50,
            ambient=limen.Spectrum([20] * 31),
            boxes=limen.Boxes((1, -2, 1), material=glass),
            volumes=limen.Volumes((5, 0, 1), shape="ellipsoid"),
            lights=limen.Lights((5, 0, 3)),
            medium=limen.Medium("air", sound_speed=300),
        ),
        "exposures": limen.Exposures(1, 8, 0.4),
        "losses": limen.Losses(1, 0, 7),
    }


def run(engine, world):
    """One of every kind of result."""
    agents, stage = world["agents"], (world["scene"], world["environment"])
    tick = engine.perceive(**world, time=1, state=engine.perceive(**world, time=0).state)
    rendered = engine.auralize(world["scene"], world["sounds"][2], EYE, "paths", binaural=True)
    percepts = limen.Percepts(1, [4, 5], EYE, attributes={"lamp": "lit"})
    return [
        tick,
        rendered,
        engine.localize_audio(rendered.audio, rendered.sample_rate),
        engine.hear(agents, world["sounds"], *stage, explain=True),
        engine.steer(agents, world["entities"], tasks=world["tasks"], time=0),
        engine.categorize([[0.1, 0.2], [0.9, 0.8]]),
        engine.remember(percepts, 0, capacity=1),
    ]


def parts(value):
    """A result's public attributes that are not columns."""
    names = {it for it in dir(value) if it[0] != "_"} - set(getattr(value, "columns", ()))
    found = {name: getattr(value, name, None) for name in names}
    return {name: it for name, it in found.items() if not callable(it)}


def is_ours(value):
    return type(value).__module__.startswith("limen")


def assert_alike(a, b):
    assert type(a) is type(b)
    if isinstance(a, list):
        for pair in zip(a, b, strict=True):
            assert_alike(*pair)
    elif is_ours(a):
        assert repr(a) == repr(b)
        for name in getattr(a, "columns", ()):
            assert_alike(a[name].tolist(), b[name].tolist())
        for name, part in parts(a).items():
            assert_alike(part, parts(b)[name])
    else:
        np.testing.assert_equal(a, b)


def within(values):
    """Each of Limen's objects among `values`, and among their parts."""
    for value in filter(is_ours, values):
        yield value
        yield from within(parts(value).values())


def again(value, protocol=None):
    return pickle.loads(pickle.dumps(value, protocol))


@pytest.fixture(scope="module")
def world():
    return make_world()


@pytest.fixture(scope="module")
def results(engine, world):
    return run(engine, world)


def test_every_public_class_comes_back_alike(engine, world, results):
    public = [getattr(limen, name) for name in limen.__all__]
    classes = {it for it in public if isinstance(it, type)} - {limen.Table}
    others = [
        limen.Engine("unity", 1, limits=limen.Limits(rows=9)),
        engine.session(results[0].state, scene=world["scene"]),
        limen.Limits(rows=9),
        limen.Material("wood", damping=0.1),
        limen.Percepts(1, 2, EYE),
        engine.prepare(world["scene"]),
    ]
    examples = list(within([*world.values(), *results, *others]))
    errors = {it for it in classes if issubclass(it, limen.Error)}
    assert set(map(type, examples)) == classes - errors
    assert [it for it in examples if isinstance(it, limen.Table) and len(it) == 0] == []
    for example in examples:
        for copied in (again(example), again(example, 2), copy.deepcopy(example)):
            assert_alike(copied, example)
    for error in errors:
        copied = again(error("the cause"))
        assert (type(copied), str(copied)) == (error, "the cause")
    for rest in (it for it in public if not isinstance(it, type)):
        np.testing.assert_equal(again(rest), rest)


def test_copied_inputs_give_the_same_results(engine, world, results):
    assert_alike(run(engine, again(world)), results)


def test_a_copy_keeps_what_is_not_a_column(engine):
    assert not again(limen.Agents(EYE)).position.flags.writeable
    with pytest.raises(limen.InvalidInput, match=r"agents\.id: is required"):
        engine.perceive(again(limen.Agents(EYE)), None, time=0)
    strict = again(limen.Engine(limits=limen.Limits(pairs=1)))
    with pytest.raises(limen.LimitExceeded):
        strict.see(limen.Agents(EYE, id=[1, 2]), limen.Entities((5, 0, 0)))


def test_a_loaded_scene_needs_its_file_no_more(engine, tmp_path):
    path = tmp_path / "wall.obj"
    path.write_text("o pane\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    scene = limen.Scene.load(path, materials={"pane": "glass"}, scale=2)
    saved = pickle.dumps(scene)
    path.unlink()
    assert_alike(pickle.loads(saved), scene)
    assert limen.Engine().load_scene(pickle.loads(saved)) == engine.load_scene(scene)


@pytest.mark.parametrize("method", ["spawn", "fork"])
def test_pools_take_inputs_and_give_back_results_and_errors(
    method, engine, address, world, results
):
    engines = [engine, limen.connect(address)]
    session = engine.session(results[0].state, **{it: world[it] for it in ("scene", "tasks")})
    tick = (world["agents"], world["entities"]), {"time": 2}
    with multiprocessing.get_context(method).Pool(1) as pool:
        answers = pool.starmap_async(run, [(it, world) for it in engines]).get(120)
        assert_alike(answers, [results, results])
        there = pool.apply_async(session.perceive, *tick).get(120)
        assert_alike(there, session.perceive(*tick[0], **tick[1]))
        with pytest.raises(limen.InvalidInput, match=r"agents\[0\].age"):
            pool.apply_async(limen.Agents, [EYE], {"age": -1}).get(120)
