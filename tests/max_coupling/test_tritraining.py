from fractions import Fraction

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import mcl
from mcl.max_coupling.tritraining import rows_to_accept
from tests.samples import few_labels


@pytest.mark.parametrize(
    ("error", "last_error", "offered", "last_size", "accepted"),
    [
        ("1/2", "1/2", 100, 0, 0),  # the error did not fall
        ("0", "1/2", 100, 0, 100),  # no error: take all
        ("1/10", "1/2", 4, 0, 4),  # l' = 1, and 0.4 < 0.5
        ("1/10", "1/2", 100, 0, 4),  # too many: ceil(0.5 / 0.1 - 1)
        ("1/10", "1/2", 1, 0, 0),  # l' is not below the offer
        ("1/10", "1/5", 30, 20, 30),  # 3 < 4
        ("1/10", "1/5", 40, 20, 39),  # 4 is not below 4
        ("3/20", "1/5", 50, 3, 0),  # l' is not above e / (e' - e) = 3
    ],
)
def test_acceptance_rule(error, last_error, offered, last_size, accepted):
    assert (
        rows_to_accept(Fraction(error), Fraction(last_error), offered, last_size)
        == accepted
    )


def test_a_classifier_learns_only_unlabelled_rows_on_which_the_others_agree():
    X, y, *_ = few_labels(n_labeled=45)
    tree = DecisionTreeClassifier(max_depth=2)
    model = mcl.TriTrainingClassifier(tree, unlabeled=-1, random_state=0).fit(X, y)
    start = mcl.TriTrainingClassifier(tree, random_state=0).fit(X[:45], y[:45])
    assert start.taught_ == [{}]
    assert model.taught_[0] and model.taught_[-1] == {}
    for i, rows in model.taught_[0].items():
        assert rows.min() >= 45
        first = start.estimators_[i - 1].predict(X[rows])
        second = start.estimators_[i - 2].predict(X[rows])
        assert (first == second).all()
    votes = np.array([member.predict(X) for member in model.estimators_])
    has_majority = (votes == model.predict(X)).sum(axis=0) >= 2
    all_differ = (np.sort(votes, axis=0).T == [0, 1, 2]).all(axis=1)
    assert (has_majority | all_differ).all()
