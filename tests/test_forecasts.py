"""A small limit is exact. For a large one, a sample of the work refuses what would pass it."""

import numpy as np
import pytest

import limen
from tests.support import assert_same, blocks

FORECAST = "a sample of the work shows"
ROOM = ((0, 5), (0, 4), (0, 3)), ((2, 2.5), (3, 3.5), (0.1, 2.9))


def limited(threads=None, **limits):
    return limen.Engine(threads=threads, limits=limen.Limits(**limits))


def scattered(count, spread_m, seed):
    """In the wide world, only those of one cluster perceive anything."""
    places = np.random.default_rng(seed).normal(0, spread_m, (count, 3)) * (1, 1, 0)
    places[: count * 3 // 8] *= 10 / spread_m
    return places


def sight(engine, agents, things, spread_m):
    eyes, feet = scattered(agents, spread_m, 0), scattered(things, spread_m, 1)
    return engine.see(limen.Agents(eyes), limen.Entities(feet))


def hearing(engine, agents, things, spread_m):
    steps = limen.Sounds(scattered(things, spread_m, 1), "footstep", start=np.arange(things))
    return engine.hear(limen.Agents(scattered(agents, spread_m, 0)), steps)


@pytest.mark.parametrize("sense", [sight, hearing])
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("spread_m", [10, 3000])
def test_a_small_limit_on_rows_is_exact(engine, sense, threads, spread_m):
    rows = sense(engine, 400, 400, spread_m)
    assert len(rows) > 10_000
    assert_same(sense(limited(threads, rows=len(rows)), 400, 400, spread_m), rows)
    with pytest.raises(limen.LimitExceeded, match="limit `rows`"):
        sense(limited(threads, rows=len(rows) - 1), 400, 400, spread_m)


@pytest.mark.parametrize(
    ("sense", "agents", "things", "spread_m"),
    [(sight, 1100, 1100, 10), (sight, 10, 120_000, 10), (sight, 2700, 2700, 3000),
     (hearing, 3000, 400, 10)],
)  # fmt: skip
def test_a_large_limit_on_rows_is_settled_by_a_sample(engine, sense, agents, things, spread_m):
    question = agents, things, spread_m
    count = len(sense(engine, *question))
    assert count > 510_000
    with pytest.raises(limen.LimitExceeded, match=FORECAST):
        sense(limited(rows=count - 1), *question)
    assert len(sense(limited(rows=int(1.1 * count)), *question)) == count


def least_limit(name, call):
    """The lowest limit, within 1%, under which a call is answered, and the refusal below it."""
    too_few, enough = 0, 1 << 25
    while enough - too_few > enough / 100:
        middle = (too_few + enough) // 2
        try:
            call(limited(**{name: middle}))
            enough = middle
        except limen.LimitExceeded as error:
            too_few, last_refusal = middle, str(error)
    assert enough < 1 << 25
    return enough, last_refusal


def arrivals(engine, order):
    return engine.auralize(
        blocks(*ROOM), (1, 1, 1), (4, 2, 1.5), order=order, duration=0.1
    ).arrivals


def test_a_small_limit_on_reflections_is_exact(engine):
    enough, last_refusal = least_limit("reflections", lambda engine: arrivals(engine, 9))
    assert FORECAST not in last_refusal
    assert_same(arrivals(limited(reflections=enough), 9), arrivals(engine, 9))
    with pytest.raises(limen.LimitExceeded, match=FORECAST):
        arrivals(limited(reflections=enough), 14)


def test_a_large_limit_on_reflections_is_settled_by_a_sample():
    enough, last_refusal = least_limit("reflections", lambda engine: arrivals(engine, 13))
    assert enough > 5e6
    assert FORECAST in last_refusal


@pytest.mark.parametrize("learning_rate", [1, 0.3])
@pytest.mark.parametrize("vigilance", [0.8, 0.9, 0.95])
def test_a_small_limit_on_categories_is_exact(engine, learning_rate, vigilance):
    settings = {"vigilance": vigilance, "learning_rate": learning_rate}
    earlier, later = np.random.default_rng(0).random((2, 1000, 8))
    # Half of the samples are known already.
    settings["state"] = engine.categorize(earlier, **settings).state
    samples = np.r_[earlier, later]
    unlimited = engine.categorize(samples, **settings)
    count = len(unlimited.categories)
    assert limited(categories=count).categorize(samples, **settings).state == unlimited.state
    with pytest.raises(limen.LimitExceeded, match="categories"):
        limited(categories=count - 1).categorize(samples, **settings)


def uniform(count):
    return np.random.default_rng(0).random((count, 8))


GROWTHS = {
    "full categories": lambda: (uniform(60_000), 0.8),
    "epochs": lambda: (np.tile(uniform(17_000), (3, 1)), 0.999),
    "a novel end": lambda: (np.r_[np.zeros((100_000, 8)), uniform(17_000)], 0.999),
}


@pytest.mark.parametrize("growth", GROWTHS)
def test_a_large_limit_on_categories_is_settled_by_a_sample(engine, growth):
    samples, vigilance = GROWTHS[growth]()
    count = len(engine.categorize(samples, vigilance=vigilance).categories)
    with pytest.raises(limen.LimitExceeded, match=FORECAST):
        limited(categories=count - 1).categorize(samples, vigilance=vigilance)
    roomy = limited(categories=int(1.6 * count))
    assert len(roomy.categorize(samples, vigilance=vigilance).categories) == count


def test_a_growth_that_slows_and_then_levels_off_is_not_underestimated(engine):
    samples = np.random.default_rng(0).random((240_000, 4)).round(3)
    with pytest.raises(limen.LimitExceeded, match=FORECAST):
        engine.categorize(samples, vigilance=0.973)


def test_many_samples_of_some_thousand_clusters_are_not_refused(engine):
    random = np.random.default_rng(0)
    samples = random.random((3000, 8))[random.integers(3000, size=300_000)]
    assert len(engine.categorize(samples, vigilance=0.99).categories) == 3000
