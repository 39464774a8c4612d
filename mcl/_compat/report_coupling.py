from functools import partialmethod

from mcl._compat.retired import see_tables
from mcl_lab.comparisons import HUNDREDTHS
from mcl_lab.studies.coupling import show


class Report(show.Report):
    __init__ = partialmethod(show.Report.__init__, measure=HUNDREDTHS)  # type: ignore[assignment]
    when_it_pays = what_exact_adds = what_the_learner_adds = ties_and_losses = see_tables
