import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from mcl.parts.patterns import ModelPerPattern

nan = np.nan
MODEL = ModelPerPattern(KNeighborsClassifier(1), views=[[0], [1]])


def test_each_pattern_learns_from_its_own_rows():
    X = [[0, nan], [9, nan], [nan, 0], [nan, 9], [0, 0], [9, 9]]
    y = [1, 2, 4, 3, 6, 5]
    assert MODEL.fit(X, y).predict(X).tolist() == y


def test_a_pattern_that_training_lacks_learns_from_the_rows_with_its_view():
    model = MODEL.fit([[0, 9], [9, 0]], [1, 2])
    single_views = [[1, nan], [nan, 1]]
    assert model.predict(single_views).tolist() == [1, 2]
