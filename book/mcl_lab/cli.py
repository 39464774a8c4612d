"""The `mcl` command.

Each action imports what it needs, so that the command can name a missing extra.
"""

import argparse
import io
import signal
import sys
import time
import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from mcl_lab.usage import parser


def _list(arguments: argparse.Namespace) -> None:
    from mcl_lab import sources
    from mcl_lab.runner.parameters import as_text

    for name in arguments.names or sources.notebooks():
        title, parameters, how_long = sources.describe(name)
        print(f"{name}: {title}")
        if how_long:
            print(f"  {how_long}")
        parameters.pop("output_dir", None)
        for key, (default, meaning, code, _) in parameters.items():
            assignment = f"{key} = {code if default is ... else as_text(default)}"
            print(f"  {assignment:<34}  {meaning}")
        print()


def _fetch(arguments: argparse.Namespace) -> None:
    from mcl.datasets import catalogue, downloads

    print(*map(downloads.fetch, catalogue.all_files()), sep="\n")


def _refresh_all(arguments: argparse.Namespace) -> None:
    from mcl_lab import sources
    from mcl_lab.runner import stored

    if not (root := sources.checkout()):
        raise ValueError(
            "--all works in a checkout, or in a folder made by `mcl init`."
        )
    _fetch(arguments)
    for source in sources.in_contents(root):
        start = time.perf_counter()
        stored.refresh(source)
        print(f"{source.stem}: {time.perf_counter() - start:.0f} s")


def _changes(arguments: argparse.Namespace) -> dict[str, Any]:
    from mcl_lab.runner.parameters import from_file

    typed = dict(arguments.parameter)
    return from_file(arguments.file, typed) if arguments.file else typed


def _run(arguments: argparse.Namespace) -> None:
    from mcl_lab.runner import parameters

    if arguments.all:
        if arguments.name or arguments.parameter or arguments.file or arguments.output:
            raise ValueError(
                "--all takes no notebook, parameters or output folder. "
                "For the book with other parameters, use `mcl build -f FILE -o DIR`."
            )
        return _refresh_all(arguments)
    if not arguments.name:
        raise ValueError("Name a notebook; `mcl list` shows them.")
    changes = _changes(arguments)
    parameters.plan(arguments.name, changes)  # refuse a typo before the slow imports
    if not arguments.output:
        raise ValueError("Give a folder for the results with -o DIR.")
    from mcl_lab.runner import runs

    print(f"Open {runs.run(arguments.name, changes, arguments.output)}")


def _build(arguments: argparse.Namespace) -> None:
    from mcl_lab.runner import edition

    print(f"Open {edition.build(_changes(arguments), arguments.output)}")


def _predict(arguments: argparse.Namespace) -> None:
    from mcl_lab.csv_output import write_output
    from mcl_lab.runner.finished import load_run

    options = dict(arguments.parameter)
    if arguments.method:
        options["method"] = arguments.method
    new = arguments.new if len(arguments.new) > 1 else arguments.new[0]

    def predict() -> Any:
        return load_run(arguments.run).predict(new, **options)

    rows = write_output(predict, arguments.output, "predict", arguments.new)
    print(f"Wrote {rows} predictions to {arguments.output}")


def _init(arguments: argparse.Namespace) -> None:
    from mcl_lab import sources

    sources.copy_book(arguments.folder)
    advice = "Build it there with: jupyter-book build book"
    print(f"The book is in {arguments.folder}. {advice}")


def _features(arguments: argparse.Namespace) -> None:
    from mcl_lab.csv_output import write_output
    from mcl_lab.images.feature_table import image_features

    given = {key: getattr(arguments, key) for key in ("crop", "white", "features")}
    options = {key: value for key, value in given.items() if value is not None}
    work = partial(image_features, arguments.folder, **options)
    rows = write_output(work, arguments.output, "features")
    print(f"Wrote the features of {rows} images to {arguments.output}")


ACTIONS = {
    "list": _list,
    "run": _run,
    "predict": _predict,
    "build": _build,
    "fetch": _fetch,
    "init": _init,
    "features": _features,
}


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"mcl: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows code page lacks some letters that a folder's name may have.
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            ACTIONS[arguments.command](arguments)
    except ModuleNotFoundError as error:
        print(
            f"mcl: {error}. Install mcl-learn with its `book` extra.", file=sys.stderr
        )
        return 1
    except (ValueError, OSError, RuntimeError, ImportError) as error:
        print(f"mcl: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mcl: interrupted; earlier results are untouched.", file=sys.stderr)
        return 130
    return 0
