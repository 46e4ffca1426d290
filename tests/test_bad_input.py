"""Bad input gets an error that names the cause. A panic would not be a `limen.Error`."""

import inspect
import io
import re

import numpy as np
import pytest
import soundfile

import limen
from tests.crowd import Crowd
from tests.levels import one_triangle
from tests.support import EYE, blocks

GUARD, THIEF, STEP = limen.Agents(EYE), limen.Entities((5, 0, 0)), limen.Sounds((5, 0, 0), 60)
TWO = [(1, 0, 0), (2, 0, 0)]
TABLES = {
    limen.Agents: {"position": TWO},
    limen.Entities: {"position": TWO},
    limen.Sounds: {"position": TWO, "spectrum": 60},
    limen.Boxes: {"center": TWO},
    limen.Volumes: {"center": TWO},
    limen.Lights: {"position": TWO},
    limen.Percepts: {"agent": 0, "subject": [0, 1], "position": TWO},
    limen.Exposures: {"agent": [0, 1], "entity": [0, 1], "exposure": 1},
    limen.Losses: {"agent": [0, 1], "sound": [0, 1], "loss": 1},
}
VECTORS = {"position", "center", "forward", "up", "gaze", "velocity", "size", "color"}
FIELDS = [(table, name) for table in TABLES for name in inspect.signature(table).parameters]


@pytest.mark.parametrize(("table", "field"), FIELDS)
def test_no_column_takes_bytes_or_masked_values_for_numbers(table, field):
    shape = (2, 3) if field in VECTORS else (2,)
    raw = bytes([1] * shape[-1])
    wrong = [raw, bytearray(raw), memoryview(raw), [raw, raw], [bytearray(raw)] * 2, np.ma.masked]
    for dtype in (float, int):
        masked = np.ma.ones(shape, dtype)
        masked[1] = np.ma.masked
        wrong += [masked, list(masked), masked[1:]]
    for values in wrong:
        with pytest.raises(limen.InvalidInput, match=field):
            table(**TABLES[table] | {field: values})


def test_a_masked_value_is_refused_by_its_row_and_an_empty_mask_is_no_matter(engine):
    with pytest.raises(limen.InvalidInput, match=re.escape("agents.position[1]: is masked")):
        limen.Agents(np.ma.masked_equal([[0, 0, 1], [-9999, 0, 1]], -9999))
    assert limen.Agents(np.ma.masked_equal(TWO, -9999)).position.tolist() == np.array(TWO).tolist()
    masked = np.ma.masked_equal(np.tile([[0.5, 0.5], [0.25, 0.5]], (4000, 1)), 0.25)
    for job in (
        lambda: engine.line_of_sight(np.ma.masked_equal(TWO, 2), EYE),
        lambda: engine.localize_audio(masked, sample_rate=8000),
        lambda: engine.categorize(masked),
        lambda: limen.Scene(np.ma.masked_equal(np.eye(3), 1), [[0, 1, 2]]),
        lambda: limen.Tasks(1, subjects=np.ma.masked_equal([4, 5], 5)),
    ):
        with pytest.raises(limen.InvalidInput, match="is masked"):
            job()


@pytest.mark.parametrize(("table", "field"), FIELDS)
def test_every_column_refuses_what_is_not_finite_and_wrong_shapes(table, field):
    shape = (2, 3) if field in VECTORS else (2,)
    wrong = [
        np.full(shape, np.nan),
        np.full(shape, np.inf),
        np.ones((2, 2, 2)),
        np.full(shape, 1j),
        object(),
    ]
    if field != next(iter(TABLES[table])):
        wrong.append(np.ones((5, *shape[1:])))
    for values in wrong:
        with pytest.raises(limen.InvalidInput, match=field):
            table(**TABLES[table] | {field: values})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda _: limen.Agents(TWO, [(1, 0, 0), (0, 0, 0)]),
            "agents[1].forward: must not be zero",
        ),
        (lambda _: limen.Entities(TWO, (0, 0, 0)), "entities[0].size: must not be zero"),
        (lambda _: limen.Agents((0, 0)), "agents.position: must have the shape [3] or [rows, 3]"),
        (lambda _: limen.Agents(None), "agents.position: is required"),
        (
            lambda _: limen.Agents(EYE, age=-1),
            "agents[0].age: must be a finite number from 0 to 130, not -1",
        ),
        (lambda _: limen.Agents(EYE, id=2**63), "agents.id: must be a whole number"),
        (lambda _: limen.Agents(EYE, id=[0, 1.5]), "agents.id[1]: must be a whole number"),
        (lambda _: limen.Entities(EYE, kind="x" * 300), "entities[0].kind: has 300 bytes"),
        (lambda _: limen.Material("concret"), 'did you mean "concrete"?'),
        (lambda _: limen.Spectrum.preset("riffle"), 'did you mean "rifle"?'),
        (lambda _: limen.Spectrum([60] * 30), "spectrum.levels: must have 31 values"),
        (lambda _: limen.Spectrum([np.nan] * 31), "spectrum.levels[0]: must be a finite number"),
        (lambda _: limen.Spectrum.tone(0, 60), "spectrum.tone: must be"),
        (lambda _: limen.Environment(humidity=101), "environment.humidity: must be"),
        (
            lambda _: limen.Engine("unreel"),
            'frame: unknown value "unreel" (did you mean "unreal"?)',
        ),
        (lambda _: limen.Engine(threads=0), "threads: must be from 1"),
        (
            lambda _: limen.Scene(TWO, [(0, 1, 2)]),
            "scene.triangles[0]: index 2 is out of range for 2 vertices",
        ),
        (lambda _: limen.Scene(TWO, [(0, 1, -1)]), "scene.triangles[0][2]: must be a whole number"),
        (
            lambda _: limen.Scene([(0, 0, np.inf)], [(0, 0, 0)]),
            "scene.vertices[0]: must be a finite",
        ),
        (lambda it: it.see(limen.Agents(TWO, id=4), THIEF), "agents[1].id: duplicate of agents[0]"),
        (lambda it: it.see(GUARD, limen.Entities(TWO, id=4)), "entities[1].id: duplicate"),
        (lambda it: it.hear(GUARD, limen.Sounds(TWO, 60, id=4)), "sounds[1].id: duplicate"),
        (
            lambda it: it.see(
                GUARD, THIEF, environment=limen.Environment(boxes=limen.Boxes(TWO, id=1))
            ),
            "boxes[1].id: duplicate",
        ),
        (lambda it: it.remember(limen.Percepts(0, 1, TWO), 0), "percepts[1]: duplicate"),
        (lambda it: it.see(THIEF, GUARD), "agents: must hold Agent rows, not Entity rows"),
        (lambda it: it.see(GUARD, THIEF, "level.glb"), "must be a limen.Scene"),
        (lambda it: it.see(GUARD, THIEF, environment=GUARD), "environment: must be"),
        (lambda it: it.see(GUARD, THIEF, seed=-1), "seed: must be a whole number"),
        (
            lambda it: it.see(GUARD, THIEF, exposures=limen.Exposures(0, 9, 1)),
            "exposures[0].entity: no entity",
        ),
        (
            lambda it: it.hear(GUARD, STEP, losses=limen.Losses(9, 0, 1)),
            "losses[0].agent: no agent has the id 9",
        ),
        (lambda it: it.line_of_sight(TWO, TWO * 2), "targets: has 4 rows, but origins has 2"),
        (lambda it: it.line_of_sight(EYE, [EYE, (0, np.nan, 0)]), "targets[1]: must be a finite"),
        (
            lambda it: it.categorize([(0, 1), (0.5, 1.5)]),
            "features[1][1]: must be a finite number from 0 to 1",
        ),
        (lambda it: it.categorize([(0, 1), (0,)]), "features: every row"),
        (lambda it: it.categorize([(0, 1)] * 3, agent=[0, 1]), "agent: has 2 ids for 3 samples"),
        (lambda it: it.categorize([(0, 1)], learning_rate=0), "learning_rate: must be"),
        (lambda it: it.remember(None, np.nan), "time: must be a finite"),
        (lambda it: it.remember(None, None), "time: is required"),
        (lambda it: it.remember(None, 0, capacity=0), "capacity: must be"),
        (lambda it: it.remember(None, 0, "saved"), "state: must be bytes"),
        (lambda it: it.remember(it.hear(GUARD, STEP), 0), "percepts: must be"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_the_message_names_the_cause_in_process_and_over_grpc(engine, address, call, message):
    for each in (engine, limen.connect(address)):
        with pytest.raises(limen.InvalidInput, match=re.escape(message)) as raised:
            call(each)
        assert isinstance(raised.value, ValueError)


@pytest.mark.parametrize(
    ("limit", "call"),
    [
        ("pairs", lambda it: it.see(limen.Agents(TWO), THIEF)),
        ("pairs", lambda it: it.hear(limen.Agents(TWO), STEP)),
        ("pairs", lambda it: it.line_of_sight(TWO, TWO)),
        ("rows", lambda it: it.see(GUARD, limen.Entities(TWO))),
        ("rows", lambda it: it.hear(limen.Agents(TWO), STEP, explain=True)),
        ("triangles", lambda it: it.load_scene(blocks(((0, 1),) * 3))),
        ("scenes", lambda it: it.see(GUARD, THIEF, [blocks(((0, 1),) * 3)] * 2)),
        ("categories", lambda it: it.categorize([[0], [1]])),
        ("samples", lambda it: it.categorize([(0, 1)])),
    ],
)
def test_input_past_a_limit_is_refused_by_its_name(engine, limit, call):
    call(engine)
    with pytest.raises(limen.LimitExceeded, match=f"limit `{limit}` is 1,"):
        call(limen.Engine(limits=limen.Limits(**{limit: 1})))


def test_empty_tables_give_empty_results(engine):
    assert engine.see(limen.Agents([]), THIEF).point.shape == (0, 3)
    with pytest.warns(UserWarning, match="the scene is empty"):
        nothing = limen.Scene([], [])
    assert len(engine.hear(GUARD, limen.Sounds(np.empty((0, 3)), 60), nothing)) == 0
    assert len(engine.line_of_sight([], [])) == len(engine.categorize(np.empty((0, 4)))) == 0


def flipped(data, random):
    place = random.integers(len(data))
    return data[:place] + bytes([data[place] ^ random.integers(1, 256)]) + data[place + 1 :]


def test_every_damaged_state_is_refused(engine):
    state, random = Crowd(0).run(engine)[-1].state, np.random.default_rng(0)
    cut = [state[:length] for length in (*range(1, 20), *random.integers(1, len(state), 100))]
    for damaged in [*cut, *(flipped(state, random) for _ in range(300)), state + b"\0"]:
        with pytest.raises(limen.InvalidInput, match="state: is damaged"):
            engine.remember(None, 1, damaged)
    assert engine.remember(None, 1, bytearray(state)).state == state


def recording(container):
    file = io.BytesIO()
    soundfile.write(
        file, np.random.default_rng(0).uniform(-0.5, 0.5, 12_000), 8000, format=container
    )
    return file.getvalue()


@pytest.mark.parametrize(
    ("load", "data"),
    [
        (limen.Scene.load, one_triangle().glb()),
        (limen.Scene.load, one_triangle().embedded()),
        *((limen.Spectrum.load, recording(it)) for it in ("WAV", "FLAC", "OGG", "AIFF", "MP3")),
    ],
    ids=["glb", "gltf", "wav", "flac", "ogg", "aiff", "mp3"],
)
@pytest.mark.filterwarnings("ignore:.*the scene is empty")
def test_cut_files_are_refused_and_damaged_ones_never_panic(tmp_path, capfd, load, data):
    path, random = tmp_path / "file", np.random.default_rng(0)
    for length in random.integers(50, len(data) - 1, 60):
        path.write_bytes(data[:length])
        with pytest.raises(limen.InvalidInput, match="cut short"):
            load(path)
    refused = 0
    for _ in range(300):
        path.write_bytes(flipped(data[:600], random) + data[600:])
        try:
            load(path)
        except limen.InvalidInput:
            refused += 1
    assert refused > 0
    assert "panicked" not in capfd.readouterr().err
