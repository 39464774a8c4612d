"""One form for the views of samples and the parts of cases."""

from typing import NamedTuple

import numpy as np

from mcl._base import Array


class PartList(NamedTuple):
    """The parts of some cases, view by view. A case may have none."""

    X: Array
    rows: Array  # each part's row of X
    views: Array  # its view, or kind
    cases: Array  # its case, from 0 to n_cases - 1
    n_cases: int


def list_views(X: Array, present: Array) -> PartList:
    """Take each row for a case, and each view that it has for one of its parts."""
    views, rows = np.nonzero(present.T)
    return PartList(X, rows, views, cases=rows, n_cases=len(X))
