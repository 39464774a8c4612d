"""Workers that start in no time, for jobs of a few seconds."""

import multiprocessing
import os
import signal
import sys
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from threading import Thread

from joblib import cpu_count

PIXELS_AT_ONCE = 60_000_000  # over all workers, which bounds the memory
WORTH_A_FORK = 100  # images


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()


def image_workers(n_images: int, most_pixels: int) -> Executor:
    count = max(1, min(cpu_count(), n_images, PIXELS_AT_ONCE // max(most_pixels, 1)))
    # A new process takes as long to import scikit-learn as to read hundreds of images, and
    # threads wait for each other on small ones. A fork does neither, but is safe only on Linux.
    may_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
    if may_fork and count > 1 and n_images >= WORTH_A_FORK:
        return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _follow_parent)
    return ThreadPoolExecutor(count)
