"""Undo and Redo, which return to the messages that they change."""

from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent

from nbdesk.gui.messages.browser import Browser
from nbdesk.gui.session import Session
from nbdesk.store.history import Step


class Undoer(QObject):
    """Which messages a step changed is known only once it is undone. Keys that come sooner wait their turn."""

    changed = Signal()

    def __init__(self, session: Session, browser: Browser) -> None:
        super().__init__(browser)
        self.is_busy = False
        self._session, self._browser = session, browser
        self._waiting: deque[Callable[[], object]] = deque()
        self._has_clicked_away = False
        for table in (browser.messages, browser.groups):
            table.installEventFilter(self)
            table.pressed.connect(self._click_away)

    def undo(self) -> None:
        self.in_turn(partial(self._travel, forward=False))

    def redo(self) -> None:
        self.in_turn(partial(self._travel, forward=True))

    def in_turn(self, command: Callable[[], object]) -> None:
        if self.is_busy:
            self._waiting.append(command)
        else:
            command()

    def eventFilter(self, table: QObject, event: QEvent) -> bool:
        """The arrow keys wait too."""
        if self.is_busy and isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress:
            copy = QKeyEvent(event.type(), event.key(), event.modifiers(), event.text())
            self._waiting.append(partial(table.event, copy))
            return True
        return False

    def _click_away(self) -> None:
        """What the person clicks on meanwhile stays selected, unless earlier keys are meant for the undone step."""
        self._has_clicked_away = self._has_clicked_away or not self._waiting

    def _travel(self, forward: bool) -> None:
        self.is_busy, self._has_clicked_away = True, False
        self._session.edit(lambda workspace: workspace.travel(forward), partial(self._return, forward), self._failed)
        self.changed.emit()

    def _return(self, forward: bool, step: Step | None) -> None:
        if step:
            self._session.noticed.emit(f"{'Redone' if forward else 'Undone'}: {step.description}.")
            self._session.travelled.emit(step, forward)
        if step and len(step.labelled) and not self._has_clicked_away:
            self._browser.return_to(step.labelled, self._go_on)
        else:
            self._go_on(is_in_place=True)

    def _failed(self, error: Exception) -> None:
        self._go_on(is_in_place=False)
        self._session.lanes.failed.emit(error)

    def _go_on(self, is_in_place: bool) -> None:
        """Run the keys that waited. If the selection could not be put back, drop them: they would label other mail."""
        self.is_busy = False
        if not is_in_place:
            self._waiting.clear()
        while self._waiting and not self.is_busy:
            command = self._waiting.popleft()
            command()
        self.changed.emit()
