"""Worker processes that are forked, and so need not import what this one has. Calls travel in shared memory.

A pipe would copy each batch five times. This pool is kept beside loky's only while it saves a tenth of the whole job:
importing 16,000 messages and classifying as many took 5.7 s with it and 6.5 s without, on two cores.
"""

import os
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import Future
from mmap import mmap
from pathlib import Path

from nbdesk.workspace.parsing import worker

BUFFER_BYTES = 32 << 20  # only the part that is used takes memory

_inherited_buffers: list[mmap] = []  # in a worker


def is_safe_to_fork() -> bool:
    """Another thread might hold a lock, which the worker would wait for in vain. macOS's libraries hide threads."""
    return sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1


class ForkedPool:
    """All of its workers start with the first call that is submitted."""

    def __init__(self, calls_a_worker: int, most_workers: int = worker.MOST_WORKERS) -> None:
        """So many calls for each worker, and one more, have a buffer until their result is taken."""
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        assert sys.platform == "linux"
        self.size: int = min(len(os.sched_getaffinity(0)), most_workers)
        self._buffers: list[mmap] = [mmap(-1, BUFFER_BYTES) for _ in range(calls_a_worker * self.size + 1)]
        self._lent: dict[Future[object], int] = {}  # the number of each call's buffer
        self._executor: ProcessPoolExecutor = ProcessPoolExecutor(
            self.size, get_context("fork"), initializer=_set_up, initargs=(os.getpid(), self._buffers)
        )

    def submit(self, function: Callable[..., object], *arguments: object) -> Future[object]:
        free = min(set(range(len(self._buffers))) - set(self._lent.values()), default=None)
        with worker.stop_signals_blocked():
            if free is None or not _put(self._buffers[free], (function, arguments)):
                return self._executor.submit(function, *arguments)
            future = self._executor.submit(_call_from_buffer, free)
        self._lent[future] = free
        return future

    def result_of(self, future: Future[object]) -> object:
        """It can be taken only once."""
        number = self._lent.pop(future, None)
        result = future.result()
        if number is not None and result is None:
            return pickle.loads(self._buffers[number])
        return result

    def close(self, has_work_left: bool) -> None:
        """Busy workers finish their call. Idle ones end by themselves while the caller goes on."""
        self._executor.shutdown(wait=has_work_left, cancel_futures=True)


def _set_up(parent_id: int, buffers: list[mmap]) -> None:
    worker.set_up(parent_id)
    _inherited_buffers[:] = buffers


def _call_from_buffer(number: int) -> object:
    """The result takes the call's place in the buffer, and is returned only if it does not fit."""
    buffer = _inherited_buffers[number]
    function, arguments = pickle.loads(buffer)
    result = function(*arguments)
    return None if _put(buffer, result) else result


def _put(buffer: mmap, thing: object) -> bool:
    """Whether it fitted."""
    buffer.seek(0)
    try:
        pickle.dump(thing, buffer, pickle.HIGHEST_PROTOCOL)
    except ValueError:
        return False
    return True
