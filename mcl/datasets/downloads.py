"""Files that the package may not ship: pinned, checked and cached."""

import os
import warnings
from pathlib import Path
from typing import NamedTuple

# In a notebook, pooch asks for a widget library that its plain downloads do not use.
with warnings.catch_warnings(action="ignore"):
    import pooch

HOST = "https://raw.githubusercontent.com"


class Download(NamedTuple):
    name: str
    folder: str  # at the host: repository, commit and path
    sha256: str


class MissingDataError(FileNotFoundError):
    """A data file is not on this computer and could not be downloaded."""


def local_copy(file: Download) -> Path | None:
    """Find `file` in the MCL_DATA folder or in the cache, without downloading."""
    name, _, checksum = file
    if (folder := os.environ.get("MCL_DATA")) and (
        own := Path(folder, name).expanduser()
    ).is_file():
        if pooch.file_hash(own) != checksum:
            raise ValueError(f"{own} is not the expected file: its sha256 should be {checksum}.")
        return own
    cached = pooch.os_cache("mcl") / name
    return cached if cached.is_file() and pooch.file_hash(cached) == checksum else None


def fetch(file: Download) -> Path:
    """Return the path of `file`, downloading it if there is no local copy."""
    if path := local_copy(file):
        return path
    name, folder, checksum = file
    url = f"{HOST}/{folder}/{name}"
    downloader = pooch.HTTPDownloader(timeout=10)
    try:
        return Path(
            pooch.retrieve(url, checksum, name, pooch.os_cache("mcl"), downloader=downloader)
        )
    except (OSError, ValueError) as error:
        cause = "wrong checksum" if type(error) is ValueError else type(error).__name__
        raise MissingDataError(
            f"{name} is missing and could not be downloaded from {url} ({cause}).\n"
            "Run `mcl fetch` when online, or put the file in a folder and set MCL_DATA to it."
        ) from None
