"""Replacing a folder's files all together or not at all, even if we are killed.

Work happens in a hidden draft inside the folder. Its subfolder `new` holds what is to
come, and `old` what has been moved aside. The file `journal` exists for as long as
files are being swapped.
"""

import json
import os
import secrets
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mcl_lab.draft import DRAFT

LOCK = ".running.lock"
RANDOM_BYTES = 4  # in the name of a draft, as two digits each


def files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _lies_within(folder: Path, name: str) -> bool:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return False
    return (folder / name).parent.resolve().is_relative_to(folder.resolve())


def present(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of `names` that are files within `folder`, whoever wrote the names."""
    within = [name for name in names if _lies_within(folder, name)]
    return [name for name in within if (folder / name).is_file()]


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)


def _discard(draft: Path) -> None:
    """Undo a swap that did not finish, and remove the draft."""
    folder, journal = draft.parent, draft / "journal"
    if journal.is_file():
        names = json.loads(journal.read_text(encoding="utf-8"))
        still_new = files_in(draft / "new")
        moved_in = [name for name in present(folder, names) if name not in still_new]
        _move(moved_in, folder, draft / "new")
        _move(files_in(draft / "old"), draft / "old", folder)
        journal.unlink()
    shutil.rmtree(draft, ignore_errors=True)


def _remove_if_unused(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def new_draft(folder: Path, prefix: str) -> Path:
    """Make a hidden folder. One from tempfile would keep files private on Windows."""
    draft = folder.absolute() / f"{prefix}{secrets.token_hex(RANDOM_BYTES)}"
    draft.mkdir(parents=True)
    return draft


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`."""
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        problem = f"Another run is writing to {folder}."
        raise FileExistsError(f"{problem} Choose another.") from None
    except (OSError, NotImplementedError) as error:
        _remove_if_unused(folder / LOCK)
        raise OSError(
            f"Cannot lock {folder} against other runs ({error}). "
            "Choose a folder that you may write to, on a local drive."
        ) from None
    try:
        yield
    finally:
        lock.release()
        _remove_if_unused(folder / LOCK)


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Claim `folder`, and give an empty one in which to prepare files for `publish`."""
    if folder.is_file():
        raise FileExistsError(f"{folder} is a file. Choose a folder.")
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    with ExitStack() as cleanup:
        for path in reversed(missing):  # a run that fails leaves no empty folders
            cleanup.callback(_remove_if_unused, path)
        folder.mkdir(parents=True, exist_ok=True)
        cleanup.enter_context(_locked(folder))

        for abandoned in folder.glob(DRAFT + "??" * RANDOM_BYTES):
            _discard(abandoned)
        draft = new_draft(folder, DRAFT)
        cleanup.callback(_discard, draft)
        (draft / "new").mkdir()
        yield draft / "new"


@contextmanager
def unless_in_use(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(
            f"Cannot replace {path} ({error.strerror}). "
            "Close it if another program has it open. "
            "The earlier results are untouched."
        ) from None


def check_replaceable(
    folder: Path, names: Iterable[str], earlier: Collection[str]
) -> None:
    """Refuse to write over a file that is not an `earlier` one, or that is in use."""
    for name in names:
        if name not in earlier and os.path.lexists(folder / name):
            problem = f"{folder / name} is not from an earlier run."
            raise FileExistsError(f"{problem} Choose another folder.")
    for name in earlier:
        if os.access(folder / name, os.W_OK):
            with unless_in_use(folder / name):
                (folder / name).open("r+b").close()


def publish(new: Path, earlier: Collection[str]) -> None:
    """Put the files of `new`, which `drafting` gave, in place of the `earlier` ones."""
    draft, folder, names = new.parent, new.parents[1], files_in(new)
    earlier = present(folder, earlier)
    check_replaceable(folder, names, earlier)
    for name in set(names) & set(earlier):  # a file that was made private stays so
        shutil.copymode(folder / name, new / name)
    (draft / "plan").write_text(json.dumps(names), encoding="utf-8")
    (draft / "plan").replace(draft / "journal")
    for name in earlier:
        with unless_in_use(folder / name):
            _move([name], folder, draft / "old")
    _move(names, new, folder)
    (draft / "journal").unlink()
