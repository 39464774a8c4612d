"""mcl beside other implementations of the same work."""

import time
from functools import partial

import mahotas
import numpy as np
from skimage import data as pictures
from skimage.feature import graycomatrix, graycoprops
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sslearn.wrapper import CoTraining
from threadpoolctl import threadpool_limits

import mcl
from mcl.datasets import (
    Dataset,
    load_digit_views,
    load_pollen,
    split_classes,
    texture_views,
)
from mcl_lab import tune
from mcl_lab.studies import paper_b
from mcl_lab.studies.metric import MAE
from mcl_lab.studies.published import PAPER_METHODS
from tests.pages import definitions
from tests.studies.plain_search import plain_search


def race(work, peer, ours, theirs, agree, tries=3, per=1):
    agreement = agree(ours(), theirs())
    seconds = np.empty((tries, 2))
    for attempt, side in np.ndindex(seconds.shape):
        start = time.process_time()
        (ours, theirs)[side]()
        seconds[attempt, side] = time.process_time() - start
    mine, other = 1000 * seconds.min(axis=0) / per
    digits = 2 if mine < 10 else 0
    times = {"mcl, ms": f"{mine:.{digits}f}", "peer, ms": f"{other:.{digits}f}"}
    return {
        "work": work,
        "peer": peer,
        "times faster": f"{other / mine:.1f}",
        **times,
        "results": agreement,
    }


def no_worse(ours, theirs):
    assert ours >= theirs - 0.01, (ours, theirs)
    return f"accuracy {ours:.1%}, peer {theirs:.1%}"


def equal(ours, theirs):
    np.testing.assert_allclose(ours, theirs)
    return "equal"


def co_training(data, splits, learner):
    model = mcl.CoTrainingClassifier(
        learner,
        views=data.views,
        unlabeled=-1,
        rule="product",
        calibrate=False,
        random_state=0,
    )
    return np.mean(
        [model.fit(X, y).score(X_test, y_test) for X, y, X_test, y_test in splits]
    )


def draw_splits(data, count):
    splits = [split_classes(data.y, 15, random_state=seed) for seed in range(count)]
    return [
        (data.X[train], given, data.X[test], data.y[test])
        for train, test, given in splits
    ]


def pollen():
    """With and without a penalty, on the first matched set of taxa and on the seven."""
    for C, taxa in ((np.inf, paper_b.MATCHED[0].split()), (1e4, paper_b.BOOK_TAXA)):
        data = texture_views(load_pollen(), taxa)
        base = LogisticRegression(C=C, max_iter=10_000)
        peer = make_pipeline(StandardScaler(), OneVsRestClassifier(base))
        run = partial(co_training, data, draw_splits(data, 3))
        ours, theirs = (
            partial(run, mcl.NewtonLogisticRegression(C=C)),
            partial(run, peer),
        )
        work = f"30 rounds of co-training, stand-in pollen, {paper_b.penalty_name(C)}"
        agree = no_worse if np.isfinite(C) else "accuracy {:.1%}, peer {:.1%}".format
        yield race(work, "the same loop on scikit-learn", ours, theirs, agree, 2, 3)


def digits():
    X, y, views = load_digit_views()
    data = Dataset(StandardScaler().fit_transform(X), y, views, "digits")
    splits = draw_splits(data, 10)

    def theirs():
        scores = []
        for X, y, X_test, y_test in splits:
            model = CoTraining(
                LogisticRegression(max_iter=1000), max_iterations=30, random_state=0
            )
            model.fit(X[:, views[0]], y, X2=X[:, views[1]])
            scores.append(
                np.mean(
                    model.predict(X_test[:, views[0]], X2=X_test[:, views[1]]) == y_test
                )
            )
        return np.mean(scores)

    ours = partial(co_training, data, splits, mcl.NewtonLogisticRegression(C=1))
    return race(
        "30 rounds of co-training, digits", "sslearn", ours, theirs, no_worse, 3, 10
    )


def haralick():
    images = [
        getattr(pictures, name)()[i : i + 90, :90].copy()
        for name in ("brick", "grass", "gravel")
        for i in range(0, 400, 40)
    ]

    def ours():
        return [mcl.features.haralick(image).reshape(4, 5)[:, :4] for image in images]

    def with_mahotas():
        tables = [mahotas.features.haralick(image)[[0, 3, 2, 1]] for image in images]
        return [
            table[:, [1, 4, 0, 8]].T * [[1], [1], [1], [np.log(2)]] for table in tables
        ]

    def with_scikit_image():
        matrices = (
            graycomatrix(image, [1], np.radians([0, 135, 90, 45]), 256, True, True)
            for image in images
        )
        return [
            np.vstack(
                [
                    graycoprops(m, p)
                    for p in ("contrast", "homogeneity", "ASM", "entropy")
                ]
            )
            for m in matrices
        ]

    for peer, theirs in (
        ("mahotas", with_mahotas),
        ("scikit-image", with_scikit_image),
    ):
        yield race(
            "Haralick features, 90 × 90, 256 levels",
            peer,
            ours,
            theirs,
            equal,
            7,
            len(images),
        )


def table_one():
    page = definitions("table1")
    models = {name: page.models[name] for name in PAPER_METHODS}
    rng = partial(np.random.RandomState, 0)
    problems = [page.draw(pair, "subject_first", 0.5, rng()) for pair in page.pairs]

    def ours():
        predictions = []
        for train, test in problems:
            for model in tune(train, models, MAE, True, rng()).values():
                predictions.append(model.predict(test.X))
        return np.hstack(predictions)

    def theirs():
        predictions = []
        for train, test in problems:
            for candidates in models.values():
                search = plain_search(train, candidates, True, rng())
                predictions.append(search.predict(test.X))
        return np.hstack(predictions)

    return race(
        "one repeat of Table 1's five methods, six pairs",
        "GridSearchCV with SVC",
        ours,
        theirs,
        equal,
        2,
    )


def measure():
    with threadpool_limits(1):
        return [*pollen(), digits(), *haralick(), table_one()]
