"""`mcl run pollen` beside the first release's. One turn is too noisy for so short a job."""

import tempfile
from pathlib import Path

import numpy as np

from mcl_lab.runner.sources import root
from tests import release
from tests.benchmarks.jobs import cost
from tests.runner.commands import BIN

TURNS = 7


def measure():
    with tempfile.TemporaryDirectory() as folder:
        old = Path(folder, "release")
        ours = [BIN / "mcl", "run", "pollen", "-o", f"{folder}/run"]
        jobs = {
            "first release": (
                [release.install(old, release.FIRST) / "mcl", "run", "pollen", "-o", "run"],
                old,
            ),
            "default": (ours, root()),
            "-p second_seed false": ([*ours, "-p", "second_seed", "false"], root()),
        }
        turns = [[cost(*job, cwd=cwd)[0] for job, cwd in jobs.values()] for _ in range(TURNS)]
    medians = np.median(turns, axis=0)
    for name, seconds in zip(jobs, medians, strict=True):
        yield {"run": name, "seconds": f"{seconds:.1f}", "ratio": f"{seconds / medians[0]:.2f}"}
