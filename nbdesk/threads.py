"""Background threads: their priority, and array work on several cores."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

MOST_THREADS = 4
NICENESS = 5  # added to that of the thread which started this one

Tag = TypeVar("Tag")
Item = TypeVar("Item")
Result = TypeVar("Result")


def in_parallel(work: Callable[[Item], Result], pairs: Iterable[tuple[Tag, Item]]) -> Iterator[tuple[Tag, Result]]:
    """Each item's result beside its tag, in order. Only a few are held at a time.

    NumPy lets go of Python's lock, so threads are enough.
    """
    count = min(os.cpu_count() or 1, MOST_THREADS)
    pending: deque[tuple[Tag, Future[Result]]] = deque()
    with ThreadPoolExecutor(count, initializer=give_way) as pool:
        for tag, item in pairs:
            pending.append((tag, pool.submit(work, item)))
            if len(pending) > count:
                oldest_tag, oldest = pending.popleft()
                yield oldest_tag, oldest.result()
        for tag, future in pending:
            yield tag, future.result()


def give_way() -> None:
    """Lets the window's thread go before the calling one.

    Painting lets go of Python's lock a thousand times a frame. A batch thread does not seize the core each time.
    """
    if sys.platform == "linux":  # Elsewhere, priority belongs to the whole process.
        with suppress(PermissionError):  # as in a process that is only allowed idle time
            os.nice(NICENESS)
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
