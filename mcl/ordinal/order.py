"""What the data say of the grades' order, where the user has not stated it."""

import numpy as np

from mcl._base import Array
from mcl._moments import Moments
from mcl.labels import NO_LABEL
from mcl.ordinal.chunk import Parts
from mcl.ordinal.newton import minimize
from mcl.ordinal.numerics import sum_by
from mcl.ordinal.objective import PenalizedLikelihood
from mcl.ordinal.part_list import PartList

# These are enough to see a large gain, at a small and bounded cost.
MOST_CASES = 1000
MOST_COLUMNS = 20
# "Far better" is a gain in log-likelihood of this many roots of the number of cases.
GAIN_OF_REVERSE = 1
GAIN_OF_ANY_ORDER = 3  # an order that the data picked gains more by chance
FEWEST_CASES = 36  # fewer cases must gain as much as this many
DECIMALS = 9  # so that rounding error breaks no tie


def order_by_features(X: Array, codes: Array) -> Array:
    """The codes, in order along the direction in which their mean rows differ most.

    The features cannot tell which end is best, so the end with the lower code is first.
    """
    means, weighted_means = _grade_means(Moments(X).standardize(X), codes)
    direction = np.linalg.svd(weighted_means, full_matrices=False).Vh[0]
    order = np.argsort((means @ direction).round(DECIMALS), kind="stable")
    return order if order[0] < order[-1] else order[::-1]


def check_order(
    parts: PartList, columns: list[Array], labels: Array, grades: Array
) -> None:
    """Refuse `grades` if a logit on the views' `columns` far prefers another order.

    It tries the reverse, for a falling scale, and the features' own order, for words
    that someone has numbered.
    """
    shuffled = np.random.RandomState(0).permutation(parts.n_cases)
    drawn = np.sort(shuffled[:MOST_CASES])
    seen, codes = np.unique(labels[drawn], return_inverse=True)
    takes_a_maximum = len(parts.cases) != parts.n_cases
    if len(seen) == 1 or not takes_a_maximum:
        return
    views = _small_views(parts, columns, drawn, codes)
    totals = [sum_by(view.cases, len(drawn), view.features.T).T for view in views]

    rising = tuple(range(len(seen)))
    falling = rising[::-1]
    suggested = tuple(order_by_features(np.hstack(totals), codes))
    orders = sorted({rising, falling, suggested, suggested[::-1]})
    losses = {order: _loss_in_order(views, codes, order) for order in orders}
    best = min(orders, key=losses.__getitem__)

    unit = np.sqrt(max(len(drawn), FEWEST_CASES))
    loses_to_reverse = losses[rising] > losses[falling] + GAIN_OF_REVERSE * unit
    loses_to_best = losses[rising] > losses[best] + GAIN_OF_ANY_ORDER * unit
    if loses_to_reverse or loses_to_best:
        better = grades[seen[list(best)]].tolist()
        raise ValueError(
            f"The grades fit far better in the order {better}, from best to worst, "
            "than as numbers that rise. State their true order in classes."
        )


def _loss_in_order(views: list[Parts], codes: Array, order: tuple[int, ...]) -> float:
    """The loss of a rough fit that takes the codes to run in `order`."""
    ranks = np.argsort(order)[codes]
    weights = np.ones(len(codes))
    objective = PenalizedLikelihood(views, ranks, weights, C=1.0, correlated=False)
    return minimize(objective, max_iter=20, tol=1e-2).loss


def _small_views(
    parts: PartList, columns: list[Array], drawn: Array, codes: Array
) -> list[Parts]:
    """Each view's parts in the `drawn` cases, with only its most telling columns."""
    by_case = parts.cases.argsort(kind="stable")
    by_case = by_case[np.isin(parts.cases[by_case], drawn)]
    views = []
    for v in np.unique(parts.views[by_case]):
        own = by_case[parts.views[by_case] == v]
        cases = drawn.searchsorted(parts.cases[own])
        features = parts.X[parts.rows[own, None], columns[v]]
        features = _telling_columns(features, codes[cases])
        views.append(Parts(features, cases, np.full(len(own), NO_LABEL)))
    return views


def _telling_columns(X: Array, codes: Array) -> Array:
    """The scaled columns whose means differ most between the grades."""
    scaled = Moments(X).standardize(X)
    _, weighted_means = _grade_means(scaled, codes)
    strengths = np.square(weighted_means).sum(axis=0).round(DECIMALS)
    strongest_first = np.argsort(-strengths, kind="stable")
    return scaled[:, strongest_first[:MOST_COLUMNS]]


def _grade_means(scaled: Array, codes: Array) -> tuple[Array, Array]:
    """Each grade's mean row, and the same weighted by its precision."""
    counts = np.bincount(codes).clip(1)[:, None]
    means = sum_by(codes, len(counts), scaled.T).T / counts
    return means, means * np.sqrt(counts)
