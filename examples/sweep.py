"""How loud must the noise in Tran's experiment be before shots are missed? A sweep on Dask.

python examples/sweep.py --levels 110 125 140 --seeds 4
"""

import argparse
from itertools import product

import dask
import pandas as pd

import limen
from limen import scenario


def trial(noise_db: float, seed: int, duration_s: float) -> pd.DataFrame:
    """What each soldier made of each shot in one run."""
    overrides = {
        "sounds.noise.spectrum.pink": noise_db,
        "duration": duration_s,
        "rate": 1,
        # A soldier who made for each shot he heard would take a different path at each level.
        "agents.*.walk_to": None,
    }
    # Dask keeps the cores busy, so one thread for each run is enough.
    run = scenario.load("tran", overrides).run(limen.Engine(threads=1), seed=seed)
    return pd.DataFrame(run.log["hearing"]).query("sound == 'shot'").assign(noise=noise_db)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--levels", type=float, nargs="+", default=[110, 125, 140], help="dB at 1 m"
    )
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--duration", type=float, default=300, help="of each run, in seconds")
    options = parser.parse_args()
    trials = [
        dask.delayed(trial)(noise_db, seed, options.duration)
        for noise_db, seed in product(options.levels, range(options.seeds))
    ]
    shots = pd.concat(dask.compute(*trials, scheduler="processes", chunksize=1))
    print(shots.groupby("noise")[["margin", "audible", "noticed"]].mean().round(2).to_csv(), end="")


if __name__ == "__main__":
    main()
