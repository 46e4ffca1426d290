import io
import re
import subprocess
import sys

import pandas as pd
from PIL import Image

from tests.support import ROOT


def output(example, *arguments):
    command = [sys.executable, ROOT / "examples" / example, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_the_sweep_on_dask_finds_that_noise_masks_shots():
    printed = output("sweep.py", "--levels", "110", "140", "--seeds", "1", "--duration", "40")
    means = pd.read_csv(io.StringIO(printed), index_col="noise")
    assert 25 < means.margin[110] - means.margin[140] < 35
    assert means.audible[110] > means.audible[140]


def test_the_seeker_doubles_its_reward_and_plots_it(tmp_path):
    plot = tmp_path / "reward.png"
    printed = output("train_seeker.py", "--worlds", "12", "--episodes", "2", "--plot", plot)
    rewards = pd.read_csv(io.StringIO(printed)).reward
    # There are two hiders to be seen in each of 240 steps.
    assert 0 < 2 * rewards[0] < rewards[2] < 480
    assert Image.open(plot).size == (640, 480)


def test_soar_steers_attention_from_group_to_group_until_it_finds_the_threat():
    *looks, report = output("soar_pilot.py").splitlines()
    groups = [re.fullmatch(r".* s: attends to group (\d+)", it)[1] for it in looks]
    # The threat is in the fourth nearest column.
    assert len(set(groups)) == len(groups) == 4
    assert report.endswith("reports air_defence at 610 m")
