"""The message for a mistyped name."""

import difflib
from collections.abc import Collection


def unknown(kind: str, name: str, known: Collection[str]) -> ValueError:
    nearest = difflib.get_close_matches(name, known, n=1)
    hint = (
        f"Did you mean {nearest[0]!r}?"
        if nearest
        else f"Choose from: {', '.join(known)}."
    )
    return ValueError(f"Unknown {kind} {name!r}. {hint}")
