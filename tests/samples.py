"""Small seeded data sets for the tests."""

import numpy as np


def max_coupled(n=120, n_views=2, seed=0, width=2):
    """X, y, views and each view's true grade, drawn from the likelihood model."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, n_views, width))
    grades = np.digitize(
        X @ np.linspace(3, -1, width) + rng.logistic(size=(n, n_views)), [0, 2.5]
    )
    absent = rng.random((n, n_views)) < 0.3
    absent[absent.all(axis=1), 0] = False
    X[absent], grades[absent] = np.nan, -1
    views = [slice(width * v, width * (v + 1)) for v in range(n_views)]
    return X.reshape(n, -1), grades.max(axis=1), views, grades


def few_labels(n=150, n_views=2, seed=0, n_labeled=24):
    """X, y with -1 for unlabelled rows, views and the true classes."""
    rng = np.random.default_rng(seed)
    truth = np.arange(n) % 3
    X = np.hstack(
        [2 * np.eye(3)[truth] + rng.normal(size=(n, 3)) for _ in range(n_views)]
    )
    views = [slice(3 * v, 3 * v + 3) for v in range(n_views)]
    return X, np.where(np.arange(n) < n_labeled, truth, -1), views, truth


def uneven_pool(sizes, n_labeled=10, seed=0):
    """X, y and the truth: Gaussians of `n_labeled` rows each, and a pool of `sizes`."""
    classes = np.arange(len(sizes))
    truth = np.concatenate([np.repeat(classes, n_labeled), np.repeat(classes, sizes)])
    X = 2.5 * np.eye(8)[truth] + np.random.default_rng(seed).normal(
        size=(len(truth), 8)
    )
    return X, np.where(np.arange(len(truth)) < n_labeled * len(sizes), truth, -1), truth


def like_embeddings(n_classes, per_class, width):
    """X and y: correlated columns, made from 200 factors of falling size."""
    rng, y = np.random.default_rng(0), np.tile(range(n_classes), per_class)
    factors = rng.normal(size=(n_classes, 200))[y] + rng.normal(size=(len(y), 200))
    X = factors / np.arange(1, 201) ** 0.7 @ rng.normal(size=(200, width))
    return X + 0.3 * rng.normal(size=X.shape), y
