"""Which unlabelled rows a round labels (paper B, sections II and III.C)."""

import numpy as np

from mcl._base import Array

SELECTIONS = ("most_confident", "per_view", "agreement")


def select_rows(probabilities: Array, selection: str, threshold: float) -> Array:
    """Return a (row, class, view) for each row that a round labels.

    `probabilities` has shape (n_views, n_rows, n_classes). Each class has one place to
    fill, or under "per_view" one for each view. The surest proposals fill the places,
    and no row is taken twice.
    """
    n_views, _, n_classes = probabilities.shape
    is_per_view = selection == "per_view"
    n_places = n_classes * n_views if is_per_view else n_classes

    chosen: dict[tuple[int, int], tuple[int, int, int]] = {}
    taken_rows = set()
    for row, vote, view in _proposals(probabilities, selection, threshold):
        place = (vote, view if is_per_view else 0)
        if place in chosen or row in taken_rows:
            continue
        chosen[place] = (row, vote, view)
        taken_rows.add(row)
        if len(chosen) == n_places:
            break
    triples = list(chosen.values())
    return np.array(triples, dtype=int).reshape(-1, 3)


def _proposals(
    probabilities: Array, selection: str, threshold: float
) -> list[list[int]]:
    """Return each [row, class, view] that passes the threshold, the surest first.

    On a tie the earlier row comes first. An absent view proposes nothing.
    """
    # These arrays have shape (n_views, n_rows).
    votes = probabilities.argmax(axis=2)
    ascending = np.sort(probabilities, axis=2)
    highest = ascending[:, :, -1]
    # Unlike 1 - highest, the sum still tells rows apart where the highest rounds to 1.
    doubt = ascending[:, :, :-1].sum(axis=2)

    eligible = (highest > threshold) & ~_in_deadlock(votes, doubt)
    if selection == "agreement":
        is_unanimous = (votes == votes[0]).all(axis=0)
        lacks_a_view = np.isnan(highest).any(axis=0)
        eligible &= is_unanimous & ~lacks_a_view

    views, rows = np.nonzero(eligible)
    proposals = np.column_stack([rows, votes[views, rows], views])
    order = np.lexsort((rows, doubt[views, rows]))
    return proposals[order].tolist()


def _in_deadlock(votes: Array, doubt: Array) -> Array:
    """Mark the votes that another view contradicts, and is exactly as sure of.

    Both are dropped, so that the order of the views does not decide the label.
    """
    equally_sure = doubt[:, None] == doubt
    differ = votes[:, None] != votes
    return (equally_sure & differ).any(axis=1)
