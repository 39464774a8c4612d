import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import mcl
from mcl.datasets import Source, draw_samples
from mcl_lab import Metric, Oracle, tune
from mcl_lab.studies import kernel_shortcut
from mcl_lab.studies.methods import svm_candidates
from mcl_lab.studies.metric import MAE
from tests.studies.plain_search import plain_search

METHODS = {
    "two_classifiers": svm_candidates("independent"),
    "one_classifier": svm_candidates("independent", joined=True),
    "tri_training": svm_candidates("semi_supervised"),
    "self_training": svm_candidates("self_training"),
    "batch": svm_candidates("batch"),
}


def source(seed):
    X = np.random.default_rng(seed).normal(size=(120, 3))
    return Source(X, np.digitize(X[:, 0], [0, 1]), np.arange(120).astype(str), 3, "a")


@pytest.fixture
def sides():
    return draw_samples([source(0), source(1)], "pair_first", 0.5, random_state=0)


def tuned(train, method, metric=MAE):
    return tune(train, {"mine": method}, metric, False, np.random.RandomState(1))[
        "mine"
    ]


def recorded(losses):
    """The MAE, which also notes each candidate's total error in `losses`."""

    def function(truth, predicted):
        losses.append(np.abs(truth - predicted).sum())
        return losses[-1]

    metric = Metric("MAE", function, higher_is_better=False)
    losses.clear()
    return metric


@pytest.mark.slow
@pytest.mark.parametrize("method", METHODS)
def test_the_shortcut_scores_as_a_plain_grid_search(sides, method):
    train, test = sides
    train.y[:10] = 0  # labels that a reader has changed
    candidates = METHODS[method][::2]
    search = plain_search(train, candidates, False, np.random.RandomState(1))
    model = tuned(train, candidates, recorded(losses := []))
    assert losses == pytest.approx(-3 * search.cv_results_["mean_test_score"])
    assert (model.predict(test.X) == search.predict(test.X)).all()


@pytest.mark.slow
def test_the_shortcut_gives_way_on_large_data(sides, monkeypatch):
    oracle = Oracle(METHODS["two_classifiers"])
    tuned(sides[0], oracle, recorded(quick := []))
    monkeypatch.setattr(kernel_shortcut, "MAX_ROWS", 50)
    monkeypatch.setattr(kernel_shortcut, "KernelTables", None)
    tuned(sides[0], oracle, recorded(plain := []))
    assert quick == plain


@pytest.mark.parametrize(
    "svm", [SVC(gamma=1, kernel="linear"), SVC(gamma=1, class_weight="balanced"), SVC()]
)
def test_an_svm_with_settings_of_its_own_takes_no_shortcut(sides, svm, monkeypatch):
    monkeypatch.setattr(kernel_shortcut, "KernelTables", None)
    model = make_pipeline(mcl.ViewScaler(), mcl.MaxCoupledClassifier(svm))
    assert tuned(sides[0], [model, model])[-1].estimator.kernel == svm.kernel
    assert model[-1].views is None


@pytest.mark.parametrize(
    "metric", [MAE, Metric("accuracy", accuracy_score, higher_is_better=True)]
)
def test_any_learner_is_tuned_in_the_metrics_direction(sides, metric):
    candidates = [LogisticRegression(C=C) for C in (1e-6, 10, 1e-5)]
    assert tuned(sides[0], candidates, metric)[-1].C == 10


def test_a_metric_with_the_wrong_direction_is_refused():
    with pytest.raises(ValueError, match="higher_is_better=False"):
        Metric("accuracy", accuracy_score, higher_is_better=False)


def test_only_an_oracle_sees_each_views_grade(sides):
    train = sides[0]
    grades = train.view_grades[train.view_grades >= 0]
    for method, labels in [
        ([DummyClassifier()], train.y),
        (Oracle([DummyClassifier()]), grades),
    ]:
        model = tuned(train, method)
        shares = getattr(model, "steps", [("", model)])[-1][1].class_prior_
        assert shares == pytest.approx(np.bincount(labels) / len(labels))


@pytest.mark.parametrize("method", [[], SVC, "batch"])
def test_what_is_no_estimator_is_named(sides, method):
    with pytest.raises(ValueError, match="'mine' must be an estimator"):
        tuned(sides[0], method)
