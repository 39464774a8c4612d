# ---
# jupyter:
#   findings_for: sha256-c958781afb7dc099
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
#   run_time: 10 seconds
# ---

# %% [markdown]
# # Do paper A's claims hold?
#
# Paper A claims that its *batch* method learns best from labels that are the higher of
# two unseen grades. This page reads one finished run of the notebook `table1`, sets it
# beside the published figures, and gives each of the paper's claims a verdict.

# %% [markdown] tags=["findings"]
# **Batch does learn from the two-view samples, but far less than the paper reports.**
# Under the sampling that the paper's table implies, batch misses by 22.8 hundredths of
# a grade, and two classifiers, which leaves those samples out, by 26.1. The paper has
# 5.2% against 26.3%. Batch is not clearly better than self-training, and on new
# subjects it is not clearly better than two classifiers either.
#
# We cannot match the published errors of the paper's three best methods. On one pair of
# data sets they lie below what any predictor can expect, if we read the paper's unit
# rightly.

# %% [markdown]
# ## The run

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import mcl_lab as lab
from mcl.datasets import load_esl
from mcl.datasets.floor import least_error
from mcl_lab import page
from mcl_lab.intervals import estimate
from mcl_lab.studies import claims_a, plots, published, sampling_a, verdict
from mcl_lab.studies.paper_a import overlap
from mcl_lab.studies.score_tables import rounded, row_of_cells
from mcl_lab.studies.style import PROTOCOLS, name_of

# %% tags=["parameters"]
run = ""  # the folder of a finished run of table1; empty is the book's
output_dir = ""  # folder for the results; empty writes nothing

# %% [markdown]
# An error is the *mean absolute error* (MAE), which is the mean distance from the true
# grade. We use the run's training share that is nearest to the paper's half.

# %%
study = lab.start("table1_claims", globals())
finished = study.read_run("table1", run)
results = finished.table("results").merge(finished.table("scales"))
results["pair"] = results.pair.str.lower()

pairs = results.pair.unique().tolist()
protocols = results.protocol.unique().tolist()
methods = results.method.unique().tolist()
shares = results.train_share.unique()
share = shares[np.argmin(np.abs(shares - published.TABLE1_TRAIN_SHARE))]
at_share = results[results.train_share == share]


def errors(protocol, pairs, value="mae"):
    """Errors in hundredths, by repeat and method, averaged over `pairs`."""
    is_wanted = (at_share.protocol == protocol) & at_share.pair.isin(pairs)
    rows = at_share[is_wanted & (at_share.subset == "all")]
    return 100 * rows.pivot_table(value, "repeat", "method")[methods]


def in_the_paper(pairs):
    """The published means of this run's methods. It is empty if the paper has none."""
    means = published.table1_means(pairs)
    if means is None or share != published.TABLE1_TRAIN_SHARE:
        return pd.Series(dtype=float)
    return means[means.index.isin(methods)]


# %% [markdown]
# ## The verdicts
#
# We try each claim under each protocol, on errors averaged over the pairs of data sets.
# A claim holds if every comparison that it implies is *clear*, which means that its 95%
# interval leaves out zero. It fails if one of them is clearly the other way round.

# %% tags=["headline", "hide-input"]
findings = claims_a.judge_claims(results)
by_cell = at_share.groupby(["pair", "protocol", "method", "subset"], sort=False)
study.save(results=verdict.as_records(findings), errors=by_cell[["mae"]].mean())
verdict.show_verdicts(study, findings, "Paper A's claims, and our verdict on each.")

# %% tags=["hide-input"]
caption = (
    "The verdicts by protocol. Ours is the comparison that fits the claim least, in "
    "MAE × 100, with the interval that decided."
)
study.show("details", caption, verdict.details(findings), data="results", folded=True)

# %% [markdown] tags=["book-only"]
# [The rule for verdicts](../book/decisions.md#verdicts) and
# [the intervals](../book/decisions.md#intervals) are set out with our other decisions.

# %% [markdown]
# ## Our errors beside the published ones
#
# Figure 1 shows each method's error. The hollow dots are the paper's, and the grey band
# is a floor that we explain below.

# %% tags=["hide-input"]
esl = load_esl()


def floor_of(protocol, single_share):
    """The least error that can be expected on ESL paired with ESL."""
    two_views = sampling_a.two_view_share("esl-esl", protocol, single_share)
    return least_error([esl, esl], 1 - two_views)


def draw_panel(ax, protocol, pairs):
    plots.dots(ax, errors(protocol, pairs), overlap=overlap(protocol, share))
    paper = in_the_paper(pairs)
    if len(paper):
        heights = [methods.index(method) for method in paper.index]
        ax.plot(paper, heights, "o", mfc="none", color="black", label="published, in %")
    if pairs == ["esl-esl"]:
        floor = floor_of(protocol, finished.parameters["single_share"])
        label = "less than any predictor can expect"
        ax.axvspan(0, 100 * floor.absolute_error, color="0.8", lw=0, label=label)
    title = pairs[0] if len(pairs) == 1 else f"mean of {len(pairs)} pairs"
    ax.set_title(f"{PROTOCOLS[protocol]},\n{title}")


# %% tags=["hide-input"]
groups = [pairs]
if "esl-esl" in pairs and len(pairs) > 1:
    groups.append(["esl-esl"])

fig = plt.figure(figsize=(7, 1 + len(groups) * (0.7 + 0.24 * len(methods))))
axes = fig.subplots(
    len(groups), len(protocols), sharex=True, sharey=True, squeeze=False
)
for row, group in zip(axes, groups, strict=True):
    for ax, protocol in zip(row, protocols, strict=True):
        draw_panel(ax, protocol, group)
ax.set_xlim(left=0)
fig.supxlabel("MAE × 100", size=10)
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
caption = (
    f"Each method's mean error and its 95% interval, after training on {share:.0%}."
)
study.show("methods", caption, fig, data="errors")

# %% [markdown]
# Table 3 has every cell. The paper's rows stand as they are printed. Where we
# infer that a row's label was swapped with another's, that other row stands there too.

# %% tags=["hide-input"]
cells = {}
for pair in pairs:
    if len(in_the_paper([pair])):
        printed = published.TABLE1.stack().rename_axis(["pair", "method", "subset"])
        cells[pair, "published, as printed"] = row_of_cells(printed[pair])
        if pair in published.SWAPPED:
            other = published.SWAPPED[pair]
            cells[pair, f"published, printed as {other}"] = row_of_cells(printed[other])
    for protocol in protocols:
        rows = at_share[(at_share.pair == pair) & (at_share.protocol == protocol)]
        ours = 100 * rows.set_index(["method", "subset"]).mae
        cells[pair, f"ours, {protocol}"] = row_of_cells(ours)

compared = [name for name in published.PAPER_METHODS if name in methods] or methods
table = pd.DataFrame(cells).T[compared].rename(columns=name_of)
caption = (
    "The published % beside our MAE × 100. A cell reads: whole test set "
    "(single view/two views)."
)
study.show("cells", caption, table, data="errors")

# %% [markdown]
# ## How the paper drew its samples
#
# The paper gives a "single view percentage" of 40%, and does not say of what. But its
# table tells more. A cell's error on the whole test set is a weighted mean of its two
# parts, so each row implies what share of the samples had two views. We set that beside
# three readings:
#
# 1. 60% of all the samples have two views, as under `pair_first` and `subject_first`.
# 2. Each row is used once, and 60% of the smaller data set is paired, as under
#    `rows_once`.
# 3. The same, but the labels of the rows esl-bcct and esl-pasture are swapped in print.
#
# We first ran the experiment under the first reading, and came to the other two only
# after that result. The swap is only our inference.

# %% tags=["hide-input"]
readings = sampling_a.readings()
study.save(sampling=readings)

table = {}
for row in readings.itertuples():
    implied = f"{100 * row.least_implied:.0f} to {100 * row.most_implied:.0f}"
    shown = table.setdefault(row.row, {"the printed row implies": implied})
    shown[row.reading] = f"{100 * row.share:.1f} ({row.cells_fit} of 5)"

totals = readings.groupby("reading").cells_fit.sum()
table["cells that fit"] = totals.map(
    f"{{}} of {len(published.TABLE1)}".format
).to_dict()
caption = (
    "The percentage of samples with two views. In brackets is the number of the row's "
    "published cells that agree with a reading, up to rounding."
)
study.show("sampling", caption, pd.DataFrame(table).T, data="sampling")

# %% [markdown] tags=["findings"]
# In Table 4, the first reading fits 14 of 30 cells, the second 24, and the third 29.
# The errors point the same way. For two classifiers we get 19 (13/38) on esl-bcct, and
# the row printed as esl-pasture has 18 (11/41). We get 35 (35/31) on esl-pasture, and
# the row printed as esl-bcct has 39 (40/18).
#
# The right sampling does not bring the published errors, though. Our mean for two
# classifiers is near the paper's partly by luck, since we are far below it on bcct-bcct
# and far above it on pasture-pasture.

# %% [markdown]
# ## Why the published errors cannot be matched
#
# The paper gives its MAE as a "%", and does not say of what. Table 5 tries two
# readings.

# %% tags=["hide-input"]
at_share = at_share.assign(of_scale=at_share.mae / (at_share.n_grades - 1))
units = {"mae": "Ours, as MAE × 100", "of_scale": "Ours, as a percentage of the scale"}

means = {}
if len(in_the_paper(pairs)):
    means["Published, in %", "the paper"] = in_the_paper(pairs)
for value, unit in units.items():
    for protocol in protocols:
        means[unit, protocol] = errors(protocol, pairs, value).mean()

table = pd.DataFrame(means).T[methods].rename(columns=name_of)
caption = f"The error on the whole test set, averaged over {page.listed(pairs)}."
study.show("units", caption, table.map(rounded, digits=1), data="errors")

# %% [markdown]
# Many ESL applicants have the same scores but different grades, so even the best answer
# to those scores often misses. Its error is a *floor*: no rule that answers from the
# features can expect to do better, even one that has memorised all the rows. We compute
# it for the paper's own mix of samples.

# %% tags=["hide-input"]
single_share = published.TABLE1_SINGLE_SHARE
floor = floor_of("rows_once", single_share)
least = 100 * floor.absolute_error
steps = esl.n_grades - 1
two_views = sampling_a.two_view_share("esl-esl", "rows_once", single_share)
n_samples = 2 * len(esl.X) / (1 + two_views)  # a two-view sample uses two rows
n_test = int(n_samples * (1 - published.TABLE1_TRAIN_SHARE))
noise = 100 * floor.spread / np.sqrt(n_test)
paper = published.TABLE1["all"]["esl-esl"]

sections = {
    "If the % is MAE × 100": {
        "the floor, with one view": 100 * least_error([esl, esl], 1).absolute_error,
        "the floor, with two views": 100 * least_error([esl, esl], 0).absolute_error,
        "the floor, in the paper's mix": least,
        f"its standard error on {n_test} test samples": noise,
    },
    "Standard errors below that floor": {
        f"{name_of(method)}, published {value}%": (least - value) / noise
        for method, value in paper[paper < least].items()
    },
    "If the % is the share of wrong grades": {"the floor": 100 * floor.share_wrong},
    "If the % is MAE as a share of the scale": {
        "the floor": least / steps,
        f"the published {paper.max()}%, in grades": paper.max() / 100 * steps,
        "always answering the median, in grades": floor.constant_error,
    },
}
values = pd.concat({title: pd.Series(rows) for title, rows in sections.items()})
caption = "The least error that can be expected on ESL paired with ESL."
table = values.rename_axis(["unit", "quantity"]).to_frame("value")
study.save(floor=table.round(6))
study.show("floor", caption, table.map(rounded, digits=1), data="floor")

# %% [markdown] tags=["findings"]
# If the "%" is the MAE × 100, the floor in Table 6 is 17.9, and the paper's 8% for
# batch lies 4.6 standard errors below it. The share of wrong grades has nearly the same
# floor. If the "%" is a share of the scale, the floor rules nothing out. But then the
# paper's two classifiers would miss by 3.8 grades, where always answering the median
# misses by 1.1.

# %% [markdown]
# The floor assumes ESL's rows and nine grades, paired at random. Merged grades or
# further features would move it. So it shows only that the table cannot be rebuilt from
# what the paper states.
#
# ## How much the verdicts depend on the pair
#
# The next table holds every method against two classifiers, which leaves the two-view
# samples out. This shows what those samples are worth.

# %% tags=["hide-input"]
if "two_classifiers" in methods:
    duels = [(name, "two_classifiers") for name in methods if name != "two_classifiers"]
    savings = claims_a.gaps(results, duels, share, tries=len(duels))
    caption = "Each method against two classifiers, allowing for the number of methods."
    study.show("savings", caption, [row for rows in savings.values() for row in rows])

# %% [markdown]
# Now we take each pair of data sets on its own. No unit changes the ratio of two
# errors, so a ratio can be compared with the paper's.

# %% tags=["hide-input"]
by_pair = {}
if "batch" in methods and "two_classifiers" in methods:
    for pair in pairs:
        if len(in_the_paper([pair])):
            paper = in_the_paper([pair])
            ratio = paper.two_classifiers / paper.batch
            by_pair[pair, "published, as printed"] = {"ratio": rounded(ratio, 1)}
        for protocol in protocols:
            each = errors(protocol, [pair])
            gap = each.two_classifiers - each.batch
            saving = estimate(gap, overlap=overlap(protocol, share))
            ratio = each.two_classifiers.mean() / each.batch.mean()
            by_pair[pair, f"ours, {protocol}"] = {
                "ratio": rounded(ratio, 1),
                "batch saves": f"{saving:+.1f*}",
            }
caption = (
    "The error of two classifiers divided by that of batch, and their difference in "
    f"MAE × 100. {page.CLEAR}"
)
study.show("pairs", caption, pd.DataFrame(by_pair).T, data="errors")

# %% [markdown] tags=["findings"]
# Table 7 shows that under `rows_once`, batch saves 3.3 ± 1.9 over two classifiers, and
# the oracle, which knows both grades, saves 5.5 ± 2.7. So even perfect knowledge of the
# two-view samples would not give these SVMs the published gain. In Table 8, batch
# clearly gains on three of the six pairs. The paper's ratios run from 3.6 to 6.0, and
# ours reach 1.5 at most.
#
# On new subjects no method is clearly better than two classifiers, not even the oracle.
# So that unclear result does not show that batch fails. Our likelihood model has the
# lowest error, but its learner knows that grades have an order, which the SVMs do not.

# %% tags=["hide-input"]
intervals = {}
for pair in pairs:
    for protocol in protocols:
        each = errors(protocol, [pair]).rename(columns=name_of)
        widening = overlap(protocol, share)
        intervals[pair, protocol] = {
            method: f"{estimate(each[method], overlap=widening):.1f}" for method in each
        }
caption = "Every method's MAE × 100 on the whole test set, with its 95% interval."
study.show("intervals", caption, pd.DataFrame(intervals).T, data="errors", folded=True)

# %% [markdown] tags=["book-only"]
# [Another page](choices.ipynb) varies our other decisions, one at a time.
#
# ## Explore the results
#
# <div class="explorer result">The explorer needs the built book, with JavaScript.</div>

# %% [markdown] tags=["findings"]
# ## What to do
#
# Use batch if you have many two-view samples, but expect a modest gain, and test it on
# new subjects. Cite the paper for its method, and not for the size of its errors.
