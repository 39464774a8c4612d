"""`NewtonLogisticRegression` beside scikit-learn's fit, on wide synthetic rows."""

from functools import partial

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import mcl
from tests.benchmarks.scale import megabytes, seconds
from tests.samples import like_embeddings


def one_against_all(*steps, **options):
    classifier = OneVsRestClassifier(LogisticRegression(**options))
    return make_pipeline(StandardScaler(), *steps, classifier)


def measure():
    X, y = like_embeddings(n_classes=70, per_class=10, width=1000)
    (train, new), y = np.split(X, 2), y[:350]
    with threadpool_limits(1):
        for C in (1, 1e4):
            ours, theirs = mcl.NewtonLogisticRegression(C=C), one_against_all(C=C)
            fits = [partial(model.fit, train, y) for model in (ours, theirs)]
            mine, other = np.min(
                [[seconds(fit) for fit in fits] for _ in range(2)], axis=0
            )
            # At its default tolerance, which we time, scikit-learn stops short.
            # Principal components change no answer, and make exact steps affordable.
            exact = one_against_all(
                PCA(), C=C, solver="newton-cholesky", tol=1e-12
            ).fit(train, y)
            gaps = [
                np.abs(model.predict_proba(new) - exact.predict_proba(new)).max()
                for model in (ours, theirs)
            ]
            assert gaps[0] < 1e-3, gaps
            yield {
                "rows × columns": f"{len(train):,} × {X.shape[1]:,}",
                "classes": len(ours.classes_),
                "C": f"{C:,.0f}",
                "times faster": f"{other / mine:.1f}",
                "mcl, s": f"{mine:.2f}",
                "scikit-learn, s": f"{other:.2f}",
                "mcl, MB": f"{megabytes(fits[0]):.0f}",
                "mcl, off by": f"{gaps[0]:.0e}",
                "scikit-learn, off by": f"{gaps[1]:.0e}",
            }
