"""What agents are doing."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from limen._base.table import Readers
from limen._world.columns import Text, lists
from limen._world.input_table import Column, Input, Writers


def _group_fields(groups: Any) -> object:
    rows: Any = lists(groups, depth=2)
    return rows and [[{"members": it} for it in row] for row in rows]


class Tasks(Input):
    """Each agent's behaviour, filters and goal. Pass them at every tick that they hold for.

    Where a row holds a list, give one list for all rows, or a list of lists, in which None is
    an empty one.

    Args:
        agent: The agent's id.
        behaviour: What it does with its eyes: "idle" (the default), "search", "monitor",
            "monitor_limit", "reach", "track", "speak" or "listen".
        subjects: Entities that the behaviour is about. It can look only at those that it knows of.
        places: Points that the behaviour is about.
        criticality: How much each of `subjects`, then each of `places`, matters. Default 1.
        limit: The distance that "monitor_limit" watches for. Default 10 m.
        covert: Moves attention without moving the eyes.
        fixed_body: Keeps the body from turning, as in a seat.
        distractibility: How readily sounds and sudden sights take the gaze; 0 is never. Default 1.
        want_group: Favours the members of this group.
        want_within: Favours what is nearer than this.
        want_family: Favours these broad classes.
        want_kind: Favours these kinds, as far as they can be made out.
        want_team: Favours these teams, as far as they can be made out.
        ignore_kind: Things and sounds of these kinds take no attention and raise no events, once
            made out.
        ignore_team: Nor do things of these teams.
        groups: Groups of its own choosing, each a list of entities. Their ids are -1, -2, ...
        group_distance: Like things this near to each other form a group; 0 is never. Default:
            half of their distance from the agent, up to 500 m.
        attention_capacity: Groups and individuals that it can perceive at once. Default 16.
        notice_time: The seconds needed to notice what is only just visible. Default 3.
        notice_curve: Pairs of a distance and the seconds that it takes to notice a default person
            there, looked at by day. Anything else counts as that person at the distance where it
            would be as plain. Default: `notice_time` decides.
        suspicious: Keeps a level of suspicion, and raises its events.
        calm_time: The seconds in which suspicion falls from 1 to 0. Default 30.
        expect: Entities that raise "missing" when they are not where they were last seen at rest.
        lose_after: The seconds after which what is unseen is lost. Default 1.
        share_range: It tells team-mates this near what it knows; 0 is never. Default 30 m.
        share_delay: The seconds that telling takes. Default 1.
        share_by: "radio" (the default), or "voice", which walls and noise can stop.
        reward: From 0 to 1: teaches that things like the one last looked at deserve a look.
        goal: Where to walk to. Default: no steering.
        speed: Per second. Default 1.4 m.
        safety: The room that it keeps between its middle and obstacles. Default 0.6 m.
        stress: From 0 to 1. Full stress halves `safety`.
        eye_height: From the ground to its eyes. Default 1.65 m.
        step_height: It walks up stairs whose steps are no higher than this. Default 0: stairs are
            obstacles.
        collided: Says that it has just hit something, which it learns from.
        freeze_learning: Learns nothing from collisions and rewards.
    """

    _kind = "Task"
    _name = "tasks"
    _shown = ("agent", "behaviour", "goal")
    _required = ("agent",)
    _readers: ClassVar[Readers] = {"groups": lambda row: [it["members"].tolist() for it in row]}
    _writers: ClassVar[Writers] = {
        **dict.fromkeys(("subjects", "criticality", "expect", "ignore_kind", "ignore_team"), lists),
        **dict.fromkeys(("want_family", "want_kind", "want_team"), lists),
        **dict.fromkeys(("places", "notice_curve"), partial(lists, depth=2)),
        "groups": _group_fields,
    }

    def __init__(
        self,
        agent: ArrayLike,
        behaviour: Text | None = None,
        *,
        subjects: Column = None,
        places: Column = None,
        criticality: Column = None,
        limit: Column = None,
        covert: Column = None,
        fixed_body: Column = None,
        distractibility: Column = None,
        want_group: Column = None,
        want_within: Column = None,
        want_family: Column = None,
        want_kind: Column = None,
        want_team: Column = None,
        ignore_kind: Column = None,
        ignore_team: Column = None,
        groups: Column = None,
        group_distance: Column = None,
        attention_capacity: Column = None,
        notice_time: Column = None,
        lose_after: Column = None,
        share_range: Column = None,
        share_delay: Column = None,
        reward: Column = None,
        goal: Column = None,
        speed: Column = None,
        safety: Column = None,
        stress: Column = None,
        eye_height: Column = None,
        collided: Column = None,
        freeze_learning: Column = None,
        step_height: Column = None,
        notice_curve: Column = None,
        suspicious: Column = None,
        calm_time: Column = None,
        expect: Column = None,
        share_by: Text | None = None,
    ) -> None:
        self._set(locals())
