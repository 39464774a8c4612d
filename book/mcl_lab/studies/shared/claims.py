"""The table of a paper's claims."""

import pandas as pd

from mcl_lab import page
from mcl_lab.studies.shared.published import CLAIMS
from mcl_lab.studies.shared.verdict import Findings, summary


def show_claims(findings: Findings, caption: str) -> None:
    """Show each claim's verdict in each setting."""
    rows = {}
    for claim, trials in findings.items():
        # The first release's notebooks pass the paper's row of times as if it were a claim.
        statement = CLAIMS.get(claim, "Time elapsed")
        for trial in trials:
            rows[f"{claim}. {statement}", trial.setting] = trial.worded, trial.ours, trial.published
        parts = {
            "claim": statement,
            "verdict": summary(trials),
            "ours": " ".join(f"{trial.setting}: {trial.ours}".strip(": ") for trial in trials),
            "published": "; ".join(dict.fromkeys(trial.published for trial in trials)),
        }
        page.share(**{f"{claim}_{part}": text for part, text in parts.items()})
    frame = pd.DataFrame(rows, ["verdict", "ours", "published"]).T
    page.table(frame, caption, "result claims")
