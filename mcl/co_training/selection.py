"""Which unlabelled rows a round of co-training labels (paper B, section II)."""

import numpy as np

from mcl._base import Array

SELECTIONS = ("most_confident", "per_view", "agreement")


def select_rows(probabilities: Array, selection: str, threshold: float) -> Array:
    """Pick (row, class, view) triples from probabilities of shape (n_views, n_rows, n_classes).

    Proposals are served from the most confident down, the earlier row first on a tie, and no
    row is taken twice. An absent view holds NaN and proposes nothing.
    """
    n_views, _, n_classes = probabilities.shape
    votes = probabilities.argmax(axis=2)
    ordered = np.sort(probabilities, axis=2)
    # The other classes' sum still tells rows apart where the top probability rounds to 1.
    doubt = ordered[:, :, :-1].sum(axis=2)
    eligible = ordered[:, :, -1] > threshold
    # Views that are equally sure of different classes cancel, whatever their order.
    eligible &= ~((doubt[:, None] == doubt) & (votes[:, None] != votes)).any(axis=1)
    if selection == "agreement":
        eligible &= (votes == votes[0]).all(axis=0) & ~np.isnan(ordered[:, :, -1]).any(
            axis=0
        )
    views, rows = np.nonzero(eligible)
    proposals = np.column_stack([rows, votes[views, rows], views])

    places = n_classes * (n_views if selection == "per_view" else 1)
    chosen: dict[tuple[int, int], tuple[int, int, int]] = {}
    taken = set()
    for row, vote, view in proposals[np.lexsort((rows, doubt[views, rows]))].tolist():
        place = (vote, view if selection == "per_view" else 0)
        if place not in chosen and row not in taken:
            chosen[place] = (row, vote, view)
            taken.add(row)
            if len(chosen) == places:
                break
    return np.array(list(chosen.values()), dtype=int).reshape(-1, 3)
