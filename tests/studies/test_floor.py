from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from mcl.datasets import Source, load_esl
from mcl.datasets.floor import least_error


def source(seed, n_grades):
    rng = np.random.default_rng(seed)
    X = rng.integers(2, size=(14, 2)).astype(float)
    return Source(
        X, rng.integers(n_grades, size=14), np.arange(14), n_grades, str(seed)
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("single_share", [0, 0.4, 1])
def test_floor_is_the_best_of_every_answer_to_every_sample(seed, single_share):
    first, second = source(seed, 5), source(seed + 10, 3)
    rows = [list(zip(map(tuple, s.X), s.grades, strict=True)) for s in (first, second)]
    chances = defaultdict(
        lambda: np.zeros(5)
    )  # of each label, by what the predictor sees
    for (x, grade_x), (z, grade_z) in product(*rows):
        chances[x, z][max(grade_x, grade_z)] += (1 - single_share) / 14**2
        chances[x, None][grade_x] += single_share / 2 / 14**2
        chances[None, z][grade_z] += single_share / 2 / 14**2
    by_sample = np.array(list(chances.values()))
    misses = np.abs(np.arange(5)[:, None] - np.arange(5))  # label by answer

    floor = least_error([first, second], single_share)
    assert floor.absolute_error == pytest.approx((by_sample @ misses).min(axis=1).sum())
    assert floor.share_wrong == pytest.approx(
        (by_sample @ (misses > 0)).min(axis=1).sum()
    )
    assert floor.constant_error == pytest.approx((by_sample.sum(axis=0) @ misses).min())


def test_spread_by_hand():
    twins = Source(np.zeros((4, 1)), np.array([0, 0, 0, 2]), np.arange(4), 3, "twins")
    floor = least_error([twins, twins], single_share=1)  # misses by 0, 0, 0 and 2
    assert (floor.absolute_error, floor.spread) == pytest.approx(
        (0.5, np.std([0, 0, 0, 2]))
    )


def test_no_memoriser_of_esl_beats_the_floor():
    esl = load_esl()
    twins = (esl.X[:, None] == esl.X).all(axis=2)
    errors = [
        abs(np.median(esl.grades[same]) - esl.grades[i]) for i, same in enumerate(twins)
    ]
    assert least_error([esl, esl], 1).absolute_error == pytest.approx(np.mean(errors))
