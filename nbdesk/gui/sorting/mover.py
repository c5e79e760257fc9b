"""Moving mail without waiting for it. A move enters the outbox in turn with the edits, and is delivered afterwards."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from nbdesk.errors import Cancelled
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.store.history import Step
from nbdesk.task import Task
from nbdesk.workspace.sorting.outbox import Delivery
from nbdesk.workspace.workspace import Workspace


class Mover(QObject):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent = session, parent
        session.travelled.connect(self._follow_step)
        session.left_unmoved.connect(self._offer_to_show)

    def move(self, enter: Callable[[Workspace], object], verb: str = "Moved") -> None:
        """`enter` fills the outbox, as a step of history."""
        session = self._session
        session.edit(enter, lambda _: self._deliver(session.workspace.deliver, verb), tells_changes=False)

    def sort_waiting_arrivals(self) -> None:
        """Once the edits so far are made. An account's watcher would otherwise rest for up to a minute."""
        session = self._session

        def wake(_: object) -> None:
            sources = {source.number for source in session.snapshot.catalog.sources}
            session.keeper.wake_accounts(sources - session.account_states.keys())  # A refused password is not retried.

        session.run(Lane.EDITS, lambda _: None, wake)

    def put_back(self, ids: Sequence[int]) -> None:
        self.move(lambda workspace: workspace.enter_put_back(ids), "Put back")

    def _follow_step(self, step: Step, forward: bool) -> None:
        if step.moves_mail:
            self._deliver(partial(self._session.workspace.deliver_step, step), "Moved" if forward else "Put back")

    def _deliver(self, deliver: Callable[[Task], Delivery], verb: str) -> None:
        self._session.run(Lane.MOVING, deliver, partial(self._report, verb), "Moving mail", self._fail)

    def _offer_to_show(self, notice: str, ids: list[int]) -> None:
        pile = Pile("given", title="Not moved", ids=np.array(ids, np.intp))
        self._session.offered.emit(notice, "Show", lambda: self._session.wants_pile.emit(pile))

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self._session.noticed.emit("The other moves will be made at the next look, unless you undo them.")
        else:
            self._session.lanes.failed.emit(error)

    def _report(self, verb: str, delivery: Delivery) -> None:
        session, sentences = self._session, delivery.details(verb)
        if delivery.waiting:
            sentences += delivery.problems
        if sentences:
            session.tell_of_moves(sentences, delivery)
        if delivery.waiting:  # A watcher tries again until the server answers.
            session.keeper.wake_accounts()
        elif delivery.problems:
            prompts.inform(self._parent, "Some mail stays where it was", "\n\n".join(delivery.problems))
