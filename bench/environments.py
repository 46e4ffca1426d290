"""`vector_env` beside the first release's hide and seek, with random actions."""

from collections.abc import Callable, Iterator

import numpy as np

import limen
from bench import released
from bench.timing import Row, best_times
from limen.ml import hide_and_seek

WORLDS = 256
# Memories fill for this many steps. Then each round makes that many more, within one episode.
WARM_UP, STEPS, ROUNDS = 120, 15, 7
# The release plays one world, so it plays a whole episode in each round.
RELEASE_STEPS = 240


def release() -> Callable[[], None]:
    env, random = released.hide_and_seek().parallel_env(), np.random.default_rng(0)

    def play() -> None:
        env.reset(seed=random.integers(1000))
        for actions in random.integers(6, size=(RELEASE_STEPS, 3)):
            env.step(dict(zip(env.agents, actions, strict=True)))

    return play


def vector(threads: int) -> Callable[[], None]:
    env = hide_and_seek.vector_env(WORLDS, engine=limen.Engine(threads=threads))
    random = np.random.default_rng(0)

    def play(steps: int = STEPS) -> None:
        for actions in random.integers(6, size=(steps, env.num_envs)):
            env.step(actions)

    env.reset(seed=0)
    play(WARM_UP)
    return play


def run() -> Iterator[Row]:
    theirs_s, *ours_s = best_times(release(), vector(1), vector(2), rounds=ROUNDS)
    theirs = RELEASE_STEPS / theirs_s
    for threads, taken_s in zip(("one thread", "two threads"), ours_s, strict=True):
        ours = WORLDS * STEPS / taken_s
        yield Row(
            f"`vector_env` with {WORLDS} worlds, on {threads}",
            f"The release's environment, at {theirs:,.0f} steps a second",
            f"{ours / theirs:.1f}x the speed, at {ours:,.0f} world steps a second",
        )
