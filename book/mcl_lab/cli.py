"""The `mcl` command. Imports wait for the action, so that it can say which extra is missing."""

import argparse
import io
import signal
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import mcl


def _list(arguments: argparse.Namespace) -> None:
    from mcl_lab import sources
    from mcl_lab.runner.parameters import as_text

    for name in arguments.names or sources.notebooks():
        title, parameters = sources.describe(name)
        print(f"{name}: {title}")
        if how_long := sources.how_long(sources.read_source(sources.locate(name))):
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
    from mcl_lab.runner import parameters, runs

    if arguments.all:
        if arguments.name or arguments.parameter or arguments.file or arguments.output:
            raise ValueError(
                "--all takes no notebook, parameters or output folder. "
                "For the book with other parameters, use `mcl build -f FILE -o DIR`."
            )
        return _refresh_all(arguments)
    if not arguments.name:
        raise ValueError("Name a notebook; `mcl list` shows them.")
    if not arguments.output:
        parameters.plan(arguments.name, _changes(arguments))
        raise ValueError("Give a folder for the results with -o DIR.")
    print(f"Open {runs.run(arguments.name, _changes(arguments), arguments.output)}")


def _build(arguments: argparse.Namespace) -> None:
    from mcl_lab.runner import edition

    print(f"Open {edition.build(_changes(arguments), arguments.output)}")


def _predict(arguments: argparse.Namespace) -> None:
    from mcl_lab.csv_output import write_output
    from mcl_lab.runner.finished import load_run

    options = dict(arguments.parameter) | (
        {"method": arguments.method} if arguments.method else {}
    )
    new = arguments.new if len(arguments.new) > 1 else arguments.new[0]
    rows = write_output(
        lambda: load_run(arguments.run).predict(new, **options),
        arguments.output,
        "predict",
        arguments.new,
    )
    print(f"Wrote {rows} predictions to {arguments.output}")


def _init(arguments: argparse.Namespace) -> None:
    from mcl_lab import sources

    sources.copy_book(arguments.folder)
    print(
        f"The book is in {arguments.folder}. Build it there with: jupyter-book build book"
    )


def _features(arguments: argparse.Namespace) -> None:
    from mcl_lab.csv_output import write_output
    from mcl_lab.images.feature_table import image_features

    given = {key: getattr(arguments, key) for key in ("crop", "white", "features")}
    options = {key: value for key, value in given.items() if value is not None}
    work = partial(image_features, arguments.folder, **options)
    rows = write_output(work, arguments.output, "features")
    print(f"Wrote the features of {rows} images to {arguments.output}")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mcl", description="Rerun the notebooks of the mcl book."
    )
    parser.add_argument("--version", action="version", version=mcl.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: Callable, summary: str) -> Callable:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(action=action)
        return sub.add_argument

    def add_parameters(option: Callable, meaning: str) -> None:
        pairs = {
            "nargs": 2,
            "action": "append",
            "default": [],
            "metavar": ("KEY", "VALUE"),
        }
        option("-p", "--parameter", help=meaning, **pairs)

    def add_output(
        option: Callable, kind: str, meaning: str, required: bool = True
    ) -> None:
        option(
            "-o", "--output", type=_path, required=required, metavar=kind, help=meaning
        )

    option = command("list", _list, "show the notebooks and their parameters")
    option(
        "names",
        nargs="*",
        metavar="NAME",
        help="only these; a path is a notebook of yours",
    )

    option = command("run", _run, "run a notebook into a folder of your own")
    option(
        "name",
        nargs="?",
        metavar="NAME",
        help="as in `mcl list`, or your .py or .ipynb file",
    )
    add_parameters(option, "set a parameter; write a list as '[a, b]'")
    option(
        "-f",
        "--file",
        type=_path,
        help="read parameters from a YAML file; -p overrides it",
    )
    add_output(option, "DIR", "the folder for the results", required=False)
    option(
        "--all", action="store_true", help="refresh the book's stored notebooks instead"
    )

    option = command(
        "predict", _predict, "apply a finished run to a new table or folder of images"
    )
    option("run", type=_path, metavar="DIR", help="a run of own_data or own_images")
    option(
        "new",
        type=_path,
        nargs="+",
        metavar="NEW",
        help="tables or a folder, as that run took",
    )
    add_output(option, "FILE", "a .csv or .csv.gz file")
    option(
        "--method",
        metavar="FILE.py:function",
        help="your own method, if the run used one",
    )
    add_parameters(option, "say how to read NEW, such as its sheet or encoding")

    option = command("build", _build, "build the whole book with your parameters")
    option(
        "-f",
        "--file",
        type=_path,
        help="YAML: parameters for all notebooks, or below a name",
    )
    add_parameters(option, "set a parameter of every notebook that has it")
    add_output(option, "DIR", "the folder for the site")

    command("fetch", _fetch, "download the data that is not shipped")

    option = command("init", _init, "copy the book's sources to a folder")
    option("folder", type=_path, metavar="DIR", help="where the copy goes")

    option = command(
        "features", _features, "compute the feature table of a folder of images"
    )
    option(
        "folder",
        type=_path,
        metavar="FOLDER",
        help="has one subfolder of images per class",
    )
    add_output(option, "FILE", "a .csv or .csv.gz file")
    option(
        "--crop", type=float, help="central share of each side, as in `mcl list pollen`"
    )
    option(
        "--white",
        type=float,
        help="the value of white in files of over 8 bits, such as 4095",
    )
    sets = (
        "of haralick, local_linear, shape, colour and size; by default the first three"
    )
    option("--features", nargs="+", metavar="NAME", help=sets)
    return parser


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"mcl: {message}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows code page lacks some letters that a folder's name may have.
        sys.stdout.reconfigure(errors="backslashreplace")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            arguments.action(arguments)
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
