"""Invented findings, for the book's recipe. Run this to write the shipped table."""

import numpy as np
import pandas as pd

from mcl.datasets.shipped import EXAMPLE

FINDINGS = EXAMPLE.with_name("findings.csv")


def findings(n_patients, seed):
    """A row for each finding, and their true grades. A patient has 0 to 3 of them."""
    rng = np.random.default_rng(seed)
    counts = rng.choice(4, n_patients, p=[0.1, 0.3, 0.4, 0.2])
    patient = np.repeat(np.arange(n_patients), counts.clip(1))
    found, n = counts[patient] > 0, len(patient)
    size, age = rng.normal(size=n), rng.normal(size=n_patients)[patient]
    margin, calcified = rng.choice(["smooth", "lobed", "spiky"], n), rng.random(n) < 0.3
    score = (
        2 * size
        + 2 * (margin == "spiky")
        + calcified
        + age / 2
        + rng.logistic(0, 0.5, n)
    )
    own = 1 + found * np.digitize(score, [0, 2, 4])
    table = pd.DataFrame(
        {
            "finding": [f"F{i + 1:03}" for i in range(n)],
            "patient": [f"P{i + 1:03}" for i in patient],
            "age": (60 + 8 * age).round().astype(int),
            "size": np.where(found, (15 + 3 * size).round(1), np.nan),
            "margin": np.where(found, margin, ""),
            "calcified": np.where(found & calcified, "X", ""),
            "finding grade": np.where(found & (patient % 3 == 0), own.astype(str), ""),
            "patient grade": pd.Series(own).groupby(patient).transform("max"),
        }
    )
    return table, own


if __name__ == "__main__":
    findings(150, seed=0)[0].to_csv(FINDINGS, index=False, lineterminator="\n")
