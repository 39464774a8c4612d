"""The first release, from the repository's history."""

import io
import subprocess
import tarfile

from mcl.runner.sources import root

RELEASE = "f8b3010"


def extract(folder, *parts):
    command = ["git", "archive", RELEASE, *parts]
    archive = subprocess.run(command, cwd=root(), capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def install(folder):
    """Give the release its own locked environment, and return the folder of its commands."""
    subprocess.run(["uv", "sync", "--locked", "--quiet"], cwd=extract(folder), check=True)
    return folder / ".venv/bin"
