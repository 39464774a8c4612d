"""What the cells of paper A's Table 1 tell of its sampling.

A cell's error on the whole test set is a weighted mean of its errors on the samples
with one view and with two. So each cell implies the share of samples that have two.
"""

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl_lab.studies import published

SHARES = np.linspace(0, 1, 1001)
ROUNDING = 1  # the whole and its parts are each printed to within half a point


def two_view_share(pair: str, protocol: str, single_share: float) -> float:
    """The share of a published pair's samples that have two views."""
    if protocol != "rows_once":
        return 1 - single_share
    sizes = [published.SOURCE_ROWS[name] for name in pair.split("-")]
    n_joined = round((1 - single_share) * min(sizes))
    return n_joined / (sum(sizes) - n_joined)


def cells_that_fit(printed_row: str, shares: Array) -> Array:
    """For each share, how many of a row's five cells agree with it, up to rounding."""
    cells = published.TABLE1.loc[printed_row]
    mixed = np.outer(1 - shares, cells["single"]) + np.outer(shares, cells["both"])
    misfit = np.abs(mixed - cells["all"].to_numpy())
    return (misfit.round(9) <= ROUNDING).sum(axis=1)


def implied_shares(printed_row: str) -> tuple[float, float]:
    """The least and the greatest share that fit the most cells of a row."""
    fits = cells_that_fit(printed_row, SHARES)
    best = SHARES[fits == fits.max()]
    return best.min(), best.max()


def readings() -> pd.DataFrame:
    """For each printed row and each reading: its share, and the cells that fit it."""
    rows = []
    for printed in published.PAIRS:
        candidates = {
            "60% have two views": (printed, "pair_first"),
            "rows_once": (printed, "rows_once"),
            "rows_once, two labels swapped": (
                published.unswapped(printed),
                "rows_once",
            ),
        }
        least, greatest = implied_shares(printed)
        for reading, (pair, protocol) in candidates.items():
            share = two_view_share(pair, protocol, published.TABLE1_SINGLE_SHARE)
            [n_cells] = cells_that_fit(printed, np.array([share]))
            rows.append((printed, least, greatest, reading, share, n_cells))
    columns = ["row", "least_implied", "most_implied", "reading", "share", "cells_fit"]
    return pd.DataFrame(rows, columns=columns)
