"""Preparing examples on every core."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import cv2
from joblib import Parallel, delayed, parallel_config

from intaglio.inference.runtime import limit_threads


def in_parallel[T](function: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
    """In order. `arguments` is read only as far ahead as the processes need."""
    with parallel_config("loky", inner_max_num_threads=1, initializer=limit_threads, initargs=(1,)):
        # Without `max_nbytes`, pieces of people's documents would be written to a temporary folder.
        pool = Parallel(cv2.getNumThreads(), return_as="generator", max_nbytes=None)
    return pool(delayed(function)(*each) for each in arguments)
