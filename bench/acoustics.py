"""Auralize beside pyroomacoustics, and Hear in a level beside Embree."""

import time
from collections.abc import Iterator, Sequence

import numpy as np
import pyroomacoustics as pra

import limen
from bench import rooms, walking
from bench.peers import Embree
from bench.scenes import real_levels
from bench.timing import Row, best_times

AGENTS, SOUNDS = 200, 20
OCTAVE_ABSORPTION = [0.1, 0.15, 0.2, 0.3, 0.35, 0.4, 0.5]


def response(
    name: str, outline: rooms.Outline, absorption: float | Sequence[float], order: int
) -> Row:
    pra.constants.set("num_threads", 1)
    ours = absorption if np.isscalar(absorption) else [absorption[0], *absorption]
    engine, room = limen.Engine(threads=1), rooms.prism(outline, limen.Material(absorption=ours))
    peer = rooms.peer_room(outline, absorption, order)
    settings = {"order": order, "environment": rooms.STILL_AIR, "sample_rate": rooms.SAMPLE_RATE}
    ours_s, theirs_s = best_times(
        lambda: engine.auralize(room, rooms.SOURCE, rooms.LISTENER, **settings),
        lambda: (peer.image_source_model(), peer.compute_rir()),
    )
    result = f"{theirs_s / ours_s:.1f}x the speed ({ours_s * 1e3:.1f} ms)"
    return Row(f"`auralize`, {name}, order {order}", "pyroomacoustics", result)


def hearing(name: str, scene: limen.Scene) -> Iterator[Row]:
    engine, embree = limen.Engine(threads=1), Embree(scene.triangles())
    places = walking.standing_places(engine, scene, AGENTS + SOUNDS)
    agents, sounds = limen.Agents(places[SOUNDS:]), limen.Sounds(places[:SOUNDS], 80)
    started = time.process_time()
    engine.hear(agents[0], sounds[0], scene)
    cold_s = time.process_time() - started
    # A hundred rays about each pair's own line.
    ends = np.repeat(places[SOUNDS:], SOUNDS * 100, 0), np.tile(places[:SOUNDS], (AGENTS * 100, 1))
    rays = Embree.rays(*np.random.default_rng(0).normal(ends, 0.5))
    door = iter(
        limen.Environment(boxes=limen.Boxes(places[0] + (1, n / 20, 0), (0.1, 1, 2)))
        for n in range(10)
    )
    ours_s, theirs_s = best_times(
        lambda: engine.hear(agents, sounds, scene), lambda: embree.trace(rays)
    )
    (moving_s,) = best_times(lambda: engine.hear(agents, sounds, scene, next(door)))
    work = f"`hear`, {AGENTS} agents by {SOUNDS} sounds, {name}"
    for note, taken_s in [("", ours_s), (", a door moving", moving_s)]:
        result = f"{100 * taken_s / theirs_s:.0f} rays a pair ({taken_s * 1e3:.0f} ms)"
        yield Row(work + note, "embreex, robust", result)
    yield Row(f"first `hear`, {name}", "", f"{cold_s:.1f} s")


def run() -> Iterator[Row]:
    yield response("shoebox with octave bands", rooms.SHOEBOX, OCTAVE_ABSORPTION, 17)
    yield response("L-shaped room", rooms.L_SHAPE, 0.2, 8)
    for name, scene in real_levels():
        if name.startswith(("zdm2", "dungeon")):
            yield from hearing(name, scene)
