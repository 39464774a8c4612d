import numpy as np
import pytest

import mcl
from mcl.co_training.diagnostic import mistake_correlation
from tests.samples import few_labels


def test_correlation_by_hand():
    wrong = np.array([[1, 1], [1, 0], [0, 0], [0, 0]], dtype=bool)
    assert mistake_correlation(wrong) == pytest.approx(1 / np.sqrt(3))
    assert np.isnan(mistake_correlation(wrong[1:]))


@pytest.mark.filterwarnings("error")
def test_warns_for_copies_and_not_for_independent_views():
    X, y, views, _ = few_labels(600, n_labeled=400)
    assert abs(mcl.error_correlation(X, y, views=views, unlabeled=-1)) < 0.1
    X[:, 3:] = X[:, :3] + 0.1 * X[:, 3:]
    with pytest.warns(mcl.DependentViewsWarning):
        assert mcl.error_correlation(X, y, views=views, unlabeled=-1) > 0.7


def test_needs_enough_labels():
    X, y, views, _ = few_labels(n_labeled=6)
    with pytest.raises(ValueError, match="ten labelled rows"):
        mcl.error_correlation(X, y, views=views, unlabeled=-1)
