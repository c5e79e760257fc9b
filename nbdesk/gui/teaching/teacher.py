"""All that a view needs for teaching: the invitation, and the ways into the dialog."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from nbdesk.gui.dialogs import prompts
from nbdesk.gui.session import Session
from nbdesk.gui.teaching.invitation import Invitation
from nbdesk.gui.teaching.teaching_dialog import NextSteps, TeachingDialog


class Teacher(QObject):
    finished = Signal()

    def __init__(self, session: Session, parent: QWidget, next_steps: NextSteps) -> None:
        super().__init__(parent)
        self._session, self._parent, self._next_steps = session, parent, next_steps
        self.invitation = Invitation(session, self.teach)

    def teach(self) -> None:
        self._open(spot_checks=0)

    def spot_check(self, count: int) -> None:
        self._open(spot_checks=count)

    def _open(self, spot_checks: int) -> None:
        dialog = TeachingDialog(self._parent, self._session, self._next_steps, spot_checks)
        dialog.finished.connect(self.finished, Qt.ConnectionType.QueuedConnection)  # once it has left the screen
        prompts.show(dialog)
