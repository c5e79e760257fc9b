"""Worker processes. They are loky's, which unlike multiprocessing's never run the caller's script again.

A worker imports this module first, so it must not import NumPy: see `process.tune`.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from nbdesk import process

MOST_WORKERS = 6  # the main process cannot keep more of them busy
WORKER_NICENESS = 10  # the window, and the main process that feeds the workers, come first
SECONDS_BETWEEN_PARENT_CHECKS = 1

T = TypeVar("T")


class Pool:
    """All of its workers start with the first call that is submitted."""

    def __init__(self) -> None:
        import loky

        if os.name == "posix":
            _start_resource_trackers()
        self.size: int = min(loky.cpu_count(), MOST_WORKERS)
        self._executor = loky.ProcessPoolExecutor(
            self.size, initializer=_set_up_worker, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
        )

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        with _stop_signals_blocked():
            future: Future[T] = self._executor.submit(function, *arguments)
        return future

    def close(self, has_work_left: bool) -> None:
        """Busy workers are killed. Idle ones end by themselves while the caller goes on."""
        self._executor.shutdown(wait=has_work_left, kill_workers=has_work_left)


def _start_resource_trackers() -> None:
    """loky needs two helper processes that tidy up semaphores. Left to start by themselves, they do harm twice.

    They would die of a closing terminal's SIGHUP, with a traceback to follow. And starting one unblocks SIGINT and
    SIGTERM in this process, which inside `Pool.submit` would expose the workers to them.
    """
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as loky_resource_tracker

    for tracker in (resource_tracker, loky_resource_tracker):
        with _stop_signals_blocked():
            tracker.ensure_running()


def _set_up_worker(parent_id: int) -> None:
    """A worker leaves Ctrl+C and the other stop signals to its parent, and on POSIX does not outlive it."""
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    else:
        signal.pthread_sigmask(signal.SIG_BLOCK, process.STOP_SIGNALS)
        os.nice(WORKER_NICENESS)
        threading.Thread(target=_exit_with_parent, args=(parent_id,), daemon=True).start()
    process.tune()


def _exit_with_parent(parent_id: int) -> None:
    """A process whose parent has ended is given another."""
    while os.getppid() == parent_id:
        time.sleep(SECONDS_BETWEEN_PARENT_CHECKS)
    os._exit(1)


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """Processes started meanwhile inherit the block, so Ctrl+C cannot break into their start-up with a traceback."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, process.STOP_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
