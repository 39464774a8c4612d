"""Whole commands, as a reader runs them, taking turns with the latest release."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from mcl_lab.runner.sources import notebooks, root
from tests import release
from tests.runner.commands import BIN


def cost(*command, cwd):
    """Wall seconds, and the peak MB over all processes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.25)
    assert process.returncode == 0, command
    return time.perf_counter() - start, peak / 1e6


def row(job, seconds, megabytes, released=None):
    beside = (
        {"release seconds": f"{released:.0f}", "release ratio": f"{seconds / released:.2f}"}
        if released
        else {}
    )
    return {"job": job, "seconds": f"{seconds:.0f}", "MB": f"{megabytes:.0f}"} | beside


def measure():
    with tempfile.TemporaryDirectory() as folder:
        old = Path(folder, "release")
        old_bin, ours, released = release.install(old), {}, {}
        # Table 1 goes first, as in `mcl run --all`: the release's other pages reuse its fits.
        for name in sorted(notebooks(), key=lambda name: name != "table1"):
            if (old / f"notebooks/{name}.py").exists():
                released[name], _ = cost(
                    old_bin / "mcl", "run", name, "-o", f"runs/{name}", cwd=old
                )
            ours[name] = cost(BIN / "mcl", "run", name, "-o", f"{folder}/{name}", cwd=root())
            yield row(name, *ours[name], released.get(name))
        seconds, megabytes = zip(*ours.values(), strict=True)
        yield row("all notebooks", sum(seconds), max(megabytes), sum(released.values()))
        build = [BIN / "jupyter-book", "build", "book", "-W", "--path-output", folder]
        yield row("building the book", *cost(*build, cwd=root()))
