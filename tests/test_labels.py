"""Labels mean the same in any container and as any type of scalar."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from mcl.labels import NO_LABEL, deal_into_folds, encode_grades, encode_partial_labels

SCALARS = [int, np.int64, np.uint8, float, np.float32, str, np.str_]
CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "objects": lambda values: np.array(values, dtype=object),
    "series": lambda values: pd.Series(values, range(len(values), 0, -1)),
    "nullable": lambda values: pd.Series(values).convert_dtypes(),
    "categorical": pd.Categorical,
}
MISSING = [np.nan, np.float32("nan"), pd.NA, None]
containers = pytest.mark.parametrize("container", CONTAINERS.values(), ids=CONTAINERS)


def random_codes(seed):
    return np.random.default_rng(seed).permutation(np.arange(12) % 4 - 1)


def labels(codes, scalar, gap=None):
    return [gap if code == NO_LABEL else scalar([2, 5, 7][code]) for code in codes]


@containers
def test_any_missing_value_marks_an_unlabelled_row(container):
    for seed, (scalar, gap, marker) in enumerate(
        product(SCALARS, MISSING, MISSING[:3])
    ):
        expected = random_codes(seed)
        classes, codes = encode_partial_labels(
            container(labels(expected, scalar, gap)), marker, 12
        )
        assert classes.tolist() == labels(range(3), scalar), (scalar, gap, marker)
        assert (codes == expected).all(), (scalar, gap, marker)


@containers
def test_a_marker_of_the_labels_own_type(container):
    for seed, scalar in enumerate(SCALARS):
        expected, marker = random_codes(seed), scalar(9)
        y = container(labels(expected, scalar, marker))
        assert (encode_partial_labels(y, marker, 12)[1] == expected).all(), scalar


@containers
def test_grades_follow_their_stated_order(container):
    for seed, scalar in enumerate(SCALARS):
        codes = random_codes(seed).clip(0)
        y, falling = (
            container(labels(codes, scalar)),
            container(labels([2, 1, 0], scalar)),
        )
        assert (encode_grades(y, falling, 12)[1] == 2 - codes).all(), scalar


@containers
@pytest.mark.parametrize("scalar", [int, str])
def test_a_missing_label_is_never_a_class(container, scalar):
    for gap, marker in product(MISSING, [None, scalar(9)]):
        y = container(labels(random_codes(0), scalar, gap))
        with pytest.raises(ValueError, match=r"y has missing values|y contains NaN"):
            encode_partial_labels(y, marker, 12)


@pytest.mark.parametrize(
    ("scalar", "marker"), [(int, -1), (int, np.nan), (str, "?"), (str, None)]
)
def test_a_masked_label_is_missing(scalar, marker):
    expected = random_codes(0)
    y = np.ma.MaskedArray(labels(expected, scalar, scalar(2)), expected == NO_LABEL)
    assert (encode_partial_labels(y, marker, 12)[1] == expected).all()
    with pytest.raises(ValueError, match="y has missing values"):
        encode_grades(y, None, 12)


@containers
@pytest.mark.parametrize(
    ("scalar", "mark", "stated"),
    [
        (int, -1, None),
        (float, -1.0, np.nan),
        (str, "", None),
        (str, " ", "?"),
        (str, "nan", np.nan),
        (str, "-1", -1),
        (str, "99", 99),
        (str, "0.0", 0),
    ],
)
def test_a_mark_is_never_a_class(container, scalar, mark, stated):
    with pytest.raises(ValueError, match="unlabeled="):
        encode_partial_labels(
            container(labels(random_codes(0), scalar, mark)), stated, 12
        )


def test_beside_another_mark_minus_one_is_a_class_and_a_blank_is_not():
    assert encode_partial_labels([-1, 0, 1, 9], 9, 4)[0].tolist() == [-1, 0, 1]
    for y, stated in [(["a", "", "?"], "?"), (["a", "b", -1], None)]:
        with pytest.raises(ValueError, match="unlabeled"):
            encode_partial_labels(y, stated, 3)


def test_each_class_is_spread_over_the_folds():
    assert deal_into_folds(np.array([4, 1, 4, 1, 4]), 2).tolist() == [0, 1, 1, 0, 0]
