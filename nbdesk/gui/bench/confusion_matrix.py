"""A confusion matrix, with each class's recall and precision. Its cells lead to their messages."""

from PySide6.QtCore import Qt

from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.lazy_table import Cell, Column, Table
from nbdesk.workspace.bench.runs import Outcome

HINT = "Labels run down and predictions across. Click a count to see what is behind it."
MOST_ROWS_IN_VIEW = 10
ROOM_FOR_SCROLL_BAR = 12  # pixels
FEWEST_LETTERS, MOST_LETTERS = 5, 14


def fit_height(table: Table, rows: int) -> None:
    height = table.horizontalHeader().sizeHint().height() + rows * table.verticalHeader().defaultSectionSize()
    table.setFixedHeight(height + ROOM_FOR_SCROLL_BAR)


def _letters(name: str) -> int:
    return min(max(len(name), FEWEST_LETTERS), MOST_LETTERS)


class Matrix(Table):
    def __init__(self, session: Session) -> None:
        super().__init__("Confusion matrix", self._cell)
        self._session = session
        self._outcome: Outcome | None = None
        self._leads_to_messages = True
        self.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self._open(index.row(), index.column() - 1))

    def show_outcome(self, outcome: Outcome, leads_to_messages: bool = True) -> None:
        self.set_count(0)
        self._outcome, self._leads_to_messages = outcome, leads_to_messages
        self.set_columns(
            [
                Column("Label", max(map(_letters, outcome.names)) + 2),
                *(Column(name, _letters(name), is_number=True) for name in outcome.names),
                Column("Recall", 7.5, is_number=True),
                Column("Precision", 8, is_number=True),
            ]
        )
        self.set_count(len(outcome.names))
        self.setCursor(Qt.CursorShape.PointingHandCursor if leads_to_messages else Qt.CursorShape.ArrowCursor)
        fit_height(self, min(self.count, MOST_ROWS_IN_VIEW))

    def _cell(self, label: int, column_index: int) -> Cell:
        assert self._outcome
        outcome, predicted = self._outcome, column_index - 1
        name, confusion = outcome.names[label], outcome.confusion
        if column_index == 0:
            return Cell(name, "dot", self._session.snapshot.catalog.colour_of(name))
        if predicted < len(outcome.names):
            count = confusion[label, predicted]
            return Cell(f"{count:,}", "strong" if count and label != predicted else "soft")
        if predicted == len(outcome.names):
            share = f"{outcome.by_class.recall[label]:.2%}" if confusion[label].any() else "–"
            return Cell(share, tip=f"Of all that is labelled {name}, the share that was found.")
        share = f"{outcome.by_class.precision[label]:.2%}" if confusion[:, label].any() else "–"
        return Cell(share, tip=f"Of all that was called {name}, the share that is.")

    def _open(self, label: int, predicted: int) -> None:
        outcome = self._outcome
        if not (outcome and self._leads_to_messages and 0 <= predicted < len(outcome.names)):
            return
        ids = outcome.ids_in(label, predicted)
        if len(ids):
            title = f"{outcome.names[label]}, predicted {outcome.names[predicted]}"
            note = f"Labelled {outcome.names[label]}. Unseen, it was taken for {outcome.names[predicted]}."
            self._session.wants_pile.emit(Pile("given", title=title, ids=ids, note=lambda _: note))
