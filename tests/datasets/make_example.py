"""Writes mcl/datasets/data/bridges.csv, the synthetic example of own_data."""

import numpy as np
import pandas as pd

from mcl.datasets.shipped import EXAMPLE

rng, n = np.random.default_rng(0), 400
crack, rut, scour, tilt = rng.normal(size=(4, n))
surface = rng.choice(["asphalt", "concrete", "timber"], n)
deck = np.digitize(
    2 * crack + rut + (surface == "timber") + rng.logistic(0, 0.4, n), [1, 3]
)
piers = np.digitize(2 * scour + tilt + rng.logistic(0, 0.4, n), [1, 3])
has_deck, has_piers = np.array([(1, 1), (1, 1), (1, 1), (1, 0), (0, 1)], bool)[
    rng.choice(5, n)
].T
grade = np.array(["good", "fair", "poor"])[
    np.maximum(deck * has_deck, piers * has_piers)
]
table = pd.DataFrame(
    {
        "bridge": [f"B{i // 2 + 1:03}" for i in range(n)],
        "crack width": np.where(has_deck, (2 + crack / 2).round(2), np.nan),
        "rut depth": np.where(has_deck, (12 + 3 * rut).round(1), np.nan),
        "surface": np.where(has_deck, surface, ""),
        "scour": np.where(has_piers, (40 + 10 * scour).round(1), np.nan),
        "tilt": np.where(has_piers, (1 + tilt / 4).round(2), np.nan),
        "condition": np.where(rng.random(n) < 0.2, "", grade),
    }
)
table.to_csv(EXAMPLE, index=False, lineterminator="\n")
