"""When labels alone reveal the dependence, on synthetic cases that follow Gumbel's copula."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from mcl._base import Array
from mcl.coupled.boosting import MaxOfPartsBoosting
from mcl_lab.parallel import run_tasks, task_rng
from mcl_lab.settings import RepeatedSettings
from mcl_lab.studies.shared.part_methods import assuming_independence

N_CASES = 600
MOST_REPEATS = 5
SIZES = {"always 3": [3], "1 to 6": [1, 2, 3, 4, 5, 6]}


def joined_uniforms(cases: Array, dependence: float, rng: np.random.RandomState) -> Array:
    """Draw from the copula: the parts of a case share one positive stable variable."""
    alpha = 1 - dependence
    angle = rng.uniform(0, np.pi, cases.max() + 1)
    scale = (np.sin(dependence * angle) / rng.exponential(size=len(angle))) ** (dependence / alpha)
    stable = scale * np.sin(alpha * angle) / np.sin(angle) ** (1 / alpha)
    return np.exp(-((rng.exponential(size=len(cases)) / stable[cases]) ** alpha))


@assuming_independence()
def _repeat(seed: int, sizes: str, truth: float, repeat: int) -> dict[str, object]:
    rng = task_rng(seed, "simulated parts", sizes, truth, repeat)
    cases = np.repeat(np.arange(N_CASES), np.resize(SIZES[sizes], N_CASES))
    X = rng.normal(size=(len(cases), 1))
    cdfs = expit([0.5, 2.5] - X)
    grades = (joined_uniforms(cases, truth, rng)[:, None] > cdfs).sum(axis=1)
    y = pd.Series(grades).groupby(cases).transform("max")
    model = MaxOfPartsBoosting(dependence="estimate", classes=range(3)).fit(X, y, cases)
    bias = (model.predict_proba(X) @ range(3) - (1 - cdfs).sum(axis=1)).mean()
    design = {"sizes": sizes, "truth": truth, "repeat": repeat}
    return design | {"chosen": model.dependence_, "bias": round(bias, 8)}


def simulate(settings: RepeatedSettings) -> pd.DataFrame:
    designs = product(SIZES, (0.0, 0.6), range(min(settings.repeats, MOST_REPEATS)))
    tasks = [partial(_repeat, settings.seed, *design) for design in designs]
    return pd.DataFrame(run_tasks(tasks, settings.n_jobs, settings.scheduler))
