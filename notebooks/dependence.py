# %% [markdown]
# # Why co-training helps or hurts
#
# Co-training rests on two hopes: that a view's most confident labels are right, and that the other view
# makes different mistakes. Here we measure both, on four kinds of data.
#
# | Data | What it is |
# |---|---|
# | pollen | The stand-in images of [the pollen curves](pollen.ipynb). Both views describe texture. |
# | pollen, decoupled | Constructed: view 2 is shuffled within each taxon. Each view is as good as before, but they are now independent given the class. |
# | digits | Fourier and Zernike features of real handwritten digits. |
# | synthetic | Gaussian classes whose two views share a chosen part of their noise. |
#
# Each runs with paper B's almost unpenalised learner, and with a penalised one, since a learner that
# fits its few labels perfectly is sure of everything. A larger C is a weaker penalty. Accuracy
# is the product rule's, and a ± is a 95% interval over random splits.

# %% tags=["parameters", "hide-input"]
# Parameters
taxa = []  # pollen classes; empty is the book's seven
labels_per_class = 15  # labelled rows per class
rounds = 30  # rounds of co-training
repeats = 10  # random splits of each data set
penalties = [10000, 1]  # values of C, the inverse penalty of the logistic regression
dependences = [0, 0.25, 0.5, 0.75, 1]  # correlations between the synthetic views' noise
taxa_sets = 20  # random sets of as many taxa as above
repeats_per_set = 3  # random splits of each such set
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from mcl.experiments import dependence
from mcl.experiments.intervals import estimate
from mcl.report import page, plots
from mcl.report.style import BLACK, BLUE, GREEN, GREY, PURPLE, SKY
from mcl.semisupervised.diagnostic import WARNING_LEVEL

settings = page.start("dependence", globals())
results = dependence.run(settings)
page.save(settings, results=results)

runs = dependence.per_run(results)
TITLES = {"pollen": "stand-in pollen", "pollen_decoupled": "pollen, decoupled", "digits": "digits"}
OTHERS = {"random_taxa": "stand-in pollen, other taxa", "synthetic": "synthetic"}
COLOURS = dict(zip([*TITLES.values(), *OTHERS.values()], [PURPLE, SKY, GREEN, BLUE, GREY], strict=True))
gains = 100 * runs[runs.dataset.isin(TITLES)].pivot_table("gain", "repeat", ["C", "dataset"])

# %% [markdown]
# ## What we found

# %% tags=["hide-input"]
sentences = []
for C in settings.penalties:
    effect = estimate(gains[C].pollen_decoupled - gains[C].pollen)
    sentences.append(
        f"With C = {C:g}, co-training changes accuracy by {estimate(gains[C].pollen):+.1f} points on stand-in pollen and by "
        f"{estimate(gains[C].digits):+.1f} on digits. Decoupling the pollen views "
        f"{effect.word('improves', 'worsens', 'does not clearly alter')} that change ({effect:+.1f})"
        f"{effect.word(', so their dependence is one cause.', '.', '.')}"
    )
page.say(*sentences)

summary = {
    (f"C = {C:g}", TITLES[dataset]): {
        "start, %": f"{estimate(100 * rows.accuracy):.1f}",
        "change, points": f"{estimate(100 * rows.gain):+.1f}",
        "pseudo-labels": f"{rows.pseudo_labels.mean():.0f}",
        "right, %": f"{estimate(100 * rows.pseudo_label_accuracy):.0f}",
        "error correlation": f"{estimate(rows.error_correlation):.2f}",
    }
    for (C, dataset), rows in runs[runs.dataset.isin(TITLES)].groupby(["C", "dataset"], sort=False)
}
page.table(pd.DataFrame(summary).T, "The error correlation is between the two views' mistakes on the test rows, before co-training.")

# %% [markdown]
# ## Round by round
#
# A wrong pseudo-label goes to both views, so it can teach them the same mistake. The lower panels show
# whether their errors grow more alike.

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, len(settings.penalties), figsize=(6.6, 5.2), sharex=True, sharey="row", squeeze=False)
named = results[results.dataset.isin(TITLES)].replace({"dataset": TITLES})
for (top, bottom), C in zip(axes.T, settings.penalties, strict=True):
    plots.curves(top, named[named.C.eq(C)], "iteration", "pseudo_label_accuracy", "dataset", COLOURS)
    ends = plots.curves(bottom, named[named.C.eq(C)], "iteration", "error_correlation", "dataset", COLOURS)
    top.set_title(f"C = {C:g}")
    bottom.set_xlabel("round")
axes[0, 0].set(ylabel="right pseudo-labels, %", ylim=(0, 103))
axes[1, 0].set_ylabel("error correlation × 100")
plots.name_ends(bottom, ends)
page.figure(fig, "rounds", "Accuracy of each round's pseudo-labels, and correlation of the views' errors, for three data sets.")

# %% [markdown]
# ## Dependence as a dial
#
# On synthetic data everything else can be held still. At a noise correlation of 1 the two views are
# the same, and co-training is self-training.

# %% tags=["hide-input"]
synthetic = runs[runs.dataset == "synthetic"]
dial = synthetic.assign(noise=synthetic.case.astype(float), learner=synthetic.C.map("C = {:g}".format))
fig, ax = plt.subplots(figsize=(6.6, 3))
shades = {name: (BLACK, GREY)[i % 2] for i, name in enumerate(dial.learner.unique())}
ends = plots.curves(ax, dial, "noise", "gain", "learner", shades)
ax.axhline(0, color=GREY, lw=0.6)
ax.set(title="Synthetic views", xlabel="correlation of the views' noise", ylabel="change in accuracy, points")
plots.name_ends(ax, ends)
page.figure(fig, "dial", "Gain from co-training against the correlation of the synthetic views' noise.")
slopes = {name: estimate([np.polyfit(run.noise, 100 * run.gain, 1)[0] for _, run in rows.groupby("repeat") if len(run) > 1]) for name, rows in dial.groupby("learner", sort=False)}
page.say(*(f"With {name}, the gain {slope.word('rises', 'falls', 'shows no clear trend')} as the dial turns ({slope:+.1f} points from 0 to 1, by a straight line)." for name, slope in slopes.items()))
page.table(plots.estimates(dial, "gain", "learner", "case", "+.1f"), "Change in accuracy on synthetic views, by noise correlation.")

# %% [markdown]
# ## Is it only these taxa?
#
# The book's taxa were chosen in a supervised trial. So we repeat the experiment on random sets of taxa.

# %% tags=["hide-input"]
sets = 100 * runs[runs.dataset == "random_taxa"].groupby(["C", "case"], sort=False).gain.mean().round(9)
page.say(
    *(
        f"With C = {C:g}, accuracy fell in {(change < 0).sum()} and rose in {(change > 0).sum()} of {page.count(len(change), 'random set')} "
        f"of stand-in taxa. The mean change is {estimate(change):+.1f} points, from {change.min():+.1f} to {change.max():+.1f}."
        for C, change in sets.groupby("C", sort=False)
    )
)
page.share(sets_fell=f"{(sets.loc[settings.penalties[0]] < 0).sum()} of {len(sets.loc[settings.penalties[0]])}")

# %% [markdown]
# ## A check for your own data
#
# `mcl.error_correlation(X, y, views=views)` cross-validates each view on the labelled rows alone and
# warns if their mistakes go together. Its warning level was fixed before these runs. Each point below
# is one run: what the check said beforehand, and what co-training then did.

# %% tags=["hide-input"]
checked = runs.dropna(subset="diagnostic").replace({"dataset": TITLES | OTHERS})
fig, axes = plt.subplots(1, len(settings.penalties), figsize=(6.6, 3.9), sharey=True, squeeze=False)
for ax, C in zip(axes.flat, settings.penalties, strict=True):
    for name, colour in COLOURS.items():
        rows = checked[checked.C.eq(C) & (checked.dataset == name)]
        ax.scatter(rows.diagnostic, 100 * rows.gain, s=14, color=colour, label=name, alpha=0.8, lw=0)
    ax.axvline(WARNING_LEVEL, color=BLACK, ls=":", lw=1)
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set(title=f"C = {C:g}", xlabel="the check; it warns right of the line")
axes[0, 0].set_ylabel("change in accuracy, points")
fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3, handletextpad=0)
page.figure(fig, "diagnostic", "Gain from co-training against the error correlation measured on the labelled rows.")

# %% tags=["hide-input"]
def record(rows):
    warned = rows.diagnostic.round(9) > WARNING_LEVEL
    varies = min(rows.diagnostic.nunique(), rows.gain.nunique()) > 1
    ranks = rows[["diagnostic", "gain"]].round(9).rank()
    return {
        "warned runs that gained": f"{(rows.gain[warned] > 0).sum()} of {warned.sum()}",
        "other runs that gained": f"{(rows.gain[~warned] > 0).sum()} of {(~warned).sum()}",
        "rank correlation with the gain": f"{ranks.diagnostic.corr(ranks.gain):+.2f}" if varies else "–",
    }


scopes = {"all data": checked, "random taxa only": checked[checked.dataset == OTHERS["random_taxa"]]}
records = {(f"C = {C:g}", scope): record(rows[rows.C.eq(C)]) for C in settings.penalties for scope, rows in scopes.items()}
overall, within = (records[f"C = {settings.penalties[0]:g}", scope]["rank correlation with the gain"] for scope in scopes)
page.say(f"With C = {settings.penalties[0]:g}, the check's rank correlation with the gain is {overall} over all runs and {within} among the random sets of taxa.")
page.share(check_overall=overall, check_within=within)
page.table(pd.DataFrame(records).T, "How well the check predicts the gain, across kinds of data and within one kind.")

# %% [markdown]
# A perfect predictor would have a rank correlation of −1, and a useless one 0. The check tests one of
# co-training's assumptions, so treat it as a caution: its silence promises nothing. Where you have
# enough labels, [compare the methods directly](own_data.ipynb).
