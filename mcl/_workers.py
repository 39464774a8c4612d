"""Workers for jobs of a few seconds, which is how long a new process takes to import scikit-learn.

A fork starts in no time, but is safe only on Linux.
"""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import ProcessPoolExecutor
from threading import Thread


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


def can_fork() -> bool:
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


def forked_workers(count: int) -> ProcessPoolExecutor:
    """Only for our own numpy code: other libraries' thread pools can hang in a forked process."""
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _follow_parent)
