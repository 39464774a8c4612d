"""Independent tasks on local cores or on a Dask cluster, with the same results."""

import multiprocessing
import os
import signal
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from threading import Thread
from typing import TypeVar

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController
from tqdm import tqdm

Result = TypeVar("Result")


def task_rng(*identity: object) -> np.random.RandomState:
    """A generator fixed by what the task is, so no result depends on which other tasks run."""
    return np.random.RandomState([zlib.crc32(str(part).encode()) for part in identity])


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def on_one_thread(task: Callable[[], Result]) -> Result:
    # Threads slow these small matrices down, and their number changes the rounding of sums.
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
    """For jobs of a few seconds, which is how long a new process takes to import scikit-learn.

    Only for our own numpy code: other libraries' thread pools can hang in a forked process.
    """
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _follow_parent)


def progress(items: Iterable[Result], title: str, total: int) -> Iterator[Result]:
    """Show a bar in a terminal or a notebook, and none in a log."""
    watched = sys.stderr.isatty() or "ipykernel" in sys.modules
    quiet = not watched or bool(os.environ.get("TQDM_DISABLE"))
    return iter(tqdm(items, title, total, leave=False, delay=1, disable=quiet))


def run_tasks(
    tasks: Sequence[Callable[[], Result]], n_jobs: int, scheduler: str = "", *, fork: bool = False
) -> list[Result]:
    """Run the tasks and return their results in order. See `forked_workers` for when to `fork`.

    A task is a `partial` that holds its own data. So a worker needs no files, and Dask can send
    the task again if its worker dies, which it cannot do with data that joblib has scattered.
    """
    if fork and can_fork() and not scheduler and (count := effective_n_jobs(n_jobs)) > 1:
        with forked_workers(min(count, len(tasks))) as workers:
            return list(progress(workers.map(on_one_thread, tasks), "runs", len(tasks)))
    with ExitStack() as stack:
        if scheduler:
            try:
                from distributed import Client
            except ImportError:
                raise ImportError("scheduler needs Dask: install the `cluster` extra.") from None
            stack.enter_context(Client(scheduler, timeout=10))
            stack.enter_context(parallel_config(backend="dask"))
        parallel = Parallel(
            -1 if scheduler else n_jobs, return_as="generator", batch_size=1, max_nbytes=None
        )
        results = parallel(delayed(on_one_thread)(task) for task in tasks)
        return list(progress(results, "runs", len(tasks)))
