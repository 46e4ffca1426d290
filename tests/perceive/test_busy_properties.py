"""What holds in any busy scene."""

import numpy as np
import pytest

import limen
from tests.perceive.busy_scene import RATE, BusyScene
from tests.perceive.story import Story
from tests.support import EYE, assert_same

TICKS = range(50)
TABLES = ("events", "seen", "heard", "memory", "gaze", "suspicion", "awareness")


def play(engine, scene, **options):
    session = engine.session()
    return [session.perceive(**scene.tick(n, **options)) for n in TICKS], session.state


@pytest.fixture(
    scope="module",
    params=[(0, 0), (1, 0), (2, 0.3), (3, [0.2, 0, 1, 0.5] * 4), (0, [0.2, 0] * 8, True)],
    ids=str,
)
def run(request, engine):
    scene = BusyScene(*request.param)
    ticks, state = play(engine, scene)
    assert len({kind for tick in ticks for kind in tick.events.kind}) >= 6
    if scene.game:
        kinds = {kind for tick in ticks for kind in tick.events.kind}
        assert {"told", "missing", "suspicious", "alerted", "calmed"} <= kinds
    return scene, ticks, state


def test_sounds_far_below_the_threshold_change_no_event(engine, run):
    scene, ticks, _ = run
    random = np.random.default_rng(scene.seed)
    places = random.uniform((-40, 40, 0), (40, 80, 2), (300, 3))
    spectra = [limen.Spectrum.preset(it, level=0) for it in ("footstep", "speech", "rifle")]
    faint = [
        (place, spectra[n % 3], 1000 + n, random.uniform(0, 4), [None, 2][n % 10 == 0], None)
        for n, place in enumerate(places)
    ]
    first = scene.tick(0)
    together = limen.Sounds((0, 40, 1), 10 * np.log10(len(faint)))
    margins = engine.hear(
        first["agents"], together, None, first["environment"], explain=True
    ).margin
    assert margins.max() < -15
    for a, b in zip(play(engine, scene, more_sounds=faint)[0], ticks, strict=True):
        assert_same(a.events, b.events)
        assert a.dropped == b.dropped


def test_split_calls_give_the_same_run(engine, run):
    scene, ticks, state = run
    halves = [play(engine, scene, teams=[team]) for team in (0, 1)]
    shared = engine.session()
    for n, tick in enumerate(ticks):
        for team, (own, _) in enumerate(halves):
            together = shared.perceive(**scene.tick(n, teams=[team]))
            for name in TABLES:
                table = getattr(tick, name)
                assert_same(getattr(own[n], name), table[table.agent % 2 == team])
                assert_same(getattr(together, name), table[table.agent % 2 == team])
    assert engine.edit_state(*(half for _, half in halves)) == shared.state == state


def test_a_restored_state_and_a_stream_give_the_same_run(engine, address, run):
    scene, ticks, last = run
    streamed, streamed_state = play(limen.connect(address), scene)
    state = None
    for n, tick in enumerate(ticks):
        restored = engine.perceive(**scene.tick(n), state=state, explain=n % 2 == 0)
        state = restored.state
        for name in TABLES:
            assert_same(getattr(streamed[n], name), getattr(tick, name))
        assert streamed[n].work == tick.work
        assert restored.work == tick.work or n % 2 == 0
        for name in ("events", "memory", "gaze"):
            assert_same(getattr(restored, name), getattr(tick, name))
    assert state == streamed_state == last


def test_threads_row_order_and_the_rows_asked_for_change_nothing(run):
    scene, ticks, state = run
    shuffled, bare = limen.Engine(threads=1).session(), limen.Engine(threads=3).session()
    random = np.random.default_rng(0)
    for n, tick in enumerate(ticks):
        arguments = scene.tick(n)
        assert_same(bare.perceive(**arguments, events_only=True).events, tick.events)
        for name in ("agents", "entities", "sounds", "tasks"):
            arguments[name] = arguments[name][random.permutation(len(arguments[name]))]
        again = shuffled.perceive(**arguments)
        assert again.work == tick.work
        for name in TABLES:
            assert_same(getattr(again, name), getattr(tick, name))
    assert shuffled.state == bare.state == state


def test_noticed_and_lost_alternate(run):
    _, ticks, _ = run
    in_contact = set()
    for events in (tick.events for tick in ticks):
        for *pair, kind in zip(events.agent, events.subject, events.kind, strict=True):
            if kind in ("noticed", "level_changed", "lost"):
                assert (tuple(pair) in in_contact) == (kind != "noticed")
                (in_contact.discard if kind == "lost" else in_contact.add)(tuple(pair))


@pytest.mark.parametrize("seed", range(6))
def test_known_still_things_at_most_double_the_time_to_notice_plus_a_second(
    engine, seed, record_property
):
    random, watchers, arrives_s = np.random.default_rng(seed), np.arange(15), 30
    count, reach = random.integers(17, 70), random.choice([30, 100, 250])
    known = random.uniform((4, -30, 0), (40, 30, 0), (count, 3))
    behaviour = ["idle", "search"][seed % 2]

    def median_s(things):
        """Each watcher has a world, and a newcomer somewhere ahead."""
        newcomers = np.random.default_rng(seed).uniform((1, -0.3, 0), (1, 0.3, 0), (15, 3)) * reach
        everyone = limen.Entities(
            np.concatenate([[it, *things] for it in newcomers]),
            id=np.tile(np.arange(len(things) + 1), 15),
            world=np.repeat(watchers, len(things) + 1),
        )
        before = everyone[everyone.id > 0]
        story = Story(
            engine, arrives_s + 15, RATE / 2, seed=seed, events_only=True,
            agents=limen.Agents(EYE, id=watchers, world=watchers),
            entities=lambda time: everyone if time >= arrives_s else before,
            tasks=limen.Tasks(watchers, behaviour),
        )  # fmt: skip
        found = [
            dict(story.events("subject", "time", agent=it)[::-1]).get(0, 99) for it in watchers
        ]
        return np.median(found) - arrives_s

    alone, among = median_s([]), median_s(known)
    record_property("seconds", (alone, among))
    assert alone < 10
    assert among <= 2 * alone + 1
