"""Where in the reader's own code an error arose, even if a worker met it.

`mcl run` loads this module into its kernel as an IPython extension.
"""

import itertools
import linecache
import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import cloudpickle

import mcl
from mcl_lab import draft

Result = TypeVar("Result")
Frame = tuple[str, int, str]  # a file, a line's number, and a function's name
IN_TASK = "frames_in_task"  # an error's attribute, which comes back from a worker
LAB = Path(__file__).parent
NOT_THE_READERS = LAB, Path(mcl.__file__).parent, Path(sysconfig.get_path("stdlib"))


class Place(NamedTuple):
    """A line of the reader's, in a cell or in a file."""

    cell: int | None  # the cell's execution count
    file: str
    line: int
    function: str
    code: str

    def described(self, where: str) -> str:
        function = "" if self.function == "<module>" else f", in {self.function}"
        return f"  {where}{function}\n    {self.code}"


def _is_readers(file: str) -> bool:
    path = Path(file)
    is_installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    if is_installed or any(map(path.is_relative_to, NOT_THE_READERS)):
        return False
    return path.suffix == ".py" or file.startswith("<ipython-input")


def _readers_frames(error: BaseException) -> list[Frame]:
    """The reader's frames of an error, and then those of the error that caused it."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = [(frame.filename, frame.lineno or 0, frame.name) for frame in stack]
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno or 0, "<module>"))
    frames = [frame for frame in frames if _is_readers(frame[0])]
    frames += getattr(error, IN_TASK, [])
    if error.__cause__:
        frames += _readers_frames(error.__cause__)
    return list(dict.fromkeys(frames))


def as_task(task: Callable[[], Result]) -> Result:
    """Run a task. Its error keeps the reader's frames, which pickling would drop."""
    try:
        return task()
    except Exception as error:
        frames = _readers_frames(error)
        try:
            cloudpickle.loads(cloudpickle.dumps(error))
        except Exception:  # it would break the pool of workers on its way back
            stand_in = RuntimeError(f"{type(error).__name__}: {error}")
            setattr(stand_in, IN_TASK, frames)
            raise stand_in from None
        setattr(error, IN_TASK, frames)
        raise


def _place(frame: Frame) -> Place:
    from IPython import get_ipython  # which a worker need not load

    file, line, function = frame
    compiler = getattr(get_ipython(), "compile", None)
    # From IPython 8 on, the name of a cell's code is ("Cell", "In[5]").
    name = getattr(compiler, "format_code_name", lambda file: None)(file)
    cell = int(name[1].removeprefix("In[").removesuffix("]")) if name else None
    return Place(cell, file, line, function, linecache.getline(file, line).strip())


def with_readers_lines(error: Exception, notebook: str) -> Exception:
    """A task's error, with a note of the reader's lines in place of its traceback."""
    lines = []
    for place in map(_place, getattr(error, IN_TASK)):
        where = f"cell In[{place.cell}]" if place.cell else place.file
        lines.append(place.described(f"{where}, line {place.line}"))
    error.add_note("\n".join([f"A task of {notebook} failed in", *lines]))
    return error.with_traceback(None)


def load_ipython_extension(shell: Any) -> None:
    """Leave in the draft which cell is running, and the places of its error."""
    if not (folder := draft.named()):
        return
    counts = itertools.count(1)

    def before(request: Any) -> None:
        draft.write_note(folder, draft.CELL, next(counts))

    def after(result: Any) -> None:
        if not (error := result.error_before_exec or result.error_in_exec):
            return
        places = [_place(frame) for frame in _readers_frames(error)]
        stack = traceback.extract_tb(error.__traceback__)
        failure = {
            "places": places,
            "is_refusal": isinstance(error, ValueError | OSError),
            "in_lab": any(Path(frame.filename).is_relative_to(LAB) for frame in stack),
        }
        draft.write_note(folder, draft.FAILURE, failure)

    shell.events.register("pre_run_cell", before)
    shell.events.register("post_run_cell", after)
