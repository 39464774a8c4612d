"""What the `mcl` command and its notebook tell each other, through a hidden folder.

The command names that draft in the kernel's environment. The notebook leaves there
its figures, the files that it read, and the parameters that it used. Outside the
command, nothing is left.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import mcl

VARIABLE = "MCL_DRAFT"
DRAFT = ".running-"
CACHE = ".running.cache"  # beside the draft, which it outlives if the run is cut short

# The notes that a draft may hold.
BOOK = "book"  # the copy of the book that the run belongs to
CELL = "cell"  # the execution count of the running cell
FAILURE = "failure"
IDENTITY = "identity"  # code, parameters and packages; only a run that has it resumes
INPUTS = "inputs"
REHEARSAL = "rehearsal"  # the notebook is to stop where its long work would begin
USED = "used"

folder: Path | None = None  # set by `join`, so that no worker writes there


class Rehearsed(Exception):
    """Ends a rehearsal that has found nothing wrong."""


def named() -> Path | None:
    """The draft of the command that started this process, if one did."""
    return Path(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None


def join() -> None:
    """Take part in the command's run, if the command started this kernel."""
    global folder
    folder = named()


def holds(output_dir: str) -> bool:
    """Whether `output_dir` is the one that the command gave, and will publish."""
    return Path(output_dir).parent == named()


def write_note(draft: Path, name: str, content: Any) -> None:
    (draft / name).write_text(json.dumps(content), encoding="utf-8")


def read_note(draft: Path | None, name: str) -> Any:
    """The content of a note, or None if there is none."""
    if draft and (draft / name).is_file():
        return json.loads((draft / name).read_bytes())
    return None


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): checksum(path) for path in paths}


def code_checksum(*notebooks: str) -> str:
    """A checksum of the notebooks' own, and of the source of `mcl` and the lab."""
    lab = Path(__file__).parent
    files = [*Path(mcl.__file__).parent.rglob("*.py"), *lab.rglob("*.py")]
    own = [path for path in files if not path.is_relative_to(lab / "_sources")]
    # Read as text, so that a Windows checkout's line ends give the same checksum.
    texts = sorted(path.read_text(encoding="utf-8") for path in own)
    return hashlib.sha256("\n".join([*notebooks, *texts]).encode()).hexdigest()


def note_inputs(paths: Iterable[Path]) -> None:
    if folder:
        write_note(folder, INPUTS, inputs(folder) | checksums(paths))


def inputs(draft: Path) -> dict[str, str]:
    """The checksum of each file that was noted."""
    return read_note(draft, INPUTS) or {}
