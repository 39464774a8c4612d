import pickle

import numpy as np
import pytest
from scipy.special import expit

import mcl
from tests.samples import max_coupled


@pytest.mark.parametrize(
    ("row", "stepping"),
    [
        ([1, -1], [0]),
        ([-1, 1], [1]),
        ([1, 1], [0, 1]),
        ([-1, np.nan], [0]),
        ([np.nan, -1], [1]),
    ],
)
def test_only_views_at_the_maximum_step(row, stepping):
    model = mcl.OnlineMaxCoupledClassifier(
        views=[[0], [1]], classes=[0, 1], learning_rate=0.1
    )
    model.set_params(batch_size=10_000)
    standard = np.tile([[1, 1], [-1, -1]], (5000, 1))  # mean 0, spread 1
    model.partial_fit(standard, [1, 0] * 5000)
    model.coef_[:], model.thresholds_[:] = np.eye(2), 0
    model.partial_fit([row], [0])
    for v in (0, 1):
        slope = expit(row[v]) if v in stepping else 0  # of the loss, at label 0
        assert model.thresholds_[v, 0] == pytest.approx(0.1 * slope, abs=1e-4)
        assert model.coef_[v, v] == pytest.approx(
            1 - 0.1 * slope * np.nan_to_num(row[v]), abs=1e-4
        )
        assert model.coef_[v, 1 - v] == 0


def test_learns_from_a_stream_in_constant_memory():
    X, y, views, grades = max_coupled(2000)
    model = mcl.OnlineMaxCoupledClassifier(views=views)
    sizes = set()
    for rows in np.split(np.arange(2000), 40):
        model.partial_fit(X[rows], y[rows], classes=[0, 1, 2])
        sizes.add(len(pickle.dumps(model)))
    assert len(sizes) == 1
    assert (model.predict_views(X) == grades).mean() > 0.68


def test_scaling_from_a_stream_equals_scaling_at_once():
    X, y, views, _ = max_coupled()
    model = mcl.OnlineMaxCoupledClassifier(views=views, classes=[0, 1, 2])
    for row in np.argsort(np.isnan(X[:, 0]))[::-1]:
        model.partial_fit(X[[row]], y[[row]])
    np.testing.assert_allclose(model._moments.mean, np.nanmean(X, axis=0))
    np.testing.assert_allclose(model._moments.scale, np.nanstd(X, axis=0))


def test_partial_fit_must_know_the_grades():
    model = mcl.OnlineMaxCoupledClassifier(views=[[0]])
    with pytest.raises(ValueError, match="needs classes"):
        model.partial_fit([[1]], [1])
    model.partial_fit([[1]], [1], classes=[1, 2])
    with pytest.raises(ValueError, match="not in classes"):
        model.partial_fit([[1]], [3])
    with pytest.raises(ValueError, match="differs"):
        model.partial_fit([[1]], [1], classes=[1, 2, 3])
