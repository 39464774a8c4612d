import numpy as np
import pytest

from mcl import datasets


def test_esl_and_digits():
    esl = datasets.load_esl()
    assert esl.X.shape == (488, 4)
    assert np.bincount(esl.grades).tolist() == [2, 12, 38, 100, 116, 135, 62, 19, 4]
    X, y, views = datasets.load_digit_views()
    assert [X[:, view].shape for view in views] == [(2000, 76), (2000, 47)]
    assert np.bincount(y).tolist() == [200] * 10


@pytest.mark.needs("bcct")
def test_bcct_rows_resemble_their_subject():
    bcct = datasets.load_bcct()
    assert np.bincount(bcct.grades).tolist() == [177, 478, 248, 57]
    scaled = bcct.X / bcct.X.std(axis=0)
    nearest = [np.argsort(((scaled - row) ** 2).sum(axis=1))[1] for row in scaled]
    assert (bcct.subjects[nearest] == bcct.subjects).mean() > 0.95


@pytest.mark.needs("pasture")
def test_pasture():
    pasture = datasets.load_pasture()
    assert pasture.X.shape == (36, 25)
    assert pasture.grades[[0, 5, 8]].tolist() == [1, 2, 0]


def test_pairing():
    source = datasets.Source(
        np.arange(9.0)[:, None],
        np.arange(9) // 3,
        np.array(list("abcdefghi")),
        3,
        "toy",
    )
    samples = datasets.pair_sources([source, source], 200, random_state=0)
    assert np.isnan(samples.X).sum(axis=0).tolist() == [40, 40]
    assert samples.has_both.sum() == 120
    assert (samples.y == np.nanmax(samples.X, axis=1) // 3).all()
