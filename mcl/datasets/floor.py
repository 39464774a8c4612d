"""The least error that any predictor can have on samples paired from given sources.

Rows with the same features but different grades cannot all be graded right. Given a
sample's features, its label has a distribution: the product of its views' cumulative
distributions. No answer has a smaller expected absolute error than that distribution's
median, and none is right more often than its mode. This holds even for a predictor that
has memorised every row.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mcl._base import Array
from mcl._ties import lower_median
from mcl.datasets.pairing import Source


class Floor(NamedTuple):
    """Expectations for one sample. Errors are in grades."""

    absolute_error: float  # of the best possible predictor
    spread: float  # the standard deviation of that error
    share_wrong: float  # of the predictor that is right most often
    constant_error: float  # of the best answer that ignores the features


def _cumulative_by_features(source: Source, n_grades: int) -> tuple[Array, Array]:
    """For each distinct row of features: its share of the rows, and P(grade <= k)."""
    kinds = np.unique(source.X, axis=0, return_inverse=True)[1].ravel()
    counts = np.zeros((kinds.max() + 1, n_grades))
    np.add.at(counts, (kinds, source.grades), 1)
    sizes = counts.sum(axis=1)
    return sizes / sizes.sum(), counts.cumsum(axis=1) / sizes[:, None]


def least_error(sources: Sequence[Source], single_share: float) -> Floor:
    """For random rows of two sources, of which `single_share` keep just one view."""
    n_grades = max(source.n_grades for source in sources)
    shares_1, cdfs_1 = _cumulative_by_features(sources[0], n_grades)
    shares_2, cdfs_2 = _cumulative_by_features(sources[1], n_grades)
    pair_shares = np.outer(shares_1, shares_2).ravel()
    pair_cdfs = (cdfs_1[:, None] * cdfs_2).reshape(-1, n_grades)

    # A row for each kind of sample: view 1 alone, view 2 alone, and both.
    each_alone = single_share / 2 * np.concatenate([shares_1, shares_2])
    shares = np.concatenate([each_alone, (1 - single_share) * pair_shares])
    cdfs = np.vstack([cdfs_1, cdfs_2, pair_cdfs])

    chances = np.diff(cdfs, prepend=0)
    misses = np.abs(np.arange(n_grades) - lower_median(cdfs)[:, None])
    mean = shares @ (chances * misses).sum(axis=1)
    square = shares @ (chances * misses**2).sum(axis=1)
    overall = shares @ cdfs
    return Floor(
        absolute_error=mean,
        spread=np.sqrt(square - mean**2),
        share_wrong=1 - shares @ chances.max(axis=1),
        constant_error=np.minimum(overall, 1 - overall).sum(),
    )
