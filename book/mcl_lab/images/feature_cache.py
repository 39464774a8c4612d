"""Features that were computed before, kept by the content of their file."""

import hashlib
import sqlite3
import warnings
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import platformdirs

from mcl import features
from mcl._base import Array

HERE, FEATURES = Path(__file__).parent, Path(features.__file__).parent
SOURCES = ("describe.py", "embedding.py", "feature_*.py", "image_*.py")
SEAL = 8  # bytes


def location() -> Path:
    return platformdirs.user_cache_path("mcl") / "image-features.sqlite"


@cache
def _code() -> bytes:
    """Whatever else decides a feature's value, so that an update never meets stale ones."""
    ours = [path for pattern in SOURCES for path in HERE.glob(pattern)]
    paths = sorted([*FEATURES.glob("*.py"), *ours])
    decoders = f"{version('pillow')} {version('tifffile')}".encode()
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in paths) + decoders
    ).digest()


def key(path: Path, recipe: str) -> str:
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256")
    digest.update(_code() + recipe.encode())
    return digest.hexdigest()


def _execute(statement: str, rows: Sequence[tuple]) -> list[tuple | None]:
    try:
        location().parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(location(), timeout=30)) as store, store:
            store.execute("PRAGMA synchronous = OFF")
            store.execute(
                "CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, value BLOB)"
            )
            return [store.execute(statement, row).fetchone() for row in rows]
    except (OSError, sqlite3.Error) as error:
        warnings.warn(
            f"Features are not kept for a rerun: {location()}: {error}", stacklevel=1
        )
        return [None] * len(rows)


def _sealed(key: str, content: bytes) -> bytes:
    """SQLite does not notice a damaged value, so each starts with its checksum."""
    return hashlib.sha256(key.encode() + content).digest()[:SEAL] + content


def recall(keys: Sequence[str]) -> dict[str, Array]:
    statement = (
        "SELECT CAST(value AS BLOB) FROM features WHERE key = ? AND value NOT NULL"
    )
    found = _execute(statement, [(each,) for each in keys])
    return {
        each: np.frombuffer(row[0], "<f4", offset=SEAL)
        for each, row in zip(keys, found, strict=True)
        if row and row[0] == _sealed(each, row[0][SEAL:])
    }


def keep(values: dict[str, Array]) -> None:
    rows = [
        (each, _sealed(each, value.astype("<f4").tobytes()))
        for each, value in values.items()
    ]
    _execute("INSERT OR REPLACE INTO features VALUES (?, ?)", rows)
