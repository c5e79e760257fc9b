"""A message's headers and source. The stored headers show at once, and the original when it has been fetched."""

from functools import partial

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.why.message_page import with_short_lines
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import column, frame, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.mail.message import Message
from nbdesk.workspace.explain.original import source_text, stored_headers
from nbdesk.workspace.sanitise import inert

KEPT = "These are the headers that nbdesk keeps, each cut short."


class SourceView(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[Message, int | None] | None = None
        self.text = styled(QPlainTextEdit(readOnly=True, tabChangesFocus=True), name="Headers and source")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.text.document().setDocumentMargin(12)
        self.note = Text(role="soft")
        self._note_bar = frame(row(self.note, margins=(12, 4, 12, 4)), "bar")
        self.setLayout(column(self._note_bar, self.text, spacing=0, grows=self.text))

    def show_source(self, message: Message, id_: int | None) -> None:
        """`id_` is the message's, if it is stored."""
        if self._shown == (message, id_):
            return
        self.forget()
        self._shown = message, id_
        self._show(stored_headers(message), KEPT if id_ is None else f"Fetching the original… {KEPT}")
        if id_ is not None:
            fetch = partial(source_text, self._session.snapshot.state, id_)
            self._session.lanes.submit(Lane.ORIGINALS, fetch, self._show_original, key=self)

    def forget(self) -> None:
        self._session.lanes.drop(self)
        self._shown = None
        self.text.clear()

    def _show_original(self, source: str | None) -> None:
        if source is None:
            self.note.setText(f"The original has moved, or its source cannot be reached. {KEPT}")
        else:
            self._show(source, "")

    def _show(self, text: str, note: str) -> None:
        self.text.setPlainText(with_short_lines(inert(text)))
        self.note.setText(note)
        self._note_bar.setVisible(bool(note))
