"""Whether the training data can show how much the parts of a case move together.

If every case has three parts, the same labels can come from mild parts that vary on
their own, or from severe parts that move together. The two stories agree on the cases'
grades and differ on the parts', so a model must not pick one unasked.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from mcl._base import Array, labels_are_trusted
from mcl.labels import NO_LABEL
from mcl.ordinal.part_list import PartList

# In a simulation with 500 cases of three parts, up to ten known grades left the parts'
# bias about as large as none did.
ENOUGH_KNOWN_GRADES = 20
# A small table, in which nothing is precise, needs only one for this many cases.
CASES_PER_KNOWN_GRADE = 20


def shows_dependence(parts: PartList, grades: Array) -> bool:
    """Whether enough parts are graded, or the cases differ enough in size."""
    sizes = np.bincount(parts.cases)
    if sizes.max() == 1:  # each label is its part's own grade
        return True
    has_others = sizes[parts.cases] > 1
    n_graded = np.count_nonzero(has_others & (grades != NO_LABEL))
    if n_graded == 0 and sizes.min() == sizes.max():
        return False
    needed = min(ENOUGH_KNOWN_GRADES, parts.n_cases // CASES_PER_KNOWN_GRADE)
    return bool(round(n_graded + _worth_of_sizes(parts), 6) >= needed)


def _worth_of_sizes(parts: PartList) -> float:
    """How many known grades the differences in the cases' sizes are worth.

    Labels worsen with the logarithm of the size, and a part's grade is that trend
    followed back to size 1. This is the precision of doing so by regression. A few
    cases of one part among larger ones count about 1 each.
    """
    counts = np.zeros((parts.n_cases, parts.views.max() + 1))
    np.add.at(counts, (parts.cases, parts.views), 1)
    sizes = counts.sum(axis=1)
    log_sizes = np.log(sizes)
    # Each kind of part has its own level, so a size that follows from the mix of kinds
    # shows nothing.
    mixes = counts / sizes[:, None]
    levels = np.linalg.lstsq(mixes, log_sizes, rcond=None)[0]
    unexplained = log_sizes - mixes @ levels
    return float(unexplained @ unexplained / log_sizes.mean() ** 2)


@contextmanager
def trusting_the_labels() -> Iterator[None]:
    """Let models give the grades that they withhold, to measure how wrong those are."""
    token = labels_are_trusted.set(True)
    try:
        yield
    finally:
        labels_are_trusted.reset(token)
