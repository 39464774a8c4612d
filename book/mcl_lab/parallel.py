"""Independent tasks on local cores or on a Dask cluster, with the same results."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from threading import Thread
from typing import TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

from mcl_lab.failures import as_task

Result = TypeVar("Result")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def on_one_thread(task: Callable[[], Result]) -> Result:
    # Threads slow small matrices down, and their number changes the rounding of sums.
    with _thread_pools().limit(limits=1):
        return task()


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


def can_fork() -> bool:
    """A fork starts in no time, but is safe only on Linux."""
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


def forked_workers(count: int) -> ProcessPoolExecutor:
    """Workers for a job of seconds, which a new process would spend on its imports.

    Use them only for our own numpy code: other libraries' threads can hang in a fork.
    """
    return ProcessPoolExecutor(
        count, multiprocessing.get_context("fork"), _follow_parent
    )


def progress(items: Iterable[Result], title: str, total: int) -> Iterator[Result]:
    """Show a bar in a terminal or a notebook, and none in a log."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    quiet = not watched or bool(os.environ.get("TQDM_DISABLE"))
    return iter(tqdm(items, title, total, leave=False, delay=1, disable=quiet))


def _numbered(number: int, task: Callable[[], Result]) -> tuple[int, Result]:
    return number, on_one_thread(partial(as_task, task))


def as_finished(
    tasks: Mapping[int, Callable[[], Result]], n_jobs: int, scheduler: str = ""
) -> Iterator[tuple[int, Result]]:
    """Run the numbered tasks, and give each one's number and result when it ends.

    A task is a `partial` that holds its own data, so a worker needs no files. Dask can
    then send it again if its worker dies, which it cannot do with scattered data.
    """
    with ExitStack() as stack:
        if scheduler:
            try:
                from distributed import Client
            except ImportError:
                raise ImportError(
                    "scheduler needs Dask: install the `cluster` extra."
                ) from None
            stack.enter_context(Client(scheduler, timeout=10))
            stack.enter_context(parallel_config(backend="dask"))
        workers = -1 if scheduler else n_jobs
        parallel = Parallel(
            workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        results = parallel(
            delayed(_numbered)(number, task) for number, task in tasks.items()
        )
        yield from progress(results, "runs", len(tasks))


def run_tasks(
    tasks: Sequence[Callable[[], Result]], n_jobs: int, scheduler: str = ""
) -> list[Result]:
    """Run the tasks and return their results in order."""
    results = dict(as_finished(dict(enumerate(tasks)), n_jobs, scheduler))
    return [results[number] for number in range(len(tasks))]
