"""Sounds over time: many at once, on the move, cut short, and with supplied losses."""

from contextlib import nullcontext

import numpy as np
import pytest

import limen
from tests.perceive.story import GUARD, STARING, Story, angle, toward
from tests.support import EYE, blocks

QUIET = limen.Environment(ambient="rural_night")
SOUND_M_S = 343.2


def heard(story, agent=1):
    events = story.events("kind", "subject", "time", agent=agent)
    return [(subject, time) for kind, subject, time in events if kind == "heard"]


def test_what_cannot_be_heard_takes_no_room(engine):
    far = np.random.default_rng(0).uniform((400, 0, 0), (600, 200, 0), (600, 3))
    sounds = limen.Sounds(
        [*far, (100, 0, 1.65)], ["footstep"] * 600 + ["pistol"], id=range(601), start=0
    )
    story = Story(engine, 2, 10, sounds=lambda it: None if it else sounds, environment=QUIET)
    assert heard(story) == [(600, pytest.approx(100 / SOUND_M_S))]
    assert sum(tick.dropped for tick in story.ticks) == 0


@pytest.mark.parametrize("id", [-1, 999], ids=["listed first", "listed last"])
@pytest.mark.parametrize(("level", "is_heard"), [(130, True), (85, False)])
def test_when_room_runs_out_the_faintest_at_the_ear_goes(engine, id, level, is_heard):
    # The one sound arrives well before the 256 others, so nothing masks it.
    places, levels = [(900, 0, 0)] * 256 + [(200, 0, 0)], [120] * 256 + [level]
    sounds = limen.Sounds(places, levels, id=[*range(256), id], duration=0.1)
    story = Story(engine, 1, 10, sounds=sounds)
    assert (bool(heard(story)), story.ticks[0].dropped) == (is_heard, 1)
    assert heard(Story(engine, 1, 10, sounds=sounds[256]))


@pytest.mark.parametrize("offset_db", [-25, -15, 0, 15])
@pytest.mark.parametrize("what", ["footstep", "rifle", 1000])
@pytest.mark.parametrize("ambient", [None, "rural_night", "traffic"])
def test_a_routed_sound_has_the_margin_that_hear_gives(engine, ambient, what, offset_db):
    environment = limen.Environment(ambient=ambient)

    def sound(level):
        spectrum = limen.Spectrum.preset(what, level=level) if isinstance(what, str) else None
        return limen.Sounds(
            toward(60, 20), spectrum or limen.Spectrum.tone(what, level), id=1, duration=0.1
        )

    def margin(level):
        return engine.hear(STARING, sound(level), None, environment, explain=True).margin[0]

    level = 70 - margin(70) + offset_db
    story = Story(
        engine, 0.2, agents=STARING, sounds=sound(level), environment=environment, explain=True
    )
    assert story.at(0.1).heard.margin == pytest.approx([margin(level)], abs=0.2)


@pytest.mark.parametrize("what", ["footstep", "rifle", "shout"])
@pytest.mark.parametrize("ambient", [None, "rural_night", "traffic"])
def test_only_a_sound_that_could_have_been_heard_counts_as_dropped(engine, ambient, what):
    environment = limen.Environment(ambient=ambient)

    def sounds(level):
        spectra = [180] * 256 + [limen.Spectrum.preset(what, level=level)]
        return limen.Sounds(
            [(900, 0, 0)] * 256 + [(20, 0, 0)], spectra, id=range(257), duration=0.1
        )

    margin = engine.hear(GUARD, sounds(70)[256], None, environment, explain=True).margin[0]
    ticks = [
        engine.perceive(GUARD, None, sounds(70 - margin + it), environment=environment, time=0)
        for it in (-10, 3)
    ]
    assert [tick.dropped for tick in ticks] == [0, 1]


@pytest.mark.parametrize("rate", [10, 60])
@pytest.mark.parametrize("what", ["rifle", "pistol"])
def test_automatic_fire_keeps_the_belief_fresh(engine, what, rate):
    starts = 0.5 + np.arange(45) / 15
    fire = limen.Sounds((0, 80, 1.5), what, id=4, start=starts)
    story = Story(engine, 4, rate, sounds=fire, environment=QUIET)
    ages = [story.at(time).memory.age[0] for time in np.arange(0.8, 3.7, 0.1)]
    assert 0.1 < max(ages) < 0.35
    assert 9 <= len(heard(story)) <= 15


@pytest.mark.parametrize("count", [2, 5, 40])
@pytest.mark.parametrize("kinds", [["truck"], ["car", "van", "truck"], ["speech", "raised_voice"]])
def test_a_convoy_or_a_crowd_is_heard_once_and_stays_fresh(engine, kinds, count):
    places = [(12, 0.5 * n, 1) for n in range(count)]
    sounds = limen.Sounds(places, np.resize(kinds, count).tolist(), id=range(count))
    story = Story(engine, 5, 10, agents=STARING, sounds=sounds, environment=QUIET)
    assert 1 <= len(heard(story)) <= 2
    assert story.at(5).memory.age.min() == 0


def test_a_sound_that_stands_out_of_its_stream_is_heard_too(engine):
    crowd = [(30, n, 1.65) for n in range(10)]

    def voices(time):
        places = crowd + [(0, 3, 1.65)] * bool(time >= 2)
        return limen.Sounds(places, "shout", id=range(len(places)))

    (of_the_crowd, _), (near, _) = heard(Story(engine, 3, 10, sounds=voices))
    assert of_the_crowd < 10 == near


def siren(time, **columns):
    return limen.Sounds((15, 40 - 10 * time, 1.65), 100, id=3, velocity=(0, -10, 0), **columns)


@pytest.mark.parametrize("sent", ["once", "at every tick"])
def test_a_long_sound_moves(engine, sent):
    def sounds(time):
        return siren(time, duration=8) if time == 0 or sent != "once" else None

    story = Story(engine, 7, 10, agents=STARING, sounds=sounds, predictable=True)
    for time in (1, 4, 7):
        left_s = time - np.hypot(15, 40 - 10 * time) / SOUND_M_S
        expected = np.degrees(np.arctan2(40 - 10 * left_s, 15))
        assert story.at(time).heard.azimuth == pytest.approx([expected], abs=1.2)
    assert len(heard(story)) == 1


@pytest.mark.parametrize("speed", [30, 250])
@pytest.mark.parametrize("has_velocity", [True, False])
def test_a_circling_aircraft_is_heard_where_it_was(engine, speed, has_velocity):
    def rotor(time):
        turned = np.degrees(speed * time / 1000)
        velocity = toward(turned + 90, speed) if has_velocity else None
        return limen.Sounds(toward(turned, 1000) + EYE, 130, id=1, velocity=velocity)

    story = Story(engine, 10, agents=STARING, sounds=rotor, predictable=True)
    expected = np.degrees(speed * (10 - 1000 / SOUND_M_S) / 1000)
    assert story.at(10).heard.azimuth == pytest.approx([expected], abs=0.3)


def test_a_sound_that_is_cut_short_ends_after_its_delay(engine):
    def alarm(time):
        if time in (0, 2):
            return limen.Sounds((343.2, 0, 1.65), 110, id=1, duration=2 if time else 60)
        return None

    story = Story(engine, 5, 10, sounds=alarm)
    assert [len(story.at(time).heard) for time in (0.9, 1.1, 2.9, 3.2)] == [0, 1, 1, 0]


def test_what_has_left_is_heard_from_where_it_left(engine):
    def shot(time):
        return limen.Sounds((300, 0 if time == 0 else 300, 1.65), "rifle", id=1, start=0)

    story = Story(engine, 40, 5, agents=STARING, sounds=shot, predictable=True)
    assert heard(story) == [(1, pytest.approx(300 / SOUND_M_S))]
    assert story.column("heard", "azimuth") == pytest.approx([0])


@pytest.mark.parametrize("missed", [(0, 0), (0, 2), (0.5, 4)])
def test_an_agent_that_ticks_leave_out_still_hears_the_shot(engine, missed):
    two = limen.Agents(EYE, id=[1, 2])
    shot = limen.Sounds((1000, 0, 1.65), "rifle", id=1, start=0)
    story = Story(
        engine, 7, 10, start=-1,
        agents=lambda time: two[0] if missed[0] - 0.01 < time < missed[1] + 0.01 else two,
        sounds=lambda time: shot if time == 0 else None,
    )  # fmt: skip
    assert heard(story, 2) == heard(story, 1) == [(1, pytest.approx(1000 / SOUND_M_S))]


def test_a_far_listener_hears_what_the_table_would_else_have_let_go(engine):
    gun = limen.Sounds((20_000, 0, 1.65), 180, id=1, duration=0.2)
    story = Story(engine, 140, 0.5, sounds=lambda time: None if time else gun)
    assert heard(story) == [(1, pytest.approx(20_000 / SOUND_M_S))]
    assert len(story.session.state) < 1000


def test_a_listener_on_the_move_meets_the_sound_where_it_is(engine):
    story = Story(
        engine, 4, 60,
        agents=lambda time: limen.Agents((50 * time, 0, 1.65), id=1),
        sounds=lambda time: None if time else limen.Sounds((1000, 0, 1.65), "rifle", id=1),
    )  # fmt: skip
    assert heard(story) == [(1, pytest.approx(1000 / (SOUND_M_S + 50), rel=0.02))]


@pytest.mark.parametrize("duration", [0.2, 3])
@pytest.mark.parametrize("given_at", [[0], [0.1], np.arange(100) / 10])
def test_a_supplied_loss_stays_with_its_sound(engine, duration, given_at):
    sound = limen.Sounds((100, 0, 1.65), 95, id=3, duration=duration)

    def levels(loss):
        story = Story(
            engine, 9.9, 10, agents=STARING,
            sounds=lambda it: None if it else sound,
            losses=lambda it: limen.Losses(1, 3, loss) if it in given_at else None,
        )  # fmt: skip
        return story.column("heard", "level")

    assert levels(0) - levels(20) == pytest.approx(20, abs=1e-4)
    assert len(levels(20)) == pytest.approx(10 * duration + 1, abs=1)


def test_each_step_keeps_its_own_loss(engine):
    story = Story(
        engine, 4, 2, agents=STARING,
        sounds=lambda it: limen.Sounds((500, 0, 1.65), "rifle", id=3, start=it) if it < 1 else None,
        losses=lambda it: limen.Losses(1, 3, 30 * it) if it < 1 else None,
    )  # fmt: skip
    assert np.diff(story.column("heard", "level")) == pytest.approx([-15])


def test_a_supplied_loss_replaces_the_wall_for_as_long_as_the_sound_lasts(engine):
    wall = blocks(((49, 50), (-99, 99), (-99, 99)))
    shot = limen.Sounds((100, 0, 1.65), 75, id=3, duration=0.2)

    def run(losses):
        return heard(
            Story(
                engine, 1, 10, scene=wall,
                sounds=lambda it: None if it else shot, losses=lambda it: None if it else losses,
            )
        )  # fmt: skip

    assert (len(run(None)), len(run(limen.Losses(1, 3, 0)))) == (0, 1)


def test_ignored_sounds_mask_but_raise_nothing(engine):
    sounds = limen.Sounds([(3, 0, 1), (0, 30, 1)], [90, 60], id=[1, 2], kind=["mill", "cough"])
    story = Story(engine, 2, 10, sounds=sounds, tasks=limen.Tasks(1, ignore_kind="mill"))
    assert (story.events(), list(story.at(2).heard.sound), len(story.at(2).memory)) == ([], [1], 0)
    assert set(story.column("gaze", "cause")) <= {"ahead", "spontaneous"}


@pytest.mark.parametrize(
    ("odd", "turns"), [({}, False), ({"kind": "creak"}, True), ({"priority": 1}, True)]
)
def test_a_sound_that_keeps_recurring_is_heard_but_stops_turning_the_head(engine, odd, turns):
    def drips(time):
        columns = {"kind": "drip"} | (odd if time == 20 else {})
        return (
            None if time % 1 else limen.Sounds((0, 5, 1), "footstep", id=1, start=time, **columns)
        )

    story = Story(engine, 21, 10, sounds=drips, predictable=True)
    looks = [angle(story.at(time).gaze.head[0], (0, 1, 0)) < 45 for time in (5, 19, 20.9)]
    assert (looks, len(heard(story))) == ([True, False, turns], 21)


@pytest.mark.parametrize(
    ("spectrum", "is_finite"),
    [
        ("footstep", True),
        (limen.Spectrum(limen.Spectrum.pink(60).levels, duration=0.1), True),
        ("speech", False),
        (limen.Spectrum.tone(1000, 60), False),
    ],
)
def test_only_finite_sounds_count_as_in_flight(spectrum, is_finite):
    session = limen.Engine(limits=limen.Limits(in_flight=2)).session()
    sounds = limen.Sounds((5, 0, 0), spectrum, id=range(3))
    with pytest.raises(limen.LimitExceeded) if is_finite else nullcontext():
        session.perceive(GUARD, None, sounds, time=0)


def test_too_many_sounds_in_flight_are_refused_by_name_and_the_run_goes_on():
    session = limen.Engine(limits=limen.Limits(in_flight=100)).session()

    def send(time, count):
        steps = limen.Sounds((5, 0, 0), "footstep", id=range(count), start=time)
        return session.perceive(GUARD, None, steps, time=time)

    send(0, 60)
    before = session.state
    with pytest.raises(limen.LimitExceeded, match=r"`in_flight` is 100, but the call needs .* 101"):
        send(1, 41)
    assert session.state == before
    for time, count in ((1, 40), (4, 0), (5, 100)):
        send(time, count)


@pytest.mark.parametrize(
    ("spectrum", "columns", "lasts_s"),
    [
        ("speech", {}, np.inf),
        ("speech", {"default_duration": 1}, 1),
        ("speech", {"default_duration": 1, "duration": 2}, 2),
        ("footstep", {"default_duration": 1}, 0),
        ("footstep", {"steady": True}, np.inf),
        ("speech", {"steady": True, "duration": 1}, np.inf),
    ],
)
def test_a_caller_need_not_know_which_presets_have_a_duration(engine, spectrum, columns, lasts_s):
    sound, state, heard_s = limen.Sounds((3, 0, 1), spectrum, id=1, **columns), None, []
    for time in np.arange(30) / 10:
        tick = engine.perceive(
            limen.Agents((0, 0, 1.65), id=1), None, sound, time=time, state=state
        )
        state, heard_s = tick.state, heard_s + [time] * len(tick.heard)
    assert heard_s[-1] == pytest.approx(min(lasts_s, 2.9), abs=0.21)
