"""What a folder holds: each file is an image, with or without a class, or is noted."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
HIDDEN = (  # how the names begin that systems and file servers keep for themselves
    *(".", "__MACOSX", "System Volume Information", "lost+found", "$RECYCLE.BIN"),
    *("@eaDir", "@Recycle", "@Recently-Snapshot", "#recycle", "#snapshot"),
)
# Names of folders, by their letters alone. CVAT writes no_label, FiftyOne _unlabeled.
UNLABELLED = ("unlabelled", "unlabeled", "nolabel", "nolabels")
SPLITS = ("train", "training", "val", "valid", "validation", "test", "testing")
NO_CLASS_PERHAPS = (
    *SPLITS,
    *("unknown", "unsorted", "unidentified", "unclassified", "untagged", "unannotated"),
    *("notlabelled", "notlabeled", "tolabel", "new", "images"),
)
MAX_IMAGES = 100_000
MOST_NAMED = 5  # in a note


class ImageFile(NamedTuple):
    name: str  # from the folder, with forward slashes
    label: str  # empty if it has none

    @property
    def slide(self) -> str:
        """The folder inside `unlabelled` that it lies in, if any."""
        folders = self.name.split("/")[:-1]
        for outer, inner in pairwise(folders):
            if _is_unlabelled(outer):
                return inner
        return ""


class Listing(NamedTuple):
    folder: Path
    images: list[ImageFile]
    layout: list[str]  # sentences on folders that were not simply a class
    passed_over: list[str]  # and on all that is no image

    @property
    def notes(self) -> list[str]:
        what = "Folders taken as classes of their own, which you may not have meant"
        return [*self.layout, *note(what, self.doubtful_classes()), *self.passed_over]

    def names(self) -> list[str]:
        return [image.name for image in self.images]

    def paths(self) -> list[Path]:
        return [self.folder / image.name for image in self.images]

    def doubtful_classes(self) -> list[str]:
        """Return the classes that sound like none, or are another in other capitals."""
        classes = sorted({image.label for image in self.images} - {""})
        spellings = Counter(name.strip().casefold() for name in classes)
        return [
            name
            for name in classes
            if _letters(name) in NO_CLASS_PERHAPS
            or _letters(name).startswith(UNLABELLED)
            or spellings[name.strip().casefold()] > 1
        ]


def note(what: str, names: Sequence[str]) -> list[str]:
    """Return a sentence that counts `names` and gives a few, if there are any."""
    if not names:
        return []
    shown = ", ".join(names[:MOST_NAMED])
    if len(names) > MOST_NAMED:
        shown += ", …"
    return [f"{what} ({len(names)}): {shown}."]


def _letters(folder: str) -> str:
    """Return the name without capitals, spaces and punctuation."""
    return re.sub(r"[\W_]", "", folder.casefold())


def _is_unlabelled(folder: str) -> bool:
    return _letters(folder) in UNLABELLED


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _may_enter(path: Path, above: tuple[Path, ...]) -> bool:
    if not path.is_dir() or path.name.startswith(HIDDEN):
        return False
    leads_back = path.resolve() in above
    is_a_run = (path / "provenance.yml").exists()  # whose figures are images too
    return not leads_back and not is_a_run


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield every file, through links too, and each folder that gives none."""
    above = (*above, folder.resolve())
    # By their text, since on Windows paths sort without case.
    for path in sorted(folder.iterdir(), key=str):
        inside = list(_walk(path, above)) if _may_enter(path, above) else []
        yield from inside or [path]


def _image_names(folder: Path) -> tuple[list[str], list[str]]:
    """Return the images' names, and sentences on all else."""
    names, hidden, empty, others = [], [], [], []
    for path in _walk(folder):
        name = path.relative_to(folder).as_posix()
        if path.name.startswith(HIDDEN):
            hidden.append(_printable(name))
        elif path.is_dir():
            empty.append(_printable(name))
        elif path.suffix.lower() not in SUFFIXES:
            others.append(_printable(name))
        else:
            names.append(name)
    return names, [
        *note("Files passed over, not being PNG, JPEG, TIFF or BMP", others),
        *note("Folders passed over, being empty, links back or runs of mcl", empty),
        *note("Hidden and system files passed over", hidden),
    ]


def _split_folders(names: Sequence[str]) -> set[str]:
    """Return subfolders such as train and test, if they hold folders of classes."""
    paths = [name.split("/") for name in names if "/" in name]
    in_splits = [parts for parts in paths if parts[0].casefold() in SPLITS]
    if any(len(parts) > 2 for parts in in_splits):
        return {parts[0] for parts in in_splits}
    return set()


def list_folder(folder: str | Path) -> Listing:
    """Walk `folder`. An image's class is the subfolder it lies in, at any depth."""
    folder = Path(folder)
    if not folder.is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
    names, passed_over = _image_names(folder)
    if odd := [_printable(name) for name in names if _printable(name) != name]:
        raise ValueError(*note("Rename the images whose names are not UTF-8", odd))
    if len(names) > MAX_IMAGES:
        raise ValueError(
            f"{folder} holds {len(names):,} images; the limit is {MAX_IMAGES:,}."
        )

    splits = _split_folders(names)
    images, deeper = [], set()
    for name in names:
        parent = PurePosixPath(name).parent
        folders = parent.parts
        if folders and folders[0] in splits:
            folders = folders[1:]
        unlabelled = not folders or any(map(_is_unlabelled, folders))
        images.append(ImageFile(name, "" if unlabelled else folders[0]))
        usual_depth = 2 if unlabelled else 1  # unlabelled/slide, or a class
        if len(folders) > usual_depth:
            deeper.add(str(parent))
    merged = "Folders that were merged, their subfolders being the classes"
    inner = "Inner folders whose images count to the class or slide around them"
    layout = [*note(merged, sorted(splits)), *note(inner, sorted(deeper))]
    return Listing(folder, images, layout, passed_over)
