"""The first repeat of each study gives its stored rows, to the last digit.

A task is seeded by what it is, so its rows do not depend on the other repeats.
"""

import pandas as pd
import pytest

from mcl_lab import sources
from tests.pages import write_tables
from tests.plugin import DOWNLOADS, STUDIES, skip_without


def cases():
    """Of paper A's pairs, only the first needs no download."""
    for name in STUDIES:
        declared = sources.describe(name)[1]
        if "repeats" not in declared:  # a claims page, which repeats a whole run
            continue
        needs = skip_without(DOWNLOADS.get(name, []))
        changes = {key: 1 for key in declared if "repeats" in key} | {"n_jobs": 1}
        if "pairs" in declared:
            shipped, *others = declared["pairs"].default
            yield pytest.param(
                name, changes | {"pairs": [shipped]}, id=f"{name}-{shipped}"
            )
            changes = changes | {"pairs": others}
        yield pytest.param(name, changes, id=name, marks=needs)


def first_repeat(file, pairs):
    rows = pd.read_csv(file, dtype=str, keep_default_na=False)
    if "pair" in rows and pairs:
        rows = rows[rows.pair.isin(["", *pairs])]
    return rows[rows["repeat"] == "0"].reset_index(drop=True)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "changes"), list(cases()))
def test_the_first_repeat_gives_the_stored_rows(name, changes, tmp_path):
    write_tables(name, tmp_path, **changes)
    stored = sources.root() / "book/results" / name
    files = [
        file.name
        for file in stored.glob("*.csv")
        if "repeat" in pd.read_csv(file, nrows=0)
    ]
    assert "results.csv" in files
    for file in files:
        ours, kept = (
            first_repeat(top / file, changes.get("pairs")) for top in (tmp_path, stored)
        )
        assert len(kept), file
        pd.testing.assert_frame_equal(ours, kept, obj=file)
