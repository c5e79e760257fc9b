"""Array work on several cores. NumPy lets go of Python's lock, so threads are enough."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

MOST_THREADS = 4
NICENESS = 5  # These threads fill every core, and the window's must not wait for one.

Tag = TypeVar("Tag")
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], pairs: Iterable[tuple[Tag, Item]]) -> Iterator[tuple[Tag, Result]]:
    """Each item's result beside its tag, in order. Only a few are held at a time."""
    count = min(os.cpu_count() or 1, MOST_THREADS)
    pending: deque[tuple[Tag, Future[Result]]] = deque()
    with ThreadPoolExecutor(count, initializer=_give_way) as pool:
        for tag, item in pairs:
            pending.append((tag, pool.submit(work, item)))
            if len(pending) > count:
                oldest_tag, oldest = pending.popleft()
                yield oldest_tag, oldest.result()
        for tag, future in pending:
            yield tag, future.result()


def _give_way() -> None:
    if sys.platform == "linux":  # Elsewhere, niceness belongs to the whole process.
        os.nice(NICENESS)
