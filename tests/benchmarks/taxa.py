"""The sets of four stand-in taxa that are as hard as paper B's images.

Only the paper's three supervised controls decide, and nothing is co-trained. A few
splits of every set leave a short list, and many further splits rank it. The pollen page
uses none of these splits.
"""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd

import mcl
from mcl import task_rng
from mcl.datasets import load_pollen, split_classes, texture_views
from mcl_lab.parallel import run_tasks
from mcl_lab.studies.published import SUPERVISED

SHORT_LIST, SHOWN = 60, 10


def controls(data, repeats):
    """Mean accuracy in % with each of the paper's numbers of labels per class."""
    accuracy = {labels: [] for labels in SUPERVISED}
    for labels in SUPERVISED:
        for repeat in repeats:
            rng = task_rng("taxa search", repeat)
            train, test, given = split_classes(data.y, labels, random_state=rng)
            known = train[given >= 0]
            model = mcl.NewtonLogisticRegression(C=np.inf).fit(
                data.X[known], data.y[known]
            )
            accuracy[labels].append(100 * model.score(data.X[test], data.y[test]))
    return pd.DataFrame(accuracy).mean()


def ranked(table, sets, repeats):
    """By the largest distance of a control from its published value."""
    tasks = [partial(controls, texture_views(table, s.split()), repeats) for s in sets]
    means = pd.DataFrame(run_tasks(tasks, n_jobs=-1), pd.Index(sets, name="taxa"))
    distance = (means - pd.Series(SUPERVISED)).abs().max(axis=1).round(9)
    means = means.rename(columns="{} labels, %".format).assign(
        **{"largest distance": distance}
    )
    return means.sort_values("largest distance", kind="stable")


def measure():
    table = load_pollen()
    every_set = [" ".join(taxa) for taxa in combinations(sorted(set(table.taxon)), 4)]
    short_list = ranked(table, every_set, range(4)).index[:SHORT_LIST]
    return ranked(table, short_list, range(4, 54))[:SHOWN].round(1).reset_index()
