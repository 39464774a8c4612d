"""What paper A's printed cells imply of its sampling."""

import pandas as pd
import pytest

from mcl.datasets import use_rows_once
from mcl_lab import load_pairs
from mcl_lab.studies import published, sampling_a


@pytest.mark.needs("bcct", "pasture")
@pytest.mark.parametrize("pair", published.PAIRS)
def test_the_share_of_two_view_samples_is_that_of_the_protocol(pair):
    samples = use_rows_once(load_pairs([pair])[pair], random_state=0)
    share = sampling_a.two_view_share(pair, "rows_once", 0.4)
    assert share == pytest.approx(samples.has_both.mean())


def test_a_row_implies_the_share_that_made_it(monkeypatch):
    cells = pd.DataFrame({"single": [10, 50], "both": [50, 10], "all": [20, 40]})
    monkeypatch.setattr(published, "TABLE1", pd.concat({"made up": cells}))
    assert sampling_a.implied_shares("made up") == pytest.approx((0.225, 0.275))
