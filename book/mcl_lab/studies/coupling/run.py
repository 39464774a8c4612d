"""What max-coupling adds, with the base learner held still."""

from functools import partial
from itertools import product

import pandas as pd

import mcl
from mcl._base import Array
from mcl.datasets import Source, load_bcct
from mcl_lab.parallel import run_tasks
from mcl_lab.settings import Count, Share, Some, TrainShare
from mcl_lab.studies.shared.methods import find
from mcl_lab.studies.shared.pairs import PairSettings
from mcl_lab.studies.shared.repeats import Repeat, Sampling, run_repeats

COLUMNS = ["pair", "single_share", "learner", "coupling", "repeat", "mae"]
# (learner, coupling): the catalogue's method. An SVM has no likelihood, and so no exact coupling.
CELLS = {
    ("svm", "none"): "two_classifiers",
    ("svm", "self_training"): "self_training",
    ("svm", "batch"): "batch",
    ("svm", "oracle"): "oracle",
    ("logit", "none"): "logit_two_classifiers",
    ("logit", "joined"): "ordinal",
    ("logit", "self_training"): "logit_self_training",
    ("logit", "batch"): "logit_batch",
    ("logit", "exact"): "logit_exact",
    ("logit", "oracle"): "logit_oracle",
}
FEW_FEATURES = 6


class Settings(PairSettings):
    single_shares: Some[Share] = [0.8, 0.4, 0.1, 0.02]
    train_share: TrainShare = 0.5
    repeats: Count = 30
    svm_repeats: Count = 5


def run(settings: Settings) -> pd.DataFrame:
    """Return COLUMNS, on new subjects. The SVMs run on the first `svm_repeats` of the splits."""
    repeats = []
    for pair, share, number in product(
        settings.pairs, settings.single_shares, range(settings.repeats)
    ):
        methods = [
            find(name)
            for (learner, _), name in CELLS.items()
            if learner == "logit" or number < settings.svm_repeats
        ]
        design = Sampling(pair, "subject_first", settings.train_share, share)
        repeats.append(Repeat(design, methods, number, settings.seed))
    tables = run_repeats(repeats, settings.load_pairs(), settings.n_jobs, settings.scheduler)
    results = pd.concat(tables).query("subset == 'all'")
    cells = pd.DataFrame(list(CELLS), list(CELLS.values()), ["learner", "coupling"])
    return results.join(cells, on="method")[COLUMNS].reset_index(drop=True)


def _accuracy_of_few_features(source: Source, train: Array, test: Array) -> float:
    """Add, one at a time, the feature that best fits the training rows."""
    X, y = source.X[train], source.grades[train]
    chosen: list[int] = []

    def fitted(columns: list[int]) -> mcl.MaxOfPartsLogit:
        return mcl.MaxOfPartsLogit(C=100).fit(X[:, columns], y)

    for _ in range(FEW_FEATURES):
        candidates = [[*chosen, column] for column in range(X.shape[1]) if column not in chosen]
        chosen = max(candidates, key=lambda columns: round(fitted(columns).log_likelihood_, 6))
    return fitted(chosen).score(source.X[test][:, chosen], source.grades[test])


def bcct_from_few_features(settings: Settings) -> list[float]:
    """The accuracy on unseen patients in each of five folds, if the run uses bcct."""
    if "bcct" not in settings.source_names():
        return []
    bcct = load_bcct()
    folds = bcct.subjects.astype(int) % 5
    tasks = [partial(_accuracy_of_few_features, bcct, folds != k, folds == k) for k in range(5)]
    return run_tasks(tasks, settings.n_jobs, settings.scheduler)
