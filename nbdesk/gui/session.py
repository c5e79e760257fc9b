"""An open workspace, as the window sees it: a stream of snapshots, and the work that keeps them coming."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.gui.lanes import Lane, Lanes
from nbdesk.task import Task
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.keeper import SECONDS_BETWEEN_POLLS, Chore, Keeper
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.sorting.outbox import Delivery
from nbdesk.workspace.watching import Look
from nbdesk.workspace.workspace import Workspace

MILLISECONDS_BETWEEN_POLLS = round(1000 * SECONDS_BETWEEN_POLLS)  # A poll also shows what an import has read so far.
MESSAGES_A_MILLISECOND = 200  # of the wait between polls while importing, since each poll then lists all mail anew
IMPORTING = "Importing"  # the title of an import's job
LANE_OF_CHORE = {Chore.RECOUNT: Lane.COUNTING, Chore.RESCORE: Lane.TRAINING, Chore.INDEX: Lane.INDEXING}

T = TypeVar("T")
Numbered = tuple[int, Snapshot]


@dataclass(frozen=True)
class AccountState:
    """How the sidebar shows an account that cannot be reached."""

    icon: str
    word: str
    about: str


class Session(QObject):
    """A label is written and shown; then the count models retrain; then the chosen model, and every verdict."""

    changed = Signal()
    edit_queued = Signal()
    noticed = Signal(str)
    offered = Signal(str, str, object)  # a notice, the words of a link, and what the link does
    left_unmoved = Signal(str, object)  # a notice, and the ids of the messages whose moves were given up
    labelled = Signal(object)  # the ids that the person has just labelled; the edit may still be queued
    travelled = Signal(object, bool)  # the Step that was undone or redone, and whether it was redone
    taught = Signal(object)  # the Changes that the last edits made to verdicts
    wants_pile = Signal(object)  # any view may ask for some messages to be listed
    wants_check = Signal()  # that the accounts be looked at now
    wants_account_settings = Signal(object)  # of a Source
    closing = Signal()
    _trained = Signal()  # from the training lane, before it scores every message

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.lanes = Lanes(self)
        self.missing_paths: frozenset[str] = frozenset()  # of the sources that had gone at the last look
        self.account_states: dict[int, AccountState] = {}  # by source
        self.long_look = ""  # what a look at an account is doing, once it has taken a while
        self.keeper = Keeper(workspace)
        self._numbers, self._lock = count(), threading.Lock()
        self._number, self.snapshot = self._take_snapshot()
        self._before_edits: Snapshot | None = None
        self._timer = QTimer(self, interval=MILLISECONDS_BETWEEN_POLLS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._trained.connect(self._poll)
        QTimer.singleShot(0, self, self._catch_up)

    @property
    def is_scored_only(self) -> bool:
        return self.workspace.model_source is not None

    @property
    def is_importing(self) -> bool:
        return any(job.title == IMPORTING for job in self.lanes.jobs)

    @property
    def is_reading_account(self) -> bool:
        return self.lanes.is_busy(Lane.ACCOUNTS) or bool(self.long_look)

    def edit(
        self,
        change: Callable[[Workspace], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
        tells_changes: bool = True,
    ) -> None:
        """Edits run in order, and none is ever dropped. `tells_changes`: of the verdicts, through `taught`."""
        has_verdicts = self.snapshot.is_up_to_date and self.snapshot.classifier.trained
        if tells_changes and has_verdicts and not self._before_edits:
            self._before_edits = self.snapshot
        self.noticed.emit("")
        self.run(Lane.EDITS, lambda _: change(self.workspace), done, failed=failed)
        self.edit_queued.emit()

    def job(
        self,
        title: str,
        work: Callable[[Workspace, Task], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Long work on sources or files, with progress and cancel."""
        self.run(Lane.JOBS, lambda task: work(self.workspace, task), done, title, failed)

    def import_(self, work: Callable[[Workspace, Task], Receipt], done: Callable[[Receipt], object]) -> None:
        """Training waits until the import has ended, and leaves it the processors."""

        def ended(outcome: Receipt | Exception) -> None:
            self._before_edits = None
            if isinstance(outcome, Receipt):
                done(outcome)
            elif not isinstance(outcome, Cancelled):
                self.lanes.failed.emit(outcome)
            self.changed.emit()

        self.job(IMPORTING, work, ended, ended)
        self.changed.emit()

    def calibrate(self, model: str) -> None:
        """Make a model other than the chosen one ready to explain."""
        if not self.lanes.is_busy(Lane.SIDE_MODELS):
            self.run(Lane.SIDE_MODELS, lambda task: self.workspace.train(model, task), title=f"Preparing {model}")

    def look_at_sources(self, is_asked_for: bool = True) -> None:
        def looked(look: Look) -> None:
            if look.missing_paths != self.missing_paths:
                self.missing_paths = look.missing_paths
                self.changed.emit()
            self.tell_of(look, is_asked_for and not has_accounts)  # An account answers for itself.

        has_accounts = any(source.account and source.followed for source in self.snapshot.catalog.sources)
        if is_asked_for:
            self.wants_check.emit()
        self.run(Lane.JOBS, partial(self.keeper.look, is_asked_for=is_asked_for), looked, failed=self._mention)

    def tell_of(self, look: Look, is_asked_for: bool) -> None:
        if news := look.news():
            self.tell_of_moves(news, look.delivery)
        elif is_asked_for:
            self.noticed.emit("Nothing is new.")

    def tell_of_moves(self, sentences: list[str], delivery: Delivery) -> None:
        notice = " ".join(sentences)
        if delivery.stayed:
            self.left_unmoved.emit(notice, sorted(delivery.stayed))
        else:
            self.noticed.emit(notice)

    def close(self) -> None:
        self._timer.stop()
        self.closing.emit()
        self.lanes.stop(but_finish=Lane.EDITS)
        self.snapshot.state.store.connections.cut_off()
        self.keeper.close()
        self.lanes.wait_until_stopped()
        self.workspace.close()

    def run(
        self,
        lane: Lane,
        work: Callable[[Task], T],
        done: Callable[[T], object] | None = None,
        title: str = "",
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Do some work, publish the snapshot that follows it, and start whatever has fallen due."""

        def finish(outcome: tuple[T, Numbered]) -> None:
            result, numbered = outcome
            self._publish(numbered)
            if done:
                done(result)
            self._catch_up()

        self.lanes.submit(lane, lambda task: (work(task), self._take_snapshot()), finish, title=title, failed=failed)

    def _take_snapshot(self) -> Numbered:
        """Snapshots are numbered, since lanes finish in any order."""
        with self._lock:
            number, snapshot = next(self._numbers), self.workspace.snapshot()
        return number, snapshot.prepared()

    def _publish(self, numbered: Numbered) -> None:
        number, snapshot = numbered
        if number > self._number and snapshot is not self.snapshot:
            self._number, self.snapshot = number, snapshot
            self.changed.emit()

    def _poll(self) -> None:
        wait = len(self.snapshot.state.ids) // MESSAGES_A_MILLISECOND if self.is_importing else 0
        self._timer.setInterval(max(wait, MILLISECONDS_BETWEEN_POLLS))
        if not self.lanes.is_busy(Lane.POLLING):
            self.run(Lane.POLLING, lambda _: None, failed=self._mention)  # only for the snapshot that follows
        if self.keeper.is_look_due() and not self.lanes.is_busy(Lane.JOBS):
            self.look_at_sources(is_asked_for=False)

    def _catch_up(self) -> None:
        """Start what the keeper says is due."""
        snapshot = self.snapshot
        if self.is_importing or self.keeper.has_given_up(snapshot):
            return
        running = [chore for chore, lane in LANE_OF_CHORE.items() if self.lanes.is_busy(lane)]
        is_editing = self.lanes.is_busy(Lane.EDITS)
        if self.is_reading_account:
            chores = self.keeper.due_while_reading(snapshot, running)
        else:
            chores = self.keeper.due(snapshot, running, is_editing)
        for chore in chores:
            self._start(chore, snapshot)
        if snapshot.is_up_to_date and not is_editing:
            self._tell_what_edits_changed(snapshot)

    def _start(self, chore: Chore, snapshot: Snapshot) -> None:
        self.keeper.note_start(chore, snapshot)
        lane, work = LANE_OF_CHORE[chore], partial(self.keeper.do, chore)
        if chore is Chore.INDEX:  # The index is no part of a snapshot, so there is nothing to publish.
            self.lanes.submit(lane, work, key=chore, failed=self._mention)
        else:  # A new model is published at once, so that the rows in view need not wait for the next poll.
            self.run(lane, partial(work, on_trained=self._trained.emit), failed=partial(self._training_failed, chore))

    def _tell_what_edits_changed(self, snapshot: Snapshot) -> None:
        if self._before_edits and self._before_edits.state is not snapshot.state:
            self.taught.emit(snapshot.changes_since(self._before_edits))
        self._before_edits = None

    def _training_failed(self, chore: Chore, error: Exception) -> None:
        self.keeper.note_failure(chore, self.snapshot)
        self.lanes.failed.emit(error)

    def _mention(self, error: Exception) -> None:
        """Nobody asked for this work, so its refusals do not interrupt."""
        if isinstance(error, NbdeskError):
            self.noticed.emit(str(error))
        else:
            self._timer.stop()
            self.lanes.failed.emit(error)
