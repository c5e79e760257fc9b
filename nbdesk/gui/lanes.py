"""Background worker threads. Work goes in from the window's thread, and its result comes back there."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from nbdesk.errors import Cancelled
from nbdesk.task import Progress, Task
from nbdesk.threads import give_way

T = TypeVar("T")


class Lane(Enum):
    """The kinds of background work. Each has a thread of its own."""

    EDITS = auto()  # labels and every other step of history
    JOBS = auto()  # long work on sources and files: import, follow, export
    POLLING = auto()  # noticing changes by other processes
    COUNTING = auto()  # retraining the count models
    TRAINING = auto()  # training the chosen model, and scoring every message
    SIDE_MODELS = auto()  # calibrating a model other than the chosen one
    INDEXING = auto()  # building the search index
    SEARCHING = auto()  # finding and sorting what the list holds
    READING = auto()  # the rows in view, and the explanation
    LOOKUPS = auto()  # small questions: a word's card, similar mail, the mail on this computer
    ORIGINALS = auto()  # a message's source, which may have to come from a server
    FOLDERS = auto()  # counting what each folder holds
    SURVEYING = auto()  # the import dialog's preview
    WORDS = auto()  # the vocabulary
    EVALUATING = auto()  # testing the models
    BENCH = auto()  # testing the textbook models with other settings
    ALPHA_SEARCH = auto()  # finding their best α
    PLANNING = auto()  # working out what would move where
    JUNK = auto()  # finding good mail in the junk folder
    LOGIN = auto()  # trying a password
    ACCOUNTS = auto()  # reading an account that has been added
    MOVING = auto()  # delivering the outbox


# A server that hangs must not keep the window from closing. What these lanes leave undone, the next look takes up.
LANES_THAT_ASK_SERVERS = (Lane.LOGIN, Lane.ACCOUNTS, Lane.MOVING)
SECONDS_TO_WAIT_FOR_SERVERS = 1.0


@dataclass(eq=False)
class Job:
    lane: Lane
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
        self._queues: dict[Lane, SimpleQueue[Job | None]] = {}  # None ends the lane's thread
        self._threads: dict[Lane, threading.Thread] = {}
        self._is_closed = False
        self._ended.connect(self._end, Qt.ConnectionType.QueuedConnection)
        self._advanced.connect(self._advance, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        lane: Lane,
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
        task = Task(lambda progress: self._report(job, progress))
        job = Job(lane, work, done, failed, key, title, task)
        self.jobs.append(job)
        if lane not in self._queues:
            self._open(lane)
        self._queues[lane].put(job)
        if title:
            self.activity.emit()

    def drop(self, key: object) -> None:
        for job in self.jobs:
            if key is not None and job.key == key:
                job.is_superseded = True
                job.task.cancel()

    def is_busy(self, lane: Lane) -> bool:
        return any(job.lane == lane for job in self.jobs)

    def stop(self, but_finish: Lane) -> None:
        """No result comes back from now on."""
        self._is_closed = True
        for job in self.jobs:
            if job.lane != but_finish:
                job.task.cancel()
        for queue in self._queues.values():
            queue.put(None)

    def wait_until_stopped(self) -> None:
        deadline = time.monotonic() + SECONDS_TO_WAIT_FOR_SERVERS
        for lane, thread in self._threads.items():
            thread.join(max(deadline - time.monotonic(), 0) if lane in LANES_THAT_ASK_SERVERS else None)

    def _open(self, lane: Lane) -> None:
        self._queues[lane] = SimpleQueue()
        thread = threading.Thread(target=self._serve, args=(self._queues[lane],), name=lane.name, daemon=True)
        self._threads[lane] = thread
        thread.start()

    def _serve(self, queue: SimpleQueue[Job | None]) -> None:
        give_way()
        while job := queue.get():
            try:
                job.task.check()
                self._hand_back(job, job.work(job.task), None)
            except Exception as error:
                self._hand_back(job, None, error)

    def _hand_back(self, job: Job, result: object, error: Exception | None) -> None:
        if not self._is_closed:  # A thread that was not waited for may outlive this object.
            self._ended.emit(job, result, error)

    def _report(self, job: Job, progress: Progress) -> None:
        if not self._is_closed:
            self._advanced.emit(job, progress)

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
