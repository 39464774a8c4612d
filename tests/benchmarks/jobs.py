"""Whole commands, as a reader runs them."""

import subprocess
import tempfile
import time
from contextlib import suppress

import psutil

from mcl_lab.sources import notebooks, root
from tests.runner.commands import BIN


def cost(*command, cwd):
    """Wall seconds, and the peak MB over all processes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.25)
    assert process.returncode == 0, command
    return time.perf_counter() - start, peak / 1e6


def row(job, seconds, megabytes):
    return {"job": job, "seconds": f"{seconds:.0f}", "MB": f"{megabytes:.0f}"}


def measure():
    with tempfile.TemporaryDirectory() as folder:
        costs = {}
        for name in notebooks():
            costs[name] = cost(
                BIN / "mcl", "run", name, "-o", f"{folder}/{name}", cwd=root()
            )
            yield row(name, *costs[name])
        seconds, megabytes = zip(*costs.values(), strict=True)
        yield row("all notebooks", sum(seconds), max(megabytes))
        build = [BIN / "jupyter-book", "build", "book", "-W", "--path-output", folder]
        yield row("building the book", *cost(*build, cwd=root()))
