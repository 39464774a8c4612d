"""The default's gains in pools.csv, in few enough rows and columns for a phone."""

import pandas as pd

from mcl_lab.sources import root


def measure():
    table = pd.read_csv(root() / "book/benchmarks/pools.csv")
    for (name, n_labels), rows in table.groupby(
        ["data", "labels per class"], sort=False
    ):
        gains = dict(zip(rows.pool, rows.default, strict=True))
        yield {"data; labels a class": f"{name}; {n_labels}", **gains}
