"""The speed of MaxOfPartsBoosting, on synthetic parts with 20 features and 3 grades."""

from functools import partial

from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

import mcl
from tests.benchmarks.parts import PARTS_PER_CASE, row, side_by_side
from tests.benchmarks.scale import megabytes
from tests.parts.part_samples import graded_parts


def fitting(n_parts, dependence="auto"):
    """Our fit, and that of scikit-learn's boosting on the same rows with copied labels."""
    X, y, cases, _ = graded_parts(
        round(n_parts / PARTS_PER_CASE), effect_scale=1, width=20
    )
    ours = partial(mcl.MaxOfPartsBoosting(dependence=dependence).fit, X, y, cases)
    return ours, partial(HistGradientBoostingClassifier(random_state=0).fit, X, y)


def measure():
    with threadpool_limits(1):
        small, _ = fitting(10_000)
        large, theirs = fitting(100_000)
        short, told, long, other = side_by_side(
            small, fitting(10_000, 0)[0], large, theirs
        )
        result = f"{megabytes(small):.0f} MB, and {short / told:.1f} times as long as with dependence=0"
        yield row("10,000 parts", short, result)
        result = f"{megabytes(large):.0f} MB, and {long / short:.1f} times as long"
        yield row("100,000 parts", long, result)
        result = f"ours takes {long / other:.1f} times as long"
        yield row("the same rows, by HistGradientBoostingClassifier", other, result)
