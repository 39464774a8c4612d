"""The `mcl` command. Imports wait for the action, so that it can say which extra is missing."""

import argparse
import signal
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import mcl


def _list(arguments: argparse.Namespace) -> None:
    import yaml

    from mcl.runner import sources

    for name in sources.notebooks():
        title, parameters = sources.describe(name)
        print(f"{name}: {title}")
        for key, (default, meaning) in parameters.items():
            value = yaml.safe_dump([default], default_flow_style=True, width=999).strip()[1:-1]
            if key != "output_dir":
                print(f"  {f'{key} = {value}':<34}  {meaning}")
        print()


def _refresh_all() -> None:
    from mcl.runner import execute, runs, sources

    if not (root := sources.checkout()):
        raise ValueError("--all works in a checkout, or in a folder made by `mcl init`.")
    for name in sources.notebooks():
        runs.settings_for(name, {}).data_files()
    with execute.sharing_fits():
        for source in sorted((root / "notebooks").glob("*.py")):
            start = time.perf_counter()
            execute.refresh(source)
            print(f"{source.stem}: {time.perf_counter() - start:.0f} s")


def _run(arguments: argparse.Namespace) -> None:
    from mcl.runner import runs

    if arguments.all:
        if arguments.name or arguments.parameter or arguments.file or arguments.output:
            raise ValueError("--all takes no notebook, parameters or output folder.")
        return _refresh_all()
    if not arguments.name:
        raise ValueError("Name a notebook; `mcl list` shows them.")
    changes = runs.read_parameters(arguments.file) if arguments.file else {}
    changes |= dict(arguments.parameter)
    if not arguments.output:
        runs.settings_for(arguments.name, changes)
        raise ValueError("Give a folder for the results with -o DIR.")
    runs.run(arguments.name, changes, arguments.output)
    print(f"Open {arguments.output / arguments.name}.html")


def _fetch(arguments: argparse.Namespace) -> None:
    from mcl.datasets import catalogue, downloads

    for file in catalogue.all_files():
        print(downloads.fetch(file))


def _init(arguments: argparse.Namespace) -> None:
    from mcl.runner import sources

    sources.copy_book(arguments.folder)
    print(f"The book is in {arguments.folder}. Build it there with: jupyter-book build book")


def _features(arguments: argparse.Namespace) -> None:
    from mcl.datasets import image_features
    from mcl.datasets.csv_output import write_csv

    table = image_features(arguments.folder, crop=arguments.crop)
    write_csv(table, arguments.output)
    print(f"Wrote the features of {len(table)} images to {arguments.output}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("mcl", description="Rerun the notebooks of the mcl book.")
    parser.add_argument("--version", action="version", version=mcl.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    sub = {}
    for name, action, summary in [
        ("list", _list, "show the notebooks and their parameters"),
        ("run", _run, "run a notebook into a folder of your own"),
        ("fetch", _fetch, "download the data that is not shipped"),
        ("init", _init, "copy the book's sources to a folder"),
        ("features", _features, "compute the feature table of a folder of images"),
    ]:
        sub[name] = commands.add_parser(name, help=summary, description=summary)
        sub[name].set_defaults(action=action)

    option = sub["run"].add_argument
    option("name", nargs="?", metavar="NAME", help="a notebook that `mcl list` shows")
    option(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="set a parameter; write a list as '[a, b]'",
    )
    option("-f", "--file", type=Path, help="read parameters from a YAML file; -p overrides it")
    option("-o", "--output", type=Path, metavar="DIR", help="the folder for the results")
    option("--all", action="store_true", help="refresh the book's stored notebooks instead")
    sub["init"].add_argument("folder", type=Path, metavar="DIR", help="where the copy goes")
    option = sub["features"].add_argument
    option("folder", type=Path, metavar="FOLDER", help="has one subfolder of images per class")
    option(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="a .csv or .csv.gz file"
    )
    option("--crop", type=float, default=0.5, help="central share of each side (default 0.5)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        arguments.action(arguments)
    except ModuleNotFoundError as error:
        print(f"mcl: {error}. Install mcl-learn with its `book` extra.", file=sys.stderr)
        return 1
    except (ValueError, OSError, RuntimeError) as error:
        print(f"mcl: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("mcl: interrupted; earlier results are untouched.", file=sys.stderr)
        return 130
    return 0
