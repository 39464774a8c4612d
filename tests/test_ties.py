"""A rule decides a tie, since the last bit of a sum differs between processors."""

import numpy as np
import pytest

import mcl


def mirrored_classes():
    """Yield two classes that mirror each other, and the point midway between them."""
    rng = np.random.RandomState(0)
    for _ in range(40):
        side = rng.uniform(1, 2, (3, 2))
        middle = rng.uniform(-5, 5, (1, 2))
        X = np.vstack([middle - side, middle + side])
        yield X, [1, 1, 1, 2, 2, 2], middle


@pytest.mark.parametrize(
    "model",
    [
        mcl.MaxCoupledLogit(views=[[0, 1]], decision="mode"),
        mcl.MaxCoupledLogit(views=[[0, 1]], decision="median"),
        mcl.MaxOfPartsLogit(),
        mcl.NewtonLogisticRegression(),
        mcl.SemiSupervisedLDA(),
    ],
    ids=repr,
)
def test_a_tie_goes_to_the_first_class_and_a_slight_lead_wins(model):
    for X, y, middle in mirrored_classes():
        towards_second = 1e-6 * (X[3:].mean(axis=0) - middle)
        assert model.fit(X, y).predict(middle).tolist() == [1]
        assert model.predict(middle + towards_second).tolist() == [2]


def test_co_training_keeps_a_lead_between_saturated_probabilities():
    # Far from the third class, both other classes are all but sure against the rest.
    X, y = [[1, 0, 1], [0, 1, 2], [-1, -1, 3]], [1, 2, 3]
    learner = mcl.NewtonLogisticRegression(C=1e4)
    model = mcl.CoTrainingClassifier(learner, views=[[0, 1], [2]], max_iter=0).fit(X, y)
    far = [[5, 5.2, 2]]
    first, second, _ = next(model.staged_beliefs(far))["view_1"][0]
    assert 0 < second - first < 1e-9
    assert model.predict_views(far)[0, 0] == 2
