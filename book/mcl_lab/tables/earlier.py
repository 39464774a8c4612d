"""Replaying a run that an earlier release made, before today's checks and questions."""

import csv
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mcl_lab import draft, records
from mcl_lab.settings import as_list

EVERY_COLUMN = "every column"  # in insist, this turns off the checks of all columns
ONE_FILE = "sha256:"  # in insist, this and a checksum take that very file as given
LAST_GUESSING_FORMAT = 3  # of a model. Later runs were asked for their subject


def as_given(files: list[Path]) -> list[str]:
    """The items of `insist` that take these files as given, and no others."""
    return [ONE_FILE + draft.checksum(file) for file in files]


def _guessed_subject(folder: Path, model: dict[str, Any]) -> str:
    """The column that a run without `subject` took for it, if it took any."""
    predictions = folder / "predictions.csv"
    if not predictions.is_file():
        return ""
    with predictions.open(encoding="utf-8-sig", newline="") as file:
        first_row = next(csv.DictReader(file), {})
    return model["reading"]["names"][-1] if first_row.get("subject") else ""


def _recorded_files(folder: Path, data: Any) -> list[Path]:
    """The files of `data`, if the run in `folder` read every one of them."""
    is_one_name = isinstance(data, str) and not data.startswith("[")
    names = [data] if is_one_name else as_list(data)
    files = [Path(name).expanduser() for name in names]
    recorded = records.read_record(folder).get("sha256", {}).values()
    is_same = all(file.is_file() and draft.checksum(file) in recorded for file in files)
    return files if is_same else []


def migrated(
    stored: dict[str, Any], typed: Mapping[str, Any], folder: Path
) -> dict[str, Any]:
    """The `stored` parameters of the run in `folder`, with those `typed` on top.

    An earlier release's run takes its own files as given. Any other table is checked.
    """
    values = stored | dict(typed)
    kept = folder / "model.json"
    model = json.loads(kept.read_bytes()) if kept.is_file() else {"format": 0}
    if model["format"] > LAST_GUESSING_FORMAT:
        return values

    files = _recorded_files(folder, values.get("data", ""))
    if "insist" not in typed:
        insist = as_list(stored.get("insist", []))
        columns = [item for item in insist if item != EVERY_COLUMN]
        values["insist"] = columns + as_given(files)
    if files and model["format"] == LAST_GUESSING_FORMAT and not values.get("subject"):
        values["subject"] = _guessed_subject(folder, model)
    return values
