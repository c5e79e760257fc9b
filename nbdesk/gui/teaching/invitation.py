"""The strip that offers to start teaching, while most of the mail has no label."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame

from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import button, icon_button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.browse.spot_checks import FIRST_ROUND, Reviewed
from nbdesk.workspace.quality.advice import needs_teaching

KEY = "Ctrl+T"


class Invitation(QFrame):
    def __init__(self, session: Session, start: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._is_put_away = False
        self._text, self._start = Text(), button("", start, "primary")
        self._start.setToolTip(f"Press {KEY}")
        later = icon_button("close", "Teach later", self._put_away, self)
        styled(self, "banner").setLayout(
            row(self._text, self._start, later, margins=(14, 6, 8, 6), spacing=10, grows=self._text)
        )
        self.hide()
        session.changed.connect(self._refresh)
        QTimer.singleShot(0, self, self._refresh)  # Shown before it has a parent, it would be a window.

    def _refresh(self) -> None:
        session, snapshot = self._session, self._session.snapshot
        is_offered = not (self._is_put_away or session.is_importing or session.is_scored_only)
        self.setVisible(is_offered and needs_teaching(snapshot))
        if self.isHidden():
            return
        reviewed = Reviewed.of(snapshot.state)
        done = reviewed.count
        has_one_imported_class = not done and len(snapshot.state.examples.classes) == 1
        if has_one_imported_class or not reviewed.left_in_first_round:
            text = "All your labels are of one class. Sorting starts with a message of another."
        elif done:
            text = f"You have labelled {done:,} of the first {done + reviewed.left_in_first_round:,} messages."
        else:
            text = f"nbdesk learns from you. Label about {FIRST_ROUND} messages, one at a time, and it sorts the rest."
        self._text.setText(nouns_of(snapshot.catalog).reworded(text))
        self._start.setText("Go on teaching" if done else "Start teaching")

    def _put_away(self) -> None:
        self._is_put_away = True
        self.hide()
