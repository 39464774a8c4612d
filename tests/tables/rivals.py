"""A contest of a few methods, for tests that are not about the choice among all."""

from unittest import mock

import pytest

from mcl_lab.tables import contest
from mcl_lab.tables.methods import METHODS


def only(*names):
    """While this is in force, these methods alone compete."""
    return mock.patch.object(
        contest, "METHODS", {name: METHODS[name] for name in names}
    )


@pytest.fixture(scope="module", autouse=True)
def quick_rivals():
    """Import this into a module whose contests need only the likelihood model."""
    with only("constant", "ordinal", "likelihood"):
        yield
