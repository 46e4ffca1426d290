import pickle

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import state_test
from pettingzoo.utils import parallel_to_aec

import limen
from limen.ml.hide_and_seek import ACTIONS, parallel_env, vector_env
from tests.support import blocks

FLOOR = blocks(((-4, 4), (-4, 4), (-0.2, 0)))
DAY = limen.Environment()
LEFT, RUN = ACTIONS.index("left"), ACTIONS.index("run")


def actions(env, steps, seed=0):
    return np.random.default_rng(seed).integers(len(ACTIONS), size=(steps, env.num_envs))


def mask(env, *worlds):
    return {"reset_mask": np.isin(np.arange(env.num_envs) // len(env.players), worlds)}


def rows_of(observations, rows):
    return {name: it[rows] for name, it in observations.items()}


def test_its_first_world_is_the_parallel_environment():
    many, one = vector_env(1, radius=8), parallel_env(radius=8)
    many.reset(seed=3)
    one.reset(seed=3)
    gained = 0
    for chosen in actions(many, 40):
        observations, rewards, *_ = many.step(chosen)
        wanted, wanted_rewards, *_ = one.step(dict(zip(one.agents, chosen, strict=True)))
        for row, player in enumerate(many.players):
            np.testing.assert_equal(rows_of(observations, row), wanted[player])
        assert rewards.tolist() == list(wanted_rewards.values())
        np.testing.assert_equal(many.state()[0], one.state())
        gained += rewards[0]
    assert gained > 0


def test_a_world_does_not_depend_on_what_the_others_do():
    calm, busy = (vector_env(3, FLOOR, environment=DAY) for _ in range(2))
    for env in (calm, busy):
        env.reset(seed=0)
    for step, (own, others) in enumerate(zip(actions(calm, 24), actions(calm, 24, 1), strict=True)):
        others[3:6] = own[3:6]
        if step % 4 == 3:
            busy.reset(options=mask(busy, 0, 2))
        (wanted, wanted_rewards, *_), (observed, rewards, *_) = calm.step(own), busy.step(others)
        np.testing.assert_equal(rows_of(observed, slice(3, 6)), rows_of(wanted, slice(3, 6)))
        assert rewards[3:6].tolist() == wanted_rewards[3:6].tolist()
    assert wanted["memory_mask"][3:6].any()
    assert not np.array_equal(observed["memory"][:3], wanted["memory"][:3])


def test_a_world_that_ends_starts_again_alone_and_knows_nothing():
    env = RecordEpisodeStatistics(vector_env(2, FLOOR, max_cycles=14, environment=DAY))
    game, turns = env.unwrapped, np.full(6, LEFT)
    env.reset(seed=0)
    for _ in range(3):
        env.step(turns)
    game.reset(options=mask(game, 1))
    history = [env.step(turns) for _ in range(14)]
    assert [n for n, it in enumerate(history) if it[3][:3].all()] == [10]
    assert [n for n, it in enumerate(history) if it[3][3:].all()] == [13]
    assert not any(it[2].any() for it in history)
    assert history[10][4]["episode"]["l"][:3].tolist() == [14] * 3

    (before, *_), (after, rewards, *_) = history[10:12]
    assert before["memory_mask"].any(axis=1).all()
    assert after["memory_mask"].any(axis=1).tolist() == [False] * 3 + [True] * 3
    assert rewards[:3].tolist() == [0, 0, 0]
    assert game.state()[:, -1] == pytest.approx([2 / 14, 1])


def test_the_state_does_not_grow_as_single_worlds_start_again():
    env, sizes = vector_env(3, FLOOR, max_cycles=4), []
    env.reset(seed=0)
    env.step(np.full(9, RUN))
    env.reset(options=mask(env, 1))
    for _ in range(160):
        env.step(np.full(9, RUN))
        sizes.append(len(env._game.require_started().state))
    assert max(sizes[120:]) < 1.3 * max(sizes[40:80])


def test_flat_observations_are_those_that_gymnasium_would_make():
    nested, flat = (vector_env(2, FLOOR, flatten=it, environment=DAY) for it in (False, True))
    for env in (nested, flat):
        env.reset(seed=0)
    for chosen in actions(flat, 8):
        observations, matrix = nested.step(chosen)[0], flat.step(chosen)[0]
    assert observations in nested.observation_space
    assert matrix in flat.observation_space
    assert observations["heard_mask"].any()
    for row in range(6):
        wanted = spaces.flatten(nested.single_observation_space, rows_of(observations, row))
        np.testing.assert_array_equal(matrix[row], wanted.astype(np.float32))


def test_the_state_and_the_picture_show_where_the_players_are():
    env = vector_env(2, FLOOR, hiders=1, center=[0, 0, 0], render_mode="rgb_array")
    env.reset(seed=1)
    state, pictures = env.state(), env.render()
    assert state in env.state_space
    for truth, picture in zip(state, pictures, strict=True):
        for player, colour in enumerate([(255, 107, 107), (92, 157, 255)]):
            down, right = np.argwhere((picture == colour).all(axis=2)).mean(axis=0)
            # The floor and its margin are 11 m wide.
            place = np.array([right - 128, 128 - down]) * 11 / 256
            assert place == pytest.approx(truth[6 * player :][:2], abs=0.2)
    env.step([ACTIONS.index("walk"), 0] * 2)
    moved = (env.state() - state)[:, :2]
    assert moved == pytest.approx(1.4 * 0.25 * state[:, 3:5], abs=1e-5)
    assert vector_env(1, FLOOR).render() is None


@pytest.mark.filterwarnings("ignore:.*state space value is")
def test_pettingzoo_accepts_the_state():
    state_test(parallel_to_aec(parallel_env(FLOOR)), parallel_env(FLOOR), num_cycles=3)


def test_a_pickled_copy_goes_on_alike():
    env = vector_env(2, FLOOR)
    env.reset(seed=0)
    env.step(np.full(6, RUN))
    copy = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(copy.step(np.full(6, LEFT)), env.step(np.full(6, LEFT)))


def test_mistakes_are_named_and_change_nothing():
    env = vector_env(2, FLOOR)
    for call in (env.state, lambda: env.step([0] * 6), lambda: env.reset(options=mask(env, 0))):
        with pytest.raises(limen.InvalidInput, match="call reset"):
            call()
    env.reset(seed=0)
    state = env.state()
    mistakes = {
        "actions: must be 6 whole numbers, not int64": lambda: env.step([0] * 5),
        "actions: must be 6 whole numbers, not float64": lambda: env.step([0.5] * 6),
        "actions: must be 6 whole numbers, not object": lambda: env.step([[0, 1], [2]]),
        r"actions\[4\]: must be from 0 to 5, not -1": lambda: env.step([0, 0, 0, 0, -1, 0]),
        "reset_mask: must be 6 truth values": lambda: env.reset(options={"reset_mask": [True]}),
        "only some of the players of world 1": lambda: env.reset(
            options={"reset_mask": np.arange(6) == 4}
        ),
        "worlds: must be a whole number from 1 to 8192": lambda: vector_env(0),
        "render_mode: must be": lambda: vector_env(1, render_mode="human"),
    }
    for message, call in mistakes.items():
        with pytest.raises(limen.InvalidInput, match=message):
            call()
    np.testing.assert_array_equal(env.state(), state)
