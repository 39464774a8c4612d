"""The releases, from the repository's history."""

import io
import subprocess
import tarfile

from mcl_lab.runner.sources import root

RELEASES = FIRST, LATEST = "f8b3010", "180d710"


def extract(folder, *parts, release=LATEST):
    command = ["git", "archive", release, *parts]
    archive = subprocess.run(command, cwd=root(), capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def install(folder, release=LATEST):
    """Give a release its own locked environment, and return the folder of its commands."""
    extract(folder, release=release)
    subprocess.run(["uv", "sync", "--locked", "--quiet"], cwd=folder, check=True)
    return folder / ".venv/bin"
