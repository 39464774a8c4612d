"""What the command's tests share."""

import sys
from pathlib import Path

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


def write_notebook(path, parameters, *cells):
    text = f'# %% [markdown]\n# # Mine\n\n# %% tags=["parameters"]\n{parameters}\n'
    path.write_text(
        text + "".join(f"\n# %%\n{cell}\n" for cell in cells), encoding="utf-8"
    )
    return path
