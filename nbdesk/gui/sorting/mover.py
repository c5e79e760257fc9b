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
from nbdesk.workspace.sorting.outbox import Delivery
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace


def report_of(delivery: Delivery, verb: str) -> str:
    sentences = [f"{verb} {counted(delivery.moved, 'message')}."] if delivery.moved else []
    if delivery.left_alone:
        sentences.append(f"Left {len(delivery.left_alone):,} alone that had been moved since.")
    if delivery.withdrawn:
        sentences.append(f"Left {len(delivery.withdrawn):,} alone whose label or rule had changed.")
    if delivery.waiting:
        sentences += [f"{counted(delivery.waiting, 'move')} will be made later.", *delivery.problems]
    return " ".join(sentences)


class Mover(QObject):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent = session, parent
        session.travelled.connect(self._follow_step)

    def move(self, enter: Callable[[Workspace], object], verb: str = "Moved") -> None:
        """`enter` fills the outbox, as a step of history."""
        self._session.edit(enter, lambda _: self._deliver(verb), tells_changes=False)

    def put_back(self, ids: Sequence[int]) -> None:
        self.move(lambda workspace: workspace.enter_put_back(ids), "Put back")

    def _follow_step(self, step: Step, forward: bool) -> None:
        if step.moves_mail:
            self._deliver("Moved" if forward else "Put back", step.left_alone)

    def _deliver(self, verb: str, left_alone: Sequence[int] = ()) -> None:
        session = self._session
        report = partial(self._report, verb, left_alone)
        session.run(Lane.MOVING, session.workspace.deliver, report, "Moving mail", self._fail)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, Cancelled):
            self._session.noticed.emit("The other moves will be made at the next look, unless you undo them.")
        else:
            self._session.lanes.failed.emit(error)

    def _report(self, verb: str, left_alone: Sequence[int], delivery: Delivery) -> None:
        session = self._session
        delivery.left_alone = sorted({*left_alone, *delivery.left_alone})
        if delivery.left_alone:
            pile = Pile("given", title="Left alone", ids=np.array(delivery.left_alone, np.intp))
            session.offered.emit(report_of(delivery, verb), "Show", lambda: session.wants_pile.emit(pile))
        elif report := report_of(delivery, verb):
            session.noticed.emit(report)
        if delivery.waiting:  # A watcher tries again until the server answers.
            session.keeper.wake_accounts()
        elif delivery.problems:
            prompts.inform(self._parent, "Some mail stays where it was", "\n\n".join(delivery.problems))
