import numpy as np
import pytest

from mcl.datasets import Source
from mcl_lab.studies.shared import kernel_shortcut, tuning
from mcl_lab.studies.shared.method import Problem, SvmGrid
from mcl_lab.studies.shared.methods import PAPER_METHODS, find
from mcl_lab.studies.shared.repeats import Sampling, draw
from tests.studies.plain_search import plain_search

GRID = SvmGrid((0.2, 1), (1, 100))


def source(population, seed=0):
    """Thirty subjects with four rows each."""
    X = np.random.default_rng(seed).normal(size=(120, 3))
    return Source(X, np.digitize(X[:, 0], [0, 1]), (np.arange(120) % 30).astype(str), 3, population)


def subjects(names):
    return set(names.ravel()) - {""}


@pytest.mark.parametrize("second", ["a", "b"])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_no_subject_is_on_both_sides(second, share):
    rng, sources = np.random.RandomState(0), [source("a"), source(second, 1)]
    train, test = draw(sources, Sampling("", "subject_first", share), rng)
    assert (len(train.y), len(test.y)) == (200 * share, 200 - 200 * share)
    assert not subjects(train.subjects) & subjects(test.subjects)
    folds = tuning.inner_folds(train, True, rng)
    assert len(folds) >= 2
    for fitted, held_out in folds:
        assert not subjects(train.subjects[fitted]) & subjects(train.subjects[held_out])
    train, test = draw(sources, Sampling("", "pair_first", share), rng)
    assert subjects(train.subjects) & subjects(test.subjects)


@pytest.fixture(scope="module")
def problem():
    rng = np.random.RandomState(0)
    train, test = draw([source("a"), source("b", 1)], Sampling("", "pair_first"), rng)
    return train, test, tuning.inner_folds(train, False, rng)


@pytest.mark.slow
@pytest.mark.parametrize("method", PAPER_METHODS)
def test_shortcut_scores_as_a_plain_grid_search(problem, method):
    train, test, folds = problem
    search = plain_search(train, method, folds, GRID, seed=3)
    layout = Problem(train.views, train.n_grades, len(train.X), 3, GRID)
    for i, fold in enumerate(folds):
        errors = tuning._shortcut_errors(train, [find(method)], fold, layout)[0]
        assert errors.tolist() == (-search.cv_results_[f"split{i}_test_score"]).tolist()
    tuned = tuning.tune(train, [find(method)], folds, GRID, seed=3)[method]
    assert (tuned.model.predict(test.X) == search.predict(test.X)).all()


@pytest.mark.slow
def test_shortcut_gives_way_on_large_data(problem, monkeypatch):
    train, test, folds = problem
    methods = [find("batch"), find("oracle")]
    quick = tuning.tune(train, methods, folds, GRID, seed=0)
    monkeypatch.setattr(kernel_shortcut, "MAX_ROWS", 50)
    monkeypatch.setattr(kernel_shortcut, "KernelTables", None)
    for method, plain in tuning.tune(train, methods, folds, GRID, seed=0).items():
        assert (plain.model.predict(test.X) == quick[method].model.predict(test.X)).all()


def test_only_the_oracle_sees_each_views_grade():
    X, views, grades = (
        np.array([[1.0, 2.0], [3.0, np.nan]]),
        [slice(0, 1), slice(1, 2)],
        np.array([[0, 2], [1, -1]]),
    )
    assert find("batch").training_rows(X, views, grades)[1].tolist() == [2, 1]
    alone, truth = find("oracle").training_rows(X, views, grades)
    np.testing.assert_array_equal(alone, [[1, np.nan], [np.nan, 2], [3, np.nan]])
    assert truth.tolist() == [0, 2, 1]


def test_an_unknown_method_is_an_error():
    with pytest.raises(ValueError, match="Did you mean 'batch'"):
        find("bacth")
