import numpy as np
import pytest

import mcl
from mcl.datasets import (
    Dataset,
    Source,
    construct_views,
    draw_samples,
    make_folds,
    split_classes,
    use_rows_once,
)


def source(population, n_rows=120, n_subjects=30):
    """Its first feature is the row's number."""
    rows = np.arange(n_rows)
    X = np.column_stack([rows, rows % 7]).astype(float)
    return Source(X, rows % 3, (rows % n_subjects).astype(str), 3, population)


def subjects(samples):
    return set(samples.subjects.ravel()) - {""}


@pytest.mark.parametrize("second", ["a", "b"])
@pytest.mark.parametrize("share", [0.1, 0.5])
def test_no_subject_is_on_both_sides(second, share):
    sources = [source("a"), source(second)]
    train, test = draw_samples(sources, "subject_first", share, random_state=0)
    assert (len(train.y), len(test.y)) == (200 * share, 200 - 200 * share)
    assert not subjects(train) & subjects(test)

    folds = make_folds(train, by_subject=True, random_state=0)
    assert len(folds) >= 2
    for fitted, held_out in folds:
        assert not subjects(train.take(fitted)) & subjects(train.take(held_out))

    train, test = draw_samples(sources, "pair_first", share, random_state=0)
    assert subjects(train) & subjects(test)


@pytest.mark.parametrize("sizes", [(36, 36), (36, 488), (960, 488), (3, 5)])
@pytest.mark.parametrize("share", [0.05, 0.1, 0.5, 0.95])
def test_rows_once_uses_each_row_once_and_teaches_each_view(sizes, share):
    sources = [source("a", sizes[0]), source("b", sizes[1])]
    train, test = draw_samples(sources, "rows_once", share, random_state=1)
    for column, size in zip((0, 2), sizes, strict=True):
        used = np.concatenate([train.X[:, column], test.X[:, column]])
        assert sorted(used[~np.isnan(used)]) == list(range(size))
    assert train.has_both.sum() + test.has_both.sum() == round(0.6 * min(sizes))
    assert len(np.unique(train.view_grades >= 0, axis=0)) == 3
    assert len(train.y) == pytest.approx(share * (len(train.y) + len(test.y)), abs=3)


def test_rows_once_pairs_at_random():
    samples = use_rows_once([source("a", 500)] * 2, random_state=0)
    first, second = samples.X[samples.has_both][:, [0, 2]].T
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.15


def test_rows_once_refuses_to_test_on_nothing():
    with pytest.raises(ValueError, match="too few rows"):
        draw_samples([source("a", 2)] * 2, "rows_once", 0.5)


def test_a_changed_label_stays_changed():
    samples = use_rows_once([source("a")] * 2, random_state=0)
    samples.y[3] = 9
    assert samples.y[3] == samples.take([3]).y[0] == 9


def test_views_apart_gives_each_view_its_own_grade():
    samples = use_rows_once([source("a")] * 2, random_state=0).views_apart()
    row_numbers = np.nanmax(samples.X[:, [0, 2]], axis=1)
    assert not samples.has_both.any()
    assert len(samples.y) == 240
    assert samples.y.tolist() == (row_numbers % 3).tolist()


def test_split_classes_has_paper_bs_sizes():
    y = np.repeat(np.arange(7), 200)
    train, test, given = split_classes(y, 15, random_state=0)
    assert len(train) == len(test) == 686
    assert not set(train) & set(test)
    assert np.bincount(given + 1).tolist() == [581] + [15] * 7
    assert (given == y[train])[given >= 0].all()
    with pytest.raises(ValueError, match="only 98 rows for training"):
        split_classes(y, 99)


@pytest.mark.parametrize("n_views", [2, 3])
def test_each_constructed_view_is_another_rows_of_the_same_class(n_views):
    rows = np.arange(30)
    views = [[view] for view in range(n_views)]
    data = Dataset(np.tile(rows, (n_views, 1)).T, rows % 3, views, "rows")
    donors = construct_views(data).X
    assert donors[:, 0].tolist() == rows.tolist()
    assert all(len(set(row)) == n_views for row in donors)
    assert (donors % 3 == data.y[:, None]).all()
    assert (np.sort(donors, axis=0) == data.X).all()


def test_scaled_views_have_a_total_variance_of_one():
    X = np.random.default_rng(0).normal(5, 3, size=(50, 5))
    scaled = mcl.ViewScaler([[0], [1, 2, 3, 4]]).fit_transform(X)
    variances = scaled.var(axis=0)
    assert [variances[0], variances[1:].sum()] == pytest.approx([1, 1])
