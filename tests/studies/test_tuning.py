import numpy as np
import pytest
from sklearn.svm import SVC

import mcl
from mcl.datasets import Source
from mcl_lab.studies import kernel_shortcut, tuning
from mcl_lab.studies.published import PAPER_METHODS
from tests.pages import definitions
from tests.studies.plain_search import plain_search

GRID = (1, 100), (0.2, 1)


@pytest.fixture(scope="module")
def table1():
    return definitions("table1", pairs="esl-esl")


def source(population, seed=0):
    """Thirty subjects with four rows each."""
    X = np.random.default_rng(seed).normal(size=(120, 3))
    return Source(
        X,
        np.digitize(X[:, 0], [0, 1]),
        (np.arange(120) % 30).astype(str),
        3,
        population,
    )


def subjects(names):
    return set(names.ravel()) - {""}


@pytest.mark.parametrize("second", ["a", "b"])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_no_subject_is_on_both_sides(table1, second, share):
    rng, sources = np.random.RandomState(0), [source("a"), source(second, 1)]
    train, test = table1.draw(sources, "subject_first", share, rng)
    assert (len(train.y), len(test.y)) == (200 * share, 200 - 200 * share)
    assert not subjects(train.subjects) & subjects(test.subjects)
    folds = tuning.inner_folds(train, True, rng)
    assert len(folds) >= 2
    for fitted, held_out in folds:
        assert not subjects(train.subjects[fitted]) & subjects(train.subjects[held_out])
    train, test = table1.draw(sources, "pair_first", share, rng)
    assert subjects(train.subjects) & subjects(test.subjects)


@pytest.fixture(scope="module")
def sides(table1):
    return table1.draw(
        [source("a"), source("b", 1)], "pair_first", 0.5, np.random.RandomState(0)
    )


def tune(train, models):
    return tuning.tune(train, models, False, np.random.RandomState(1), *GRID)


@pytest.mark.slow
@pytest.mark.parametrize("method", PAPER_METHODS)
def test_shortcut_scores_as_a_plain_grid_search(table1, sides, method):
    (train, test), model, rng = sides, table1.models[method], np.random.RandomState(1)
    folds, seed = tuning.inner_folds(train, False, rng), rng.randint(2**31 - 1)
    search = plain_search(train, model, folds, seed, *GRID)
    for i, fold in enumerate(folds):
        errors = tuning.shortcut_errors(
            train, {method: search.estimator[-1]}, fold, *GRID
        )[0]
        assert errors.tolist() == (-search.cv_results_[f"split{i}_test_score"]).tolist()
    tuned = tune(train, {method: model})[method]
    assert (tuned.model.predict(test.X) == search.predict(test.X)).all()


@pytest.mark.slow
def test_shortcut_gives_way_on_large_data(table1, sides, monkeypatch):
    train, test = sides
    models = {name: table1.models[name] for name in ("batch", "oracle")} | {
        "bare": SVC()
    }
    quick = tune(train, models)
    monkeypatch.setattr(kernel_shortcut, "MAX_ROWS", 50)
    monkeypatch.setattr(kernel_shortcut, "KernelTables", None)
    for method, plain in tune(train, models).items():
        assert (
            plain.model.predict(test.X) == quick[method].model.predict(test.X)
        ).all()


def test_an_svm_with_settings_of_its_own_keeps_them(sides):
    model = mcl.MaxCoupledClassifier(SVC(kernel="linear", C=7))
    svm = tune(sides[0], {"mine": model})["mine"].model[-1].estimator
    assert (svm.kernel, svm.C) == ("linear", 7) and model.views is None


def test_only_the_oracle_sees_each_views_grade():
    X, views = np.array([[1.0, 2.0], [3.0, np.nan]]), [slice(0, 1), slice(1, 2)]
    grades = np.array([[0, 2], [1, -1]])
    assert tuning.training_rows("batch", X, views, grades)[1].tolist() == [2, 1]
    alone, truth = tuning.training_rows("oracle", X, views, grades)
    np.testing.assert_array_equal(alone, [[1, np.nan], [np.nan, 2], [3, np.nan]])
    assert truth.tolist() == [0, 2, 1]
