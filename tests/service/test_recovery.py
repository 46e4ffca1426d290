"""A session gets over kills, slow ticks and short timeouts, with no change to its run."""

import random
import signal
from contextlib import contextmanager, suppress

import numpy as np
import pytest

import limen
from tests.service import patrol
from tests.service.harness import Server, eventually, needs_linux
from tests.service.relay import Relay

TIMEOUT_S = 0.25
TROUBLES = (limen.DeadlineExceeded, limen.Unavailable)
pytestmark = needs_linux


class Run:
    """A session behind a relay, beside one in process that is given only the answered ticks."""

    def __init__(self, server, relay, timeout_s):
        self.server, self.relay, self.ticks, self.failures = server, relay, 0, 0
        self.local = limen.Engine().session()
        self.remote = limen.connect(relay.address, timeout=timeout_s, retries=1).session()

    def try_tick(self):
        """A tick that fails is skipped, as a game would skip it."""
        world, self.ticks = patrol.tick(self.ticks), self.ticks + 1
        try:
            answer = self.remote.perceive(**world)
        except TROUBLES:
            self.failures += 1
            return False
        patrol.assert_same_tick(answer, self.local.perceive(**world))
        return True

    def tick(self, count=1):
        for _ in range(count):
            eventually(self.try_tick, "a tick to be answered")

    def try_state(self):
        with suppress(*TROUBLES):
            assert self.remote.state == self.local.state
            return True
        return False

    def give_up_an_endless_tick(self):
        ids = np.arange(100, 5100)
        places = np.random.default_rng(0).uniform(0, 30, (len(ids), 3))
        crowd = limen.Agents(places, id=ids), limen.Entities(places, id=ids)
        with pytest.raises(TROUBLES):
            self.remote.perceive(*crowd, time=self.ticks * patrol.TICK_S, events_only=True)

    def restart(self):
        self.server.kill()
        self.server.start()

    def messages(self):
        return self.server.metric("calls_total", call="PerceiveStream.tick")


@contextmanager
def running(timeout_s=TIMEOUT_S):
    with Server("--threads", 1) as server, Relay(server) as relay:
        yield Run(server, relay, timeout_s)


def kill_during_calls(run, draws):
    run.server.kill()
    assert not run.try_tick()
    run.server.start()
    run.relay.delay_s = draws.uniform(0, 0.2) * TIMEOUT_S
    run.try_tick()


def stop_politely(run, _):
    run.server.process.terminate()
    run.try_tick()
    run.restart()


def stall(run, _):
    run.server.process.send_signal(signal.SIGSTOP)
    # A thread of the server may answer once before it has stopped.
    eventually(lambda: not run.try_tick(), "the stall")
    run.server.process.send_signal(signal.SIGCONT)


def slow_tick(run, _):
    run.give_up_an_endless_tick()


def slow_link(run, draws):
    run.relay.delay_s = draws.uniform(0.3, 1.2) * TIMEOUT_S
    run.try_tick()
    run.try_state()


def bad_tick(run, _):
    with pytest.raises((limen.InvalidInput, *TROUBLES)):
        run.remote.perceive(**patrol.tick(0) | {"time": -1})


@pytest.mark.parametrize("seed", [0, 1])
def test_a_session_in_random_trouble_ends_with_the_run_in_process(seed):
    draws = random.Random(seed)
    troubles = [kill_during_calls, stop_politely, stall, slow_tick, slow_link, bad_tick] * 2
    draws.shuffle(troubles)
    with running() as run:
        run.tick(5)
        for trouble in troubles:
            trouble(run, draws)
            # Otherwise the next trouble meets the recovery from this one.
            if draws.random() < 0.6:
                run.relay.delay_s = 0
                run.tick(draws.randrange(1, 25))
        run.relay.delay_s = 0
        run.tick()
        eventually(run.try_state, "the state")
        assert run.failures >= 4


@pytest.mark.parametrize("wanted", [Run.try_tick, Run.try_state])
def test_a_replay_that_is_longer_than_the_timeout_goes_on_from_call_to_call(wanted):
    with running(timeout_s=0.5) as run:
        run.tick(12)
        run.restart()
        run.relay.delay_s = 0.1
        eventually(lambda: wanted(run), "the replay")
        # Each tick is sent once, with at most one checkpoint, and the scenes are asked for once.
        assert run.messages() <= 2 * 12 + 6


def test_a_tick_gets_a_whole_call_when_the_restoring_leaves_too_little():
    with running(timeout_s=0.5) as run:
        run.tick()
        eventually(run.try_state, "a checkpoint")
        run.give_up_an_endless_tick()
        # Opening a stream and restoring it fit one call, but a third round trip does not.
        run.relay.delay_s = 0.19
        run.tick()
        assert run.failures >= 2


def test_slow_ticks_are_checkpointed_before_they_add_up():
    with running(timeout_s=2) as run:
        run.relay.delay_s = 0.1
        run.tick(8)
        run.relay.delay_s = 0
        run.restart()
        run.tick()
        # At most five ticks fit a quarter of the timeout. The rest restore, or ask for the scenes.
        assert run.messages() <= 5 + 3


def test_quick_ticks_are_checkpointed_by_the_hundred():
    with Server() as server:
        session, guard = limen.connect(server.address).session(), limen.Agents([0, 0, 1], id=1)
        for n in range(105):
            session.perceive(guard, None, time=n)
        assert 1 <= server.metric("calls_total", call="PerceiveStream.tick") - 105 <= 20
        state = session.state
        server.kill()
        assert session.state == state
