"""A seeded, busy square: two teams walk, step, shoot and tell, among lamps, doors and vehicles."""

import numpy as np

import limen
from tests.support import blocks

WALKERS, RATE = 16, 10
IDS = np.arange(WALKERS)
WALLS = blocks(((-6, 6), (8, 8.3), (0, 3)), ((-9, -8.7), (-8, 4), (0, 3)))
GAME = {
    "notice_curve": [(2, 0.1), (40, 1)],
    "suspicious": True,
    "calm_time": 1,
    "expect": list(range(WALKERS)),
    "share_by": ["voice", "voice", "radio", "voice"] * 4,
}


class BusyScene:
    def __init__(self, seed, refresh=0, is_game=False):
        random = np.random.default_rng(seed)
        self.seed, self.refresh, self.game = seed, refresh, GAME if is_game else {}
        self.radius, self.phase = random.uniform(3, 20, WALKERS), random.uniform(0, 7, WALKERS)
        self.pace = random.choice([0, 1.4, -1.4], WALKERS) / self.radius
        self.lamps = random.uniform((-20, -20, 2), (20, 20, 3), (8, 3))
        self.shots = random.uniform((-300, -300, 1), (300, 300, 2), (12, 3))
        self.shots_s = random.uniform(0, 4, 12).round(1)

    def feet(self, time):
        turned = self.phase + self.pace * time
        return self.radius[:, None] * np.c_[np.cos(turned), np.sin(turned), 0 * turned]

    def sounds(self, n, more=()):
        """Steps are sent once, and shots and a siren at every tick, from wherever they now are."""
        time, feet = n / RATE, self.feet(n / RATE)
        rows = [(feet[it], "footstep", it, time, None, it) for it in IDS if (n + it) % 6 == 0]
        rows += [
            (place + 30 * max(time - start, 0), "rifle", 50 + id, start, None, None)
            for id, (place, start) in enumerate(zip(self.shots, self.shots_s, strict=True))
        ]
        rows.append(((60, 30 * time - 60, 1), 85, 70, 0.5, 9 if time < 3 else 2.5, None))
        rows += [((200 - 40 * time, 50, 1), "car", 71, 0, None, None)] * bool(1 < time < 3.5)
        position, spectrum, id, start, duration, emitter = map(list, zip(*rows, *more, strict=True))
        return limen.Sounds(
            position, spectrum, id=id, start=start, duration=duration, emitter=emitter
        )

    def tick(self, n, teams=(0, 1), more_sounds=()):
        """The arguments of `perceive`."""
        time, feet, chosen = n / RATE, self.feet(n / RATE), np.isin(IDS % 2, teams)
        team = [f"team {it % 2}" for it in IDS]
        ahead = np.cross((0, 0, 1), feet)
        eyes = feet + np.array((0, 0, 1.65))
        agents = limen.Agents(eyes, ahead, id=IDS, body=IDS, team=team, refresh=self.refresh)
        kinds = ["monk" if it < 4 and time > 3 else "soldier" for it in IDS]
        lights = limen.Lights(
            [*self.lamps, self.shots[0] / 10],
            id=range(100, 109),
            start=2.03,
            duration=[None] * 8 + [0.01],
        )
        door = limen.Boxes((6.6, 8, 1), (1.2, 0.1, 2), forward=(np.cos(time), np.sin(time), 0))
        tasks = limen.Tasks(
            IDS, attention_capacity=6, ignore_team=[[], ["team 1"]] * 8, **self.game
        )
        return {
            "agents": agents[chosen],
            "entities": limen.Entities(
                feet, id=IDS, team=team, kind=kinds, priority=1.0 * (IDS == 7)
            )[(IDS + n // 12) % 5 > 0],
            "sounds": self.sounds(n, more_sounds),
            "tasks": tasks[chosen],
            "losses": limen.Losses(IDS[chosen], 50, 25) if n == 0 else None,
            "environment": limen.Environment(0.5, ambient="rural_night", lights=lights, boxes=door),
            "scene": WALLS,
            "time": time,
            "seed": self.seed,
            "capacity": 12,
        }
