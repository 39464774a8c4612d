"""What a folder of images holds: every file is an image with or without a class, or is noted."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp")
SYSTEM = (
    "@eaDir",
    "@Recycle",
    "@Recently-Snapshot",
    "#recycle",
    "#snapshot",
    "$RECYCLE.BIN",
)
HIDDEN = (".", "__MACOSX", "System Volume Information", "lost+found", *SYSTEM)
UNLABELLED = ("unlabelled", "unlabeled")
SPLITS = ("train", "training", "val", "valid", "validation", "test", "testing")
NO_CLASS_PERHAPS = (
    *SPLITS,
    "unknown",
    "unsorted",
    "unidentified",
    "unclassified",
    "new",
    "images",
)
MAX_IMAGES = 100_000


class ImageFile(NamedTuple):
    name: str  # from the folder, with forward slashes
    label: str  # empty if it has none

    @property
    def slide(self) -> str:
        """The folder inside `unlabelled` that it lies in, if any."""
        pairs = pairwise(self.name.split("/")[:-1])
        return next((inner for outer, inner in pairs if _is_unlabelled(outer)), "")


class Listing(NamedTuple):
    folder: Path
    images: list[ImageFile]
    layout: list[str]  # sentences on folders that were not simply a class
    passed_over: list[str]  # and on all that is no image

    @property
    def notes(self) -> list[str]:
        return [*self.layout, *self.passed_over]

    def paths(self) -> list[Path]:
        return [self.folder / image.name for image in self.images]


def note(what: str, names: Sequence[str]) -> list[str]:
    """A sentence that counts `names` and gives the first few, or none if there are none."""
    shown = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    return [f"{what} ({len(names)}): {shown}."] if names else []


def _is_unlabelled(folder: str) -> bool:
    return folder.strip().casefold() in UNLABELLED


def _printable(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _walk(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file, through links too. A folder that is empty or not entered stands for itself."""
    above = (*above, folder.resolve())
    for path in sorted(
        folder.iterdir(), key=str
    ):  # on Windows, paths sort without case
        enter = (
            path.is_dir()
            and not path.name.startswith(HIDDEN)
            and path.resolve() not in above
        )
        enter = (
            enter and not (path / "provenance.yml").exists()
        )  # a run, and its figures
        yield from (list(_walk(path, above)) if enter else []) or [path]


def _split_folders(names: Sequence[PurePosixPath]) -> set[str]:
    """Subfolders such as train/ and test/, if they hold folders of classes and so are none."""
    splits = [
        name
        for name in names
        if name.parent.name and name.parts[0].casefold() in SPLITS
    ]
    return (
        {name.parts[0] for name in splits}
        if any(len(n.parts) > 2 for n in splits)
        else set()
    )


def list_folder(folder: str | Path) -> Listing:
    """Walk `folder` once. An image's class is the subfolder that it lies in, at any depth."""
    folder = Path(folder)
    if not folder.is_dir():
        raise FileNotFoundError(f"There is no folder {folder}.")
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
            names.append(PurePosixPath(name))
    if odd := [
        _printable(str(name)) for name in names if _printable(str(name)) != str(name)
    ]:
        raise ValueError(note("Rename the images whose names are not UTF-8", odd)[0])
    if len(names) > MAX_IMAGES:
        raise ValueError(
            f"{folder} holds {len(names):,} images; the limit is {MAX_IMAGES:,}."
        )

    splits, images, deeper = _split_folders(names), [], set()
    for file in names:
        folders = file.parts[1 if file.parts[0] in splits else 0 : -1]
        unlabelled = not folders or any(map(_is_unlabelled, folders))
        images.append(ImageFile(str(file), "" if unlabelled else folders[0]))
        if len(folders) > (2 if unlabelled else 1):
            deeper.add(str(file.parent))
    classes = sorted({image.label for image in images} - {""})
    spelled = [name.strip().casefold() for name in classes]
    doubtful = [
        name
        for name, plain in zip(classes, spelled, strict=True)
        if plain in NO_CLASS_PERHAPS or spelled.count(plain) > 1
    ]
    layout = [
        *note(
            "Folders that were merged, their subfolders being the classes",
            sorted(splits),
        ),
        *note(
            "Inner folders whose images count to the class or slide around them",
            sorted(deeper),
        ),
        *note(
            "Folders taken as classes of their own, which you may not have meant",
            doubtful,
        ),
    ]
    passed_over = [
        *note("Files passed over, not being PNG, JPEG, TIFF or BMP", others),
        *note("Folders passed over, being empty, links back or runs of mcl", empty),
        *note("Hidden and system files passed over", hidden),
    ]
    return Listing(folder, images, layout, passed_over)
