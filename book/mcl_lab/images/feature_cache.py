"""Features that were computed before, kept by the content of their file."""

import hashlib
import sqlite3
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache
from importlib.metadata import version
from itertools import islice
from pathlib import Path

import numpy as np
import platformdirs

from mcl import features
from mcl._base import Array
from mcl_lab.parallel import progress

# The modules here that decide a feature's value.
SOURCES = ("describe.py", "embedding.py", "feature_*.py", "image_*.py")
SEAL = 8  # bytes of checksum before each value
KEPT_AT_ONCE = 100  # images between two writes
CREATE = "CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, value BLOB)"
SELECT = "SELECT CAST(value AS BLOB) FROM features WHERE key = ? AND value NOT NULL"
INSERT = "INSERT OR REPLACE INTO features VALUES (?, ?)"


def location() -> Path:
    return platformdirs.user_cache_path("mcl") / "image-features.sqlite"


@cache
def _code() -> bytes:
    """Return a digest of the code behind a value, so an update meets no stale one."""
    paths = list(Path(features.__file__).parent.glob("*.py"))
    for pattern in SOURCES:
        paths += Path(__file__).parent.glob(pattern)
    sources = b"".join(path.read_bytes() for path in sorted(paths))
    decoders = f"{version('pillow')} {version('tifffile')}".encode()
    return hashlib.sha256(sources + decoders).digest()


def _key(path: Path, recipe: str) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(_code() + recipe.encode())
    return digest.hexdigest()


def _execute(statement: str, rows: Sequence[tuple]) -> list[tuple | None]:
    """Run `statement` for each row, and return the first answer to each."""
    try:
        location().parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(location(), timeout=30)) as store, store:
            store.execute("PRAGMA synchronous = OFF")
            store.execute(CREATE)
            return [store.execute(statement, row).fetchone() for row in rows]
    except (OSError, sqlite3.Error) as error:
        message = f"Features are not kept for a rerun: {location()}: {error}"
        warnings.warn(message, stacklevel=1)
        return [None] * len(rows)


def _sealed(key: str, content: bytes) -> bytes:
    """SQLite does not notice a damaged value, so each starts with its checksum."""
    return hashlib.sha256(key.encode() + content).digest()[:SEAL] + content


def _recall(keys: Sequence[str]) -> dict[str, Array]:
    values = {}
    rows = _execute(SELECT, [(key,) for key in keys])
    for key, row in zip(keys, rows, strict=True):
        if row and row[0] == _sealed(key, row[0][SEAL:]):
            values[key] = np.frombuffer(row[0], "<f4", offset=SEAL)
    return values


def _keep(values: dict[str, Array]) -> None:
    rows = [
        (key, _sealed(key, value.astype("<f4").tobytes()))
        for key, value in values.items()
    ]
    _execute(INSERT, rows)


def computed_once(
    paths: Sequence[Path],
    recipe: str,
    compute: Callable[[list[Path]], Iterator[Array]],
    title: str,
) -> Array:
    """Return a row for each file, from the cache or else from `compute`.

    `recipe` tells one kind of row from another, and `title` names the progress bar.
    """
    keys = [_key(path, recipe) for path in paths]
    rows = _recall(keys)
    files = dict(zip(keys, paths, strict=True))
    new = {key: path for key, path in files.items() if key not in rows}
    if new:
        values = progress(compute(list(new.values())), title, len(new))
        pairs = zip(new, values, strict=True)
        while batch := dict(islice(pairs, KEPT_AT_ONCE)):
            _keep(batch)
            rows |= batch
    return np.array([rows[key] for key in keys])
