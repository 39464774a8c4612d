"""The first release's notebooks import these names from here."""

from mcl.evaluation.methods import PAPER_METHODS
from mcl.evaluation.methods import TABLE1_METHODS as METHODS

__all__ = ["METHODS", "PAPER_METHODS"]
