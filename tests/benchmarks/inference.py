"""The coverage of `summary` in simulation, and its errors against R's `clmm`.

Needs `Rscript` and the package ordinal, which Debian has as r-cran-ordinal.
"""

import subprocess
from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
from scipy.special import logit, ndtr

import mcl
from tests.parts.part_samples import graded_parts

N_CASES, N_DRAWS = 500, 500
# The weights and thresholds of graded_parts, and the scale of an effect.
TRUTH = np.array([2, -1, 0.5, 2.5, 2])
TERMS = {
    "weights": slice(0, 2),
    "thresholds": slice(2, 4),
    "effect's scale": slice(4, 5),
}

CLMM = """
library(ordinal)
parts <- read.csv(file("stdin"))
terms <- c(grep("^x", names(parts), value = TRUE), "(1 | case)")
parts$grade <- ordered(parts$grade)
parts$case <- factor(parts$case)
fit <- clmm(reformulate(terms, "grade"), data = parts, nAGQ = 25)
errors <- sqrt(diag(vcov(fit)))
scale <- fit$ST[[1]][1]
# ST1 is the logarithm of the scale.
cat(errors[names(fit$beta)], errors[names(fit$alpha)], errors[["ST1"]] * scale)
"""
WINE = """
with(ordinal::wine, write.csv(row.names = FALSE, data.frame(
    x0 = +(temp == "warm"), x1 = +(contact == "yes"), grade = rating, case = judge)))
"""


def run_r(program, text=""):
    return subprocess.check_output(["Rscript", "-e", program], input=text, text=True)


def correlated_noise(seed, sizes):
    """Each part alone follows the model, but a case's parts correlate by 0.7."""
    X, _, cases, _ = graded_parts(N_CASES, sizes, seed=seed)
    rng = np.random.default_rng([seed, 1])
    normal = 0.7**0.5 * rng.normal(size=N_CASES)[cases] + 0.3**0.5 * rng.normal(
        size=len(X)
    )
    scores = X @ TRUTH[:2] + logit(ndtr(normal))
    grades = np.digitize(scores, TRUTH[2:4])
    return X, pd.Series(grades).groupby(cases).transform("max"), cases, grades


def coverage(title, draw, graded_share=0, has_effect=False):
    hits = []
    for seed in range(N_DRAWS):
        X, y, cases, grades = draw(seed=seed)
        known = np.where(cases < graded_share * N_CASES, grades, np.nan)
        model = mcl.MaxOfPartsLogit(classes=range(3))
        table = model.fit(X, y, cases, known).summary()
        truth = TRUTH[: 5 if has_effect else 4]
        # A summary that found no effect puts its scale at 0.
        low = np.append(table["low"], 0)[: len(truth)]
        high = np.append(table["high"], 0)[: len(truth)]
        hits.append((low <= truth) & (truth <= high))
    shares = np.mean(hits, axis=0)
    found = {
        name: f"{shares[at].mean():.1%}"
        for name, at in TERMS.items()
        if len(shares[at])
    }
    return {"check": f"Coverage: {title}", **found}


def against_clmm(title, parts):
    """With every part graded, the correlated model is clmm's."""
    output = run_r(CLMM, parts.to_csv(index=False))
    theirs = np.array(output.split(), dtype=float)
    labels = parts.groupby("case").grade.transform("max")
    model = mcl.MaxOfPartsLogit(correlated=True)
    model.fit(parts[["x0", "x1"]], labels, parts.case, parts.grade)
    gaps = np.abs(model.summary()["std_error"] / theirs - 1)
    found = zip(TERMS, np.split(gaps, [2, -1]), strict=True)
    return {"check": f"Gap to clmm: {title}"} | {
        name: f"{gap.max():.1%}" for name, gap in found
    }


def simulated_table(effect_scale):
    X, _, cases, grades = graded_parts(N_CASES, effect_scale=effect_scale)
    return pd.DataFrame({"x0": X[:, 0], "x1": X[:, 1], "grade": grades, "case": cases})


def measure():
    independent = partial(graded_parts, N_CASES)
    with_effect = partial(independent, effect_scale=TRUTH[-1])
    yield coverage("independent parts", independent)
    yield coverage(
        "a case effect, a fifth of cases graded", with_effect, 0.2, has_effect=True
    )
    yield coverage("the same, none graded", with_effect, has_effect=True)
    yield coverage(
        "wrong model, 1 to 4 parts", partial(correlated_noise, sizes=[1, 2, 3, 4])
    )
    yield against_clmm("an effect of scale 1", simulated_table(1))
    yield against_clmm("an effect of scale 3", simulated_table(3))
    yield against_clmm("R's 72 wine ratings", pd.read_csv(StringIO(run_r(WINE))))
