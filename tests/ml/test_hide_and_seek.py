import pickle

import numpy as np
import pytest
from pettingzoo.test import parallel_api_test, parallel_seed_test

import limen
from limen.ml.hide_and_seek import ACTIONS, parallel_env
from tests.support import LEVELS, blocks, shared

FLOOR = ((-4, 4), (-4, 4), (-0.2, 0))
DAY, DARK = limen.Environment(), limen.Environment(illuminance=0)


def episode(env, seed, steps):
    """Random actions. It gives the observations and rewards of each step."""
    random, history = np.random.default_rng(seed), [(env.reset(seed=seed)[0], {})]
    for _ in range(steps):
        history.append(env.step({it: random.integers(len(ACTIONS)) for it in env.agents})[:2])
    return history


@pytest.mark.filterwarnings("error")
def test_pettingzoo_api():
    parallel_api_test(parallel_env(max_cycles=25), num_cycles=30)


def test_pettingzoo_seed():
    parallel_seed_test(lambda: parallel_env(max_cycles=25), num_cycles=30)


def test_a_seed_gives_one_episode_in_process_over_grpc_and_after_pickling(address):
    env = parallel_env(radius=6)
    usual = episode(env, 1, 8)
    np.testing.assert_equal(
        episode(parallel_env(radius=6, engine=limen.connect(address)), 1, 8), usual
    )
    copy, runs = pickle.loads(pickle.dumps(env)), dict.fromkeys(env.agents, ACTIONS.index("run"))
    np.testing.assert_equal(copy.step(runs), env.step(runs))
    with pytest.raises(AssertionError):
        np.testing.assert_equal(episode(env, 2, 8), usual)


@pytest.mark.parametrize("level", LEVELS)
def test_it_is_played_on_real_levels(level):
    env = parallel_env(shared(f"data/levels/{level}"), radius=6)
    history = [observations for observations, _ in episode(env, 0, 10)]
    assert all(env.observation_space(name).contains(it[name]) for it in history for name in it)
    assert any(it["seeker_0"]["heard_mask"].any() for it in history)


@pytest.mark.parametrize(("light", "most"), [(DAY, 1), (DARK, 0)], ids=["day", "dark"])
def test_seekers_gain_what_hiders_lose_while_they_recognise_them(light, most):
    env = parallel_env(blocks(FLOOR), hiders=1, environment=light)
    env.reset(seed=0)
    level, gains = env.features["seen"].index("level"), []
    for _ in range(14):
        observations, rewards, *_ = env.step({"seeker_0": ACTIONS.index("left")})
        recognised = (observations["seeker_0"]["seen"][:, level] >= 2).sum()
        assert rewards == {"seeker_0": recognised, "hider_0": -recognised}
        gains.append(recognised)
    assert (min(gains), max(gains)) == (0, most)


@pytest.mark.parametrize(("gait", "is_heard"), [("wait", False), ("creep", False), ("run", True)])
def test_haste_is_heard(gait, is_heard):
    env = parallel_env(blocks(FLOOR), hiders=1, environment=limen.Environment(ambient=45))
    env.reset(seed=0)
    steps = [env.step({"hider_0": ACTIONS.index(gait)})[0] for _ in range(3)]
    assert any(it["seeker_0"]["heard_mask"].any() for it in steps) == is_heard


def test_nobody_runs_through_glass_or_over_an_edge():
    level = blocks(FLOOR, ((1, 1.01), (-4, 4), (0, 3)), material="glass")
    env = parallel_env(level, center=[-2, 0, 0], hiders=7)
    env.reset(seed=0)
    for _ in range(15):
        observations, *_ = env.step(dict.fromkeys(env.agents, ACTIONS.index("run")))
    assert all(it["blocked"][0] for it in observations.values())
    assert (env._game.feet[0][:, 0] < 1).all()
    assert (np.abs(env._game.feet[0]) <= (4, 4, 0.06)).all()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"seekers": 0}, "seekers: must be a whole number from 1 to 64"),
        ({"radius": 1e6}, "radius: must be a number from 3 to 100"),
        ({"center": [0, 0, 50]}, "center: fewer than 16 square metres"),
        ({"center": ["a", "b", "c"]}, "center: must be 3 numbers"),
        ({"center": [0, 0, np.nan]}, "center: must be 3 numbers"),
        ({"level": "gone.glb"}, "gone.glb: cannot read"),
        ({"engine": limen.Engine("unity")}, "engine: must be in the frame"),
    ],
)
def test_bad_options_are_named(options, problem):
    with pytest.raises(limen.InvalidInput, match=problem):
        parallel_env(**options)


def test_bad_steps_are_named():
    env = parallel_env(blocks(FLOOR))
    with pytest.raises(limen.InvalidInput, match="call reset"):
        env.step({})
    env.reset()
    for actions in ({"seeker_0": 6}, {"nobody": 0}):
        with pytest.raises(limen.InvalidInput, match="actions: must be one of"):
            env.step(actions)
