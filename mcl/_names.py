"""The message for a mistyped name."""

import difflib
from collections.abc import Collection


def unknown(kind: str, name: str, known: Collection[str]) -> ValueError:
    """Return the error to raise, which suggests the nearest name or lists them all."""
    nearest = difflib.get_close_matches(name, known, n=1)
    if nearest:
        return ValueError(f"Unknown {kind} {name!r}. Did you mean {nearest[0]!r}?")
    return ValueError(f"Unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
