# %% [markdown]
# # Real mammography
#
# Paper A was written for mammograms but had none. CBIS-DDSM lists masses and calcifications, each with
# its own BI-RADS assessment from 1 to 5. We take the two kinds of finding as the views and show the
# learners only the worse assessment. Then we can check what they infer about each finding.
#
# **This is research, not a clinical tool.** The features are descriptors such as "spiculated margin",
# written by the radiologists who also gave the grade. The task is to reproduce their reading, not to
# detect cancer.

# %% tags=["parameters", "hide-input"]
# Parameters
repeats = 10  # random splits by patient
train_share = 0.5  # share of the patients used for training
n_samples = 400  # constructed training samples
single_shares = [0.8, 0.4, 0.1, 0.02]  # shares of those that have one view
seed = 0  # fixes every random draw
n_jobs = -1  # worker processes; -1 is one per core
scheduler = ""  # address of a Dask scheduler to run on instead
output_dir = ""  # folder for results.csv; empty writes nothing

# %% tags=["hide-input"]
import matplotlib.pyplot as plt

from mcl.experiments import mammography
from mcl.experiments.graded_methods import METHODS
from mcl.experiments.intervals import estimate
from mcl.report import page, plots
from mcl.report.style import NAMES

settings = page.start("mammography", globals())
results = mammography.run(settings)
page.save(settings, results=results)

TITLES = {
    "mae_all": "all",
    "mae_single": "one view",
    "mae_both": "two views",
    "mae_mass": "mass",
    "mae_calc": "calcification",
    "attribution": "worse finding named, %",
}


def show(rows, caption):
    table = plots.estimates(rows, "value", "method", "measure").reindex(columns=list(TITLES))
    page.table(table.rename(columns=TITLES), caption)


def compare(rows):
    errors = 100 * rows[rows.measure == "mae_all"].pivot_table("value", "repeat", "method")
    means = errors.mean()
    verdicts = [
        f"{NAMES[method]} {means[method]:.1f} ({estimate(errors[method] - errors.two_classifiers).word('worse', 'better', 'no clear difference')})"
        for method in ("batch", "likelihood")
    ]
    return means, (
        f"two classifiers has an error of {means.two_classifiers:.1f}, against {verdicts[0]} and {verdicts[1]}. "
        f"Always answering the median grade gives {means.median_grade:.1f}, and the oracle {means.oracle:.1f}."
    )

# %% [markdown]
# ## Real patients, as they are
#
# A patient's findings of one kind are merged into one view. Errors are mean absolute errors in
# grades × 100, with 95% intervals over splits by patient. The *oracle* is given each view's true grade.

# %% tags=["hide-input"]
patients = mammography.real_patients()
real = results[results.samples == "real"]
page.say(
    f"Of {len(patients.y):,} patients with a conclusive assessment, {patients.has_both.sum()} have both kinds of finding. "
    f"Only their labels are a maximum of two views. On all test patients, {compare(real)[1]}"
)
show(real, "Real patients. The first three columns score the overall grade, the next two each finding's own grade.")
page.share(patients_all=f"{len(patients.y):,}", patients_both=str(patients.has_both.sum()))

# %% [markdown]
# ## Constructed pairs of real findings
#
# To see what happens when most samples have two views, we pair a real mass with a real calcification,
# usually another patient's. **These samples are constructed.** No patient is in both training and test
# data. We vary the share of single-view *training* samples and keep the test set the same.

# %% tags=["hide-input"]
constructed = results[results.samples == "constructed"]
fewest = min(settings.single_shares)
sparse = constructed[constructed.single_share == fewest]
page.say(
    *(
        f"With {value:.0%} single-view samples, {compare(constructed[constructed.single_share == value])[1]}"
        for value in sorted({fewest, max(settings.single_shares)}, reverse=True)
    )
)
means = compare(sparse)[0]
page.share(sparse_share=f"{fewest:.0%}", sparse_batch=f"{means.batch:.1f}", sparse_likelihood=f"{means.likelihood:.1f}")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(6.6, 4))
rows = constructed[(constructed.measure == "mae_all") & constructed.method.isin(METHODS)]
ends = plots.curves(ax, rows.assign(two_view=100 - 100 * rows.single_share), "two_view", "value", "method")
shares = sorted(settings.single_shares)
ax.set_xticks([100 - 100 * value for value in shares], [f"{value:.0%}" for value in shares])
ax.set(title="Constructed pairs of real findings", xlabel="training samples with a single view", ylabel="MAE in grades × 100")
plots.name_ends(ax, ends)
page.figure(fig, "single-view-share", "Error of each method as single-view training samples become rare.")

# %% [markdown]
# ## Which finding was it?
#
# The last column takes the two-view samples whose findings differ in grade, and asks how often a
# method grades the worse one higher. A tie earns half, so guessing scores 50%. If the overall grade is
# known, as in a written report, `MaxCoupledLogit.predict_cause` can use it too.

# %% tags=["hide-input"]
show(sparse, f"Constructed pairs, {fewest:.0%} of training samples with a single view.")
given = [estimate(100 * rows[rows.measure == "attribution_given_label"].value) for rows in (real, sparse)]
page.say(
    f"Given the overall grade, the likelihood model names the worse finding in {given[0]:.1f}% of real patients "
    f"and in {given[1]:.1f}% of these constructed pairs."
)
