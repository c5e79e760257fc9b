"""Background worker threads. Work goes in from the window's thread, and its result comes back there."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from nbdesk.errors import Cancelled
from nbdesk.task import Progress, Task

T = TypeVar("T")


@dataclass(eq=False)
class Job:
    lane: str
    work: Callable[[Task], Any]
    done: Callable[[Any], object] | None
    failed: Callable[[Exception], object] | None
    key: object
    title: str  # for work whose progress is shown
    task: Task
    progress: Progress | None = None
    is_superseded: bool = False


class Lanes(QObject):
    """Each lane is a thread that does its jobs in order, so slow work of one kind never holds up another."""

    activity = Signal()
    failed = Signal(object)
    _ended = Signal(object, object, object)
    _advanced = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        self._lanes: dict[str, tuple[SimpleQueue[Job | None], threading.Thread]] = {}
        self._is_closed = False
        self._ended.connect(self._end, Qt.ConnectionType.QueuedConnection)
        self._advanced.connect(self._advance, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        lane: str,
        work: Callable[[Task], T],
        done: Callable[[T], object] | None = None,
        *,
        key: object = None,
        title: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """A job supersedes the earlier ones with its key: they are cancelled, and their results dropped."""
        if self._is_closed:
            return
        self.drop(key)
        task = Task(lambda progress: self._advanced.emit(job, progress))
        self.jobs.append(job := Job(lane, work, done, failed, key, title, task))
        if lane not in self._lanes:
            queue: SimpleQueue[Job | None] = SimpleQueue()
            self._lanes[lane] = queue, threading.Thread(target=self._serve, args=(queue,), name=lane, daemon=True)
            self._lanes[lane][1].start()
        self._lanes[lane][0].put(job)
        if title:
            self.activity.emit()

    def drop(self, key: object) -> None:
        for job in self.jobs:
            if key is not None and job.key == key:
                job.is_superseded = True
                job.task.cancel()

    def is_busy(self, lane: str) -> bool:
        return any(job.lane == lane for job in self.jobs)

    def close(self, but_finish: str) -> None:
        self._is_closed = True
        for job in self.jobs:
            if job.lane != but_finish:
                job.task.cancel()
        for queue, _ in self._lanes.values():
            queue.put(None)
        for _, thread in self._lanes.values():
            thread.join()

    def _serve(self, queue: SimpleQueue[Job | None]) -> None:
        while job := queue.get():
            try:
                job.task.check()
                self._ended.emit(job, job.work(job.task), None)
            except Exception as error:
                self._ended.emit(job, None, error)

    def _advance(self, job: Job, progress: Progress) -> None:
        job.progress = progress
        if job.title:
            self.activity.emit()

    def _end(self, job: Job, result: object, error: Exception | None) -> None:
        self.jobs.remove(job)
        job.task = Task()  # The old one refers back to the job, which would keep its results until a collection.
        if self._is_closed:
            return
        if job.title:
            self.activity.emit()
        if job.is_superseded:
            return
        if error is None:
            if job.done:
                job.done(result)
        elif job.failed:
            job.failed(error)
        elif not isinstance(error, Cancelled):
            self.failed.emit(error)
