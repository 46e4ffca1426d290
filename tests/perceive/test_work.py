"""Each short cut of a tick shows in its counts of work, and changes nothing that is perceived."""

import numpy as np
import pytest

import limen
from bench.walking import standing_places
from tests.perceive.story import Story, person
from tests.support import EYE, assert_same, blocks, shared

IDS = np.arange(10)
ROW = np.array(EYE) + np.outer(IDS, (0, 2, 0))


def total(story, count):
    return sum(getattr(tick.work, count) for tick in story.ticks)


@pytest.mark.parametrize("refresh", [0, 0.2])
def test_a_short_sound_is_routed_once_for_each_listener(engine, refresh):
    shot = limen.Sounds((90, 0, 1), "rifle", id=1, start=0.5, duration=0.3)
    story = Story(engine, 3, 60, agents=limen.Agents(ROW, id=IDS, refresh=refresh), sounds=shot)
    assert total(story, "routes") == len(IDS)
    assert total(story, "reused_routes") >= len(IDS)


def test_with_a_refresh_a_short_sound_is_judged_once_and_only_if_it_could_be_noticed(engine):
    def judged(refresh, level):
        knock = limen.Sounds((9, 0, 1), level, id=1, start=0.5, duration=0.3)
        guard = limen.Agents(EYE, id=1, refresh=refresh)
        room = limen.Environment(ambient=40)
        story = Story(engine, 1, 60, agents=guard, sounds=knock, environment=room, events_only=True)
        return total(story, "routes"), total(story, "judged"), len(story.events())

    assert [judged(it, 80) for it in (0, 0.2)] == [(1, 19, 1), (1, 1, 1)]
    assert [judged(it, 48) for it in (0, 0.2)] == [(1, 19, 0), (1, 0, 0)]


@pytest.mark.parametrize("duration", [None, 0.1])
def test_a_sound_that_is_far_too_faint_is_not_routed(engine, duration):
    walls = blocks(((5, 5.3), (-9, 9), (0, 3)), ((60, 60.3), (-9, 9), (0, 3)))
    faint = limen.Sounds((62, 0, 1), 30, id=1, duration=duration)
    story = Story(
        engine, 0, agents=limen.Agents(ROW, id=IDS), sounds=faint, scene=walls,
        environment=limen.Environment(ambient=45),
    )  # fmt: skip
    assert (total(story, "routes"), total(story, "culled_routes")) == (0, len(IDS))


def test_a_sound_that_a_tunnel_carries_is_not_culled_though_the_open_air_would_lose_it(engine):
    tunnel = blocks(
        ((-3, 83), (-2, 2), (-0.3, 0)), ((-3, 83), (-2, 2), (3, 3.3)),
        ((-3, 83), (-2.3, -2), (0, 3)), ((-3, 83), (2, 2.3), (0, 3)),
        ((-3.3, -3), (-2, 2), (0, 3)), ((83, 83.3), (-2, 2), (0, 3)),
        material=limen.Material(absorption=0.01),
    )  # fmt: skip
    knock = limen.Sounds((80, 0, 1), limen.Spectrum.tone(250, 52), id=1, duration=0.3)
    world = {"sounds": knock, "environment": limen.Environment(ambient=40)}
    guard = limen.Agents(EYE, id=1, refresh=0.2)
    assert total(Story(engine, 1, agents=guard, **world), "routes") == 0
    assert Story(engine, 1, agents=guard, scene=tunnel, **world).events() == ["heard"]


@pytest.mark.parametrize(
    "material", ["concrete", "wood", "glass", limen.Material(absorption=0.3)], ids=str
)
@pytest.mark.parametrize("level", ["zdm2.glb", "dungeon.obj"])
def test_culling_loses_no_audible_sound_in_a_real_level(engine, level, material, record_property):
    opaque = limen.Scene.load(shared(f"data/levels/{level}"))
    corners = opaque.triangles().reshape(-1, 3)
    scene = limen.Scene(corners, np.arange(len(corners)).reshape(-1, 3), material)
    places, random = standing_places(engine, opaque, 112), np.random.default_rng(0)
    agents, room = limen.Agents(places[:100], id=range(100)), limen.Environment(ambient=40)
    culled, errors_db = 0, []
    for place, hz in zip(places[100:], [63, 250, 1000, 4000] * 3, strict=True):
        hum = limen.Sounds(place, limen.Spectrum.tone(hz, random.uniform(15, 45)), id=1)
        tick = engine.perceive(agents, None, hum, scene=scene, environment=room, time=0)
        later = engine.perceive(
            agents, None, hum, scene=scene, environment=room, time=1, state=tick.state
        )
        whole = engine.hear(agents, hum, scene, room, explain=True)
        culled += tick.work.culled_routes
        assert tick.work.routes >= (whole.margin > -17).sum()
        assert set(later.heard.agent) >= set(whole.agent[whole.margin > 6])
        errors_db += list(later.heard.level - whole.level[later.heard.agent])
    record_property("culled", (culled, np.abs(errors_db).max()))
    assert culled > 100
    # Each solves the rooms in its own order, to within a decibel.
    assert np.abs(errors_db).max() < 1


def test_a_steady_route_is_carried_until_an_end_has_moved_or_a_door_near_it_has(engine):
    def routes(walk_m_s=0.0, drive_m_s=0.0, door_m=None, refresh=0.2):
        def door(time):
            return limen.Environment(boxes=door_m and limen.Boxes((25, door_m + time, 1)))

        story = Story(
            engine, 4, 30, environment=door, events_only=True,
            agents=lambda time: limen.Agents((0, walk_m_s * time, 1.65), id=1, refresh=refresh),
            sounds=lambda time: limen.Sounds((50, drive_m_s * time, 1), "shout", id=1),
        )  # fmt: skip
        return total(story, "routes")

    assert routes(refresh=0) == 121
    assert routes() == routes(door_m=200) == 1
    assert routes(door_m=3) == 21
    # A fiftieth of the distance is a metre.
    assert routes(walk_m_s=1.4) == pytest.approx(6, abs=1)
    assert routes(drive_m_s=1.4) == pytest.approx(6, abs=1)


def test_only_what_someone_could_see_is_lit_and_traced(engine):
    wall = blocks(((20, 20.3), (-50, 50), (0, 9)))
    places = [(9, 0, 0), (-9, 0, 0), *((30 + it, 0, 0) for it in range(50))]
    night = limen.Environment(0.01, lights=limen.Lights((0, 0, 30), 9000, hidden=True))
    guard, things = limen.Agents(EYE, id=1), limen.Entities(places, id=range(52))
    work = engine.perceive(guard, things, scene=wall, environment=night, time=0).work
    assert (work.looks, work.lit, work.pairs, work.rays) == (1, 1, 2, 80)


def test_a_session_with_its_workspace_equals_calls_without_one(engine):
    wall = blocks(
        ((3, 3.3), (-4, 4), (0, 3)), ((-9, 9), (-9, 9), (3, 3.3)), ((-9, 9), (-9, 9), (-1, 0))
    )
    session, state = engine.session(), None
    for n in range(40):
        door = limen.Boxes(
            (3.1, 4.5 + n // 5 % 2, 1.5), (0.1, 1, 3), material=["wood", "glass"][n // 15 % 2]
        )
        arguments = {
            "agents": limen.Agents(
                ROW[:4] - (n / 10, 0, 0), id=IDS[:4], age=[20, 70, 20, 20 + n // 8]
            ),
            "entities": person((6, 6, 0)),
            "sounds": limen.Sounds(
                (6, n // 9, 1), "speech", id=1, forward=(1, n // 7, 0), directivity=9
            ),
            "environment": limen.Environment(
                0.01,
                lights=limen.Lights((0, 3 + n // 11, 2)),
                boxes=door,
                humidity=30 + n // 13 * 20,
            ),
            "scene": limen.PlacedScene(wall, (n // 17, 0, 0)),
            "time": n / 10,
        }
        kept, fresh = session.perceive(**arguments), engine.perceive(**arguments, state=state)
        state = fresh.state
        assert_same(kept.heard, fresh.heard)
        assert_same(kept.seen, fresh.seen)
        assert kept.work == fresh.work
    assert len(kept.heard) == 4
    assert session.state == state


def test_footsteps_in_the_air_do_not_count_against_the_limit_on_sounds():
    session = limen.Engine(limits=limen.Limits(sounds=20)).session(
        scene=blocks(((5, 6), (0, 1), (0, 1)))
    )
    for n in range(30):
        steps = limen.Sounds(ROW + np.array((4, 0, -1.6)), "footstep", id=IDS, start=n / 30)
        tick = session.perceive(limen.Agents(EYE, id=1), None, steps, time=n / 30)
    assert tick.work.routes == len(IDS)
