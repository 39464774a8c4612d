# %% [markdown]
# # Table 1, rebuilt
#
# Paper A reports that its batch learner beats four other ways of learning from max-coupled labels.
# We rebuild its table from the same three data sets, and add the on-line learner that it defines but
# never measures, our likelihood model, and an oracle.
# [The worst finding wins](max_coupling.ipynb) explains the methods.
#
# The views come from ESL (job applicants, 9 grades), bcct (results of breast surgery, 4 grades) and
# Pasture (paddocks, 3 grades). A sample pairs a random row of one with a random row of another.
# The paper does not say whether it paired rows before or after splitting them, so we do both.
#
# - **Pair first.** Samples are drawn, then split. One patient can be on both sides.
# - **Subject first.** Subjects are split, then samples are drawn. This is the error on new subjects.

# %% tags=["parameters", "hide-input"]
# Parameters
pairs = ["esl-esl", "esl-bcct", "esl-pasture", "bcct-bcct", "bcct-pasture", "pasture-pasture"]  # the two sources of each row
repeats = 10  # random draws and splits
protocols = ["pair_first", "subject_first"]  # what is split: samples or subjects
train_shares = [0.5, 0.1]  # shares used for training, from 0.05 to 0.95
single_share = 0.4  # share of samples with one view
sample_factor = 1.0  # samples, as a multiple of the larger source's rows (at least 200)
stretch = False  # spread both sources' grades over the longer scale
svm_c = [1, 10, 100]  # values of C that tuning tries
svm_gamma = [0.04, 0.2, 1]  # values of gamma; each view has a total variance of 1
unit = "grades"  # show MAE in grades, or as a share of the scale's range ("range")
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import pandas as pd

from mcl.experiments import published, table1, verdicts
from mcl.experiments.graded_methods import METHODS, PAPER_METHODS
from mcl.experiments.intervals import estimate
from mcl.report import page, plots
from mcl.report.style import BLACK, NAMES

settings = page.start("table1", globals())
results = table1.run(settings)
page.save(settings, results=results[table1.COLUMNS])

in_grades = settings.unit == "grades"
measure = "MAE in grades × 100" if in_grades else "MAE as % of the scale"
shown = results.assign(
    error=results.mae / (1 if in_grades else results.n_grades - 1),
    protocol=results.protocol.str.replace("_", " "),
)
share = min(settings.train_shares, key=lambda value: abs(value - published.TABLE1_TRAIN_SHARE))
whole = shown[(shown.train_share == share) & (shown.subset == "all")]
by_repeat = 100 * whole.pivot_table("error", ["protocol", "repeat"], "method", sort=False)
comparable = share == published.TABLE1_TRAIN_SHARE and set(settings.pairs) <= set(published.TABLE1.index.levels[0])

# %% [markdown]
# ## What we found
#
# Errors are mean absolute errors (MAE): lower is better. A ± is a 95% interval over random splits of
# these same data sets, not over new data.

# %% tags=["hide-input"]
sentences = [f"Training on {share:.0%}, as {measure} and averaged over {page.count(len(settings.pairs), 'pair')}:"]
for protocol, errors in by_repeat.groupby("protocol", sort=False):
    means = errors[PAPER_METHODS].mean()
    saving = estimate(errors.two_classifiers - errors.batch)
    widened = estimate(errors.two_classifiers - errors.batch, overlap=(1 - share) / share)
    sentences.append(
        f"{protocol.capitalize()}: of the paper's five methods, "
        f"{NAMES[means.idxmin()]} has the lowest error ({means.min():.1f}) and "
        f"{NAMES[means.idxmax()]} the highest ({means.max():.1f}). Batch is "
        f"{saving.word('better than', 'worse than', 'not clearly different from')} two classifiers, "
        f"which ignores the two-view rows: it saves {saving:.1f}."
        + (f" Allowing for the splits' overlap, that is {widened:.1f} and no longer clear." if saving.sign != widened.sign else "")
    )
if comparable:
    paper = published.TABLE1["all"].loc[settings.pairs].groupby("method").mean()
    sentences.append(
        f"The paper reports {paper.batch:.1f} for batch, in its undefined unit, and its highest error is "
        f"that of {NAMES[paper.idxmax()]} ({paper.max():.1f})."
    )
page.say(*sentences)

# %% tags=["hide-input"]
names = by_repeat.index.unique("protocol")
fig, axes = plt.subplots(1, len(names), sharex=True, sharey=True, squeeze=False)
for ax, protocol in zip(axes.flat, names, strict=True):
    plots.dots(ax, by_repeat.loc[protocol])
    if comparable:
        ax.plot(paper[PAPER_METHODS], range(5), "o", mfc="none", color=BLACK, label="published")
    ax.set_title(protocol.capitalize())
ax.set_xlim(left=0)
fig.supxlabel(f"{measure}, mean of the pairs", size=10)
if comparable:
    fig.legend(*ax.get_legend_handles_labels(), loc="upper left", handletextpad=0, borderaxespad=0)
page.figure(fig, "methods", "Mean error of each method under each protocol, with 95% intervals. Published values are hollow.")

# %% tags=["hide-input"]
page.claims(verdicts.paper_a(results), "Paper A's claims. Ours is MAE in grades × 100, averaged over the pairs, beside the closest rival.")

# %% [markdown]
# [How a verdict is computed](../book/decisions.md#verdicts) is the same for every claim.
#
# ## The table
#
# Each cell reads *whole test set (single view / two views)*, as in the paper. The paper gives its
# errors in "%" without defining it; set `unit` to `range` for the other reading.

# %% tags=["hide-input"]
def triples(errors):
    text = errors.reindex(columns=["all", "single", "both"]).round(6).map("{:.0f}".format).replace("nan", "–")
    return (text["all"] + " (" + text["single"] + "/" + text["both"] + ")").unstack("method")


for train_share, rows in shown.groupby("train_share", sort=False):
    blocks = {"published": triples(published.TABLE1)} if train_share == published.TABLE1_TRAIN_SHARE else {}
    for protocol, part in rows.groupby("protocol", sort=False):
        blocks[protocol] = triples(100 * part.pivot_table("error", ["pair", "method"], "subset"))
    order = [(pair, name) for pair in settings.pairs for name, block in blocks.items() if pair in block.index]
    table = pd.concat(blocks).swaplevel().loc[order, METHODS].rename(columns=NAMES)
    page.table(table, f"Training on {train_share:.0%}: {measure}, mean of {page.count(settings.repeats, 'repeat')}.")

# %% tags=["hide-input"]
page.table(plots.estimates(whole, "error", ["pair", "protocol"], "method"), f"The whole test set with 95% intervals, training on {share:.0%}.")
implied = published.implied_two_view_shares()
page.say(
    "The published cells do not fit one design. A whole-set error is a weighted mean of its two parts, and the "
    f"published triples whose parts differ by ten or more imply two-view shares from {implied.min():z.0%} to "
    f"{implied.max():.0%}, though the paper states one single-view percentage for all."
)

# %% [markdown]
# ## Time
#
# Times depend on the machine, so these are the only results that the tests do not compare. Ours are
# for one fit at the tuned setting; the paper does not say what it timed.

# %% tags=["hide-input", "nbval-ignore-output"]
seconds = results[results.subset == "all"].groupby("method").seconds.mean()
times = pd.DataFrame({"published, s": published.TABLE1_SECONDS.map("{:.2f}".format), "ours, ms": (1000 * seconds).map("{:.0f}".format)})
page.table(times.loc[METHODS].T.rename(columns=NAMES), "Time elapsed.")
page.claims(verdicts.paper_a_times(results), "The claim about time.")

# %% [markdown]
# ## Does the exact model do better?
#
# The likelihood model never has to decide which view caused a label. It is also an ordinal model,
# while the SVMs treat grades as unrelated classes. The **oracle** separates the two effects: it is
# the same SVMs, told every view's true grade, so it shows the most that better assignment could give them.

# %% tags=["hide-input"]
protocol = "subject first" if "subject first" in names else names[0]
by_pair = 100 * whole[whole.protocol == protocol].pivot_table("error", ["pair", "repeat"], "method", sort=False)
gaps = {
    f"{NAMES[method]} − batch": (by_pair[method] - by_pair.batch).groupby("pair", sort=False).apply(estimate)
    for method in ("likelihood", "online", "oracle")
}
errors = by_repeat.loc[protocol]
means = errors.mean()
change = f"{abs(1 - means.likelihood / means.batch):.0%}" if means.batch else "–"
signs = [gap.sign for gap in next(iter(gaps.values()))]
page.say(
    f"{protocol.capitalize()}, the likelihood model's error is {means.likelihood:.1f} and batch's {means.batch:.1f}: "
    f"{change} {'lower' if means.likelihood <= means.batch else 'higher'}. It is clearly better on "
    f"{signs.count(-1)} and clearly worse on {signs.count(1)} of {page.count(len(signs), 'pair')}.",
    f"The oracle's error is {means.oracle:.1f}. "
    + estimate(errors.oracle - errors.likelihood).word(
        "The likelihood model beats even that, so its gain cannot come from assignment alone: the ordinal, mostly linear model suits these data better than the SVMs do.",
        "That is better than the likelihood model: knowing each view's grade would still help.",
        "That is not clearly different from the likelihood model's.",
    ),
)
page.table(pd.DataFrame(gaps).map("{:+.1f}".format), f"Paired differences in {measure}, {protocol}. Negative beats batch.")
page.share(likelihood_error=f"{means.likelihood:.1f}", likelihood_change=change, batch_error=f"{means.batch:.1f}", oracle_error=f"{means.oracle:.1f}")
