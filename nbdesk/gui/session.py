"""An open workspace, as the window sees it: a stream of snapshots, and the work that keeps them coming."""

import threading
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.gui.lanes import Lanes
from nbdesk.task import Task
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace

POLL_MILLISECONDS = 500  # for an import's progress, and for changes by other processes
SECONDS_BETWEEN_LOOKS = 3.0  # at the sources; longer where looking takes long
SECONDS_QUIET = 1.5  # before a file that has been written to is read

T = TypeVar("T")
Numbered = tuple[int, Snapshot]


class Session(QObject):
    """A label is written and shown; then the count models retrain; then the chosen model, and every verdict."""

    changed = Signal()
    edit_queued = Signal()
    noticed = Signal(str)
    taught = Signal(object)  # the Changes that the last edits made to verdicts
    wants_pile = Signal(object)  # any view may ask for some messages to be listed

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.lanes = Lanes(self)
        self.gone: set[str] = set()  # the paths of sources that were missing at the last look
        self._numbers, self._lock = count(), threading.Lock()
        self._number, self.snapshot = self._take()
        self._before_edits: Snapshot | None = None
        self._failed_at = -1  # the revision whose training failed, so that it is not tried over and over
        self._next_look = 0.0
        self._indexed = (1, 0)
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        QTimer.singleShot(0, self, self._catch_up)

    @property
    def is_scored_only(self) -> bool:
        return self.workspace.model_source is not None

    @property
    def is_importing(self) -> bool:
        return any(job.title == "Importing" for job in self.lanes.jobs)

    def edit(
        self,
        change: Callable[[Workspace], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Edits run in order, and none is ever dropped."""
        if not self._before_edits and self.snapshot.is_up_to_date and self.snapshot.classifier.trained:
            self._before_edits = self.snapshot
        self.noticed.emit("")
        self._run("edits", lambda _: change(self.workspace), done, failed=failed)
        self.edit_queued.emit()

    def job(
        self,
        title: str,
        work: Callable[[Workspace, Task], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Long work on sources or files, with progress and cancel."""
        self._run("jobs", lambda task: work(self.workspace, task), done, title, failed)

    def import_(self, work: Callable[[Workspace, Task], Receipt], done: Callable[[Receipt], object]) -> None:
        """Training waits until the import has ended, and leaves it the processors."""

        def ended(outcome: Receipt | Exception) -> None:
            self._before_edits = None
            if isinstance(outcome, Receipt):
                done(outcome)
            elif not isinstance(outcome, Cancelled):
                self.lanes.failed.emit(outcome)
            self.changed.emit()

        self.job("Importing", work, ended, ended)
        self.changed.emit()

    def calibrate(self, model: str) -> None:
        """Make a model other than the chosen one ready to explain."""
        if not self.lanes.is_busy("side models"):
            self._run("side models", lambda task: self.workspace.train(model, task), title=f"Preparing {model}")

    def look_at_sources(self, seconds_quiet: float = 0) -> None:
        def look(task: Task) -> tuple[Receipt, set[str]]:
            start = time.monotonic()
            receipt = self.workspace.update(task, seconds_quiet)
            self._next_look = time.monotonic() + max(SECONDS_BETWEEN_LOOKS, min(60, 20 * (time.monotonic() - start)))
            return receipt, {source.path for source in self.workspace.catalog.sources if not Path(source.path).exists()}

        def looked(found: tuple[Receipt, set[str]]) -> None:
            receipt, gone = found
            if gone != self.gone:
                self.gone = gone
                self.changed.emit()
            news = [f"{counted(receipt.read, 'new message')} arrived."] * bool(receipt.read)
            news += [f"{counted(receipt.relabelled, 'message')} moved in your mail program."] * bool(receipt.relabelled)
            if (news := news + receipt.problems) or not seconds_quiet:
                self.noticed.emit(" ".join(news) or "Nothing is new.")

        self._next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS
        self._run("jobs", look, looked, failed=self._mention)

    def close(self) -> None:
        self._timer.stop()
        self.lanes.close(but_finish="edits")
        self.workspace.close()

    def _run(
        self,
        lane: str,
        work: Callable[[Task], T],
        done: Callable[[T], object] | None = None,
        title: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        def finish(outcome: tuple[T, Numbered]) -> None:
            self._publish(outcome[1])
            if done:
                done(outcome[0])
            self._catch_up()

        self.lanes.submit(lane, lambda task: (work(task), self._take()), finish, title=title, failed=failed)

    def _take(self) -> Numbered:
        """Snapshots are numbered, since lanes finish in any order."""
        with self._lock:
            number, snapshot = next(self._numbers), self.workspace.snapshot()
        return number, snapshot.prepared()

    def _publish(self, numbered: Numbered) -> None:
        if numbered[0] > self._number and numbered[1] is not self.snapshot:
            self._number, self.snapshot = numbered
            self.changed.emit()

    def _poll(self) -> None:
        if not self.lanes.is_busy("polling"):
            self._run("polling", lambda _: None, failed=self._mention)
        is_due = time.monotonic() > self._next_look and not self.workspace.is_temporary
        if is_due and not self.lanes.is_busy("jobs"):
            self.look_at_sources(SECONDS_QUIET)

    def _catch_up(self) -> None:
        """Start whatever lags. A run that is under way is left to finish, and the next takes in all that came since."""
        snapshot, is_busy = self.snapshot, self.lanes.is_busy
        if self.is_importing or snapshot.state.ledger.revision == self._failed_at:
            return
        if not (snapshot.is_recounted or is_busy("counting")):
            self._run("counting", self.workspace.recount, failed=self._training_failed)
        gives_way = is_busy("counting") and snapshot.classifier.trained  # to what the person will see first
        if not (snapshot.is_up_to_date or is_busy("training") or gives_way):
            self._run("training", self.workspace.rescore, failed=self._training_failed)
        if snapshot.is_up_to_date and not is_busy("edits"):
            if self._before_edits and self._before_edits.state is not snapshot.state:
                self.taught.emit(snapshot.changes_since(self._before_edits))
            self._before_edits = None
            if self._indexed != (size := (len(snapshot.state.labels), snapshot.state.purges)) and snapshot.is_recounted:
                self._indexed = size
                self.lanes.submit("indexing", self.workspace.index, key="indexing", failed=self._mention)

    def _training_failed(self, error: Exception) -> None:
        self._failed_at = self.snapshot.state.ledger.revision
        self.lanes.failed.emit(error)

    def _mention(self, error: Exception) -> None:
        """Nobody asked for this work, so its refusals do not interrupt."""
        if isinstance(error, NbdeskError):
            self.noticed.emit(str(error))
        else:
            self._timer.stop()
            self.lanes.failed.emit(error)
