"""`categorize` beside artlib's C++ back end."""

from collections.abc import Iterator

import numpy as np
from artlib.optimized.backends.cpp.FuzzyART import FuzzyART

import limen
from bench.timing import Row, best_times


def compare(samples: int, width: int, clusters: int, vigilance: float, rounds: int) -> Row:
    random = np.random.default_rng(0)
    centres = random.random((clusters, width))[random.integers(clusters, size=samples)]
    features = np.clip(centres + random.normal(0, 0.03, (samples, width)), 0, 1)
    coded, engine, labels = np.hstack([features, 1 - features]), limen.Engine(threads=1), {}
    ours, theirs = best_times(
        lambda: labels.update(ours=engine.categorize(features, vigilance=vigilance).category),
        lambda: labels.update(theirs=FuzzyART(vigilance, 0.001, 1.0).fit(coded).labels_),
        rounds=rounds,
    )
    agreement = (
        "same labels" if np.array_equal(labels["ours"], labels["theirs"]) else "LABELS DIFFER"
    )
    count = labels["ours"].max() + 1
    work = f"`categorize`, {samples:,} samples of {width} features, {count} categories"
    return Row(work, "artlib, C++", f"{theirs / ours:.0f}x the speed, {agreement}")


def run() -> Iterator[Row]:
    for width in (8, 32):
        yield compare(100_000, width, clusters=50, vigilance=0.75, rounds=1)
    yield compare(20_000, 16, clusters=150, vigilance=0.8, rounds=5)
