"""The Try it tab: a verdict that follows each keystroke."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame

from nbdesk.gui.bench.steps_panel import StepsPanel
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.why.message_page import Page, page_of, typed_page
from nbdesk.gui.why.message_view import Reader
from nbdesk.gui.why.panel import WhyPanel
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.drops import dropped_paths
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, Pane, column, frame, row, split
from nbdesk.mail.message import Message
from nbdesk.task import Task
from nbdesk.workspace.explain.explanation import Explanation, explain
from nbdesk.workspace.models import classify_files

MESSAGE_SUFFIXES = (".eml", ".emlx", ".msg")


class TryTab(QFrame):
    """Plain text is tinted where it is typed. A raw message or a file is shown below, as a reader would see it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._session = session
        self._dropped: Message | None = None
        self.editor = Reader(session, "Text to try", is_editable=True)
        self.reader = Reader(session, "The message as read")
        self.editor.text.setPlaceholderText("Type or paste some text or a raw message, or drop an .eml file here.")
        self.why = WhyPanel(
            session, self.editor.text, ("Nothing to judge yet", "The verdict will follow each keystroke.")
        )
        self.steps = StepsPanel(session)
        self.why.watch(self.reader.text)
        head = row(
            Text("Nothing here is stored or learned from.", "soft", wraps=False),
            STRETCH,
            button("Clear", self._clear, "link"),
            margins=(12, 6, 8, 0),
        )
        texts = split(
            "try steps",
            Qt.Orientation.Vertical,
            Pane(self.editor, size=200, stretch=1),
            Pane(self.reader, size=400, stretch=2),
            Pane(self.steps, size=340, stretch=2),
        )
        left = frame(column(head, texts, spacing=0, grows=texts))
        self.setLayout(
            column(
                split(
                    "try why",
                    Qt.Orientation.Horizontal,
                    Pane(left, size=690, stretch=3),
                    Pane(self.why, size=400, stretch=1),
                )
            )
        )
        lead_keys(self, self.editor)
        self.reader.hide()
        self.editor.text.textChanged.connect(self._typed)
        self.why.model_changed.connect(self._judge)
        session.changed.connect(self._judge)

    def try_file(self, path: Path) -> None:
        def read(message: Message) -> None:
            self.editor.text.clear()
            self._dropped = message
            self._judge()

        self._session.lanes.submit(Lane.LOOKUPS, lambda _: classify_files.one_message(path), read)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        paths = dropped_paths(event)
        if len(paths) == 1 and paths[0].suffix.lower() in MESSAGE_SUFFIXES:
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.try_file(dropped_paths(event)[0])

    def _clear(self) -> None:
        self.editor.text.clear()
        self._typed()

    def _typed(self) -> None:
        self._dropped = None
        self._judge()

    def _judge(self) -> None:
        snapshot, model = self._session.snapshot, self.why.model_to_explain()
        text, dropped = self.editor.text.toPlainText(), self._dropped

        def work(_: Task) -> tuple[Explanation | None, Page | None, bool]:
            if not (dropped or text.strip()):
                return None, None, True
            message = dropped or classify_files.typed_message(text)
            explanation, is_typed = explain(snapshot, message, model), message.text == text and not dropped
            return explanation, typed_page(explanation) if is_typed else page_of(explanation), is_typed

        def done(result: tuple[Explanation | None, Page | None, bool]) -> None:
            explanation, page, is_typed = result
            self.editor.show_page(page if is_typed else None)
            self.reader.show_page(None if is_typed else page)
            self.reader.setHidden(is_typed)
            self.why.text = self.editor.text if is_typed else self.reader.text
            self.why.show_explanation(snapshot, explanation)
            self.steps.show_for(explanation)

        self._session.lanes.submit(Lane.READING, work, done, key=self)
