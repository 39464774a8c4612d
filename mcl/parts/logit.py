"""Max-coupled learning by maximum likelihood, for cases with any number of parts."""

from dataclasses import dataclass

from mcl.parts.logit_mixin import LogitMixin
from mcl.parts.row_per_part import RowPerPartClassifier


@dataclass(eq=False, repr=False, kw_only=True)
class MaxOfPartsLogit(LogitMixin, RowPerPartClassifier):
    r"""One ordinal regression for all the parts of a case, graded as its worst part.

    A row is a part, such as a finding, and `cases` says whose. A part has
    :math:`F(k \mid x) = \sigma(\theta_k - w^\top x)`, and a case has
    :math:`P(y \le k) = \prod F(k \mid x)` over its rows, in any order. This carries the
    problem of paper A, section 3, from two views to any number of parts. Cases of one
    part reduce it to ordinal regression. With two grades, it is noisy-OR
    multiple-instance regression, as in group testing.

    If the cases are of much the same size, it grades their parts only after a fit with
    some `part_grades`, or with `correlated=False`. For searches and cross-validation,
    wrap it in :class:`CaseClassifier`.

    Parameters
    ----------
    views : list of slices, index lists or lists of column names, default=None
        The columns of each kind of part, such as masses and calcifications. A row fills
        those of one kind and has NaN in the others. Each kind has its own weights and
        thresholds. None is one model for all parts.
    classes, shared, empty, decision, C, correlated, intervals, max_iter, tol
        As in :class:`MaxCoupledLogit`. The effect of `correlated` is one per case. With
        `empty="lowest"`, a case without parts is one row with NaN in all but the shared
        columns.

    Attributes
    ----------
    classes_, grades_, effect_scale_, log_likelihood_, n_iter_, can_grade_parts_
        As in :class:`MaxCoupledLogit`.
    coef_, thresholds_
        As in :class:`MaxCoupledLogit`, with one entry for each kind of part.

    Examples
    --------
    >>> sizes = [[1], [9], [2], [8], [1], [2]]
    >>> patients = ["a", "a", "b", "c", "d", "d"]
    >>> labels = [2, 2, 1, 2, 1, 1]
    >>> model = mcl.MaxOfPartsLogit(C=100).fit(sizes, labels, cases=patients)
    >>> model.predict([[1], [9]], cases=["e", "e"]).tolist()  # the patient's grade
    [2, 2]
    >>> model.predict([[1], [9]]).tolist()  # each finding's own
    [1, 2]
    >>> model.predict_cause([[1], [9]], [2, 2], cases=["e", "e"]).round(1).tolist()
    [0.0, 1.0]
    """

    C: float = 1.0
    correlated: bool | str = "auto"
    intervals: bool = True
    max_iter: int = 200
    tol: float = 1e-10
