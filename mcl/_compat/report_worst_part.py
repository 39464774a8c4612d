import pandas as pd

from mcl._compat import retired
from mcl.datasets.graded_parts import GradedParts
from mcl_lab.intervals import estimate
from mcl_lab.studies.shared import part_show
from mcl_lab.studies.shared.part_methods import Entry

OURS = part_show.LOGIT
parts_from_labels = whole_cases = failure = cure = retired.see_tables


class Scoreboard(part_show.Scoreboard):
    def table(self, level: str, reference: Entry = OURS) -> tuple[pd.DataFrame, str]:
        columns = {f"{level}_mae": "MAE", f"{level}_log_loss": "log loss", f"{level}_bias": "bias"}
        if level == "part":
            columns["worst_named"] = "worst part named"
        rows = {}
        for entry in self.entries:
            if (*entry, f"{level}_mae") in self.values and entry[1] in (
                0,
                reference[1],
                self.oracle[1],
            ):
                rows[part_show.title(entry)] = [
                    self._cell(entry, reference, key) for key in columns
                ]
        caption = f"The {level}s. A * marks a clear difference from “{part_show.title(reference)}”."
        return pd.DataFrame.from_dict(rows, "index", columns=list(columns.values())), caption

    def _cell(self, entry: Entry, reference: Entry, measure: str) -> str:
        gaps = self.values.get((*entry, measure), float("nan")) - self.values[*reference, measure]
        mark = estimate(gaps, overlap=self.overlap).word(" *", " *", "")
        return f"{self.estimate(entry, measure):.3f}{mark}"


def describe(data: GradedParts, cases: str, parts: str) -> str:
    return " ".join(retired.as_lines(part_show.counts({cases: data}).T))


def headlines(*arguments: object) -> dict[str, str]:
    return dict.fromkeys(["parts_crashes", "parts_bridges"], retired.SEE_TABLES)
