"""Pointing out mail in the junk folder that looks good."""

import time
from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from nbdesk.arrays import Indices
from nbdesk.gui.folders.notices import Notice
from nbdesk.gui.lanes import Lane
from nbdesk.gui.piles import Pile, visible_among
from nbdesk.gui.session import Session
from nbdesk.store.origins import is_by_person
from nbdesk.task import Task
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.sorting import rescue
from nbdesk.workspace.wording import counted

MILLISECONDS_BETWEEN_TICKS = 2000
SECONDS_BETWEEN_CHECKS = 15 * 60  # A check trains several models.
TITLE = "Good mail in Junk?"
ADVICE = "These lie in the junk folder, but look good. Label the good ones, and nbdesk offers to move them back."


def _in_live_junk(snapshot: Snapshot, task: Task) -> Indices:
    """A collection of spam with no inbox beside it is no junk folder."""
    uses = {folder.use for folder in snapshot.state.folders.values()}
    return rescue.good_looking_junk(snapshot, task) if {"inbox", "spam"} <= uses else np.empty(0, np.intp)


class JunkCheck(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._ids: Indices = np.empty(0, np.intp)
        self._seen: Indices = np.empty(0, np.intp)
        self._checked_filings: int | None = None
        self._checked_sources = 0
        self._next_check = 0.0
        timer = QTimer(self, interval=MILLISECONDS_BETWEEN_TICKS)
        timer.timeout.connect(self._check_if_due)
        session.closing.connect(timer.stop)
        if not session.workspace.is_temporary:
            timer.start()

    def _check_if_due(self) -> None:
        """Nobody is waiting for it, so it lets the list and the reading of mail go first."""
        session, snapshot = self._session, self._session.snapshot
        is_busy = session.is_importing or session.is_reading_account or session.lanes.is_busy(Lane.READING)
        if is_busy or not (snapshot.is_up_to_date and snapshot.classifier.trained):
            return
        has_other_sources = len(snapshot.catalog.sources) != self._checked_sources
        if has_other_sources or (
            snapshot.state.filings != self._checked_filings and time.monotonic() > self._next_check
        ):
            self._checked_filings, self._checked_sources = snapshot.state.filings, len(snapshot.catalog.sources)
            self._next_check = time.monotonic() + SECONDS_BETWEEN_CHECKS
            session.lanes.submit(Lane.JUNK, lambda task: _in_live_junk(snapshot, task), self._take, key=self)

    def check_and_show(self) -> None:
        def done(ids: Indices) -> None:
            self._ids = ids
            if len(ids):
                self._show()
            else:
                self._session.noticed.emit("Nothing in the junk folder looks good.")

        work = self._session.workspace.good_looking_junk
        self._session.lanes.submit(Lane.JUNK, work, done, key=self, title="Looking through the junk folder")

    def notices(self, pile: Pile) -> Iterator[Notice]:
        if pile.kind == "given" and pile.title == TITLE:
            yield Notice(ADVICE)
        elif count := len(np.setdiff1d(self._undecided(), self._seen)):
            text = f"{counted(count, 'message')} in the junk folder may be good."
            yield Notice(text, {"Show": self._show}, can_wait=True)

    def _undecided(self) -> Indices:
        snapshot = self._session.snapshot
        ids = visible_among(snapshot, self._ids)
        return ids.compress(~is_by_person(snapshot.state.ledger.origin[ids]))

    def _take(self, ids: Indices) -> None:
        self._ids = ids
        self.changed.emit()

    def _show(self) -> None:
        self._seen = np.union1d(self._seen, self._ids)
        self._session.wants_pile.emit(Pile("given", title=TITLE, ids=self._undecided()))
