"""Progress and cancellation for long work."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from nbdesk.errors import Cancelled

SECONDS_BETWEEN_REPORTS = 0.1


@dataclass(frozen=True)
class Progress:
    doing: str
    share: float | None  # from 0 to 1, where the end is known


class Task:
    """Handed to long work, which reports to it and stops when it has been cancelled from any thread."""

    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self.cancelled = False
        self._on_progress = on_progress
        self._reported = 0.0

    def cancel(self) -> None:
        self.cancelled = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled("Cancelled.")

    def report(self, doing: str, share: float | None = None) -> None:
        self.check()
        now = time.monotonic()
        if self._on_progress and now - self._reported > SECONDS_BETWEEN_REPORTS:
            self._reported = now
            self._on_progress(Progress(doing, share))

    def subtask(self) -> "Task":
        """A step of this task. It stops with this one, and keeps its own progress to itself."""
        return _Subtask(self)


class _Subtask(Task):
    def __init__(self, whole: Task) -> None:
        super().__init__()
        self._whole = whole

    def check(self) -> None:
        self._whole.check()
