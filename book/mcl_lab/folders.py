"""Replacing the files of a folder all together or not at all, even if the process is killed.

Work happens in a hidden draft inside the folder: `new` holds what is to come, `old` what has been
moved aside, and `journal` exists for as long as files are being swapped.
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


def files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def present(folder: Path, names: Iterable[str]) -> list[str]:
    """Those of `names` that are files within `folder`. Anyone may have written the names."""
    return [
        name
        for name in names
        if not (Path(name).is_absolute() or ".." in Path(name).parts)
        and (folder / name).parent.resolve().is_relative_to(folder.resolve())
        and (folder / name).is_file()
    ]


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)


def _discard(draft: Path) -> None:
    """Undo a swap that did not finish, and remove the draft."""
    folder, journal = draft.parent, draft / "journal"
    if journal.is_file():
        names = json.loads(journal.read_text(encoding="utf-8"))
        moved_in = [
            name
            for name in present(folder, names)
            if not (draft / "new" / name).exists()
        ]
        _move(moved_in, folder, draft / "new")
        _move(files_in(draft / "old"), draft / "old", folder)
        journal.unlink()
    shutil.rmtree(draft, ignore_errors=True)


def _remove_if_unused(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()


def new_draft(folder: Path, prefix: str) -> Path:
    """Not tempfile's private folder: on Windows, a file that is made there stays private."""
    (draft := folder.absolute() / f"{prefix}{secrets.token_hex(4)}").mkdir(parents=True)
    return draft


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Claim `folder`, and give an empty one in which to prepare its files for `publish`."""
    if folder.is_file():
        raise FileExistsError(f"{folder} is a file. Choose a folder.")
    with ExitStack() as cleanup:
        for made in reversed(
            [path for path in (folder, *folder.parents) if not path.exists()]
        ):
            cleanup.callback(_remove_if_unused, made)
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / LOCK)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise FileExistsError(
                f"Another run is writing to {folder}. Choose another."
            ) from None
        except (OSError, NotImplementedError) as error:
            _remove_if_unused(folder / LOCK)
            raise OSError(
                f"Cannot lock {folder} against other runs ({error}). "
                "Choose a folder that you may write to, on a local drive."
            ) from None
        cleanup.callback(_remove_if_unused, folder / LOCK)
        cleanup.callback(lock.release)
        for abandoned in folder.glob(DRAFT + "?" * 8):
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
            f"Cannot replace {path} ({error.strerror}). Close it if another program has it open. "
            "The earlier results are untouched."
        ) from None


def check_replaceable(
    folder: Path, names: Iterable[str], earlier: Collection[str]
) -> None:
    """Refuse to write `names` over files that are not `earlier` ones, or those that are in use."""
    if taken := [
        name for name in names if name not in earlier and os.path.lexists(folder / name)
    ]:
        raise FileExistsError(
            f"{folder / taken[0]} is not from an earlier run. Choose another folder."
        )
    for path in [
        folder / name for name in earlier if os.access(folder / name, os.W_OK)
    ]:
        with unless_in_use(path):
            path.open("r+b").close()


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
