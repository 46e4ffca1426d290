"""`localization_error` scales a listener's errors, and its guesses lie in open space."""

import numpy as np
import pytest

import limen
from bench.walking import standing_places
from tests.support import EYE, blocks, shared

LISTENERS = np.arange(400)
SOURCE = np.array((6, 3, 1.65))


def guesses(engine, scene=None, source=SOURCE, **traits):
    crowd = limen.Agents(EYE, id=LISTENERS, **traits)
    return engine.localize(crowd, limen.Sounds(source, 80, id=1, duration=0.2), scene)


def test_no_error_gives_the_true_place(engine):
    found = guesses(engine, localization_error=0)
    assert found.position == pytest.approx(np.tile(SOURCE, (len(LISTENERS), 1)))


@pytest.mark.parametrize("scale", [0.25, 0.5, 2])
def test_the_errors_of_bearing_and_distance_grow_in_proportion(engine, scale):
    def errors(found):
        off_deg = found.azimuth - np.degrees(np.arctan2(3, 6))
        return np.array([np.median(np.abs(off_deg)), np.log(found.distance).std()])

    ratios = errors(guesses(engine, localization_error=scale)) / errors(guesses(engine))
    assert ratios == pytest.approx([scale, scale], rel=0.15)


def test_a_negative_error_is_refused(engine):
    with pytest.raises(limen.InvalidInput, match=r"agents\[0\].localization_error"):
        guesses(engine, localization_error=-1)


def within(points, spans):
    return np.all(
        [(low < it) & (it < high) for it, (low, high) in zip(points.T, spans, strict=True)], 0
    )


def test_no_guess_is_under_the_floor_or_in_a_wall_but_one_may_be_beyond_it(engine):
    floor, wall = ((-999, 999), (-999, 999), (-5000, 0)), ((2, 5), (-3, 3.5), (0, 3))
    found = guesses(engine, blocks(floor, wall), (6, 3, 0.1), localization_error=3)
    rise, turn = np.radians([found.elevation, found.azimuth])
    level = found.distance * np.cos(rise)
    raw = EYE + np.c_[level * np.cos(turn), level * np.sin(turn), found.distance * np.sin(rise)]
    assert within(raw, floor).sum() > 20
    assert within(raw, wall).sum() > 10
    assert not (within(found.position, floor) | within(found.position, wall)).any()
    assert (found.position[:, 0] > 5).sum() > 20
    is_open = ~within(raw, floor) & ~within(raw, wall)
    assert found.position[is_open] == pytest.approx(raw[is_open])


def test_no_guess_leaves_a_closed_room(engine):
    room = ((-2, 7), (-4, 4), (0, 3))
    assert within(guesses(engine, blocks(room), localization_error=3).position, room).all()


def test_guesses_in_a_real_level_have_a_floor_below_them(engine, record_property):
    scene = limen.Scene.load(shared("data/levels/zdm2.glb"))
    places = standing_places(engine, scene, 160, 0)
    listeners = limen.Agents(places[:120], id=range(120))
    found = engine.localize(listeners, limen.Sounds(places[120:], 85, duration=0.2), scene)
    has_floor = ~engine.line_of_sight(found.position, found.position - (0, 0, 100), scene)
    record_property("with a floor", (has_floor.mean(), len(found)))
    assert len(found) > 300
    assert has_floor.mean() > 0.995
