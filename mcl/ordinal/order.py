"""What the data say of the grades' order, where the user has not stated it."""

import numpy as np

from mcl._base import Array, Moments
from mcl.labels import NO_LABEL
from mcl.ordinal.newton import minimize
from mcl.ordinal.objective import Parts, PenalizedLikelihood, sum_by
from mcl.ordinal.part_list import PartList

MOST_CASES, MOST_COLUMNS = (
    1000,
    20,
)  # enough to see a large gain, at a small and bounded cost
# "Far better" is this many roots of the number of cases, in log-likelihood.
REVERSED, SHUFFLED = 1, 3  # an order that the data picked gains more by chance
FEWEST_CASES = 36  # fewer must gain as much as this many


def _grade_means(scaled: Array, codes: Array) -> tuple[Array, Array]:
    """Each grade's mean row, and the same weighted by its precision."""
    counts = np.bincount(codes).clip(1)[:, None]
    means = sum_by(codes, len(counts), scaled.T).T / counts
    return means, means * np.sqrt(counts)


def order_by_features(X: Array, codes: Array) -> Array:
    """The codes, along the direction in which their mean rows differ most, from either end."""
    means, weighted = _grade_means(Moments(X).standardize(X), codes)
    direction = np.linalg.svd(weighted, full_matrices=False).Vh[0]
    order = np.argsort((means @ direction).round(9), kind="stable")
    return order if order[0] < order[-1] else order[::-1]


def _telling_columns(X: Array, codes: Array) -> Array:
    scaled = Moments(X).standardize(X)
    strengths = np.square(_grade_means(scaled, codes)[1]).sum(axis=0)
    return scaled[:, np.argsort(-strengths.round(9), kind="stable")[:MOST_COLUMNS]]


def check_order(
    parts: PartList, columns: list[Array], labels: Array, grades: Array
) -> None:
    """Refuse `grades` if a logit of each view's `columns` fits far better in another order.

    The rivals are the reverse, for a falling scale, and the features' order, for numbered words.
    """
    drawn = np.sort(np.random.RandomState(0).permutation(parts.n_cases)[:MOST_CASES])
    seen, codes = np.unique(labels[drawn], return_inverse=True)
    if (
        len(seen) == 1 or len(parts.cases) == parts.n_cases
    ):  # no case has a maximum to take
        return
    by_case = parts.cases.argsort(kind="stable")
    by_case = by_case[np.isin(parts.cases[by_case], drawn)]
    views, totals = [], []
    for v in np.unique(parts.views[by_case]):
        own = by_case[parts.views[by_case] == v]
        cases = drawn.searchsorted(parts.cases[own])
        features = _telling_columns(
            parts.X[parts.rows[own, None], columns[v]], codes[cases]
        )
        views.append(Parts(features, cases, np.full(len(own), NO_LABEL)))
        totals.append(sum_by(cases, len(drawn), features.T).T)

    def loss(order: tuple[int, ...]) -> float:
        ranks = np.argsort(order)[codes]
        objective = PenalizedLikelihood(
            views, ranks, np.ones(len(drawn)), 1.0, correlated=False
        )
        return minimize(objective, max_iter=20, tol=1e-2).loss

    rising, suggested = (
        tuple(range(len(seen))),
        tuple(order_by_features(np.hstack(totals), codes)),
    )
    losses = {
        order: loss(order)
        for order in {rising, rising[::-1], suggested, suggested[::-1]}
    }
    best = min(sorted(losses), key=losses.__getitem__)
    unit = np.sqrt(max(len(drawn), FEWEST_CASES))
    if losses[rising] > min(
        losses[rising[::-1]] + REVERSED * unit, losses[best] + SHUFFLED * unit
    ):
        raise ValueError(
            f"The grades fit far better in the order {grades[seen[list(best)]].tolist()}, from "
            "best to worst, than as numbers that rise. State their true order in classes."
        )
