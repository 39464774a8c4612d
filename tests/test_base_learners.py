"""A base learner's settings name classes as `y` does, though it is fitted to codes."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import mcl
from mcl.learners import for_codes
from tests.samples import few_labels, max_coupled

X, _, VIEWS, CODES = few_labels(60)
GRADES = np.array([1, 2, 3])
WRAPPERS = {
    "coupled": lambda base: mcl.MaxCoupledClassifier(base, views=VIEWS, max_iter=0),
    "per view": lambda base: mcl.MaxCoupledClassifier(
        [base, base], views=VIEWS, max_iter=0
    ),
    "pipeline": lambda base: WRAPPERS["coupled"](make_pipeline(StandardScaler(), base)),
    "tri": lambda base: mcl.TriTrainingClassifier(base, random_state=0),
    "tri per view": lambda base: WRAPPERS["coupled"](WRAPPERS["tri"](base)),
    "co": lambda base: mcl.CoTrainingClassifier(
        base, views=VIEWS, rule="product", max_iter=0
    ),
}


def stump(weights):
    return DecisionTreeClassifier(max_depth=1, class_weight=weights, random_state=0)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("names", [[1, 2, 3], ["fine", "medium", "rough"]])
def test_class_weight_lands_on_the_class_it_names(wrapper, names):
    def predict(base, names):
        model = WRAPPERS[wrapper](base)
        model.set_params(**{"classes": names} if hasattr(model, "classes") else {})
        return model.fit(X, np.array(names)[CODES]).predict(X)

    base = stump({names[1]: 50})
    expected = predict(stump({1: 50}), [0, 1, 2])
    assert (expected != predict(stump({2: 50}), [0, 1, 2])).any()
    assert (predict(base, names) == np.array(names)[expected]).all()
    assert base.class_weight == {names[1]: 50}


def test_the_dependence_check_weighs_the_same_class():
    first, second = (
        mcl.error_correlation(
            X, CODES + k, views=VIEWS, estimator=stump({k: 9}), warn_above=1
        )
        for k in (0, 1)
    )
    assert first == second


def test_a_view_may_lack_the_weighted_grade():
    X, y, views, _ = max_coupled()
    keep = (y != 1) | np.isnan(X[:, 0])
    model = mcl.MaxCoupledClassifier(stump({2: 50}), views=views).fit(
        X[keep], y[keep] + 1
    )
    assert [tree.classes_.tolist() for tree in model.estimators_] == [[0, 2], [0, 1, 2]]


def test_other_settings_that_name_a_class():
    assert (
        for_codes(DummyClassifier(strategy="constant", constant=3), GRADES).constant
        == 2
    )
    search = GridSearchCV(
        stump(None), [{"class_weight": [{3: 5}, "balanced"], "max_depth": [3]}]
    )
    assert for_codes(search, GRADES).param_grid == [
        {"class_weight": [{0: 1, 1: 1, 2: 5}, "balanced"], "max_depth": [3]}
    ]


def test_one_against_all_keeps_its_binary_weights():
    learner = OneVsRestClassifier(stump({1: 5}))
    for outer in (learner, make_pipeline(learner)):
        assert for_codes(outer, GRADES) is outer


def test_weights_for_classes_that_y_lacks():
    with pytest.raises(
        ValueError, match=r"names \[7\], but the classes are \[1, 2, 3\]"
    ):
        for_codes(stump({7: 5}), GRADES)
    with pytest.raises(ValueError, match=r"names \[0\]"):
        for_codes(stump({0: 5}), GRADES)
    every = stump({1: 1, 2: 2, 3: 3, 4: 4})
    assert for_codes(every, GRADES).class_weight == {0: 1, 1: 2, 2: 3}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_frozen_learner_works_on_codes_and_is_refused_otherwise(wrapper):
    block = X if wrapper == "tri" else X[:, :3]
    learner = LogisticRegression().fit(block, CODES)
    model = WRAPPERS[wrapper](FrozenEstimator(learner))
    assert model.fit(X, CODES).score(X, CODES) > 0.65
    for labels, fitted_to in [
        (CODES + 1, CODES + 1),
        (CODES + 1, CODES),
        (CODES, CODES + 1),
    ]:
        frozen = FrozenEstimator(clone(learner).fit(block, fitted_to))
        with pytest.raises(ValueError, match="frozen base learner is supported only"):
            WRAPPERS[wrapper](frozen).fit(X, labels)
