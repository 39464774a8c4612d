"""What every estimator promises, as a member of scikit-learn and against known pitfalls."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mcl
from tests.samples import few_labels, max_coupled

COUPLED = {
    "batch": mcl.MaxCoupledClassifier(),
    "self_training": mcl.MaxCoupledClassifier(method="self_training"),
    "independent": mcl.MaxCoupledClassifier(method="independent"),
    "tri_per_view": mcl.MaxCoupledClassifier(
        mcl.TriTrainingClassifier(unlabeled=-1, random_state=0), method="semi_supervised"
    ),
    "online": mcl.OnlineMaxCoupledClassifier(max_iter=5, random_state=0),
    "likelihood": mcl.MaxCoupledLogit(),
}
SEMI = {
    **{
        rule: mcl.CoTrainingClassifier(rule=rule, max_iter=5, unlabeled=-1, random_state=0)
        for rule in ("product", "max", "bayes", "adaptive_bayes")
    },
    "forest": mcl.CoTrainingClassifier(
        RandomForestClassifier(5), max_iter=2, unlabeled=-1, random_state=0
    ),
    "tri": mcl.TriTrainingClassifier(unlabeled=-1, random_state=0),
    "lda": mcl.SemiSupervisedLDA(unlabeled=-1),
}
every = pytest.mark.parametrize("name", COUPLED | SEMI)
coupled = pytest.mark.parametrize("name", COUPLED)
semi = pytest.mark.parametrize("name", SEMI)
seeds = pytest.mark.parametrize("seed", range(3))


def case(name, seed=0, n_views=3):
    X, y, views, _ = (max_coupled if name in COUPLED else few_labels)(n_views=n_views, seed=seed)
    model = clone((COUPLED | SEMI)[name])
    return model.set_params(**({"views": views} if hasattr(model, "views") else {})), X, y


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", [name for name in mcl.__all__ if hasattr(getattr(mcl, name), "fit")]
)
def test_check_estimator(name):
    results = check_estimator(getattr(mcl, name)(), on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_import_needs_none_of_the_book():
    code = "import sys, mcl; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {
        "matplotlib",
        "IPython",
        "papermill",
        "pooch",
        "pydantic",
        "PIL",
        "skimage",
    }


@every
@pytest.mark.parametrize("names", [[1, 2, 3], [7, 8, 20], [-5, 0, 1], ["low", "mid", "high"]])
def test_renaming_classes_changes_nothing(name, names):
    model, X, y = case(name, seed=1)
    expected = np.array(names)[clone(model).fit(X, y).predict(X)]
    marker = "?" if isinstance(names[0], str) else 99
    model.set_params(**({"classes": names} if name in COUPLED else {"unlabeled": marker}))
    assert (model.fit(X, np.array([*names, marker])[y]).predict(X) == expected).all()


@every
@pytest.mark.filterwarnings("ignore:-1 is treated as a class")
def test_minus_one_can_be_a_class(name):
    model, X, y = case(name)
    X, y = X[y >= 0], (y[y >= 0] > 0).astype(int)
    model.set_params(**({} if name in COUPLED else {"unlabeled": None}))
    assert (clone(model).fit(X, 2 * y - 1).predict(X) == 2 * model.fit(X, y).predict(X) - 1).all()


@seeds
@pytest.mark.parametrize("name", [n for n in COUPLED | SEMI if n not in ("tri", "lda")])
def test_reordering_views_changes_nothing(name, seed):
    model, X, y = case(name, seed)
    reordered = clone(model).set_params(views=model.views[::-1]).fit(X, y)
    assert (model.fit(X, y).predict(X) == reordered.predict(X)).all()
    assert (model.predict_views(X) == reordered.predict_views(X)[:, ::-1]).all()


@seeds
@pytest.mark.parametrize(
    "name", [n for n, m in (COUPLED | SEMI).items() if hasattr(m, "predict_proba")]
)
def test_probabilities_sum_to_one_and_agree_with_predict(name, seed):
    model, X, y = case(name, seed)
    probabilities = model.fit(X, y).predict_proba(100 * X)
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (model.classes_[probabilities.argmax(axis=1)] == model.predict(100 * X)).all()


@seeds
@pytest.mark.parametrize("name", [name for name in COUPLED if name != "likelihood"])
def test_two_view_prediction_is_the_maximum_of_single_view_ones(name, seed):
    model, X, y = case(name, seed, n_views=2)
    model.fit(X, y)
    both = np.random.default_rng(seed).normal(size=(50, 4))
    alone = [model.predict(np.where(np.arange(4) // 2 == v, both, np.nan)) for v in (0, 1)]
    assert (model.predict(both) == np.maximum(*alone)).all()
    assert (model.predict_views(both) == np.column_stack(alone)).all()


@every
def test_frames_lists_and_series_equal_arrays(name):
    model, X, y = case(name)
    expected = clone(model).fit(X, y).predict(X)
    index = np.random.default_rng(0).permutation(len(X))
    frame = pd.DataFrame(X, index, [f"c{i}" for i in range(X.shape[1])])
    assert (model.fit(X.tolist(), y.tolist()).predict(X) == expected).all()
    if hasattr(model, "views"):
        model.set_params(views=[list(frame.columns[view]) for view in model.views])
    assert (model.fit(frame, pd.Series(y, index)).predict(frame) == expected).all()
    for wrong in (frame.iloc[:, ::-1], frame.assign(extra=1.0)):
        with pytest.raises(ValueError, match="feature names"):
            model.predict(wrong)


@every
def test_extra_column_is_an_error(name):
    model, X, y = case(name)
    with pytest.raises(ValueError, match="features"):
        model.fit(X, y).predict(np.hstack([X, X[:, :1]]))


@every
def test_fit_is_repeatable_and_leaves_no_trace(name):
    model, X, y = case(name)
    before = pickle.dumps((model.get_params(), X, y, np.random.get_state()))  # noqa: NPY002
    first = model.fit(X, y).predict(X)
    assert (pickle.loads(pickle.dumps(model.fit(X, y))).predict(X) == first).all()
    assert pickle.dumps((model.get_params(), X, y, np.random.get_state())) == before  # noqa: NPY002


@every
def test_works_in_a_pipeline_under_cross_validation(name):
    model, X, y = case(name)
    folds = KFold(3, shuffle=True, random_state=0)
    scores = cross_val_score(
        make_pipeline(StandardScaler(), model), X, y, cv=folds, error_score="raise"
    )
    assert scores.mean() > 0.45


@every
def test_one_class_only(name):
    model, X, y = case(name)
    assert (model.fit(X, np.where(y < 0, y, 4)).predict(X) == 4).all()


@every
def test_partly_missing_view_is_imputed(name):
    model, X, y = case(name)
    X[::7, 0] = np.nan
    assert model.fit(X, y).score(X, y) > 0.5


@coupled
def test_middle_grade_absent_from_a_view(name):
    model, X, y = case(name, n_views=2)
    keep = ~((y == 1) & ~np.isnan(X[:, 0]))
    model.fit(X[keep], y[keep])
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.predict([[1.5, -0.5, np.nan, np.nan], [-1.5, 0.5, np.nan, np.nan]]).tolist() == [
        2,
        0,
    ]


@coupled
def test_text_grades_need_an_order(name):
    model, X, y = case(name)
    order = ["low", "mid", "high"]
    text = np.array(order)[y]
    with pytest.raises(ValueError, match="no stated order"):
        clone(model).fit(X, text)
    with pytest.raises(ValueError, match="no stated order"):
        clone(model).fit(X, pd.Categorical(text))
    with pytest.raises(ValueError, match="'high', which is not in classes"):
        clone(model).set_params(classes=order[:2]).fit(X, text)
    expected = np.array(order)[clone(model).fit(X, y).predict(X)]
    assert (
        model.fit(X, pd.Series(pd.Categorical(text, order, ordered=True))).predict(X) == expected
    ).all()


def test_grid_search_on_text_grades_matches_numbers():
    model, X, y = case("likelihood")
    numbers = GridSearchCV(
        model, {"C": [0.01, 1]}, scoring="neg_mean_absolute_error", cv=KFold(3)
    ).fit(X, y)
    order = ["low", "mid", "high"]
    words = clone(numbers).set_params(estimator__classes=order, scoring=mcl.neg_grade_error)
    assert words.fit(X, np.array(order)[y]).best_score_ == pytest.approx(numbers.best_score_)


@coupled
def test_rows_and_views_that_are_missing_are_named(name):
    model, X, y = case(name)
    X[5] = np.nan
    with pytest.raises(ValueError, match="Row 5 of X has no view"):
        model.fit(X, y)
    X[:, :2], X[:, 2:4] = 1.0, np.nan
    with pytest.raises(ValueError, match=r"views\[1\] is absent"):
        model.fit(X, y)


@semi
def test_unlabelled_rows_are_not_scored_as_errors(name):
    model, X, y = case(name)
    assert (y == -1).mean() > 0.8
    folds = KFold(3, shuffle=True, random_state=0)
    assert GridSearchCV(model, {"unlabeled": [-1]}, cv=folds).fit(X, y).best_score_ > 0.5
    scorer = mcl.labeled_scorer("f1_macro", unlabeled=-1)
    expected = f1_score(y[:24], model.fit(X, y).predict(X[:24]), average="macro")
    assert pickle.loads(pickle.dumps(scorer))(model, X, y) == expected


@semi
def test_unlabelled_marker(name):
    model, X, y = case(name)
    expected = clone(model).fit(X, y).predict(X)
    with pytest.warns(UserWarning, match="pass unlabeled=-1"):
        clone(model).set_params(unlabeled=None).fit(X, y)
    with pytest.raises(ValueError, match="labels' own type"):
        clone(model).fit(X, y.astype(str))
    with pytest.raises(ValueError, match="Every row is unlabelled"):
        clone(model).fit(X, np.full(len(X), -1))
    model.set_params(unlabeled=np.nan)
    assert (model.fit(X, np.where(y < 0, np.nan, y)).predict(X) == expected).all()
    mixed = [("a", "b", "c", np.nan)[code] for code in y]
    assert (model.fit(X, mixed).predict(X) == np.array(["a", "b", "c"])[expected]).all()
    for dtype in (object, "string", "category"):
        text = pd.Series(np.array(["a", "b", "c", None])[y], dtype=dtype)
        assert (model.fit(X, text).predict(X) == np.array(["a", "b", "c"])[expected]).all()
        assert model.score(X, text) == np.mean(expected[:24] == y[:24])


@pytest.mark.parametrize(
    ("views", "message"),
    [
        ([[0, 1], [1, 2]], "listed twice"),
        ([[0], [9]], "has 4 feature"),
        ([slice(0, 2), slice(2, 9)], "has 4 feature"),
        ([["a"], ["b"]], "need a DataFrame"),
        ([[0], []], "one or more columns"),
        ([0, 1], "one or more columns"),
        ("ab", "must be a list"),
    ],
)
def test_bad_views(views, message):
    X, y, *_ = max_coupled()
    with pytest.raises(ValueError, match=message):
        mcl.MaxCoupledClassifier(views=views).fit(X, y)


def test_forgotten_views_warn():
    X, y, *_ = max_coupled()
    with pytest.warns(UserWarning, match="single view"):
        mcl.MaxCoupledClassifier().fit(X, y)


def test_stack_views_refuses_unequal_rows():
    with pytest.raises(ValueError, match="equally many rows"):
        mcl.stack_views([np.ones((3, 2)), np.ones((4, 2))])
