"""What a notebook leaves for `mcl run` beside its results: its figures, and the files it read.

The command gives it an `output_dir` inside a hidden draft. Anywhere else, nothing is left.
"""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

import mcl

DRAFT = ".running-"
CACHE = ".running.cache"  # beside the draft, which it outlives if the run is cut short
IDENTITY = (
    "identity"  # the run's code and parameters; only a draft that has this file resumes
)
INPUTS = "inputs"
folder: Path | None = None  # the draft of the run that this kernel is part of


def around(output_dir: str) -> Path | None:
    """The draft that `output_dir` is in, if any."""
    parent = Path(output_dir).parent
    return parent if parent.name.startswith(DRAFT) else None


def checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def checksums(paths: Iterable[Path]) -> dict[str, str]:
    return {str(path): checksum(path) for path in paths}


def code_checksum(*notebooks: str) -> str:
    """Of the notebooks' own checksums, and of every source file of `mcl` and the lab."""
    packages = Path(mcl.__file__).parent, Path(__file__).parent
    files = [path for top in packages for path in top.rglob("*.py")]
    own = [path for path in files if not path.is_relative_to(packages[1] / "_sources")]
    # Read as text, so that a Windows checkout's line ends give the same checksum.
    texts = sorted(path.read_text(encoding="utf-8") for path in own)
    return hashlib.sha256("\n".join([*notebooks, *texts]).encode()).hexdigest()


def note_inputs(paths: Iterable[Path]) -> None:
    if folder:
        known = inputs(folder) | checksums(paths)
        (folder / INPUTS).write_text(json.dumps(known), encoding="utf-8")


def inputs(draft: Path) -> dict[str, str]:
    """The checksum of each file that was noted."""
    return (
        json.loads((draft / INPUTS).read_bytes()) if (draft / INPUTS).is_file() else {}
    )
