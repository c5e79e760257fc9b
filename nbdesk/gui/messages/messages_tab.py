"""The Messages tab: the list, the message that is current in it, and why it got its verdict."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame

from nbdesk.gui.lanes import Lane
from nbdesk.gui.messages.browser import Browser
from nbdesk.gui.messages.label_bar import LabelBar
from nbdesk.gui.messages.labeller import Labeller
from nbdesk.gui.messages.message_table import Rows
from nbdesk.gui.messages.undoer import Undoer
from nbdesk.gui.session import Session
from nbdesk.gui.why.message_page import Page, page_of
from nbdesk.gui.why.message_view import Reader
from nbdesk.gui.why.panel import WhyPanel
from nbdesk.gui.widgets.actions import pop_up
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.layout import Pane, column, frame, split
from nbdesk.task import Task
from nbdesk.workspace.explain.explanation import Explanation, explain


class MessagesTab(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.browser, self.reader = Browser(session), Reader(session)
        self.why = WhyPanel(session, self.reader.text, ("Select a message", "Its verdict will be explained here."))
        self.undoer = Undoer(session, self.browser)
        self.labeller = Labeller(session, self.browser, self.undoer)
        self.label_bar = LabelBar(self.labeller)
        below = frame(column(self.reader, self.label_bar, spacing=0, grows=self.reader))
        middle = split(
            "list", Qt.Orientation.Vertical, Pane(self.browser, size=290, stretch=2), Pane(below, size=330, stretch=3)
        )
        self.setLayout(
            column(
                split(
                    "why",
                    Qt.Orientation.Horizontal,
                    Pane(middle, size=690, stretch=3),
                    Pane(self.why, size=400, stretch=1),
                )
            )
        )
        self.label_bar.setHidden(session.is_scored_only)
        lead_keys(self, self.browser)
        if not session.is_scored_only:
            self._let_tables_label()

        for signal in (self.browser.selection_changed, self.browser.pile_changed):
            signal.connect(lambda: self.label_bar.show_count(len(self.browser.table.selected_ids())))
        self.browser.selection_changed.connect(self._read)
        self.why.model_changed.connect(self._read)
        session.changed.connect(self._read)

    def showEvent(self, _: QShowEvent) -> None:
        self.labeller.enable()

    def hideEvent(self, _: QHideEvent) -> None:
        self.labeller.enable()

    def _let_tables_label(self) -> None:
        for table in (self.browser.messages, self.browser.groups):
            table.setDragEnabled(True)
            table.dragged.connect(self.labeller.drag)
            table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
            table.customContextMenuRequested.connect(self._show_menu)

    def _read(self) -> None:
        """The rows in view and the explanation come from one snapshot, and are shown together."""
        snapshot, id_, model = self._session.snapshot, self.browser.table.current_id, self.why.model_to_explain()
        read_rows = self.browser.messages.reader(snapshot)

        def work(_: Task) -> tuple[Rows, Explanation | None, Page | None]:
            if id_ is None or not snapshot.state.visible[id_]:
                return read_rows(), None, None
            explanation = explain(snapshot, snapshot.message(id_), model, id_)
            return read_rows(), explanation, page_of(explanation)

        def done(result: tuple[Rows, Explanation | None, Page | None]) -> None:
            rows, explanation, page = result
            self.browser.messages.take_rows(snapshot, rows)
            self.labeller.show_explained(explanation)
            self.reader.show_page(page)
            self.why.show_explanation(snapshot, explanation)

        self._session.lanes.submit(Lane.READING, work, done, key=self)

    def _show_menu(self, place: QPoint) -> None:
        pop_up(self, self.browser.table.viewport().mapToGlobal(place), self.labeller.fill)
