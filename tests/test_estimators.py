"""What every estimator promises, to scikit-learn and against known pitfalls."""

import io
import pickle
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.ensemble import BaggingClassifier, VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import ExtraTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import mcl
from tests.parts.part_samples import graded_parts
from tests.samples import few_labels, max_coupled

# Three views and few labels make a class look uneven now and then.
pytestmark = pytest.mark.filterwarnings("ignore:The unlabelled rows seem")

# Plain LDA, which fits in a fraction of an SVM's time.
QUICK = mcl.SemiSupervisedLDA(max_iter=0, calibrate=False)
TRI = mcl.TriTrainingClassifier(QUICK, unlabeled=-1, random_state=0)
CO = mcl.CoTrainingClassifier(QUICK, max_iter=2, unlabeled=-1, random_state=0)
COUPLED = {
    "batch": mcl.MaxCoupledClassifier(QUICK, max_iter=2),
    "self_training": mcl.MaxCoupledClassifier(
        QUICK, method="self_training", max_iter=2
    ),
    "independent": mcl.MaxCoupledClassifier(method="independent"),
    "tri_per_view": mcl.MaxCoupledClassifier(TRI, method="semi_supervised"),
    "online": mcl.OnlineMaxCoupledClassifier(max_iter=5, batch_size=8, random_state=0),
    "likelihood": mcl.MaxCoupledLogit(),
}
SEMI = {
    **{rule: clone(CO).set_params(rule=rule) for rule in ("product", "max", "bayes")},
    "adaptive_bayes": clone(CO).set_params(estimator=None),
    "unseeded_base": clone(CO).set_params(
        estimator=ExtraTreeClassifier(), rule="product"
    ),
    "tri": TRI,
    "lda": mcl.SemiSupervisedLDA(unlabeled=-1, max_iter=3, balance=True),
    "lda_estimate": mcl.SemiSupervisedLDA(unlabeled=-1, max_iter=2, balance="estimate"),
}
MODELS = COUPLED | SEMI
WITH_VIEWS = [name for name, model in MODELS.items() if hasattr(model, "views")]
every = pytest.mark.parametrize("name", MODELS)
coupled = pytest.mark.parametrize("name", COUPLED)
seeds = pytest.mark.parametrize("seed", range(2))
# Input is read by each class's own `fit`, whatever its settings.
one_of_each_kind = pytest.mark.parametrize(
    "name", ["batch", "online", "likelihood", "product", "tri", "lda"]
)
semi = pytest.mark.parametrize("name", ["product", "tri", "lda"])


def case(name, seed=0, n_views=3):
    X, y, views, _ = (max_coupled if name in COUPLED else few_labels)(
        n_views=n_views, seed=seed
    )
    model = clone(MODELS[name])
    return model.set_params(**({"views": views} if name in WITH_VIEWS else {})), X, y


@cache
def plain_predictions(name, seed=0):
    model, X, y = case(name, seed)
    return model.fit(X, y).predict(X)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    # The checks pass tables of numbers, and a CaseClassifier takes bags.
    [
        n
        for n in mcl.__all__
        if hasattr(getattr(mcl, n), "fit") and n != "CaseClassifier"
    ],
)
def test_check_estimator(name):
    results = check_estimator(getattr(mcl, name)(), on_fail=None)
    assert len(results) > 40
    assert [
        (r["check_name"], r["exception"]) for r in results if r["status"] == "failed"
    ] == []


@pytest.mark.slow
def test_import_needs_none_of_the_book():
    code = "import sys; from mcl import *; print(*sys.modules)"
    loaded = set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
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
@pytest.mark.parametrize("names", [[7, 8, 20], [-5, 0, 1], ["low", "mid", "high"]])
def test_renaming_classes_changes_nothing(name, names):
    model, X, y = case(name, seed=1)
    expected = np.array(names)[plain_predictions(name, seed=1)]
    marker = "?" if isinstance(names[0], str) else 99
    model.set_params(
        **({"classes": names} if name in COUPLED else {"unlabeled": marker})
    )
    assert (model.fit(X, np.array([*names, marker])[y]).predict(X) == expected).all()


@one_of_each_kind
def test_minus_one_and_one_can_be_the_classes(name):
    model, X, y = case(name)
    X, y = X[y >= 0], (y[y >= 0] > 0).astype(int)
    model.set_params(**({} if name in COUPLED else {"unlabeled": None}))
    assert (
        clone(model).fit(X, 2 * y - 1).predict(X) == 2 * model.fit(X, y).predict(X) - 1
    ).all()


@seeds
@pytest.mark.parametrize("name", WITH_VIEWS)
def test_reordering_views_changes_nothing(name, seed):
    model, X, y = case(name, seed)
    reordered = clone(model).set_params(views=model.views[::-1]).fit(X, y)
    assert (model.fit(X, y).predict(X) == reordered.predict(X)).all()
    assert (model.predict_views(X) == reordered.predict_views(X)[:, ::-1]).all()


@seeds
@pytest.mark.parametrize(
    "name", [n for n, m in MODELS.items() if hasattr(m, "predict_proba")]
)
def test_probabilities_sum_to_one_and_agree_with_predict(name, seed):
    model, X, y = case(name, seed)
    probabilities = model.fit(X, y).predict_proba(100 * X)
    assert probabilities.min() >= 0
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (
        model.classes_[probabilities.argmax(axis=1)] == model.predict(100 * X)
    ).all()


@seeds
@pytest.mark.parametrize("name", [name for name in COUPLED if name != "likelihood"])
def test_two_view_prediction_is_the_maximum_of_single_view_ones(name, seed):
    model, X, y = case(name, seed, n_views=2)
    model.fit(X, y)
    both = np.random.default_rng(seed).normal(size=(50, 4))
    alone = [
        model.predict(np.where(np.arange(4) // 2 == v, both, np.nan)) for v in (0, 1)
    ]
    assert (model.predict(both) == np.maximum(*alone)).all()
    assert (model.predict_views(both) == np.column_stack(alone)).all()


@one_of_each_kind
def test_frames_lists_and_series_equal_arrays(name):
    model, X, y = case(name)
    expected = plain_predictions(name)
    index = np.random.default_rng(0).permutation(len(X))
    frame = pd.DataFrame(X, index, [f"c{i}" for i in range(X.shape[1])])
    assert (model.fit(X.tolist(), y.tolist()).predict(X) == expected).all()
    if hasattr(model, "views"):
        model.set_params(views=[list(frame.columns[view]) for view in model.views])
    assert (model.fit(frame, pd.Series(y, index)).predict(frame) == expected).all()
    for wrong in (frame.iloc[:, ::-1], frame.assign(extra=1.0)):
        with pytest.raises(ValueError, match="feature names"):
            model.predict(wrong)


@one_of_each_kind
def test_predicting_unfitted_or_with_an_extra_column_is_an_error(name):
    model, X, y = case(name)
    with pytest.raises(NotFittedError):
        model.predict(X)
    with pytest.raises(ValueError, match="features"):
        model.fit(X, y).predict(np.hstack([X, X[:, :1]]))


@every
def test_fit_is_repeatable_and_leaves_no_trace(name):
    model, X, y = case(name)
    before = pickle.dumps((model.get_params(), X, y, np.random.get_state()))  # noqa: NPY002
    first = model.fit(X, y).predict(X)
    assert (pickle.loads(pickle.dumps(model.fit(X, y))).predict(X) == first).all()
    assert pickle.dumps((model.get_params(), X, y, np.random.get_state())) == before  # noqa: NPY002


def holds_rows(model):
    """Whether its pickle has many rows of real numbers, raw or scaled."""
    held = []
    pickler = pickle.Pickler(io.BytesIO())
    pickler.persistent_id = held.append
    pickler.dump(model)
    answers = getattr(
        model, "cv_proba_", None
    )  # one for each row, but without its features
    arrays = [
        each for each in held if isinstance(each, np.ndarray) and each is not answers
    ]
    return any(
        each.dtype == float and max(each.shape, default=0) > 20 for each in arrays
    )


@pytest.mark.parametrize(
    "name", [n for n in mcl.__all__ if hasattr(getattr(mcl, n), "predict")]
)
def test_only_an_svm_holds_its_training_rows(name):
    X, y, _, _ = graded_parts(200, sizes=[1])
    if name == "CaseClassifier":
        model, X = mcl.CaseClassifier(mcl.MaxOfPartsLogit()), X[:, None]
    else:
        model = getattr(mcl, name)()
    settings = model.get_params()
    if "unlabeled" in settings:
        y = np.ma.MaskedArray(y, np.arange(200) >= 190)
    if "views" in settings:
        model.set_params(views=[[0, 1]])
    is_svm = name in ("MaxCoupledClassifier", "TriTrainingClassifier")
    assert holds_rows(model.fit(X, y)) == is_svm
    if is_svm:
        assert not holds_rows(model.set_params(estimator=QUICK).fit(X, y))


@one_of_each_kind
def test_cross_validating_a_pipeline_scores_the_labelled_rows(name):
    model, X, y = case(name)
    folds, expected = list(KFold(2, shuffle=True, random_state=0).split(X)), []
    for train, test in folds:
        known = test[y[test] >= 0]
        expected.append(
            np.mean(model.fit(X[train], y[train]).predict(X[known]) == y[known])
        )
    scores = cross_val_score(make_pipeline(StandardScaler(), model), X, y, cv=folds)
    np.testing.assert_allclose(scores, expected)


@every
def test_new_rows_are_classed_far_better_than_by_the_commonest_label(name):
    model, X, y = case(name)
    if name in COUPLED:
        X, y, *_ = max_coupled(500, n_views=3)
        new, truth, *_ = max_coupled(500, n_views=3, seed=9)
    else:
        new, _, _, truth = few_labels(500, n_views=3, seed=9)
    assert model.fit(X, y).score(new, truth) > np.bincount(truth).max() / 500 + 0.15


@every
def test_units_of_the_features_change_nothing(name):
    model, X, y = case(name)
    rng = np.random.default_rng(0)
    rescaled = (X + rng.uniform(-50, 50, X.shape[1])) * 10 ** rng.uniform(
        -4, 6, X.shape[1]
    )
    assert (model.fit(rescaled, y).predict(rescaled) == plain_predictions(name)).all()


@seeds
@pytest.mark.parametrize("name", ["batch", "self_training", "online", "likelihood"])
def test_without_a_view_grades_are_those_of_the_model_that_never_had_it(name, seed):
    model, X, y = case(name, seed)
    # The third view is then always alone in training, and cannot affect the others.
    third = ~np.isnan(X[:, 4])
    X[third, :4] = np.nan
    reduced = clone(model).set_params(views=model.views[:2])
    if name == "online":
        for each, rows in ((model, slice(None)), (reduced, ~third)):
            each.set_params(batch_size=1).partial_fit(
                X[rows], y[rows], classes=[0, 1, 2]
            )
    else:
        model.fit(X, y), reduced.fit(X[~third], y[~third])
    assert (model.predict(X[~third]) == reduced.predict(X[~third])).all()


@seeds
@pytest.mark.parametrize("name", ["product", "max", "bayes", "adaptive_bayes"])
def test_without_a_view_beliefs_are_those_of_the_model_that_never_had_it(name, seed):
    model, X, y = case(name, seed)
    model.set_params(max_iter=0, calibrate=False).fit(X, y)
    reduced = clone(model).set_params(views=model.views[:2]).fit(X, y)
    without = np.where(np.arange(9) < 6, X, np.nan)
    np.testing.assert_allclose(model.predict_proba(without), reduced.predict_proba(X))


@every
def test_one_class_only(name):
    model, X, y = case(name)
    assert (model.fit(X, np.where(y < 0, y, 4)).predict(X) == 4).all()


@pytest.mark.parametrize(
    "name", ["independent", "online", "likelihood", "adaptive_bayes", "lda"]
)
def test_a_gap_in_a_view_counts_as_the_training_mean(name):
    model, X, y = case(name)
    model.set_params(**{"max_iter": 0} if name == "adaptive_bayes" else {})
    X[:, 0] += 5  # so that the mean is far from 0
    X[::7, 0] = np.nan
    learnt_from = {
        "independent": np.isnan(X[:, 2:]).all(axis=1),
        "adaptive_bayes": y >= 0,
    }
    mean = np.nanmean(X[learnt_from.get(name, slice(None)), 0])
    model.fit(X, y)

    def answers(value):
        rows = np.random.default_rng(1).normal(size=(200, X.shape[1]))
        rows[:, 0] = value
        return (
            model.predict_views(rows)[:, 0]
            if name in WITH_VIEWS
            else model.predict(rows)
        )

    assert (answers(np.nan) == answers(mean)).all()
    assert (answers(np.nan) != answers(0)).any()


@one_of_each_kind
def test_masked_cells_are_missing(name):
    model, X, y = case(name)
    X[::7, 0] = np.nan
    expected = clone(model).fit(X, y).predict(X)
    masked = np.ma.MaskedArray(np.nan_to_num(X, nan=-999), np.isnan(X))
    assert (model.fit(masked, y).predict(list(masked)) == expected).all()


@one_of_each_kind
def test_pandas_na_is_missing_in_columns_of_any_type(name):
    model, X, y = case(name)
    X[::7, 0] = np.nan
    expected = clone(model).fit(X, y).predict(X)
    nullable = pd.DataFrame(X).astype("Float64")
    for table in (
        nullable,
        nullable.astype({0: object}),
        nullable.to_numpy(dtype=object),
    ):
        assert (model.fit(table, y).predict(table) == expected).all()
        np.testing.assert_array_equal(mcl.stack_views([table])[0], X)


def test_masked_views_are_absent():
    X, _ = mcl.stack_views([np.ma.masked_equal([[1], [9]], 9), [[2], [3]]])
    np.testing.assert_array_equal(X, [[1, 2], [np.nan, 3]])


@one_of_each_kind
@pytest.mark.parametrize("tick", [1, 5])
def test_a_column_of_one_value_or_nan_is_read_as_ticks(name, tick):
    model, X, y = case(name)
    present = ~np.isnan(X[:, 2])
    X[present, 2] = tick * (X[present, 2] > 0)
    expected = clone(model).fit(X, y).predict(X)
    X[X == 0] = np.nan
    assert (model.fit(X, y).predict(X) == expected).all()
    assert np.isnan(X[present, 2]).any()


def test_a_view_without_any_tick_stays_absent():
    X, _, views, grades = max_coupled()
    X[:, :2] = np.where(X[:, :2] > 0, 1, np.nan)
    model = mcl.MaxCoupledLogit(views=views, empty="lowest")
    ticked = ~np.isnan(X[:, :2]).all(axis=1)
    y = np.maximum(grades[:, 1], ticked * grades[:, 0]).clip(0)
    assert (model.fit(X, y).predict_views(X).mask[:, 0] == ~ticked).all()


@one_of_each_kind
def test_a_text_column_is_named(name):
    model, X, y = case(name)
    frame = pd.DataFrame(X).rename(columns=str).assign(surface="tar")
    category = frame.astype({"surface": "category"})
    nullable = category.astype({"0": "Float64"}).assign(paved=True)
    for table in (frame, category, nullable):
        with pytest.raises(ValueError, match=r"Column 'surface' holds text .*'tar'"):
            model.fit(table, y)
    with pytest.raises(ValueError, match=f"Column {X.shape[1]} holds text"):
        model.fit(frame.to_numpy().tolist(), y)
    for values in (pd.cut(np.arange(len(X)), 3), pd.Timestamp("2020-01-01")):
        with pytest.raises(TypeError, match="Column 'surface'"):
            model.fit(frame.assign(surface=values), y)
    with pytest.raises(TypeError, match="toarray"):
        model.fit(csr_array(X), y)


@coupled
def test_middle_grade_absent_from_a_view(name):
    model, X, y = case(name, n_views=2)
    keep = ~((y == 1) & ~np.isnan(X[:, 0]))
    model.fit(X[keep], y[keep])
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.predict(
        [[1.5, -0.5, np.nan, np.nan], [-1.5, 0.5, np.nan, np.nan]]
    ).tolist() == [
        2,
        0,
    ]


@pytest.mark.parametrize("name", ["batch", "online", "likelihood"])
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
    ordered = pd.Series(pd.Categorical(text, order, ordered=True))
    with pytest.raises(ValueError, match=r"classes=\['low', 'mid', 'high'\]"):
        model.fit(X, ordered)
    expected = np.array(order)[plain_predictions(name)]
    assert (
        model.set_params(classes=order).fit(X, ordered).predict(X) == expected
    ).all()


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
    scorer = mcl.labeled_scorer("f1_macro", unlabeled=-1)
    expected = f1_score(y[:24], model.fit(X, y).predict(X[:24]), average="macro")
    assert pickle.loads(pickle.dumps(scorer))(model, X, y) == expected


@semi
def test_unlabelled_marker(name):
    model, X, y = case(name)
    expected = plain_predictions(name)
    with pytest.raises(ValueError, match="pass unlabeled=-1"):
        clone(model).set_params(unlabeled=None).fit(X, y)
    with pytest.raises(ValueError, match="labels' own type"):
        clone(model).fit(X, y.astype(str))
    with pytest.raises(ValueError, match="Every row is unlabelled"):
        clone(model).fit(X, np.full(len(X), -1))
    text = pd.Series(np.array(["a", "b", "c", None])[y], dtype="string")
    model.set_params(unlabeled=pd.NA).fit(X, text)
    assert (model.predict(X) == np.array(["a", "b", "c"])[expected]).all()
    assert model.score(X, text) == np.mean(expected[:24] == y[:24])


@semi
def test_masked_labels_need_no_mark(name):
    model, X, y = case(name)
    masked = np.ma.MaskedArray(y.clip(0), y < 0)
    assert (
        model.set_params(unlabeled=None).fit(X, masked).predict(X)
        == plain_predictions(name)
    ).all()
    assert model.score(X, masked) == model.score(X[:24], y[:24])


@semi
@pytest.mark.parametrize("n_labeled", [24, 120])
def test_a_mark_that_a_wrapper_renumbers_is_refused(name, n_labeled):
    model, X, _ = case(name)
    y = few_labels(n_labeled=n_labeled)[1]
    for wrapper in (
        VotingClassifier([("m", model)]),
        BaggingClassifier(model, 1, random_state=0),
    ):
        with pytest.raises(ValueError, match=r"y has no -1.* unlabeled=None"):
            wrapper.fit(X, y)
    assert model.fit(X[:24], y[:24]).classes_.tolist() == [0, 1, 2]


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


def test_stack_views_refuses_unequal_rows_and_text():
    with pytest.raises(ValueError, match="Column 1 holds text"):
        mcl.stack_views([[[1, "tar"]]])
    with pytest.raises(TypeError, match="toarray"):
        mcl.stack_views([csr_array(np.eye(2))])
    nullable = pd.DataFrame({"a": pd.array([1, None]), "b": pd.Categorical([2, 3])})
    np.testing.assert_array_equal(mcl.stack_views([nullable])[0], [[1, 2], [np.nan, 3]])
    with pytest.raises(ValueError, match="equally many rows"):
        mcl.stack_views([np.ones((3, 2)), np.ones((4, 2))])
