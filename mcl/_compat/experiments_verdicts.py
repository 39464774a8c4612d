import pandas as pd

from mcl_lab.studies.shared.published import TABLE1_SECONDS
from mcl_lab.studies.shared.verdict import Findings, Trial


def paper_a_times(results: pd.DataFrame) -> Findings:
    """The paper reports its times, and claims nothing of them."""
    ours, theirs = (
        f"batch is {seconds.batch / seconds.two_classifiers:.0f} times slower"
        for seconds in (results.groupby("method").seconds.mean(), TABLE1_SECONDS)
    )
    return {"A6": [Trial("", "no claim", ours, theirs)]}
