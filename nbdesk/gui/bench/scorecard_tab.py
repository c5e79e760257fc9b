"""The accuracy of a labelled table that was only scored."""

from dataclasses import replace

from PySide6.QtWidgets import QFrame

from nbdesk.gui.bench.confusion_matrix import HINT, Matrix
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, column, frame, scrolling
from nbdesk.workspace.bench.scorecard import Scorecard, notes_on_learned_rows


class ScorecardTab(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.card: Scorecard | None = None
        self.title, self.summary, self.notes = Text(role="heading"), Text(), Text(role="note")
        self.matrix, self._hint = Matrix(session), Text(HINT, "soft")
        content = column(self.title, self.summary, self.notes, self.matrix, self._hint, margins=18, spacing=10)
        self.setLayout(column(scrolling(frame(column(frame(content, "card"), STRETCH, margins=14), ""))))
        lead_keys(self, self.matrix)

    def show_card(self, card: Scorecard) -> None:
        self.card, outcome, snapshot = card, card.outcome, self._session.snapshot
        self.notes.show_if_any("\n".join([*notes_on_learned_rows(snapshot), *card.notes()]))
        self.matrix.setVisible(outcome is not None)
        # Rows are stored in their order, but whole raw messages that repeat are stored once.
        are_rows_stored = card.rows == len(snapshot.state.ids)
        self._hint.setVisible(outcome is not None and are_rows_stored)
        if not outcome:
            self.title.setText("The labels are not the model's")
            self.summary.setText("Score the file again, and say in the dialog which class each label stands for.")
            return
        self.title.setText(f"{snapshot.catalog.model().title()}, against the file's own labels")
        self.summary.setText(outcome.summary())
        if are_rows_stored:
            outcome = replace(outcome, ids=snapshot.state.ids[outcome.ids - 1])
        self.matrix.show_outcome(outcome, are_rows_stored)
