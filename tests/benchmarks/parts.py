"""The speed of MaxOfPartsLogit, on synthetic parts with 30 features and 3 grades."""

from functools import partial

import numpy as np
from statsmodels.miscmodels.ordinal_model import OrderedModel
from threadpoolctl import threadpool_limits

import mcl
from tests.benchmarks.scale import megabytes, seconds
from tests.parts.part_samples import graded_parts

WIDTH = 30
PARTS_PER_CASE = 2.5


def fitting(n_parts, correlated="auto", effect_scale=0):
    X, y, cases, _ = graded_parts(
        round(n_parts / PARTS_PER_CASE), effect_scale=effect_scale, width=WIDTH
    )
    return partial(mcl.MaxOfPartsLogit(correlated=correlated).fit, X, y, cases)


def side_by_side(*works):
    """The least of three times for each work, taken in turns."""
    rounds = [list(map(seconds, works)) for _ in range(3)]
    return np.min(rounds, axis=0)


def row(work, time, result):
    return {"work": work, "seconds": f"{time:.2f}", "result": result}


def against_statsmodels():
    X, y, cases, _ = graded_parts(10_000, sizes=[1], width=WIDTH)
    ours = partial(mcl.MaxOfPartsLogit(C=np.inf).fit, X, y, cases)

    def theirs(**options):
        return OrderedModel(y, X, distr="logit").fit(
            method="bfgs", disp=False, **options
        )

    bare = partial(theirs, skip_hessian=True)
    their_weights = bare().params[:WIDTH]
    np.testing.assert_allclose(ours().coef_[0], their_weights, atol=1e-3)
    time, *others = side_by_side(ours, theirs, bare)
    yield row("10,000 cases of one part", time, "")
    names = [
        "the same, by statsmodels' OrderedModel",
        "the same, without its standard errors",
    ]
    for name, other in zip(names, others, strict=True):
        yield row(name, other, f"{other / time:.0f} times as long, for equal estimates")


def measure():
    with threadpool_limits(1):
        small, large = fitting(100_000), fitting(1_000_000)
        short, long = side_by_side(small, large)
        yield row("100,000 parts", short, f"{megabytes(small):.0f} MB")
        result = f"{megabytes(large):.0f} MB, and {long / short:.1f} times as long"
        yield row("1,000,000 parts", long, result)
        for parts, scale in (("independent parts", 0), ("parts that move together", 2)):
            told, chosen = side_by_side(
                *(fitting(20_000, flag, scale) for flag in (False, "auto"))
            )
            yield row(
                f"20,000 {parts}",
                chosen,
                f"{chosen / told:.1f} times as long as with correlated=False",
            )
        yield from against_statsmodels()
