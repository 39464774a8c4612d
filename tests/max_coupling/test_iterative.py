import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import mcl
from mcl.parts.identifiability import trusting_the_labels
from tests.samples import max_coupled

nan = np.nan
VIEWS = [[0], [1]]
# View 1 first cuts at 2.7 and 6.0, view 2 at 4.5 and 8.0.
SINGLES = [[1.0, nan], [4.4, nan], [7.6, nan], [nan, 2.6], [nan, 6.4], [nan, 9.6]]
TREE = DecisionTreeClassifier(max_leaf_nodes=3, random_state=0)


def fit(rows, labels, **options):
    model = mcl.MaxCoupledClassifier(TREE, views=VIEWS, **options)
    return model.fit(SINGLES + rows, [1, 2, 3, 1, 2, 3, *labels])


@pytest.mark.parametrize(
    ("row", "label", "self_training", "batch"),
    [
        ([5.5, 1.5], 2, [1, 0], [1, 0]),  # predicts (2, 1): right
        ([1.0, 9.0], 3, [0, 1], [0, 1]),  # (1, 3): right
        ([5.0, 6.0], 2, [1, 1], [1, 1]),  # (2, 2): a right tie
        ([1.8, 7.5], 3, [0, 0], [0, 1]),  # (1, 2): too low
        ([6.6, 3.2], 2, [0, 0], [1, 0]),  # (3, 1): too high
        ([6.6, 6.0], 2, [0, 0], [1, 0]),  # (3, 2): only the lower view is right
        ([5.0, 6.0], 3, [0, 0], [1, 1]),  # (2, 2): a wrong tie
    ],
)
def test_who_gets_a_row(row, label, self_training, batch):
    for method, expected in {"self_training": self_training, "batch": batch}.items():
        first_round = fit([row], [label], method=method).assignments_[1]
        assert first_round[-1].tolist() == expected, method


def test_a_row_moves_under_batch_and_stays_under_self_training():
    rows = [[5.5, 1.5], [3.5, 2.0], [6.6, 3.2], [3.0, 4.2]]
    labels = [2, 1, 2, 2]
    batch = fit(rows, labels)
    last_row = batch.assignments_[:, -1].tolist()
    assert last_row == [[0, 0], [1, 0], [1, 1], [0, 1], [0, 1]]
    assert (batch.n_iter_, batch.stop_reason_) == (4, "converged")
    assert fit(rows, labels, max_iter=2).stop_reason_ == "max_iter"
    self_training = fit(rows, labels, method="self_training")
    assert self_training.assignments_[1:, -1].tolist() == [[1, 0]] * 2


class Contrary(BaseEstimator):
    """Predicts low once it has the shared row, which sends that row back and forth."""

    def __init__(self, high):
        self.high = high

    def fit(self, X, y):
        self.answer_ = 0 if len(X) > 3 else self.high
        return self

    def predict(self, X):
        return np.full(len(X), self.answer_)


def test_batch_stops_at_a_cycle():
    model = mcl.MaxCoupledClassifier([Contrary(2), Contrary(1)], views=VIEWS)
    model.fit([*SINGLES, [5, 5]], [1, 2, 3, 1, 2, 3, 2])
    assert model.assignments_[1:, -1].tolist() == [[1, 0], [0, 1], [1, 0]]
    assert model.stop_reason_ == "cycle"


@pytest.mark.parametrize("options", [{"method": "independent"}, {"max_iter": 0}])
def test_without_rounds_each_view_is_the_base_learner(options):
    X, y, views, grades = max_coupled()
    base = SVC()
    model = mcl.MaxCoupledClassifier(base, views=views, **options).fit(X, y)
    assert not hasattr(base, "support_")
    for v, view in enumerate(views):
        alone = grades[:, 1 - v] < 0
        present = grades[:, v] >= 0
        expected = SVC().fit(X[alone, view], y[alone]).predict(X[present, view])
        assert (model.predict_views(X)[present, v] == expected).all()
        assert model.predict_views(X).mask[:, v].tolist() == (~present).tolist()


def test_a_view_without_single_view_rows_starts_from_all_its_rows():
    X, y = [[1, 1], [9, 1], [1, 9], [2, nan], [8, nan]], [0, 1, 1, 0, 1]
    model = mcl.MaxCoupledClassifier(KNeighborsClassifier(1), views=VIEWS).fit(X, y)
    assert model.assignments_[0].T.tolist() == [[0, 0, 0, 1, 1], [1, 1, 1, 0, 0]]


def test_semi_supervised_refuses_a_learner_that_takes_minus_one_as_a_grade():
    with pytest.raises(ValueError, match="reads -1 as unlabelled"):
        fit([[5, 5]], [2], method="semi_supervised")


def test_unknown_method():
    with pytest.raises(ValueError, match="method must be one of"):
        fit([], [], method="bach")


@pytest.mark.parametrize("method", ["independent", "self_training", "batch"])
def test_the_grades_of_a_view_that_never_occurs_alone_are_withheld(method):
    X = np.random.default_rng(0).normal(size=(300, 2))
    grades = np.digitize(X, [-0.5, 0.5])
    y = grades.max(axis=1)
    X[:40, 1] = np.nan
    y[:40] = grades[:40, 0]
    model = mcl.MaxCoupledClassifier(views=[[0], [1]], method=method).fit(X, y)
    assert model.score(X, y) > 0.6
    with pytest.raises(ValueError, match=r"No training row had views\[1\] alone"):
        model.predict_views(X)
    with trusting_the_labels():
        excess = model.predict_views(X)[40:, 1] - grades[40:, 1]
    assert excess.mean() > 0.2
