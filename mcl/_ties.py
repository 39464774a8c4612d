"""Choices that come out alike on every processor.

Small or balanced training sets give exact ties. Without these functions, rounding error
would decide them.
"""

from mcl._base import Array

TOLERANCE = 1e-9  # far above rounding error, and far below a lead that means anything


def first_highest(values: Array) -> Array:
    """Return the position of the highest value along the last axis, the first on a tie.

    Do not use it for one-against-all probabilities. They crowd towards 1, so that a
    tiny lead can be a real one.
    """
    highest = values.max(axis=-1, keepdims=True)
    return (values >= highest - TOLERANCE).argmax(axis=-1)


def lower_median(cdfs: Array) -> Array:
    """Return where the cumulative probabilities of the last axis first reach a half."""
    return (cdfs < 0.5 - TOLERANCE).sum(axis=-1)
