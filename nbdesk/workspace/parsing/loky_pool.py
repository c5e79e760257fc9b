"""Worker processes that start afresh. loky's, unlike multiprocessing's, never run the caller's script again."""

import os
from collections.abc import Callable
from concurrent.futures import Future

from nbdesk.workspace.parsing import worker


class LokyPool:
    """All of its workers start with the first call that is submitted."""

    def __init__(self) -> None:
        import loky

        if os.name == "posix":
            _start_resource_trackers()
        self.size: int = min(loky.cpu_count(), worker.MOST_WORKERS)
        self._executor = loky.ProcessPoolExecutor(
            self.size, initializer=worker.set_up, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
        )

    def submit(self, function: Callable[..., object], *arguments: object) -> Future[object]:
        with worker.stop_signals_blocked():
            future: Future[object] = self._executor.submit(function, *arguments)
        return future

    def result_of(self, future: Future[object]) -> object:
        return future.result()

    def close(self, has_work_left: bool) -> None:
        """Busy workers are killed. Idle ones end by themselves while the caller goes on."""
        self._executor.shutdown(wait=has_work_left, kill_workers=has_work_left)


def _start_resource_trackers() -> None:
    """loky needs two helper processes that tidy up semaphores. Left to start by themselves, they do harm twice.

    They would die of a closing terminal's SIGHUP, with a traceback to follow. And starting one unblocks SIGINT and
    SIGTERM in this process, which inside `LokyPool.submit` would expose the workers to them.
    """
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as loky_resource_tracker

    for tracker in (resource_tracker, loky_resource_tracker):
        with worker.stop_signals_blocked():
            tracker.ensure_running()
