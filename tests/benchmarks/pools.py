"""What `SemiSupervisedLDA` gains over the labels alone, on pools from even to 95:5."""

import warnings
from itertools import product

import numpy as np
from scipy import stats
from threadpoolctl import threadpool_limits

import mcl
from mcl.datasets import load_pollen
from mcl.features.shape import SHAPE_NAMES
from mcl.features.texture import HARALICK_NAMES, LOCAL_LINEAR_NAMES

REPEATS = 60
POOLS = {
    "even": (100, 100),
    "80:20": (160, 40),
    "95:5": (190, 10),
}  # rows per common, rare class


def sources():
    """Functions from a generator to one shuffled array of 200 rows for each class."""
    table = load_pollen()
    texture = table[[*HARALICK_NAMES, *LOCAL_LINEAR_NAMES]].to_numpy()
    logs_and_shape = np.hstack([np.log(texture + 1e-6), table[SHAPE_NAMES]])

    def pollen(X, n_taxa):
        return lambda rng: [
            rng.permutation(X[table.taxon == taxon])
            for taxon in rng.permutation(table.taxon.unique().tolist())[:n_taxa]
        ]

    return {
        "synthetic, 2 classes": lambda rng: rng.normal(
            2.5 * np.eye(8)[:2, None], 1, (2, 200, 8)
        ),
        "stand-in pollen, 2 taxa": pollen(logs_and_shape, 2),
        "stand-in pollen, 7 taxa": pollen(logs_and_shape, 7),
        "the 7, raw texture only": pollen(texture, 7),
    }


def one_draw(classes, n_labels, common, rare):
    """Accuracy on the pool from the labels alone, by default and with held shares."""
    sizes = [
        common if k < max(1, len(classes) // 3) else rare for k in range(len(classes))
    ]
    X = np.vstack(
        [rows[: n_labels + size] for rows, size in zip(classes, sizes, strict=True)]
    )
    truth = np.repeat(range(len(sizes)), np.add(sizes, n_labels))
    pool = np.concatenate([np.arange(n_labels + size) >= n_labels for size in sizes])
    with warnings.catch_warnings(
        action="ignore", category=UserWarning
    ):  # uneven on purpose
        models = [
            mcl.SemiSupervisedLDA(unlabeled=-1, calibrate=False, **options).fit(
                X, np.where(pool, -1, truth)
            )
            for options in ({"unlabeled_weight": 0}, {}, {"balance": True})
        ]
    return [model.score(X[pool], truth[pool]) for model in models]


def with_interval(gains):
    margin = stats.t.ppf(0.975, len(gains) - 1) * stats.sem(gains)
    return f"{gains.mean():+.1f} ± {margin:.1f}"


def measure():
    with threadpool_limits(1):
        for (name, draw), n_labels, pool in product(sources().items(), (3, 10), POOLS):
            draws = [
                draw(np.random.default_rng([2, repeat])) for repeat in range(REPEATS)
            ]
            results = [one_draw(classes, n_labels, *POOLS[pool]) for classes in draws]
            alone, estimated, held = 100 * np.transpose(results)
            yield {
                "data": name,
                "labels per class": n_labels,
                "pool": pool,
                "labels alone, %": f"{alone.mean():.1f}",
                "default": with_interval(estimated - alone),
                "balance=True": with_interval(held - alone),
            }
