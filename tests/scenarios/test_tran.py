"""Tran's experiment over many seeds. `pytest -s` prints the figures of docs/scenarios.md."""

import numpy as np
import pandas as pd
import pytest

import limen
from limen import scenario
from tests.scenarios.stage import frames

HALF_A_MILE_M = 804.672
QUIET = {"sounds.noise": None, "agents.*.goal": None, "agents.*.walk_to": None}


def logs(seeds, overrides):
    """Five minutes each, at one tick a second. A sound is still judged as it arrives."""
    loaded, engine = scenario.load("tran", {"rate": 1} | overrides), limen.Engine(threads=1)
    return [frames(loaded.run(engine, seed=seed)) for seed in range(seeds)]


def shots_of(runs):
    """A row for each shot and soldier."""
    hearing = pd.concat([it["hearing"].assign(seed=seed) for seed, it in enumerate(runs)])
    shots = hearing[hearing.sound == "shot"].reset_index()
    return shots.assign(from_noise=np.hypot(shots.listener_x, shots.listener_y))


def summed_up(shots, groups):
    table = shots.groupby(groups, observed=False).agg(
        shots=("margin", "size"),
        margin=("margin", "mean"),
        audible=("audible", "mean"),
        noticed=("noticed", "mean"),
        error=("error", "median"),
    )
    print(f"\n{table.round(2)}")
    assert (table.shots >= 40).all()
    return table


def falls(values):
    return (np.diff(values) < 0).all()


@pytest.fixture(scope="module")
def runs():
    return logs(20, {})


@pytest.fixture(scope="module")
def shots(runs):
    return shots_of(runs)


def test_it_is_five_minutes_of_random_shots_over_a_square_mile(runs, shots):
    assert set(shots.agent) == {f"soldier {age}" for age in (20, 30, 40, 65)}
    for axis in (shots.source_x, shots.source_y):
        assert [axis.min(), axis.max()] == pytest.approx([-HALF_A_MILE_M, HALF_A_MILE_M], abs=10)
    assert shots.groupby("seed").source_x.first().nunique() == len(runs)
    for ticks in (it["ticks"] for it in runs):
        assert ticks.time.tolist() == list(range(301))
        assert (ticks.milliseconds > 0).all()


def test_margin_and_detection_fall_with_distance(shots):
    table = summed_up(shots, pd.cut(shots.distance, [0, 400, 800, np.inf]))
    assert falls(table.margin)
    assert falls(table.audible)
    assert falls(table.noticed)


def test_margin_and_detection_fall_with_noise(shots):
    others = {db: shots_of(logs(3, {"sounds.noise.spectrum.pink": db})) for db in (120, 130)}
    every = pd.concat({125: shots[shots.seed < 3], **others}, names=["noise", "row"])
    table = summed_up(every, "noise")
    assert falls(table.margin)
    assert falls(table.audible)
    assert falls(table.noticed)
    assert table.audible.between(0.4, 0.95).all()


def test_hearing_and_localization_improve_away_from_the_noise(shots):
    table = summed_up(shots, pd.cut(shots.from_noise, [0, 100, 200, 400, np.inf]))
    assert falls(-table.margin)
    assert falls(-table.audible)
    assert falls(table.error)


def test_the_median_error_is_under_7_degrees_from_an_snr_of_12_db(shots):
    table = summed_up(shots, pd.cut(shots.snr, [-12, 0, 12, np.inf], right=False))
    assert falls(table.error)
    assert 2 < table.error.iloc[-1] < 7


def test_a_margin_of_12_db_is_not_enough_for_7_degrees(shots):
    assert summed_up(shots, shots.margin >= 12).error[True] == pytest.approx(30, abs=4)


@pytest.mark.parametrize(
    ("background", "at_40_db", "at_65_db"),
    [({}, (0, 1), (3, 5)), ({"environment.ambient": None}, (1.2, 2.2), (9, 11))],
    ids=["a rural night", "utter silence"],
)
def test_age_costs_margin_in_quiet(background, at_40_db, at_65_db):
    still = {"agents.*.position": [0, 0], "agents.*.gaze": [0, 1, 0]}
    margins = shots_of(logs(3, QUIET | still | background)).groupby("agent").margin.mean()
    losses_db = margins["soldier 20"] - margins
    print(f"\n{losses_db.round(2)}")
    assert falls(margins)
    assert at_40_db[0] < losses_db["soldier 40"] < at_40_db[1]
    assert at_65_db[0] < losses_db["soldier 65"] < at_65_db[1]
