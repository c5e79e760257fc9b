"""One message and its explanation, above a dialog that has to stay open."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QWidget

from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.why.message_page import Page, page_of
from nbdesk.gui.why.message_view import Reader
from nbdesk.gui.why.panel import WhyPanel
from nbdesk.gui.widgets.layout import Pane, split
from nbdesk.task import Task
from nbdesk.workspace.explain.explanation import Explanation, explain

SIZE = QSize(940, 640)


class WhyDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, session: Session, id_: int, heading: str) -> None:
        super().__init__(parent, heading, SIZE.width())
        self._session, self._id = session, id_
        self.reader = Reader(session)
        self.why = WhyPanel(session, self.reader.text, ("Working out the reasons…", ""), self._open_example)
        panes = split(
            "why dialog",
            Qt.Orientation.Horizontal,
            Pane(self.reader, size=480, stretch=3),
            Pane(self.why, size=420, stretch=1),
        )
        self.lay_out(panes, buttons=(self.dismiss("Close"),), grows=panes)
        self.resize(SIZE)
        self.reader.text.setFocus()
        self.why.model_changed.connect(self._read)
        session.changed.connect(self._read)
        self.finished.connect(self._let_go)
        self._read()

    def _read(self) -> None:
        snapshot, id_, model = self._session.snapshot, self._id, self.why.model_to_explain()
        if not snapshot.state.visible[id_]:  # Another nbdesk has removed it.
            self.why.show_explanation(snapshot, None)
            self.why.empty.say("This message is no longer in the workspace")
            return

        def work(_: Task) -> tuple[Explanation, Page]:
            explanation = explain(snapshot, snapshot.message(id_), model, id_)
            return explanation, page_of(explanation)

        def done(result: tuple[Explanation, Page]) -> None:
            explanation, page = result
            self.reader.show_page(page)
            self.why.show_explanation(snapshot, explanation)

        self._session.lanes.submit(Lane.READING, work, done, key=self)

    def _open_example(self, id_: int) -> None:
        """The list in which examples usually open is hidden behind the dialogs."""
        self._id = id_
        self.heading.setText("A labelled example")
        self._read()

    def _let_go(self) -> None:
        """Work that comes back later would find its widgets deleted."""
        self._session.changed.disconnect(self._read)
        for owner in (self, *self.findChildren(QWidget)):
            self._session.lanes.drop(owner)
