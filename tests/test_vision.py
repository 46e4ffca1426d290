import numpy as np
import pytest

import limen
from tests.support import EYE, blocks


def square(
    engine,
    side,
    distance,
    lux=10_000,
    visual_range=20_000,
    off_axis=0,
    agent=None,
    entity=None,
    **options,
):
    """Looks at an upright square whose middle is level with the eye."""
    gaze = (np.cos(np.radians(off_axis)), np.sin(np.radians(off_axis)), 0)
    return engine.see(
        limen.Agents((0, 0, side / 2), gaze=gaze, **(agent or {})),
        limen.Entities((distance, 0, 0), (0, side, side), **(entity or {})),
        environment=limen.Environment(lux, visual_range),
        **{"explain": True, "predictable": True} | options,
    )


@pytest.mark.parametrize(
    ("scene", "visibility", "recognised"),
    [
        ((0.75, 300), 0.4301, 0.6962),
        ((2.3, 100, 0.25), 0.3587, 0.5937),
        ((2.3, 80, 10_000, 200), 0.9670, 1.0),
    ],
)
def test_the_reference_vectors_match(engine, scene, visibility, recognised):
    assert square(engine, *scene).visibility[0] == pytest.approx(visibility, abs=1e-4)
    crowd = square(engine, *scene, agent={"id": range(20_000)}, predictable=False)
    assert (crowd.level >= 2).mean() == pytest.approx(recognised, abs=0.01)


@pytest.mark.parametrize(
    ("lux", "visual_range", "ranges"),
    [
        (10_000, 20_000, (375, 191)),
        (10, 20_000, (150, 76)),
        (0.25, 20_000, (37, 18)),
        (10_000, 200, (101, 77)),
    ],
)
def test_each_level_of_recognition_ends_at_its_reference_range(engine, lux, visual_range, ranges):
    for level, distance in enumerate(ranges, start=2):
        near, far = (
            square(engine, 0.75, distance + step, lux, visual_range) for step in (-0.6, 0.6)
        )
        assert (near.level[0], far.level[0]) == (level, level - 1)
        assert far.visibility[0] < (0.01427, 0.3, 0.7)[level - 1] < near.visibility[0]


def test_recognition_off_the_gaze_is_that_of_a_separate_prototype(engine):
    crowd = square(engine, 0.75, 50, off_axis=30, agent={"id": range(20_000)}, predictable=False)
    assert (crowd.level >= 2).mean() == pytest.approx(0.126, abs=0.01)


@pytest.mark.parametrize(
    ("factor", "lux", "off_axis", "distance"),
    [
        (1, 10_000, 0, 2385),
        (1, 10, 0, 1052),
        (1, 0.25, 0, 256),
        (1, 10_000, 30, 212),
        (5.6, 10_000, 0, 1033),
        (5.6, 10, 0, 381),
        (5.6, 10_000, 10, 205),
    ],
)
def test_detection_ends_where_a_separate_prototype_has_it(engine, factor, lux, off_axis, distance):
    near, far = (
        square(
            engine, 0.75, distance * it, lux, off_axis=off_axis, agent={"threshold_factor": factor}
        )
        for it in (0.995, 1.005)
    )
    assert (near.level[0], far.level[0]) == (1, 0)
    assert far.visibility[0] < 0.01427 < near.visibility[0]


def test_each_level_reveals_more(engine):
    facts = [("lamp", "lit", 1), ("door", "open", "recognised"), ("rank", 3, 3)]
    entity = {"kind": "scout", "team": "red", "attributes": facts, "priority": 2}
    rows = [square(engine, 0.75, distance, entity=entity) for distance in (2000, 800, 300, 100)]
    assert [(row.kind[0], row.team[0], row.priority[0], row.attributes[0]) for row in rows] == [
        ("", "", 0, {}),
        ("", "", 0, {"lamp": "lit"}),
        ("scout", "", 2, {"lamp": "lit", "door": "open"}),
        ("scout", "red", 2, {"lamp": "lit", "door": "open", "rank": "3"}),
    ]


def test_motion_helps_detection_but_not_recognition(engine):
    def levels(velocity):
        return [
            square(engine, 0.75, distance, off_axis=60, entity={"velocity": velocity}).level[0]
            for distance in (16, 90, 130)
        ]

    assert levels((0, 0, 0)) == levels((3, 0, 0)) == [1, 0, 0]
    assert levels((0, 3, 0)) == [1, 1, 0]


def test_acuity_binoculars_and_goggles_scale_as_they_should(engine):
    def visibility(distance, lux=10_000, **agent):
        return square(engine, 0.75, distance, lux, 1e12, agent=agent).visibility[0]

    assert visibility(150, acuity=0.5) == pytest.approx(visibility(300), rel=1e-4)
    assert visibility(2100, magnification=7) == pytest.approx(visibility(300), rel=1e-4)
    assert visibility(100, 0.002, light_gain=5000) == pytest.approx(visibility(100, 10))
    assert (
        square(engine, 0.75, 50, off_axis=20, agent={"magnification": 7}).reason[0] == "out_of_view"
    )


@pytest.mark.parametrize(
    ("agent", "azimuth", "elevation", "inside"),
    [
        ({}, 98, 0, True),
        ({}, -102, 0, False),
        ({}, 0, 58, True),
        ({}, 0, 62, False),
        ({}, 0, -73, True),
        ({}, 0, -77, False),
        ({"field_of_view": 60}, 28, 0, True),
        ({"field_of_view": 60}, 32, 0, False),
        ({"field_of_view": 360}, 180, 0, True),
        ({"field_above": 10}, 0, 12, False),
        ({"field_below": 10}, 0, -12, False),
        ({"gaze": (0, 1, 0)}, 170, 0, True),
        ({"gaze": (0, 1, 0)}, -20, 0, False),
        ({"forward": (0, 0, -1)}, 0, -89, True),
        ({"up": (0, 1, 0)}, 0, 80, True),
    ],
)
def test_the_field_of_view_has_its_stated_edges(engine, agent, azimuth, elevation, inside):
    across, up = np.radians([azimuth, elevation])
    target = 8 * np.array([np.cos(across) * np.cos(up), np.sin(across) * np.cos(up), np.sin(up)])
    seen = engine.see(
        limen.Agents((0, 0, 0.15), **agent),
        limen.Entities(target, (0.3, 0.3, 0.3), contrast=1),
        explain=True,
        predictable=True,
    )
    assert seen.reason[0] == ("seen" if inside else "out_of_view")


def test_a_long_thing_is_seen_when_only_its_end_is_in_view(engine):
    bus = limen.Entities((6, 6, 0), (2.5, 12, 3))
    assert len(engine.see(limen.Agents(EYE, field_of_view=40), bus)) == 1


@pytest.mark.parametrize(
    ("reason", "scene"),
    [
        ("out_of_range", {"distance": 50, "agent": {"sight_range": 49}}),
        ("seen", {"distance": 50, "agent": {"sight_range": 51}}),
        ("too_peripheral", {"distance": 300, "off_axis": 60}),
        ("too_hazy", {"distance": 300, "visual_range": 200}),
        ("too_faint", {"distance": 3000}),
        ("too_faint", {"distance": 5, "entity": {"contrast": 0}}),
    ],
)
def test_the_reason_names_what_would_have_to_change(engine, reason, scene):
    assert square(engine, 0.75, **scene).reason[0] == reason


def test_a_supplied_exposure_stands_in_for_the_rays(engine):
    wall, guard = blocks(((5, 6), (-5, 5), (0, 3))), limen.Agents(EYE)
    people = limen.Entities([(10, 0, 0), (10, 1, 0), (3, 0, 0)])
    seen = engine.see(guard, people, wall, exposures=limen.Exposures(0, [0, 2], [0.5, 0]))
    assert (list(seen.entity), list(seen.exposure)) == ([0], [0.5])


def test_a_door_that_is_both_box_and_entity_shows_its_state(engine):
    door = limen.Entities((5, 0, 0), (0.1, 1, 2), id=4, attributes={"state": "shut"})
    box = limen.Environment(boxes=limen.Boxes((5, 0, 1), (0.1, 1, 2), entity=4))
    assert engine.see(limen.Agents(EYE), door, environment=box).attributes[0] == {"state": "shut"}


def test_a_crate_that_is_part_of_the_level_is_not_hidden_by_itself(engine):
    level = blocks(((4.5, 5.5), (-0.5, 0.5), (0, 1)))
    crates = limen.Entities((5, 0, 0), (1, 1, 1), in_scene=[True, False])
    assert list(engine.see(limen.Agents(EYE), crates, level, explain=True).exposure) == [1, 0]


def test_a_turned_box_and_a_round_cloud_have_their_true_outlines(engine):
    plank = limen.Environment(boxes=limen.Boxes((5, 0, 1.65), (4, 0.1, 1), forward=(1, 1, 0)))
    assert list(
        engine.line_of_sight(
            [(0, 1.3, 1.65), (0, 1.5, 1.65)], [(9, 1.3, 1.65), (9, 1.5, 1.65)], environment=plank
        )
    ) == [False, True]
    cloud = limen.Environment(
        visual_range=1e12,
        volumes=limen.Volumes((50, 3, 0), (10, 10, 10), shape="ellipsoid", extinction=0.1),
    )
    seen = engine.see(
        limen.Agents((0, 0, 0)),
        limen.Entities((100, 0, -0.01), (0.02, 0.02, 0.02)),
        environment=cloud,
        explain=True,
    )
    assert seen.contrast[0] == pytest.approx(0.3 * np.exp(-0.1 * 8), rel=1e-3)


def test_worlds_share_the_scene_and_never_interact(engine):
    guards = limen.Agents(EYE, world=[0, 1, 2])
    people = limen.Entities((10, 0, 0), world=[0, 1], id=5)
    door = limen.Environment(boxes=limen.Boxes((5, 0, 1.5), (0.2, 10, 3), world=1))
    seen = engine.see(guards, people, environment=door, explain=True)
    assert (list(seen.agent), list(seen.reason)) == ([0, 1], ["seen", "hidden_by_box"])
    assert list(engine.hear(guards, limen.Sounds((5, 0, 0), 60, world=2)).agent) == [2]


def test_a_world_far_from_its_origin_keeps_its_detail(engine):
    def peek(far):
        wall = blocks(((far + 9.4, far + 9.5), (far + 0.003, far + 5), (0, 3)))
        return engine.see(limen.Agents((far, far, 1.65)), limen.Entities((far + 10, far, 0)), wall)

    assert peek(0).exposure[0] == pytest.approx(0.5, abs=0.03)
    assert peek(1e7).exposure[0] == peek(0).exposure[0]
