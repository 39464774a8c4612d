"""Time and memory at one size and at ten times that."""

import time
import tracemalloc
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import mcl
from tests.samples import few_labels, max_coupled


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def coupled(kind, n):
    X, y, views, _ = max_coupled(n, width=17)
    return partial(kind(views=views).fit, X, y)


def partly_labelled(kind, n):
    X, y, views, _ = few_labels(n, n_views=10, n_labeled=n * 15 // 98)
    model = kind(unlabeled=-1)
    options = {
        "views": [slice(0, views[6].stop), slice(views[6].stop, 30)],
        "random_state": 0,
    }
    return partial(
        model.set_params(**{k: v for k, v in options.items() if hasattr(model, k)}).fit,
        X,
        y,
    )


def logistic(n):
    X, _, _, y = few_labels(n, n_views=2)
    return partial(
        mcl.NewtonLogisticRegression().fit,
        np.hstack([X, np.random.default_rng(0).normal(size=(n, 23))]),
        y,
    )


def stream(n):
    X, y, views, _ = max_coupled(100, width=17)

    def work():
        model = mcl.OnlineMaxCoupledClassifier(views=views, classes=[0, 1, 2])
        for _ in range(n // 100):
            model.partial_fit(X, y)

    return work


def features(pixels):
    image = np.random.default_rng(0).integers(
        0, 256, (round(pixels**0.5),) * 2, dtype=np.uint8
    )
    return lambda: [getattr(mcl.features, name)(image) for name in mcl.features.__all__]


CASES = [
    ("MaxCoupledClassifier (SVM)", partial(coupled, mcl.MaxCoupledClassifier), 480),
    (
        "TriTrainingClassifier (SVM)",
        partial(partly_labelled, mcl.TriTrainingClassifier),
        686,
    ),
    (
        "OnlineMaxCoupledClassifier",
        partial(coupled, mcl.OnlineMaxCoupledClassifier),
        480,
    ),
    ("the same, as a stream", stream, 4800),
    ("MaxCoupledLogit", partial(coupled, mcl.MaxCoupledLogit), 480),
    ("MaxCoupledLogit, 34 features", partial(coupled, mcl.MaxCoupledLogit), 100_000),
    ("CoTrainingClassifier", partial(partly_labelled, mcl.CoTrainingClassifier), 686),
    ("SemiSupervisedLDA", partial(partly_labelled, mcl.SemiSupervisedLDA), 686),
    ("NewtonLogisticRegression", logistic, 686),
    ("all image features", features, 4096),
]


def measure():
    with threadpool_limits(1):
        for name, prepare, size in CASES:
            small, large = prepare(size), prepare(10 * size)
            short, long = np.median(
                [(seconds(small), seconds(large)) for _ in range(5)], axis=0
            )
            yield {
                "work": name,
                "rows or pixels": f"{size:,} → {10 * size:,}",
                "seconds": f"{short:.3f} → {long:.3f}",
                "time ratio": f"{long / short:.1f}",
                "MB": f"{megabytes(small):.1f} → {megabytes(large):.1f}",
            }
