"""Rules for the whole test run, which covers docstrings, pages and notebooks too.

With no path, the tests run on several cores, and those marked `long` wait for `-m` or
`-k`. With a path, all of its tests run, in one process.
"""

import os

import numpy as np
import pytest

import mcl

PAPER_A = ["bcct", "pasture"]
DOWNLOADS = {"table1": PAPER_A, "choices": PAPER_A, "coupling": PAPER_A}
DOWNLOADS |= {"mammography": ["patients"], "worst_part": ["bridges", "crashes"]}
# The notebooks that take minutes. test_first_repeat.py recomputes a part of each.
STUDIES = [*DOWNLOADS, "pollen", "pollen_claims", "dependence", "unlabelled"]


def skip_without(datasets):
    from mcl.datasets.catalogue import DATASETS
    from mcl.datasets.downloads import local_copy

    files = [file for name in datasets for file in DATASETS[name].files]
    missing = [file.name for file in files if not local_copy(file)]
    reason = f"data: {', '.join(missing)} not fetched; run `mcl fetch`"
    return pytest.mark.skipif(bool(missing), reason=reason)


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "needs(*datasets): skip unless their files are fetched"
    )
    config.addinivalue_line("markers", "slow: takes more than about half a second")
    config.addinivalue_line("markers", "long: slow, and left out of a plain `pytest`")
    if not (
        config.option.file_or_dir or config.option.markexpr or config.option.keyword
    ):
        config.option.markexpr = "not long"
    # For the workers and kernels, whose threads would only compete for the same cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


@pytest.hookimpl(optionalhook=True, tryfirst=True)
def pytest_xdist_auto_num_workers(config):
    return 0 if config.option.file_or_dir else None


def pytest_ignore_collect(collection_path):
    """To look for doctests in a notebook's .py file, pytest would run it."""
    is_source = collection_path.match("notebooks/*.py")
    return is_source or None  # False would overrule the other plugins


def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)  # progress bars


@pytest.hookimpl(tryfirst=True)  # before -m reads the marks
def pytest_collection_modifyitems(items):
    notebooks = {}
    for item in items:
        if marker := item.get_closest_marker("needs"):
            item.add_marker(skip_without(marker.args))
        if item.path.suffix == ".ipynb":
            if item.path not in notebooks:
                notebooks[item.path] = skip_without(DOWNLOADS.get(item.path.stem, []))
            item.add_marker(notebooks[item.path])
            item.add_marker("long" if item.path.stem in STUDIES else "slow")
        if item.get_closest_marker("long"):
            item.add_marker("slow")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    """Beside other workers, a notebook's kernel starts none of its own."""
    with pytest.MonkeyPatch.context() as patch:
        if item.path.suffix == ".ipynb" and "PYTEST_XDIST_WORKER" in os.environ:
            patch.setenv("LOKY_MAX_CPU_COUNT", "1")
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """MCL_MAY_SKIP is "nothing", or "data" to allow skips for want of a file."""
    report = yield
    allowed = os.environ.get("MCL_MAY_SKIP")
    if allowed and report.skipped and f"Skipped: {allowed}:" not in report.longrepr[2]:
        report.outcome, report.longrepr = (
            "failed",
            f"Not allowed here: {report.longrepr[2]}",
        )
    return report


@pytest.fixture(autouse=True, scope="session")
def names_for_examples(doctest_namespace):
    doctest_namespace.update(np=np, mcl=mcl)
