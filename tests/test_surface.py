"""What a Python user meets: names, reading back, and slips that must not pass silently."""

import inspect
import re
import runpy
import traceback

import pytest

import limen
from limen._results.reasons import REASON_WORDS
from tests.support import EYE, ROOT, assert_same, blocks

GUARD, THIEF = limen.Agents(EYE), limen.Entities((5, 0, 0))
WALL = blocks(((2, 3), (-1, 1), (0, 3)))
REFERENCE = (ROOT / "docs/reference.md").read_text()


def listed_under(message):
    section = REFERENCE.split(f"\n## {message}\n")[1].split("\n## ")[0]
    return set(re.findall(r"^\| `(\w+)`", section, re.MULTILINE))


def test_the_reference_gives_the_fields_of_each_class():
    classes = runpy.run_path(str(ROOT / "docs/generate_reference.py"))["CLASSES"]
    for name, message in classes.items():
        kind = getattr(limen, name)
        if kind in (limen.Auralization, limen.Tick):
            fields = set(re.findall(r"^ +(\w+): ", kind.__doc__, re.MULTILINE))
            assert fields == listed_under(message) - {"channels", "state"}
        elif "__init__" in vars(kind):
            assert set(inspect.signature(kind).parameters) == listed_under(message), name
        else:
            extras = {"state", "categories", "forgotten", "observations"}
            assert set(kind.__annotations__) - extras == listed_under(message), name


def test_every_reason_has_words():
    values = listed_under("SightReason") | listed_under("HearingReason")
    assert {it.split("_REASON_")[1].lower() for it in values} - {"unspecified"} == set(REASON_WORDS)


def test_records_in_columns_read_back_as_they_can_be_written(engine):
    agents = limen.Agents(EYE, audiogram=[{500: 10, 4000: 45}, None])
    assert list(agents.audiogram) == [{500: 10, 4000: 45}, None]
    spectra = ["shout", 70, limen.Spectrum.tone(440, 80), limen.Spectrum.impact("glass", "wood", 3)]
    sounds = limen.Sounds((5, 0, 0), spectra)
    assert [it.level for it in sounds.spectrum[1:3]] == pytest.approx([70, 80])
    boxes = limen.Boxes((2, 0, 1), 2 * [(1, 9, 9)], material=["glass", limen.Material(damping=0.1)])
    assert list(map(repr, boxes.material)) == ["Material(name='glass')", "Material(damping=0.1)"]
    heard = engine.hear(agents, sounds, None, limen.Environment(boxes=boxes), explain=True)
    agents = limen.Agents(agents.position, audiogram=agents.audiogram)
    sounds = limen.Sounds(sounds.position, sounds.spectrum)
    air = limen.Environment(boxes=limen.Boxes(boxes.center, boxes.size, material=boxes.material))
    assert_same(engine.hear(agents, sounds, None, air, explain=True), heard)
    assert limen.Tasks(1, groups=[[1, 2], [3]]).groups[0] == [[1, 2], [3]]


def test_settings_show_their_arguments_and_nothing_else():
    for settings in (limen.PlacedScene(WALL), limen.Material(), limen.Environment()):
        shown = {name for name in dir(settings) if not name.startswith("_")}
        assert shown == set(inspect.signature(type(settings)).parameters)
    glass = limen.Material("glass", absorption=0.5)
    glass.absorption[0] = 0
    assert (list(glass.absorption), glass.transmission_loss) == ([0.5], None)


def test_a_light_is_never_mistaken_for_no_one(engine):
    night = limen.Environment(0, lights=limen.Lights([(9, 0, 2), (9, 1, 2)]))
    seen = engine.see(GUARD, limen.Entities([]), None, night)
    assert (list(seen.entity), list(seen.blocker)) == ([-3, -2], [-1, -1])


def test_a_traceback_shows_the_public_name_of_an_error():
    with pytest.raises(limen.Error) as raised:
        limen.Agents(EYE, age=-1)
    assert traceback.format_exception_only(raised.value)[0].startswith("limen.InvalidInput: ")


def test_results_are_not_made_by_hand():
    with pytest.raises(TypeError, match="only the calls of an Engine make Sightings"):
        limen.Sightings(agent=[1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: it.see(None, THIEF), "agents: is required"),
        (lambda it: it.session().perceive(None, None, time=0), "agents: is required"),
        (lambda it: it.line_of_sight(EYE, None), "targets: is required"),
        (lambda it: it.auralize(None, None, EYE), "source: is required"),
        (lambda it: it.auralize(None, EYE, None), "listener: is required"),
        (lambda it: it.steer(GUARD, tasks=None, time=0), "tasks: is required"),
        (lambda it: it.load_scene(None), "scene: is required"),
        (lambda _: limen.PlacedScene(None), "scene: is required"),
        (lambda _: limen.Scene(None, None), "vertices: is required"),
        (lambda _: limen.Spectrum.tone(None, 60), "hz: is required"),
        (lambda _: limen.Spectrum.tone(440, None), "level: is required"),
        (lambda _: limen.Spectrum.impact("glass", "wood", None), "speed: is required"),
        (lambda it: it.see(GUARD, THIEF, "level.glb"), "read a file with limen.Scene.load"),
        (lambda it: it.perceive([GUARD], None, time=0), "agents.id: is required"),
        (lambda it: it.remember(THIEF, 0), "Bearings or Percepts, not Entities"),
        (lambda _: limen.Engine(limits={"rows": 3}), "limits: must be a limen.Limits, not dict"),
        (lambda _: limen.Scene.load("a.obj", materials=["glass"]), "materials: must be a dict"),
        (lambda it: it.auralize(None, (1, 0, 0), EYE).write(ROOT), f"cannot write {ROOT}"),
    ],
)
def test_a_slip_is_named(engine, call, message):
    with pytest.raises(limen.InvalidInput, match=re.escape(message)):
        call(engine)
