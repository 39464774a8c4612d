"""What drives each view of a reader's table: its columns' weights and odds ratios."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import norm, t

from mcl._base import Array
from mcl._moments import Moments
from mcl.labels import NO_LABEL
from mcl.parts.identifiability import trusting_the_labels
from mcl.views import present_views
from mcl_lab.tables.fit import Fit
from mcl_lab.tables.methods import LIKELIHOOD, METHODS, Layout, logistic
from mcl_lab.tables.table import Rows, Table

UPPER_END = 0.975  # of a 95% interval
MOST_BLOCKS = 20  # of subjects for the jackknife, which fits once without each
# In log odds per standard deviation. Past either, a column all but separates the grades
# or repeats another, and the data set no bound to its odds ratio.
LARGEST_WEIGHT, LARGEST_ERROR = 10, 3
LARGEST_LOG_ODDS = 99  # per unit, so that a ratio can be written down


def favoured_classes(table: Table) -> pd.DataFrame:
    """The class that each column favours most, in a logistic regression on its view."""
    names = table.encoding.feature_names
    shared = slice(table.views[-1].stop, len(names))
    present = present_views(table.X, table.views)
    records = []
    for v, view in enumerate(table.views):
        rows = table.take(present[:, v] & (table.codes != NO_LABEL))
        if len(set(rows.codes)) < 2:
            continue
        columns = np.r_[view, shared]
        X = rows.X[:, columns]
        model = logistic().fit(X, rows.codes)
        per_deviation = model.coef_ * Moments(X).scale
        for column, weights in zip(columns, per_deviation.T, strict=True):
            favoured = table.classes[model.classes_[weights.argmax()]]
            records.append((v + 1, names[column], favoured, weights.max()))
    return pd.DataFrame(records, columns=["view", "column", "favours", "weight"])


def _against_references(table: Table) -> tuple[Array, Array]:
    """X without each column's commonest category, and the names of its columns."""
    encoding = table.encoding
    X = table.X.copy()
    names = np.array(encoding.feature_names, dtype=object)
    for v, column, place in encoding.places:
        is_whole_view = v < len(table.views) and len(encoding.views[v]) == 1
        if column.kind == "categories":
            commonest = np.nansum(X[:, place], axis=0).argmax()
            names[place] += f", against {column.values[commonest]}"
            X[:, place.start + commonest] *= 0
        elif column.kind == "yes/no" and is_whole_view:
            # Otherwise only the ticked rows might have this view.
            X[:, place] = np.nan_to_num(X[:, place])
    return X, names


def _weights(model: Any, X: Array, names: Array) -> pd.DataFrame:
    """Each view's columns, with their standard deviation and weight per that."""
    frames = []
    for v, view in enumerate(model.views_):
        columns = [*view, *model.shared_]
        has_view = present_views(X, [view])[:, 0]
        moments = Moments(X[has_view][:, columns])
        spread = np.where(moments.varies, moments.scale, np.nan)
        frame = {
            "view": v + 1,
            "column": names[columns],
            "spread": spread,
            "weight": (model.coef_[v] * spread).round(4),
        }
        frames.append(pd.DataFrame(frame))
    return pd.concat(frames, ignore_index=True)


def _log_odds(model: Any) -> tuple[Array, Array]:
    """Each weight without a penalty, and its standard error, or NaN for none."""
    try:
        with trusting_the_labels():
            terms = pd.DataFrame(model.summary()).dropna(subset="odds_ratio")
    except ValueError:  # the fit without a penalty did not converge
        unknown = np.full(sum(map(len, model.coef_)), np.nan)
        return unknown, unknown
    estimates = terms.estimate.where(terms.std_error.notna())
    return estimates.to_numpy(), terms.std_error.to_numpy()


def _jackknife_margins(rows: Rows, subjects: Array, design: Layout) -> Array:
    """Half of each weight's interval, from fits that each leave out some subjects."""
    blocks = pd.factorize(subjects)[0] % MOST_BLOCKS
    n_blocks = blocks.max() + 1
    estimates = []
    for block in range(n_blocks):
        rest = rows.take(blocks != block)
        if not present_views(rest.X, design.part_views).any(axis=0).all():
            return np.array(np.nan)  # a view rests on this block alone
        model = Fit(METHODS[LIKELIHOOD], design).learn(rest).model
        estimates.append(_log_odds(model)[0])
    errors = np.sqrt((n_blocks - 1) * np.var(estimates, axis=0))
    return t.ppf(UPPER_END, n_blocks - 1) * errors


def _as_ratios(log_odds: Array) -> list[float]:
    """Odds ratios to three significant digits."""
    ratios = np.exp(np.clip(log_odds, -LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))
    return [float(f"{ratio:.3g}") for ratio in ratios]


def odds_ratios(table: Table, design: Layout) -> pd.DataFrame:
    """The likelihood model's weights, with odds ratios where the data bound them.

    A ratio is for one more unit, or against the commonest category.
    """
    X, names = _against_references(table)
    n_views = present_views(X, table.views).sum(axis=1)
    design = design.model_copy(update={"kinds": bool(n_views.max() == 1)})
    is_used = (n_views > 0) & (table.codes != NO_LABEL)
    rows = table.take(is_used)._replace(X=X[is_used])
    model = Fit(METHODS[LIKELIHOOD], design).learn(rows).model
    found = _weights(model, X[n_views > 0], names)

    estimates, errors = _log_odds(model)
    margins = norm.ppf(UPPER_END) * errors
    subjects = table.groups[is_used]
    if model.can_grade_parts_ and len(set(subjects)) < len(set(rows.cases)):
        # The model's own errors would take a subject's cases for unrelated ones.
        same_model = design.model_copy(update={"correlated": model.effect_scale_ > 0})
        margins = np.maximum(margins, _jackknife_margins(rows, subjects, same_model))

    spreads = found.spread.to_numpy()
    is_bounded = np.abs(estimates) * spreads < LARGEST_WEIGHT
    is_bounded &= margins * spreads < norm.ppf(UPPER_END) * LARGEST_ERROR
    estimates = np.where(is_bounded & model.can_grade_parts_, estimates, np.nan)
    found["odds_ratio"] = _as_ratios(estimates)
    found["low"] = _as_ratios(estimates - margins)
    found["high"] = _as_ratios(estimates + margins)
    columns = ["view", "column", "odds_ratio", "low", "high", "weight"]
    return found.dropna(subset="weight")[columns]
