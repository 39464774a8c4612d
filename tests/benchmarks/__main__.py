"""Measures the book's speed page. Name some of PARTS to run only those."""

import os
import platform
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from mcl_lab.sources import root

FOLDER = root() / "book/benchmarks"
PARTS = [
    "peers",
    "wide",
    "parts",
    "boosting",
    "inference",
    "later",
    "images",
    "naming",
    "taxa",
    "scale",
    "start",
    "jobs",
    "pools",
    "pools_default",
    "intervals",
]

for name in sys.argv[1:] or PARTS:
    table = pd.DataFrame(import_module(f"tests.benchmarks.{name}").measure())
    print(table.to_string(index=False))
    table.to_csv(FOLDER / f"{name}.csv", index=False)

details = (
    Path("/proc/cpuinfo").read_text().splitlines() if sys.platform == "linux" else []
)
processor = next(
    (line.split(": ")[1] for line in details if "model name" in line),
    platform.machine(),
)
packages = ("numpy", "scikit-learn", "scikit-image", "mahotas", "sslearn")
lines = [
    f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}",
    ", ".join(f"{p} {version(p)}" for p in packages),
]
(FOLDER / "machine.txt").write_text("\n".join(lines) + "\n")
