"""The least error that any predictor can have on samples paired from given sources.

Rows with the same features but different grades cannot all be graded right. Given a sample's
features, its label has a distribution: the product of its views' cumulative distributions. No
answer has a smaller expected absolute error than that distribution's median, and none is right
more often than its mode. This holds even for a predictor that has memorised every row.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from mcl._base import Array
from mcl._ties import lower_median
from mcl.datasets import Source, load_esl
from mcl_lab.studies.shared import published
from mcl_lab.studies.shared.style import NAMES


class Floor(NamedTuple):
    """Expectations for one sample. Errors are in grades."""

    absolute_error: float  # of the best possible predictor
    spread: float  # the standard deviation of that error
    share_wrong: float  # of the predictor that is right most often
    constant_error: float  # of the best answer that ignores the features


def _cumulative_by_features(source: Source, n_grades: int) -> tuple[Array, Array]:
    """Each distinct row of features: its share of the rows, and P(grade <= k) among them."""
    kinds = np.unique(source.X, axis=0, return_inverse=True)[1].ravel()
    counts = np.zeros((kinds.max() + 1, n_grades))
    np.add.at(counts, (kinds, source.grades), 1)
    sizes = counts.sum(axis=1)
    return sizes / sizes.sum(), counts.cumsum(axis=1) / sizes[:, None]


def least_error(sources: Sequence[Source], single_share: float) -> Floor:
    """For samples drawn as `pair_sources` draws them from two sources."""
    n_grades = max(source.n_grades for source in sources)
    (shares_1, cdfs_1), (shares_2, cdfs_2) = (
        _cumulative_by_features(source, n_grades) for source in sources
    )
    pair_shares = (1 - single_share) * np.outer(shares_1, shares_2).ravel()
    shares = np.concatenate([single_share / 2 * shares_1, single_share / 2 * shares_2, pair_shares])
    cdfs = np.vstack([cdfs_1, cdfs_2, (cdfs_1[:, None] * cdfs_2).reshape(-1, n_grades)])

    chances = np.diff(cdfs, prepend=0)
    misses = np.abs(np.arange(n_grades) - lower_median(cdfs)[:, None])
    mean, square = (shares @ (chances * misses**power).sum(axis=1) for power in (1, 2))
    overall = shares @ cdfs
    return Floor(
        absolute_error=mean,
        spread=np.sqrt(square - mean**2),
        share_wrong=1 - shares @ chances.max(axis=1),
        constant_error=np.minimum(overall, 1 - overall).sum(),
    )


def esl_table() -> pd.DataFrame:
    """What ESL's floor says about the published table. No parameter changes it."""
    esl, row = load_esl(), published.TABLE1["all"]["esl-esl"]
    floor = least_error([esl, esl], published.TABLE1_SINGLE_SHARE)
    least, steps = 100 * floor.absolute_error, esl.n_grades - 1
    n_test = round(len(esl.X) * (1 - published.TABLE1_TRAIN_SHARE))
    noise = 100 * floor.spread / np.sqrt(n_test)
    implied = 100 * published.implied_two_view_shares()
    groups = {
        "If the % is error in grades × 100": {
            "the floor, with one view": 100 * least_error([esl, esl], 1).absolute_error,
            "the floor, with two views": 100 * least_error([esl, esl], 0).absolute_error,
            "the floor, in the paper's mix": least,
            f"its standard error on {n_test} test samples": noise,
        },
        "Standard errors below that floor": {
            f"{NAMES[name]}, published {value}%": (least - value) / noise
            for name, value in row[row < least].items()
        },
        "If the % is the share of wrong grades": {"the floor": 100 * floor.share_wrong},
        "If the % is error as a share of the scale": {
            "the floor": least / steps,
            f"{NAMES[row.idxmax()]}, published {row.max()}%, in grades": row.max() / 100 * steps,
            "always answering the median, in grades": floor.constant_error,
        },
        "The % of two-view samples that the published cells imply": {
            "least": implied.min(),
            "most": implied.max(),
        },
    }
    values = pd.concat({title: pd.Series(rows) for title, rows in groups.items()})
    return values.map("{:z.1f}".format).to_frame("value")
