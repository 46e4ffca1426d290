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
# The release plays the same steps in this many environments, one after another.
RELEASE_WORLDS = 16


def release() -> Callable[[], None]:
    module, random = released.hide_and_seek(), np.random.default_rng(0)
    envs = [module.parallel_env() for _ in range(RELEASE_WORLDS)]

    def play(steps: int = STEPS) -> None:
        for env in envs:
            for actions in random.integers(6, size=(steps, len(env.agents))):
                env.step(dict(zip(env.agents, actions, strict=True)))

    for seed, env in enumerate(envs):
        env.reset(seed=seed)
    play(WARM_UP)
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
    theirs = RELEASE_WORLDS * STEPS / theirs_s
    for threads, taken_s in zip(("one thread", "two threads"), ours_s, strict=True):
        ours = WORLDS * STEPS / taken_s
        yield Row(
            f"`vector_env` with {WORLDS} worlds, on {threads}",
            f"The release's environment, at {theirs:,.0f} steps a second",
            f"{ours / theirs:.1f}x the speed, at {ours:,.0f} world steps a second",
        )
