"""In Try it: the steps from the text to its counts."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, clear, column, frame, row, scrolling
from nbdesk.workspace.bench.steps import Step, steps_of
from nbdesk.workspace.explain.explanation import Explanation

MOST_ITEMS_SHOWN = 60
LONGEST_ITEM = 40  # characters
BETWEEN_ITEMS = "\N{NO-BREAK SPACE}\N{NO-BREAK SPACE}·  "  # A line may break only after the dot.
NOTHING_YET = "Type something, and see it become tokens, lose its stopwords, and be counted."


class StepsPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.steps: list[Step] = []
        self._grid, self._hint = QGridLayout(), Text(NOTHING_YET, "soft")
        self._grid.setHorizontalSpacing(16)
        self._grid.setVerticalSpacing(8)
        self._grid.setColumnStretch(1, 1)
        whose = Text("as the textbook models read it, with the settings in use", "soft")
        head = row(Text("From text to counts", "heading", wraps=False), whose, margins=(12, 6, 8, 6), grows=whose)
        body = scrolling(frame(column(self._hint, self._grid, STRETCH, margins=12)))
        self.setLayout(column(frame(head, "bar"), body, spacing=0, grows=body))

    def show_for(self, explanation: Explanation | None) -> None:
        def work(_: object) -> list[Step]:
            return steps_of(explanation.block, explanation.classifier.catalog.settings.options) if explanation else []

        self._session.lanes.submit(Lane.READING, work, self._show, key=self)

    def _show(self, steps: list[Step]) -> None:
        if steps == self.steps:
            return
        self.steps = steps
        self._hint.setVisible(not steps)
        clear(self._grid)
        for index, step in enumerate(steps):
            title = column(
                Text(step.title, "heading", wraps=False), Text(step.note, "soft", wraps=False), STRETCH, spacing=0
            )
            items = Text(_listed(step.items))
            items.setAlignment(Qt.AlignmentFlag.AlignTop)
            items.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._grid.addLayout(title, index, 0)
            self._grid.addWidget(items, index, 1)


def _listed(items: list[str]) -> str:
    shown = [item[:LONGEST_ITEM].replace(" ", "\N{NO-BREAK SPACE}") for item in items[:MOST_ITEMS_SHOWN]]
    if len(items) > MOST_ITEMS_SHOWN:
        shown.append(f"and {len(items) - MOST_ITEMS_SHOWN:,} more")
    return BETWEEN_ITEMS.join(shown) or "–"
