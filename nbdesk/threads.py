"""Array work on several cores. NumPy lets go of Python's lock, so threads are enough."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

MOST_THREADS = 4

A = TypeVar("A")
B = TypeVar("B")
R = TypeVar("R")


def in_parallel(work: Callable[[B], R], pairs: Iterable[tuple[A, B]]) -> Iterator[tuple[A, R]]:
    """Each pair with its second half worked on, in order. Only a few are held at a time."""
    count = min(os.cpu_count() or 1, MOST_THREADS)
    pending: deque[tuple[A, Future[R]]] = deque()
    with ThreadPoolExecutor(count) as pool:
        for tag, item in pairs:
            pending.append((tag, pool.submit(work, item)))
            if len(pending) > count:
                yield pending[0][0], pending.popleft()[1].result()
        yield from ((tag, future.result()) for tag, future in pending)
