"""The speed of MaxOfPartsBoosting, on synthetic parts with 20 features and 3 grades."""

from functools import partial

from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

import mcl
from tests.benchmarks.parts import PARTS_PER_CASE, row, side_by_side
from tests.benchmarks.scale import megabytes
from tests.parts.part_samples import graded_parts


def draw(n_parts, seed=0):
    n_cases = round(n_parts / PARTS_PER_CASE)
    return graded_parts(n_cases, effect_scale=1, seed=seed, width=20)


def fitting(n_parts, dependence="auto"):
    X, y, cases, _ = draw(n_parts)
    return partial(mcl.MaxOfPartsBoosting(dependence=dependence).fit, X, y, cases)


def part_error(model):
    X, _, _, grades = draw(50_000, seed=9)
    return abs(model.predict(X) - grades).mean()


@threadpool_limits.wrap(1)
def measure():
    small = fitting(10_000)
    large = fitting(100_000)
    X, y, _, _ = draw(100_000)
    theirs = partial(HistGradientBoostingClassifier(random_state=0).fit, X, y)
    works = small, fitting(10_000, dependence=0), large, theirs
    short, told, long, other = side_by_side(*works)

    small_result = (
        f"{megabytes(small):.0f} MB, "
        f"and {short / told:.1f} times as long as with dependence=0"
    )
    large_result = (
        f"{megabytes(large):.0f} MB, and {long / short:.1f} times as long; "
        f"new parts are missed by {part_error(large()):.3f} of a grade"
    )
    return [
        row("10,000 parts", short, small_result),
        row("100,000 parts", long, large_result),
        row(
            "the same rows, by HistGradientBoostingClassifier",
            other,
            f"ours takes {long / other:.1f} times as long",
        ),
    ]
