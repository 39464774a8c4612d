"""The arguments of the `mcl` command, as `mcl --help` explains them."""

from argparse import ArgumentParser
from pathlib import Path

import mcl

CSV_FILE = "a .csv or .csv.gz file"


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _add_parameters(command: ArgumentParser, meaning: str) -> None:
    command.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help=meaning,
    )


def _add_output(
    command: ArgumentParser, kind: str, meaning: str, required: bool = True
) -> None:
    command.add_argument(
        "-o", "--output", type=_path, required=required, metavar=kind, help=meaning
    )


def _list(command: ArgumentParser) -> None:
    meaning = "only these; a path is a notebook of yours"
    command.add_argument("names", nargs="*", metavar="NAME", help=meaning)


def _run(command: ArgumentParser) -> None:
    meaning = "as in `mcl list`, or your .py or .ipynb file"
    command.add_argument("name", nargs="?", metavar="NAME", help=meaning)
    _add_parameters(command, "set a parameter; write a list as '[a, b]'")
    meaning = "read parameters from a YAML file; -p overrides it"
    command.add_argument("-f", "--file", type=_path, help=meaning)
    _add_output(command, "DIR", "the folder for the results", required=False)
    meaning = "refresh the book's stored notebooks instead"
    command.add_argument("--all", action="store_true", help=meaning)


def _predict(command: ArgumentParser) -> None:
    meaning = "a run of own_data or own_images"
    command.add_argument("run", type=_path, metavar="DIR", help=meaning)
    meaning = "tables or a folder, as that run took"
    command.add_argument("new", type=_path, nargs="+", metavar="NEW", help=meaning)
    _add_output(command, "FILE", CSV_FILE)
    meaning = "your own method, if the run used one"
    command.add_argument("--method", metavar="FILE.py:function", help=meaning)
    _add_parameters(command, "say how to read NEW, such as its sheet or encoding")


def _build(command: ArgumentParser) -> None:
    meaning = "YAML: parameters for all notebooks, or below a name"
    command.add_argument("-f", "--file", type=_path, help=meaning)
    _add_parameters(command, "set a parameter of every notebook that has it")
    _add_output(command, "DIR", "the folder for the site")


def _init(command: ArgumentParser) -> None:
    command.add_argument(
        "folder", type=_path, metavar="DIR", help="where the copy goes"
    )


def _features(command: ArgumentParser) -> None:
    meaning = "has one subfolder of images per class"
    command.add_argument("folder", type=_path, metavar="FOLDER", help=meaning)
    _add_output(command, "FILE", CSV_FILE)
    meaning = "central share of each side, as in `mcl list pollen`"
    command.add_argument("--crop", type=float, help=meaning)
    meaning = "the value of white in files of over 8 bits, such as 4095"
    command.add_argument("--white", type=float, help=meaning)
    meaning = (
        "of haralick, local_linear, shape, colour and size; by default the first three"
    )
    command.add_argument("--features", nargs="+", metavar="NAME", help=meaning)


def parser() -> ArgumentParser:
    """The parser of the command line. Its result names the subcommand in `command`."""
    top = ArgumentParser("mcl", description="Rerun the notebooks of the mcl book.")
    top.add_argument("--version", action="version", version=mcl.__version__)
    commands = top.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    _list(command("list", "show the notebooks and their parameters"))
    _run(command("run", "run a notebook into a folder of your own"))
    _predict(
        command("predict", "apply a finished run to a new table or folder of images")
    )
    _build(command("build", "build the whole book with your parameters"))
    command("fetch", "download the data that is not shipped")
    _init(command("init", "copy the book's sources to a folder"))
    _features(command("features", "compute the feature table of a folder of images"))
    return top
