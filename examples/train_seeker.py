"""Trains a seeker to find hiders who move at random, and plots its reward.

The seeker is a linear actor-critic in NumPy. It knows only what it sees, hears and remembers.
"""

import argparse
import time

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from limen.ml.hide_and_seek import ACTIONS, HideAndSeekVector, vector_env

Array = NDArray[np.floating]

DISCOUNT = 0.9
# The steps between two updates.
ROLLOUT = 12
LEARNING_RATE = 0.05
# The edges of the sectors in which a bearing may lie, in degrees to the left.
SECTORS = [-100, -45, -15, 15, 45, 100]


def sectors(azimuths_deg: Array, mask: NDArray[np.int8]) -> Array:
    """For each row, whether any of its slots is in each sector."""
    hot = np.digitize(azimuths_deg, SECTORS)[..., None] == np.arange(len(SECTORS) + 1)
    return (hot & (mask[..., None] > 0)).any(axis=1).astype(float)


def features(env: HideAndSeekVector, observations: dict[str, Array]) -> Array:
    """What the seeker of each world goes by."""
    own = {name: it[:: len(env.players)] for name, it in observations.items()}

    def column(sense: str, name: str) -> Array:
        return own[sense][..., env.features[sense].index(name)]

    seen = sectors(column("seen", "azimuth"), own["seen_mask"])
    sees_nothing = 1 - seen.max(axis=1, keepdims=True)
    heard = sectors(column("heard", "azimuth"), own["heard_mask"])
    # The first slot of memory is its most precise record.
    offset = column("memory", "offset_x") + 1j * column("memory", "offset_y")
    heading = own["heading"] @ [1, 1j]
    bearing_deg = np.angle(offset[:, :1] / heading[:, None], deg=True)
    recalled = sectors(bearing_deg, own["memory_mask"][:, :1])
    clues = [heard, recalled, own["blocked"], np.ones_like(sees_nothing)]
    return np.hstack([seen, *(sees_nothing * it for it in clues)])


class Learner:
    """A softmax policy and a value function, in one matrix that Adam improves."""

    def __init__(self, width: int, random: np.random.Generator) -> None:
        # The last column gives the value.
        self.weights, self.mean, self.square = np.zeros((3, width, len(ACTIONS) + 1))
        self.random, self.updates = random, 0

    def chances(self, inputs: Array) -> Array:
        odds = np.exp(inputs @ self.weights[:, :-1])
        return odds / odds.sum(axis=-1, keepdims=True)

    def act(self, inputs: Array) -> NDArray[np.intp]:
        chances = self.chances(inputs)
        return (np.log(chances) + self.random.gumbel(size=chances.shape)).argmax(axis=1)

    def learn(self, inputs: Array, actions: Array, rewards: Array, last_inputs: Array) -> None:
        """The first three have a row for each step and world."""
        returns, ahead = np.empty_like(rewards), last_inputs @ self.weights[:, -1]
        for step in reversed(range(len(rewards))):
            returns[step] = ahead = (1 - DISCOUNT) * rewards[step] + DISCOUNT * ahead
        advantages = returns - inputs @ self.weights[:, -1]
        taken = np.eye(len(ACTIONS))[actions] - self.chances(inputs)
        slopes = np.dstack([taken, np.ones_like(returns)]) * advantages[..., None]
        gradient = np.einsum("swi,swo->io", inputs, slopes) / returns.size
        self.updates += 1
        self.mean += 0.1 * (gradient - self.mean)
        self.square += (gradient**2 - self.square) / min(self.updates, 100)
        self.weights += LEARNING_RATE * self.mean / (np.sqrt(self.square) + 1e-8)


def episode(env: HideAndSeekVector, learner: Learner, *, learns: bool) -> float:
    """Plays one in every world, and gives the seekers' mean reward for it."""
    inputs, players = features(env, env.reset()[0]), len(env.players)
    rollout, total, is_over = [], 0.0, False
    while not is_over:
        actions = learner.random.integers(len(ACTIONS), size=env.num_envs)
        actions[::players] = learner.act(inputs)
        observations, rewards, _, truncated, _ = env.step(actions)
        rollout.append((inputs, actions[::players], rewards[::players]))
        inputs, is_over = features(env, observations), truncated.all()
        total += rewards[::players].mean()
        if learns and len(rollout) == ROLLOUT:
            learner.learn(*map(np.array, zip(*rollout, strict=True)), inputs)
            rollout.clear()
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=6)
    parser.add_argument("--worlds", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--plot", default="reward.png")
    options = parser.parse_args()

    began_s, env = time.perf_counter(), vector_env(options.worlds)
    width = features(env, env.reset(seed=options.seed)[0]).shape[1]
    learner, history = Learner(width, np.random.default_rng(options.seed)), []
    print("episode,seconds,reward")
    # Episode 0 is played before any learning, at random.
    for number in range(options.episodes + 1):
        reward = episode(env, learner, learns=number > 0)
        history.append((time.perf_counter() - began_s, reward))
        print(f"{number},{history[-1][0]:.1f},{reward:.1f}", flush=True)

    axes = Figure(layout="constrained").subplots()
    axes.plot(*np.transpose(history), "o-", label="Learning")
    axes.axhline(history[0][1], color="grey", linestyle="--", label="Random")
    axes.set(xlabel="Time (s)", ylabel="The seeker's reward for an episode", ylim=(0, None))
    axes.legend()
    axes.figure.savefig(options.plot)


if __name__ == "__main__":
    main()
