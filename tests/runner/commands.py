"""What the command's tests share."""

import shutil
import sys
from pathlib import Path

from mcl_lab import sources

BIN = Path(sys.executable).parent
SMALL = {"repeats": 1, "n_jobs": 1}
THREE_TAXA = {"taxa": "[alnus, picea, Fagus]"}


def flags(**parameters):
    return [str(part) for item in parameters.items() for part in ("-p", *item)]


def arguments(name, folder, /, **parameters):
    return ["run", str(name), *flags(**parameters), "-o", str(folder)]


def contents(folder):
    """Every file below `folder`, hidden ones included, and its hidden folders."""
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() or path.name.startswith(".")
    }


def write_notebook(path, parameters, *cells, stamp=False):
    """With `stamp`, it has findings for its code, as a study of the book has."""
    text = f'# %% [markdown]\n# # Mine\n\n# %% tags=["parameters"]\n{parameters}\n'
    text += "".join(f"\n# %%\n{cell}\n" for cell in cells)
    path.write_text(text, encoding="utf-8")
    if stamp:
        checksum = sources.checksum(sources.read_source(path))
        header = f"# ---\n# jupyter:\n#   findings_for: {checksum}\n# ---\n\n"
        findings = '\n# %% [markdown] tags=["findings"]\n# It doubles.\n'
        path.write_text(header + text + findings, encoding="utf-8")
    return path


def small_book(folder, *names):
    """Make `folder` a copy of the book that lists these notebooks, and lacks them."""
    (folder / "book/_ext").mkdir(parents=True)
    (folder / "book/_ext/mcl_book.py").touch()
    (folder / "notebooks").mkdir()
    shutil.copy(sources.root() / "notebooks/jupytext.toml", folder / "notebooks")
    chapters = "".join(f"- file: notebooks/{name}\n" for name in names)
    (folder / "_toc.yml").write_text(f"chapters:\n{chapters}")
    return folder
