"""Threads for kernels that release the interpreter lock."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")
Result = TypeVar("Result")

JOBS_VARIABLE = "SOCIOLECT_JOBS"
_worker = threading.local()


def thread_count() -> int:
    """The cores this process may use, unless SOCIOLECT_JOBS asks for another number."""
    if jobs := os.environ.get(JOBS_VARIABLE):
        return max(1, int(jobs))
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_map(
    work: Callable[[Item], Result], items: Iterable[Item], ahead: int | None = None
) -> Iterator[Result]:
    """Like `map`, on all cores, reading only a few items ahead. Nested calls run inline.

    For large items, `ahead=1` works on just one while the caller uses the one before.
    """
    threads = thread_count()
    if isinstance(items, Sequence):
        threads = min(threads, len(items))
    if threads <= 1 or getattr(_worker, "busy", False):
        yield from map(work, items)
        return
    threads, ahead = (threads, 2 * threads) if ahead is None else (min(threads, ahead), ahead)
    with ThreadPoolExecutor(threads, initializer=setattr, initargs=(_worker, "busy", True)) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def slices_by_size(sizes: Sequence[int] | NDArray[np.integer], limit: float) -> list[slice]:
    """Cut items into runs whose sizes add up to about `limit`. An item is never split."""
    run_of_item = (np.cumsum(sizes) - sizes) // max(limit, 1)
    cuts = np.flatnonzero(np.diff(run_of_item, prepend=-1)).tolist()
    return [slice(start, stop) for start, stop in pairwise([*cuts, len(sizes)])]
