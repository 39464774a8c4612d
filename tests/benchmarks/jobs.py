"""Whole commands, as a reader runs them."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from mcl.experiments.settings import settings_class
from mcl.runner.sources import notebooks, root


def cost(program, *arguments):
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [Path(sys.executable).with_name(program), *arguments],
        cwd=root(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(
                peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
            )
        time.sleep(0.25)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, peak / 1e6


def measure():
    with tempfile.TemporaryDirectory() as folder:

        def run(name, workers):
            option = (
                ["-p", "n_jobs", str(workers)]
                if "n_jobs" in settings_class(name).model_fields
                else []
            )
            return cost("mcl", "run", name, *option, "-o", f"{folder}/{name}{workers}")

        costs = {name: run(name, 2) for name in notebooks()}
        seconds, megabytes = zip(*costs.values(), strict=True)
        costs["all notebooks"] = sum(seconds), max(megabytes)
        alone = run("table1", 1)
        assert (
            Path(folder, "table11/results.csv").read_bytes()
            == Path(folder, "table12/results.csv").read_bytes()
        )
        costs[f"table1 with one worker ({alone[0] / costs['table1'][0]:.2f} times as long)"] = alone
        costs["building the book"] = cost(
            "jupyter-book", "build", "book", "-W", "--path-output", folder
        )
    return [
        {"job": job, "seconds": f"{s:.0f}", "MB": f"{mb:.0f}"} for job, (s, mb) in costs.items()
    ]
