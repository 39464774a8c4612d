"""The tables and figures on mammograms."""

from collections.abc import Callable
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from mcl.datasets.graded_parts import GradedParts, load_patients
from mcl_lab.comparisons import ERROR, Comparison, compare
from mcl_lab.studies.mammography.run import (
    LOGITS,
    Settings,
    real_patients,
    run,
    run_on_every_finding,
)
from mcl_lab.studies.shared import plots, repeats
from mcl_lab.studies.shared.methods import TABLE1_METHODS
from mcl_lab.studies.shared.part_scores import TREES
from mcl_lab.studies.shared.part_show import (
    LOGIT,
    POOLED,
    Scoreboard,
    calibration_figure,
    counts,
    dependence_figure,
)
from mcl_lab.studies.shared.style import NAMES
from mcl_lab.study import Contents

ERRORS = {"mae_all": "overall", "mae_mass": "mass", "mae_calc": "calcification"}
NAMED = {"attribution": "worse finding named", "attribution_given_label": "given the label"}
# Each coupled method, and the two classifiers of its own learner.
COUPLED = {
    "batch": ("SVM", "batch", "two_classifiers"),
    "logit_batch": ("logit", "batch", "logit_two_classifiers"),
    "logit_exact": ("logit", "likelihood", "logit_two_classifiers"),
}


def select(results: pd.DataFrame, single_share: float | None = None) -> pd.DataFrame:
    """The rows on real patients, or on constructed pairs with this share of single views."""
    if single_share is None:
        return results[results.samples == "real"]
    return results[results.single_share == single_share]


def sizes(findings: GradedParts) -> pd.DataFrame:
    table = counts({"mammograms": findings})
    table.loc["cases with both kinds of finding"] = str(real_patients().has_both.sum())
    is_alone = findings.sizes[findings.cases] == 1
    for name, rows in {"lone findings": is_alone, "other findings": ~is_alone}.items():
        table.loc[f"{name} at BI-RADS 4 or 5"] = f"{(findings.grades[rows] >= 2).mean():.0%}"
    return table


def means(results: pd.DataFrame) -> pd.DataFrame:
    cells = results.pivot_table("value", "method", "measure", sort=False).round(9)
    errors = cells[list(ERRORS)].map("{:.3f}".format, na_action="ignore")
    named = cells.reindex(columns=list(NAMED)).map("{:.0%}".format, na_action="ignore")
    return errors.join(named).rename(index=NAMES, columns=ERRORS | NAMED)


def coupling(results: pd.DataFrame, overlap: float, setting: str = "") -> list[Comparison]:
    """What coupling adds within one learner."""
    errors = results[results.measure == "mae_all"].pivot_table("value", "repeat", "method")
    return [
        compare(
            errors[method].rename(f"{learner}: {name}"),
            errors[baseline].rename("two classifiers"),
            ERROR,
            setting,
            overlap=overlap,
        )
        for method, (learner, name, baseline) in COUPLED.items()
    ]


def share_figure(constructed: pd.DataFrame, overlap: float) -> Figure:
    fig, ax = plt.subplots(figsize=(5.2, 4))
    rows = constructed[(constructed.measure == "mae_all") & constructed.method.isin(TABLE1_METHODS)]
    rows = rows.assign(two_view=1 - rows.single_share)
    ends = plots.curves(ax, rows, "two_view", "value", "method", overlap=overlap)
    shares = sorted(set(rows.single_share))
    ax.set_xticks([1 - share for share in shares], [f"{share:.0%}" for share in shares])
    ax.set(
        title="Constructed pairs of real findings",
        xlabel="training samples with a single view",
        ylabel="error in grades",
    )
    ax.yaxis.set_major_formatter(lambda hundredths, _: f"{hundredths / 100:g}")
    plots.name_ends(ax, ends)
    return fig


def contents(settings: Settings) -> Contents:
    findings = load_patients()
    results = run(settings)
    logits = run(settings, LOGITS)
    scores = run_on_every_finding(findings, settings, with_trees=True)
    found = Scoreboard(scores, "patients", findings)
    overlap = repeats.overlap("subject_first", settings.train_share)
    both = pd.concat([results, logits])
    fewest = min(settings.single_shares)
    constructed = f"Constructed pairs, of which {fewest:.0%} have one view."

    items: dict[str, Callable[[], object]] = {
        "data": partial(sizes, findings),
        "dependence": partial(dependence_figure, found),
        "curve": found.curve,
        "scores": found.means,
        "calibration": partial(calibration_figure, found, [TREES, LOGIT, POOLED], "Patients"),
        "real": partial(means, select(results)),
        "constructed": lambda: (means(select(results, fewest)), constructed),
        # An overlap of NaN leaves out the bands, of which eight would hide the curves.
        "single-view-share": partial(share_figure, results[results.samples != "real"], np.nan),
    }
    rivals = [TREES, ("trees_copied", 0), ("trees_mean", 0), LOGIT, found.oracle]
    comparisons = {
        "findings": [
            *found.against(("trees_0", 0), rivals),
            *found.against(TREES, []),
            *found.against(("trees_told_case", 0), []),
        ],
        "coupling": [
            *coupling(select(both), overlap, "real patients"),
            *coupling(select(both, fewest), overlap, f"constructed, {fewest:.0%} with one view"),
        ],
    }
    tables = scores._asdict() | {"results": results, "logits": logits, "findings": scores.results}
    return Contents(tables, items, comparisons)
