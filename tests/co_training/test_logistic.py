import numpy as np
import pytest
from scipy.special import expit, log_expit
from sklearn.datasets import load_iris, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mcl
from mcl.co_training import newton


@pytest.mark.parametrize("C", [0.01, 1, 1e4])
@pytest.mark.parametrize("load", [load_iris, load_wine])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_equals_scikit_learn_cold_and_warm(load, C, n_classes):
    X, y = load(return_X_y=True)
    y = y.clip(max=n_classes - 1)
    base = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12)
    expected = (
        make_pipeline(StandardScaler(), OneVsRestClassifier(base))
        .fit(X, y)
        .predict_proba(X)
    )
    model = mcl.NewtonLogisticRegression(C=C, warm_start=True)
    np.testing.assert_allclose(model.fit(X, y).predict_proba(X), expected, atol=1e-4)
    model.fit(X, y[::-1])  # a start that is confidently wrong
    np.testing.assert_allclose(model.fit(X, y).predict_proba(X), expected, atol=1e-4)


def test_warm_start_saves_steps():
    X, y = load_wine(return_X_y=True)
    model = mcl.NewtonLogisticRegression(warm_start=True)
    cold = model.fit(X[:-1], y[:-1]).n_iter_
    assert model.fit(X, y).n_iter_ < cold / 2


@pytest.mark.filterwarnings("error")
def test_constant_and_repeated_columns_change_no_prediction():
    X, y = load_wine(return_X_y=True)
    padded = np.column_stack([X, X, np.full(len(X), 0.1)])
    assert (
        mcl.NewtonLogisticRegression(C=1e8).fit(padded, y).predict(padded) == y
    ).all()


def test_warns_when_it_stops_early():
    with pytest.warns(ConvergenceWarning):
        mcl.NewtonLogisticRegression(max_iter=1).fit(*load_iris(return_X_y=True))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("n_rows", "C"), [(30, 0.01), (30, 1), (30, 1e4), (170, 1)])
def test_wide_data_gets_the_answer_of_exact_steps(n_rows, C, monkeypatch):
    rng, width = np.random.default_rng(0), newton.WIDE + 1
    X = rng.normal(size=(n_rows + 20, 9)) @ rng.normal(size=(9, width))
    X += rng.normal(size=X.shape)
    X[:, 0] = 7
    y = np.arange(n_rows) % 3
    model = mcl.NewtonLogisticRegression(C=C, warm_start=True)
    cold = model.fit(X[:n_rows], y).predict_proba(X)
    warm = model.fit(X[20:], y).fit(X[:n_rows], y).predict_proba(X)
    monkeypatch.setattr(newton, "WIDE", width)
    exact = mcl.NewtonLogisticRegression(C=C).fit(X[:n_rows], y).predict_proba(X)
    np.testing.assert_allclose([cold, warm], [exact, exact], atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_wide_data_that_says_nothing():
    X = np.ones((4, newton.WIDE + 1))
    model = mcl.NewtonLogisticRegression()
    np.testing.assert_allclose(
        model.fit(X, [0, 0, 1, 1]).predict_proba(X[:1]), [[0.5, 0.5]]
    )
    np.testing.assert_allclose(
        model.fit(X, [0, 1, 1, 1]).predict_proba(X[:1]), [[0.25, 0.75]]
    )


def plain_newton(X, is_class):
    """Take unpenalised Newton steps by a pseudo-inverse. Return the score function."""
    scaler = StandardScaler().fit(X)

    def design(rows):
        return np.column_stack([scaler.transform(rows), np.ones(len(rows))])

    A = design(X)
    signs = np.where(is_class, 1, -1)
    weights = np.zeros(A.shape[1])
    before = -np.inf
    while True:
        log_likelihood = log_expit(signs * (A @ weights)).sum()
        if log_likelihood - before <= 1e-4:
            break
        before = log_likelihood
        p = expit(A @ weights)
        hessian = A.T * (p * (1 - p)) @ A
        weights = weights + np.linalg.pinv(hessian, 1e-13) @ A.T @ (is_class - p)
    return lambda rows: design(rows) @ weights


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows", [slice(None, None, 3), slice(None, None, 20)], ids=["long", "wide"]
)
def test_no_penalty_takes_plain_steps_on_separable_rows_and_dependent_columns(rows):
    X, y = load_wine(return_X_y=True)
    X = np.column_stack([X, X[:, :4].mean(axis=1), np.ones(len(X))])
    model = mcl.NewtonLogisticRegression(C=np.inf, warm_start=True).fit(X, y[::-1])
    scores = X @ model.fit(X[rows], y[rows]).coef_.T + model.intercept_
    expected = np.column_stack(
        [plain_newton(X[rows], y[rows] == k)(X) for k in range(3)]
    )
    np.testing.assert_allclose(scores, expected, atol=0.02)
    assert model.score(X[rows], y[rows]) == 1


def test_no_penalty_finds_the_maximum_likelihood_where_there_is_one():
    X, y = load_iris(return_X_y=True)
    X, y = X[y > 0], y[y > 0]
    expected = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(X, y)
    model = mcl.NewtonLogisticRegression(C=np.inf).fit(X, y)
    np.testing.assert_allclose(
        model.predict_proba(X), expected.predict_proba(X), atol=1e-4
    )
    flat = mcl.NewtonLogisticRegression(C=np.inf).fit(np.ones((4, 2)), [0, 1, 1, 1])
    np.testing.assert_allclose(flat.predict_proba([[1, 1]]), [[0.25, 0.75]], atol=1e-4)


@pytest.mark.filterwarnings("error")
def test_no_penalty_is_not_left_to_rounding_by_twins_with_different_labels():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(60, 30))
    y = np.arange(60) % 3
    X[1:12:3] = X[0:12:3] + 1e-4 * rng.normal(size=(4, 30))
    rounded = X * (1 + 1e-15 * rng.normal(size=X.shape))
    first = mcl.NewtonLogisticRegression(C=np.inf).fit(X, y)
    second = mcl.NewtonLogisticRegression(C=np.inf).fit(rounded, y)
    assert first.n_iter_ == newton.MOST_STEPS
    np.testing.assert_allclose(
        first.coef_, second.coef_, atol=1e-4 * np.abs(first.coef_).max()
    )


def test_without_a_penalty_the_most_probable_class_is_clearly_the_predicted_one():
    X, y = load_wine(return_X_y=True)
    model = mcl.NewtonLogisticRegression(C=np.inf).fit(X, y)
    noise = np.random.default_rng(0).normal(size=(200, 13))
    far = X.mean(axis=0) + 50 * X.std(axis=0) * noise
    most_probable = model.predict_proba(far).round(12).argmax(axis=1)
    assert (most_probable == model.predict(far)).all()
