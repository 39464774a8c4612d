import numpy as np
import pandas as pd

from mcl.parts.pooling import pooled


def test_pooling_agrees_with_pandas_on_shuffled_rows_with_gaps():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    X[rng.random(X.shape) < 0.5] = np.nan
    cases = 7 * rng.integers(25, size=60)
    by_case = pd.DataFrame(X).groupby(cases)
    expected = np.column_stack([by_case.max(), by_case.mean(), by_case.size()])
    assert np.isnan(expected).any()
    np.testing.assert_allclose(pooled(X, cases), expected)
