"""Worker processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from mmap import mmap
from pathlib import Path
from typing import Any, TypeVar, cast

from nbdesk import process
from nbdesk.workspace.parsing import shared_buffers

MOST_WORKERS = 6  # the main process cannot keep more of them busy

T = TypeVar("T")


class Pool:
    """Forks where that is safe, which saves each worker a quarter of a second.

    Elsewhere it uses loky which, unlike multiprocessing, never runs the caller's script again.
    """

    def __init__(self, most_waiting: int) -> None:
        """`most_waiting` is how many calls for each worker may wait to be collected."""
        self._executor: Any
        self._trays: list[mmap] = []
        self._lent: dict[Future[Any], int] = {}
        self._is_forked = sys.platform == "linux" and len(list(Path("/proc/self/task").glob("*"))) == 1
        if sys.platform == "linux" and self._is_forked:
            from concurrent.futures import ProcessPoolExecutor
            from multiprocessing import get_context

            self.size = min(len(os.sched_getaffinity(0)), MOST_WORKERS)
            self._trays = shared_buffers.make(most_waiting * self.size + 1)
            self._executor = ProcessPoolExecutor(self.size, get_context("fork"), _serve, (os.getpid(), self._trays))
        else:
            from multiprocessing import resource_tracker

            import loky

            if os.name == "posix":
                resource_tracker.ensure_running()  # Its start would lift the hold on interrupts.
            self.size = min(loky.cpu_count(), MOST_WORKERS)
            self._executor = loky.ProcessPoolExecutor(
                self.size, initializer=_serve, initargs=(os.getpid(), []), env={"OPENBLAS_NUM_THREADS": "1"}
            )

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Give the future to `collect`."""
        free = min(set(range(len(self._trays))) - set(self._lent.values()), default=None)
        with _holding_interrupts():
            if free is not None and shared_buffers.put(self._trays[free], (function, arguments)):
                self._lent[future := self._executor.submit(shared_buffers.work_on, free)] = free
            else:
                future = self._executor.submit(function, *arguments)
        return cast(Future[T], future)

    def collect(self, future: Future[T]) -> T:
        result, number = future.result(), self._lent.pop(future, None)
        return cast(T, shared_buffers.take(self._trays[number])) if result is None and number is not None else result

    def close(self, has_work_left: bool) -> None:
        if self._is_forked:
            self._executor.shutdown(wait=has_work_left, cancel_futures=True)
        else:
            self._executor.shutdown(wait=has_work_left, kill_workers=has_work_left)


def _serve(parent: int, shared: list[mmap]) -> None:
    """A worker leaves Ctrl+C and the other stop signals to its parent, and does not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            if sys.platform == "linux":
                # ProcessPoolExecutor ends the workers of a broken pool with SIGTERM, and waits for them.
                received = signal.sigtimedwait([signal.SIGTERM], 1)
                if received and received.si_pid == parent:
                    break
            else:
                time.sleep(1)
        os._exit(1)

    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        signal.pthread_sigmask(signal.SIG_BLOCK, process.STOP_SIGNALS)
        os.nice(10)  # The window, and the main process that feeds the workers, come first.
        threading.Thread(target=watch, daemon=True).start()
    process.tune()
    shared_buffers.inherit(shared)


@contextmanager
def _holding_interrupts() -> Iterator[None]:
    """Workers started meanwhile inherit this, so Ctrl+C cannot break into their start-up with a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, process.STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
