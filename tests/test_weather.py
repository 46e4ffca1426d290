"""`wind` and `weather`."""

import numpy as np
import pytest

import limen
from limen._cli.validation import weather as validation
from tests.support import FRAMES, assert_same, blocks, in_frame, published

STILL, AGAINST, WITH = (0, 0, 0), (-5, 0, 0), (5, 0, 0)
OCTAVES = [int(np.abs(limen.BANDS - hz).argmin()) for hz in limen.OCTAVES]
KHZ = 4
HEAVY = limen.Material(transmission_loss=100)


def levels(engine, distance, scene=None, height=1.5, **air):
    """In each octave, for a sound that travels along +X."""
    listener, sound = limen.Agents((distance, 0, height)), limen.Sounds((0, 0, height), 120)
    heard = engine.hear(listener, sound, scene, limen.Environment(**air), explain=True)
    return heard.spectrum[0][OCTAVES]


def loss(engine, distance, scene=None, height=1.5, **air):
    """Against still air."""
    still = levels(engine, distance, scene, height, **air | {"wind": STILL, "weather": None})
    return still - levels(engine, distance, scene, height, **air)


def category(number):
    row = published("people/weather_concawe.csv")[number - 1]
    return np.array([float(row[str(hz)]) for hz in (63, 125, 250, 500, 1000, 2000, 4000, 4000)])


@pytest.mark.parametrize(
    ("wind", "weather", "number"),
    [
        (-9, "sunny", 1),
        (-4.5, None, 2),
        (-1.75, "sunny", 2),
        (-1.75, "overcast", 3),
        (1.75, "sunny", 4),
        (0, "clear_night", 5),
        (4.5, None, 6),
        (30, "clear_night", 6),
    ],
)
def test_far_off_the_loss_is_that_of_concawes_category(engine, wind, weather, number):
    found = loss(engine, 600, wind=(wind, 0, 0), weather=weather)
    assert found == pytest.approx(category(number), abs=1e-6)


def test_the_validation_data_are_the_published_ones():
    for number, losses in validation._LOSSES.items():
        assert list(losses) == category(number)[:7].tolist()


@pytest.mark.parametrize(
    ("wind", "expected"), [(AGAINST, [0, 0.7, 4.4, 11.5]), (WITH, [0, -0.3, -1.9, -5.0])]
)
def test_the_loss_builds_up_towards_the_shadows_edge(engine, wind, expected):
    found = [loss(engine, it, wind=wind)[KHZ] for it in (10, 25, 50, 100)]
    assert found == pytest.approx(expected, abs=0.06)


def test_only_the_wind_along_the_way_counts(engine):
    assert loss(engine, 600, wind=(0, 9, 3)) == pytest.approx(0, abs=1e-9)
    assert loss(engine, 600, wind=(-1.75, 9, 0)) == pytest.approx(category(3))


def test_in_the_open_still_air_is_the_default(engine):
    assert levels(engine, 600, wind=STILL) == pytest.approx(levels(engine, 600), abs=1e-9)


def test_weather_alone_keeps_the_following_wind(engine):
    def change(weather):
        return levels(engine, 600) - levels(engine, 600, weather=weather)

    assert not change("overcast").any()
    assert change("sunny") == pytest.approx(category(4) - category(5))
    assert change("clear_night") == pytest.approx(category(6) - category(5))


def test_the_ground_effect_does_not_count_its_following_wind_twice(engine):
    iso = levels(engine, 600, ground=1)
    assert levels(engine, 600, ground=1, wind=(1.75, 0, 0)) == pytest.approx(iso)
    assert levels(engine, 600, ground=1, wind=STILL) == pytest.approx(iso + category(5))


def test_heights_are_above_the_level_or_else_the_ground(engine):
    low = loss(engine, 60, wind=AGAINST)
    plateau = blocks(((-50, 150), (-50, 50), (299, 300)))
    assert low[KHZ] > 5
    assert loss(engine, 60, plateau, 301.5, wind=AGAINST) == pytest.approx(low, abs=0.01)
    assert loss(engine, 60, None, 301.5, wind=AGAINST, ground_height=300) == pytest.approx(low)
    assert loss(engine, 60, None, 301.5, wind=AGAINST) == pytest.approx(0)
    assert loss(engine, 60, plateau, 301.5, wind=AGAINST, ground=0) == pytest.approx(0)


def test_in_still_air_a_hill_screens_fully(engine):
    """ISO 9613-2, equation 14, without and with the K_met of equation 18."""
    ridge = blocks(((400, 400), (-5000, 5000), (-5000, 11.5)), material=HEAVY)
    leg = np.hypot(400, 10)
    detour = 2 * leg - 800
    k_met = np.exp(-np.sqrt(leg * leg * 800 / (2 * detour)) / 2000)

    def screening(detour):
        return np.minimum(10 * np.log10(3 + 20 * detour * limen.OCTAVES / 343.2), 20)

    for air, expected in [
        ({"wind": STILL}, screening(detour)),
        ({"wind": AGAINST}, screening(detour)),
        ({"wind": WITH}, screening(k_met * detour)),
        ({}, screening(k_met * detour)),
    ]:
        found = levels(engine, 800, **air) - levels(engine, 800, ridge, **air)
        assert found == pytest.approx(expected, abs=0.2), air
    assert screening(detour)[KHZ] - screening(k_met * detour)[KHZ] > 7


def test_there_is_no_wind_indoors(engine):
    x, y, z = (-3, 63), (-3, 3), (0, 4)
    walls = [((it, it), y, z) for it in x] + [(x, (it, it), z) for it in y]
    hall = blocks(*walls, *[(x, y, (it, it)) for it in z])
    assert loss(engine, 60, hall, wind=AGAINST, weather="sunny") == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize("frame", FRAMES)
def test_the_wind_is_in_the_callers_axes_and_units(engine, frame):
    ears, mouth, wind = in_frame(frame, [(30, 40, 1.5), (0, 0, 1.5), (-1, -2, 0)])
    air, framed = limen.Environment(wind=wind), limen.Engine(frame=frame)
    level = framed.hear(limen.Agents(ears), limen.Sounds(mouth, 90), environment=air).level
    ros = limen.Environment(wind=(-1, -2, 0))
    pair = limen.Agents((30, 40, 1.5)), limen.Sounds((0, 0, 1.5), 90)
    assert level == pytest.approx(engine.hear(*pair, environment=ros).level)
    assert level < engine.hear(*pair).level - 0.3


def test_a_supplied_loss_replaces_the_wind(engine):
    pair = limen.Agents((600, 0, 1.5), id=1), limen.Sounds((0, 0, 1.5), 120, id=2)
    windy = {"environment": limen.Environment(wind=AGAINST), "losses": limen.Losses(1, 2, 0)}
    assert engine.hear(*pair, **windy).level == pytest.approx(engine.hear(*pair).level)


def test_the_paths_of_auralize_are_bent_too(engine):
    def gain(wind):
        air, sound = limen.Environment(wind=wind), limen.Sounds((0, 0, 1.5), 90, duration=0.1)
        found = engine.auralize(None, sound, (100, 0, 1.5), method="paths", environment=air)
        return found.arrivals.gain[0]

    assert 20 * np.log10(gain(STILL) / gain(AGAINST)) == pytest.approx(11.5, abs=0.01)


GUARD = {"position": (300, 0, 1.5), "forward": (0, 1, 0), "id": 1}


def beep(engine, margin, ambient, guard=GUARD, hz=1000, duration=0.3, **air):
    """A tone that has this margin in that air."""

    def tone(level):
        spectrum = limen.Spectrum.tone(hz, level)
        return limen.Sounds((0, 0, 1.5), spectrum, id=2, start=0.1, duration=duration)

    world = {"environment": limen.Environment(ambient=ambient, **air), "explain": True}
    return tone(70 + margin - engine.hear(limen.Agents(**guard), tone(70), **world).margin[0])


@pytest.mark.parametrize("call", ["hear", "localize"])
@pytest.mark.parametrize(
    ("margin", "air", "reason"),
    [
        (3, {"wind": AGAINST}, "refracted"),
        (3, {"weather": "sunny"}, "refracted"),
        (3, {"wind": (0, 5, 0)}, "heard"),
        (12.5, {"wind": AGAINST}, "heard"),
        (0.2, {"wind": AGAINST}, "refracted"),
        (-0.2, {"wind": AGAINST}, "masked_by_ambient"),
        (-3, {"wind": WITH}, "heard"),
        (-9, {"wind": WITH}, "masked_by_ambient"),
    ],
)
def test_refracted_names_what_calm_air_would_bring(engine, call, margin, air, reason):
    world = {"environment": limen.Environment(ambient="urban_night", **air), "explain": True}
    sound = beep(engine, margin, "urban_night")
    assert getattr(engine, call)(limen.Agents(**GUARD), sound, **world).reason[0] == reason


def test_a_wall_is_not_blamed_on_the_wind(engine):
    wall = blocks(((290, 290), (-900, 900), (-9, 9)), material=HEAVY)
    air, sound = limen.Environment(wind=AGAINST), beep(engine, 5, None)
    assert engine.hear(limen.Agents(**GUARD), sound, wall, air, explain=True).reason[0] == "muffled"


def play(engine, sound, air, seconds, guard=GUARD, restores=False, **options):
    """`air` gives the environment's fields from the time."""
    session, ticks = engine.session(**options), []
    for time in np.arange(0, seconds, 0.1):
        if restores and time:
            session = engine.session(state=session.state, **options)
        world = {"environment": limen.Environment(**air(time)), "time": time}
        ticks.append(session.perceive(limen.Agents(**guard), None, sound, **world))
    return ticks


def heard_at(ticks):
    return [time for it in ticks for time in it.events.time[it.events.kind == "heard"]]


@pytest.mark.parametrize("refresh", [0, 0.2])
@pytest.mark.parametrize(("margin", "count"), [(0.3, 1), (-0.3, 0)])
def test_perceive_culls_nothing_that_the_wind_carries(engine, refresh, margin, count):
    guard = GUARD | {"refresh": refresh, "notice_margin": 0}
    dry = {"wind": WITH, "medium": limen.Medium(absorption=0)}
    spectrum = limen.Spectrum(np.where(np.abs(np.log2(limen.BANDS / 4000)) < 0.1, 60, -200))

    def hiss(level):
        return limen.Sounds(
            (0, 0, 1.5), limen.Spectrum(spectrum.levels + level), id=2, duration=0.3
        )

    air = limen.Environment(**dry)
    level = margin - engine.hear(limen.Agents(**guard), hiss(0), None, air, explain=True).margin[0]
    assert len(heard_at(play(engine, hiss(level), lambda _: dry, 1.5, guard))) == count


@pytest.mark.parametrize(("wind", "gain"), [(WITH, 7), ((0, 1.75, 0), 4.5), (STILL, 0)])
def test_the_bound_that_culls_allows_for_the_most_that_the_wind_gives(engine, wind, gain):
    def faintest_routed(**air):
        for level in np.arange(0, 60, 0.25):
            sound = limen.Sounds((0, 0, 1.5), level, id=2, duration=0.3)
            if play(engine, sound, lambda _: air, 0.05)[0].work.routes:
                return level

    assert faintest_routed() - faintest_routed(wind=wind) == pytest.approx(gain, abs=0.25)


def test_a_sound_is_kept_until_the_wind_has_carried_it_to_a_far_listener(engine):
    guard = GUARD | {"position": (1400, 0, 1.5), "notice_margin": 0}
    sound = beep(engine, 0.3, None, guard, hz=500, duration=0.5, wind=WITH)
    ticks = play(engine, sound, lambda _: {"wind": WITH}, 5, guard)
    assert heard_at(ticks) == pytest.approx([0.1 + 1400 / 343.2], abs=0.01)


@pytest.mark.parametrize("refresh", [0, 0.2])
def test_a_steady_sound_is_noticed_once_the_wind_turns(engine, refresh):
    def air(time):
        return {"ambient": "urban_night", "wind": AGAINST if time < 2 else WITH}

    hum = beep(engine, 8, "urban_night", duration=None)
    (time,) = heard_at(play(engine, hum, air, 3, GUARD | {"refresh": refresh}))
    assert 2 <= time <= 2.01 + 2 * refresh


def test_a_sound_in_flight_keeps_its_reason_in_a_restored_state(engine):
    def air(_):
        return {"ambient": "urban_night", "wind": AGAINST}

    sound = beep(engine, 3, "urban_night")
    kept, restored = (play(engine, sound, air, 1.3, restores=it, explain=True) for it in (0, 1))
    assert list(kept[11].heard.reason) == ["refracted"]
    for a, b in zip(kept, restored, strict=True):
        assert_same(a.heard, b.heard)


def test_refracted_is_not_sent_to_a_tick_without_wind_or_weather(engine):
    def air(time):
        return {"ambient": "urban_night", "wind": AGAINST if time < 0.5 else None}

    ticks = play(engine, beep(engine, 3, "urban_night"), air, 1.3, explain=True)
    assert list(ticks[11].heard.reason) == ["muffled"]
