"""Signals and forks in the middle of a call."""

import itertools
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest

import limen
from tests.service import patrol
from tests.service.harness import Server, eventually
from tests.support import blocks

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs timers and fork")

IDS = np.arange(100, 10_100)
PLACES = np.random.default_rng(0).uniform(0, 30, (len(IDS), 3))
AGENTS, ENTITIES = limen.Agents(PLACES, id=IDS), limen.Entities(PLACES, id=IDS)
FEATURES = np.random.default_rng(0).random((90_000, 32))
ROOM = blocks(((0, 5), (0, 4), (0, 3)), ((2, 2.5), (3, 3.5), (0.1, 2.9)))
ENDS = (1, 1, 1), (4, 2, 1.5)
UNLIMITED = limen.Limits(reflections=10**15, rows=10**9)
# Each would take far longer than the test waits.
ENDLESS = {
    "hear": lambda it: it.hear(AGENTS, limen.Sounds(PLACES, -50)),
    "perceive": lambda it: it.perceive(AGENTS, ENTITIES, time=0, events_only=True),
    "rays": lambda it: it.auralize(ROOM, *ENDS, "rays", rays=10**8),
    "images": lambda it: it.auralize(ROOM, *ENDS, "image", order=500),
    "categorize": lambda it: it.categorize(FEATURES, vigilance=1),
}


@contextmanager
def signalled(handler=signal.default_int_handler):
    """The handler runs at the second signal. A call that holds signals back lets one through."""
    signals = itertools.count(1)
    before = signal.signal(signal.SIGPROF, lambda *it: next(signals) == 2 and handler(*it))
    signal.setitimer(signal.ITIMER_PROF, 0.15, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def endless_tick(session):
    session.perceive(AGENTS, ENTITIES, time=9, events_only=True)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_ends_a_call_and_the_engine_goes_on(engine, call, threads):
    interrupted = limen.Engine(threads=threads, limits=UNLIMITED)
    with pytest.raises(KeyboardInterrupt), signalled():
        ENDLESS[call](interrupted)
    patrol.assert_same_tick(*(it.perceive(**patrol.tick(0)) for it in (interrupted, engine)))


@pytest.mark.parametrize("method", ["__array__", "__iter__"])
def test_ctrl_c_is_not_lost_while_a_column_is_read(engine, method):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    column = type("Column", (), {"__iter__": lambda _: iter([ENDS[0]]), method: interrupted})()
    with pytest.raises(KeyboardInterrupt):
        engine.line_of_sight(column, ENDS[1])
    assert engine.line_of_sight(*ENDS).all()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_tick_that_ctrl_c_ends_has_not_happened(engine, threads):
    interrupted, calm = limen.Engine(threads=threads).session(), engine.session()
    for n in range(6):
        patrol.assert_same_tick(*(it.perceive(**patrol.tick(n)) for it in (interrupted, calm)))
        if n == 2:
            with pytest.raises(KeyboardInterrupt), signalled():
                endless_tick(interrupted)
    assert interrupted.state == calm.state


def test_a_handler_can_save_the_session_that_it_interrupts_but_not_tick_it(engine):
    session, saved = engine.session(), []
    session.perceive(**patrol.tick(0))
    before = session.state

    def save_and_tick(*_):
        saved.append(session.state)
        session.perceive(**patrol.tick(1))

    with pytest.raises(limen.Error, match="a signal handler cannot"), signalled(save_and_tick):
        endless_tick(session)
    assert saved == [before] == [session.state]


def test_a_handler_that_returns_lets_the_call_finish(engine):
    question, inner = (AGENTS[:5000], limen.Sounds(PLACES[:60], 45)), []
    with signalled(lambda *_: inner.append(engine.hear(AGENTS[:50], question[1]))):
        heard = engine.hear(*question)
    assert len(inner) == 1
    assert np.array_equal(heard.margin, engine.hear(*question).margin)


def outcome_in_a_child(*jobs):
    """What each job gives or raises in a forked process. A child that hangs is killed."""
    reader, writer = os.pipe()
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            for job in jobs:
                try:
                    os.write(writer, f"{job()}\n".encode())
                except limen.Error as error:
                    os.write(writer, f"{error}\n".encode())
        finally:
            os._exit(0)
    os.close(writer)
    assert os.waitpid(child, 0)[1] == 0
    with open(reader) as outcomes:
        return outcomes.read().splitlines()


def test_a_child_forked_during_a_tick_has_the_state_before_it(engine):
    session, outcomes = engine.session(), []
    session.perceive(**patrol.tick(0))
    before = session.state

    def fork_from_another_thread(*_):
        jobs = (
            lambda: session.state == before,
            lambda: session.perceive(**patrol.tick(1)),
            lambda: len(engine.session(state=before).perceive(**patrol.tick(1)).gaze),
        )
        thread = threading.Thread(target=lambda: outcomes.extend(outcome_in_a_child(*jobs)))
        thread.start()
        thread.join()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), signalled(fork_from_another_thread):
        endless_tick(session)
    assert outcomes[::2] == ["True", str(len(patrol.AGENTS))]
    assert "forked in the middle" in outcomes[1]


def test_a_child_forked_during_a_remote_tick_gets_an_error():
    with ThreadPoolExecutor(1) as pool, Server() as server:
        session = limen.connect(server.address, retries=0).session()
        tick = pool.submit(endless_tick, session)
        eventually(lambda: server.metric("streams_open"), "the tick")
        (outcome,) = outcome_in_a_child(lambda: session.state)
    assert "forked in the middle" in outcome
    assert isinstance(tick.exception(), limen.Unavailable)


def test_children_forked_while_other_threads_use_the_cache_can_use_it_too():
    engine, stop = limen.Engine(threads=1), threading.Event()
    level = [limen.PlacedScene(ROOM, (0, 0, 9 * n)) for n in range(1000)]

    def look():
        return engine.line_of_sight((1, 1, 1), (9, 1, 1), level)

    def keep_looking():
        while not stop.is_set():
            look()

    with ThreadPoolExecutor(2) as pool:
        others = [pool.submit(keep_looking) for _ in range(2)]
        try:
            outcomes = [outcome_in_a_child(look) for _ in range(100)]
        finally:
            stop.set()
    assert [it.result() for it in others] == [None, None]
    assert outcomes == [["[False]"]] * 100
