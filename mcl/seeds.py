"""Random numbers for experiments of many independent tasks."""

import zlib

import numpy as np


def task_rng(*identity: object) -> np.random.RandomState:
    """Make a generator that depends only on what the task is.

    A task then draws the same numbers, whichever other tasks run before or beside it.

    Parameters
    ----------
    *identity
        Whatever names the task, such as a seed, a data set and a repeat.

    Returns
    -------
    RandomState

    Examples
    --------
    >>> first, again = mcl.task_rng(0, "esl-esl", 3), mcl.task_rng(0, "esl-esl", 3)
    >>> first.randint(1000) == again.randint(1000)
    True
    """
    checksums = [zlib.crc32(str(part).encode()) for part in identity]
    return np.random.RandomState(checksums)
