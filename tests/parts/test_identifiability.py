"""The parts' grades are withheld where nothing shows how the parts move together."""

from functools import partial

import numpy as np
import pytest
from sklearn.base import clone

import mcl
from tests.parts.part_samples import graded_parts
from tests.samples import max_coupled

WITHHELD = "grades whole cases, but not their parts"
LOGIT = mcl.MaxOfPartsLogit(classes=range(3))
TREES = mcl.MaxOfPartsBoosting(classes=range(3), max_iter=10)


@pytest.mark.parametrize(
    ("learner", "stated"),
    [(LOGIT, {"correlated": False}), (TREES, {"dependence": 0.4})],
)
def test_cases_of_one_size_are_graded_and_their_parts_are_not(learner, stated):
    X, y, cases, _ = graded_parts(100, sizes=[3])
    model = clone(learner).fit(X, y, cases)
    assert model.score(X, y, cases) > 0.4
    questions = [
        model.predict,
        model.predict_proba,
        partial(model.predict_cause, y=y, cases=cases),
        partial(model.predict_given_label, y=y, cases=cases),
    ]
    for ask in questions:
        with pytest.raises(ValueError, match=f"{WITHHELD}.*{next(iter(stated))}"):
            ask(X)
    model.set_params(**stated).fit(X, y, cases)
    for ask in questions:
        assert len(ask(X)) == len(X)


@pytest.mark.parametrize(
    ("sizes", "n_graded", "can_grade"),
    [
        ([3], 0, False),
        ([3], 3, False),
        ([3], 20, True),
        ([1] + [3] * 499, 0, False),
        ([4] * 10 + [3] * 490, 0, False),
        ([9, 10, 11], 0, False),
        ([1] * 20 + [3] * 480, 0, True),
        ([2, 3, 4, 5, 6], 0, True),
        ([1], 0, True),
    ],
)
def test_how_much_evidence_is_enough(sizes, n_graded, can_grade):
    X, y, cases, grades = graded_parts(500, sizes)
    known = np.where(np.arange(len(X)) < n_graded, grades, np.nan)
    model = clone(LOGIT).fit(X, y, cases, known)
    assert model.can_grade_parts_ == can_grade


def test_a_case_effect_of_unknown_size_states_nothing():
    X, y, cases, _ = graded_parts(100, sizes=[3], effect_scale=3)
    model = clone(LOGIT).set_params(correlated=True).fit(X, y, cases)
    with pytest.raises(ValueError, match=WITHHELD):
        model.summary()
    assert not model.set_params(
        correlated=False
    ).can_grade_parts_  # until it is refitted


def test_views_are_withheld_unless_each_occurs_alone_or_is_graded():
    X, y, views, grades = max_coupled()
    has_first = grades[:, 0] >= 0
    has_both = (grades >= 0).all(axis=1)
    model = mcl.MaxCoupledLogit(views=views)
    questions = [
        model.predict_views,
        model.predict_view_proba,
        partial(model.predict_cause, y=y),
    ]
    for rows in (has_both, has_first):
        assert model.fit(X[rows], y[rows]).score(X, y) > 0.5
        for ask in questions:
            with pytest.raises(ValueError, match=WITHHELD):
                ask(X)
    assert model.fit(X, y).can_grade_parts_
    assert model.fit(X[has_both], y[has_both], grades[has_both]).can_grade_parts_
