"""Choices that come out alike on every processor.

Small or balanced training sets give exact ties, which rounding error would otherwise decide.
"""

from mcl._base import Array

TOLERANCE = 1e-9  # far above rounding error, and far below a lead that means anything


def first_highest(values: Array) -> Array:
    """The position of the highest value along the last axis, and of the first one on a tie.

    Not for one-against-all probabilities: they saturate, so that a tiny lead can be a real one.
    """
    return (values >= values.max(axis=-1, keepdims=True) - TOLERANCE).argmax(axis=-1)


def lower_median(cdfs: Array) -> Array:
    """The first position along the last axis where a cumulative probability reaches a half."""
    return (cdfs < 0.5 - TOLERANCE).sum(axis=-1)
