"""The CPU time of `mcl predict` on 100,000 later rows, and how many it marks."""

import tempfile
import time
import warnings
from pathlib import Path

import pandas as pd

from mcl_lab.cli import main
from mcl_lab.sources import root
from tests.datasets.make_findings import findings

ROWS = 100_000


def measure():
    run = root() / "tests/released/180d710/own_data"
    with (
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore"),
    ):
        later, answers = Path(folder, "later.csv"), Path(folder, "answers.csv")
        findings(ROWS, seed=1)[0].head(ROWS).to_csv(later, index=False)
        seconds = []
        for _ in range(3):
            start = time.process_time()
            main(["predict", str(run), str(later), "-o", str(answers)])
            seconds.append(time.process_time() - start)
        marked = pd.read_csv(answers, usecols=["review"]).review.mean()
    return [
        {
            "rows": ROWS,
            "seconds": round(min(seconds), 1),
            "marked, %": round(100 * marked, 2),
        }
    ]
