"""The verdicts on both papers, under the names that the first release's notebooks call."""

import pandas as pd

from mcl.evaluation.verdict import Findings, Trial
from mcl.experiments.claims_a import paper_a
from mcl.experiments.claims_b import paper_b
from mcl.experiments.published import TABLE1_SECONDS

__all__ = ["paper_a", "paper_a_times", "paper_b"]


def paper_a_times(results: pd.DataFrame) -> Findings:
    """The paper reports its times, and claims nothing of them."""
    ours, theirs = (
        f"batch is {seconds.batch / seconds.two_classifiers:.0f} times slower"
        for seconds in (results.groupby("method").seconds.mean(), TABLE1_SECONDS)
    )
    return {"A6": [Trial("", "no claim", ours, theirs)]}
