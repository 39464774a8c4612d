"""Files that the package may not ship: pinned, checked and cached."""

import errno
import os
import warnings
from pathlib import Path
from typing import NamedTuple

from requests import RequestException

# In a notebook, pooch asks for a widget library that its plain downloads do not use.
with warnings.catch_warnings(action="ignore"):
    import pooch

HOST = "https://raw.githubusercontent.com"
RETRIES = 2


class Download(NamedTuple):
    name: str
    folder: str  # at the host: repository, commit and path
    sha256: str


class MissingDataError(FileNotFoundError):
    """A data file is not on this computer and could not be downloaded."""


def local_copy(file: Download) -> Path | None:
    """Find `file` in the MCL_DATA folder or in the cache, without downloading."""
    folder = os.environ.get("MCL_DATA")
    own = Path(folder, file.name).expanduser() if folder else None
    if own and own.is_file():
        if pooch.file_hash(own) != file.sha256:
            raise ValueError(
                f"{own} is not the expected file: its sha256 should be {file.sha256}."
            )
        return own

    cached = pooch.os_cache("mcl") / file.name
    if cached.is_file() and pooch.file_hash(cached) == file.sha256:
        return cached
    return None


def fetch(file: Download) -> Path:
    """Return the path of `file`, downloading it if there is no local copy."""
    if path := local_copy(file):
        return path
    name, folder, checksum = file
    address = f"{HOST}/{folder}/"
    cache = pooch.os_cache("mcl")
    store = pooch.create(
        cache, address, registry={name: checksum}, retry_if_failed=RETRIES
    )
    try:
        return Path(store.fetch(name, downloader=pooch.HTTPDownloader(timeout=10)))
    except (RequestException, ValueError) as error:
        cause = "wrong checksum" if type(error) is ValueError else type(error).__name__
        response = getattr(error, "response", None)
        if response is not None:
            cause = f"HTTP {response.status_code}"
        problem = f"could not be downloaded from {address}{name} ({cause})"
        cure = "Run `mcl fetch` when online"
    except OSError as error:
        cause = os.strerror(error.errno or errno.EACCES)
        problem = f"the cache {cache} cannot be written ({cause})"
        cure = "Make it writable"
    raise MissingDataError(
        f"{name} is missing and {problem}.\n"
        f"{cure}, or put the file in a folder and set MCL_DATA to it."
    )
