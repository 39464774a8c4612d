"""How long the quick commands take, beside importing scikit-learn."""

import subprocess
import sys
import time

from tests.runner.commands import BIN

COMMANDS = {
    "`import sklearn`": [sys.executable, "-c", "import sklearn"],
    "`mcl --help`": [BIN / "mcl", "--help"],
    "`mcl list`": [BIN / "mcl", "list"],
    "a mistyped parameter": [BIN / "mcl", "run", "pollen", "-p", "ronds", "2"],
}


def seconds(command):
    start = time.perf_counter()
    subprocess.run(command, capture_output=True)
    return time.perf_counter() - start


def measure():
    tries = [
        {name: seconds(command) for name, command in COMMANDS.items()} for _ in range(5)
    ]
    least = {name: min(times[name] for times in tries) for name in COMMANDS}
    for name, own in least.items():
        ratio = own / least["`import sklearn`"]
        yield {"command": name, "seconds": f"{own:.2f}", "ratio": f"{ratio:.2f}"}
