"""The first release's notebooks import this name from here."""

from mcl.evaluation.intervals import estimate

__all__ = ["estimate"]
