"""The messages to ask about, in turn. The next few are kept ready, so that a key never waits for training."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

from nbdesk.bayes.model import NO_LABEL
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.why.message_page import Page, page_of
from nbdesk.task import Task
from nbdesk.workspace.browse import review, spot_checks
from nbdesk.workspace.explain.explanation import explain

KEPT_READY = 6


@dataclass(frozen=True)
class Question:
    id: int
    page: Page


class Questions(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject, are_spot_checks: bool) -> None:
        super().__init__(parent)
        self.current: Question | None = None
        self.has_run_out = False
        self._session, self._are_spot_checks = session, are_spot_checks
        self._ready: list[Question] = []
        self._past: list[Question] = []
        self._skipped: set[int] = set()
        self._asked_after = ""  # the stamp of the model that chose the messages that are ready
        self._is_fetching = False
        session.changed.connect(self.fetch)

    @property
    def answered(self) -> int:
        return len(self._past) - len(self._skipped)

    @property
    def can_go_back(self) -> bool:
        return bool(self._past)

    def answer(self, class_name: str) -> None:
        if self.current:
            self._label(self.current, class_name)
            self._move_on(self.current)

    def skip(self) -> None:
        if self.current:
            self._skipped.add(self.current.id)
            self._move_on(self.current)

    def go_back(self) -> None:
        """It clears that label, and does not undo: the last step of history may be another's, such as a sort."""
        if not self._past:
            return
        if self.current:
            self._ready.insert(0, self.current)
        self.current, self.has_run_out = self._past.pop(), False
        if self.current.id in self._skipped:
            self._skipped.remove(self.current.id)
        else:
            self._label(self.current, None)
        self.changed.emit()

    def fetch(self) -> None:
        """Ask the latest model what it would like to know. An empty queue does not wait for a new one."""
        snapshot = self._session.snapshot
        lesson = snapshot.classifier.stamp or snapshot.state.stamp  # With no model yet, the labels guide the picks.
        is_fresh = lesson != self._asked_after and snapshot.is_rescored
        is_running_low = not self._ready and not self.has_run_out
        if self._is_fetching or self._session.lanes.is_busy(Lane.EDITS) or not (is_fresh or is_running_low):
            return
        taken, being_asked = self._taken(), self.current.id if self.current else None
        count = KEPT_READY + sum(snapshot.state.labels[id_] == NO_LABEL for id_ in taken)

        def work(task: Task) -> list[Question]:
            if self._are_spot_checks:
                ids = spot_checks.draw(snapshot, count)
            else:
                ids = review.to_review(snapshot, task, count, being_asked)
            wanted = [id_ for id_ in ids.tolist() if id_ not in taken]
            return [Question(id_, page_of(explain(snapshot, snapshot.message(id_), None, id_))) for id_ in wanted]

        self._asked_after, self._is_fetching = lesson, True
        self._session.lanes.submit(Lane.SEARCHING, work, self._take, key=self)

    def stop(self) -> None:
        self._session.changed.disconnect(self.fetch)
        self._session.lanes.drop(self)
        self._is_fetching = True  # so that an edit which ends later starts nothing

    def _taken(self) -> set[int]:
        return {question.id for question in (*self._past, self.current) if question}

    def _take(self, found: list[Question]) -> None:
        taken = self._taken()
        self._ready = [question for question in found if question.id not in taken]
        self._is_fetching, self.has_run_out = False, not found
        if self.current is None:
            self._show_next()
        self.fetch()

    def _label(self, question: Question, class_name: str | None) -> None:
        self._session.edit(
            lambda workspace: workspace.label(question.id, class_name), lambda _: self.fetch(), tells_changes=False
        )

    def _move_on(self, question: Question) -> None:
        self._past.append(question)
        self._show_next()
        self.fetch()

    def _show_next(self) -> None:
        self.current = self._ready.pop(0) if self._ready else None
        self.changed.emit()
