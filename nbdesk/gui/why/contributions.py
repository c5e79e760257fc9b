"""Each token's contribution to each class's score, above a total that equals the score."""

from unicodedata import category

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame

from nbdesk.gui.why.tints import Pulls
from nbdesk.gui.widgets.layout import column, frame
from nbdesk.gui.widgets.lazy_table import NO_ROW, PADDING, Cell, Column, Order, Table
from nbdesk.workspace.explain.explanation import Contribution, Explanation

_NAMED_FIELDS = {"subject": "subject", "hidden": "hidden", "sender": "sender", "link": "link", "lean": "your lean"}

TOKEN_COLUMN, PULL_COLUMN, FIRST_CLASS_COLUMN = range(3)
COMPARED_CLASSES = 2  # the predicted class and its rival
SCROLL_BAR_WIDTH = 12
SCROLL_BAR_HEIGHT = 11
FEWEST_LETTERS_OF_FIGURE = 6.5
MOST_LETTERS_OF_CLASS = 10
FIGURE_SHARE = 0.14  # of the table's width, for each compared class
TOKEN_SHARE = 0.73  # of what the figures leave; the bar has the rest
BAR_MIDDLE = 0.5


def figure(value: float) -> str:
    """The larger the number, the fewer its decimals."""
    size = abs(value)
    if size < 10:
        text = f"{value:z,.3f}"
    elif size < 1000:
        text = f"{value:,.2f}"
    elif size < 1_000_000:
        text = f"{value:,.0f}"
    else:
        text = f"{value:.2e}"
    return text.replace("-", "−")


def _is_listed(row: Contribution) -> bool:
    """A token that adds nothing is listed only if the model reads it, and a person can see it in the message."""
    if row.use == "counted":
        return True
    return row.use != "unused" and row.field in ("body", "column", *_NAMED_FIELDS)


def _amount(row: Contribution) -> str:
    if row.value is not None:
        return f"{row.value:g}"
    return f"×{row.count}" if row.count > 1 else ""


def _visible(token: str) -> str:
    is_invisible = len(token) == 1 and category(token) in ("Mn", "Cf", "Cc")
    return f"invisible U+{ord(token):04X}" if is_invisible else token


class Contributions(QFrame):
    pointed = Signal(int)  # a row of the explanation, or NO_ROW
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.order = np.empty(0, np.intp)  # the explanation's rows, as listed
        self._pulls: Pulls | None = None
        self._names: list[str] = []
        self.table, self.total = Table("Contributions", self._cell), Table("Total", self._total_cell)
        self.table.set_order(Order("pull", descending=True))
        self.table.setMouseTracking(True)
        self.table.viewport().installEventFilter(self)
        self.table.entered.connect(lambda index: self._point(index.row()))
        for signal in (self.table.clicked, self.table.activated):
            signal.connect(lambda index: self.chosen.emit(int(self.order[index.row()])))
        self.table.selection_changed.connect(lambda: self._point(self.table.currentIndex().row()))
        self.table.sort_changed.connect(self._sort)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.total.horizontalHeader().hide()
        self.total.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.total.setSelectionMode(Table.SelectionMode.NoSelection)
        self.total.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # so that the columns line up
        self.table.horizontalHeader().sectionResized.connect(
            lambda index, _, width: self.total.setColumnWidth(index, width)
        )
        for one, other in ((self.table, self.total), (self.total, self.table)):
            one.horizontalScrollBar().valueChanged.connect(other.horizontalScrollBar().setValue)
        self.total.verticalScrollBar().setStyleSheet("QScrollBar::handle { background: none; }")
        self.setLayout(column(self.table, frame(column(self.total), "foot"), spacing=0, grows=self.table))

    def show_rows(self, explanation: Explanation, pulls: Pulls, keeps_place: bool) -> None:
        top = self.table.verticalScrollBar().value() if keeps_place else 0
        for table in (self.table, self.total):
            table.set_count(0)
        self._pulls = pulls
        self._names = list(dict.fromkeys([*pulls.names, *explanation.ranking]))
        self._fit_columns()
        self._sort()
        self.total.set_count(1)
        self.table.verticalScrollBar().setValue(top)

    def point_at(self, row: int) -> None:
        places = np.flatnonzero(self.order == row)
        self.table.pointed_row = int(places[0]) if len(places) else NO_ROW
        if len(places):
            self.table.scrollTo(self.table.model().index(self.table.pointed_row, 0))
        self.table.redraw()

    def resizeEvent(self, _: QEvent) -> None:
        self._fit_columns()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point(NO_ROW)
        return False

    def _fit_columns(self) -> None:
        """The token, the bar and the two classes that it compares fill the width; other classes lie to the right."""
        width_of = self.fontMetrics().horizontalAdvance
        letter = width_of("0")
        padding = (FIRST_CLASS_COLUMN + COMPARED_CLASSES) * 2 * PADDING
        letters = (self.width() - SCROLL_BAR_WIDTH - padding) / letter
        figure_width = max(FEWEST_LETTERS_OF_FIGURE, letters * FIGURE_SHARE)
        for name in self._names[:COMPARED_CLASSES]:
            figure_width = max(figure_width, min(MOST_LETTERS_OF_CLASS, width_of(name) / letter + 0.5))
        rest = letters - COMPARED_CLASSES * figure_width
        columns = [
            Column("Token", rest * TOKEN_SHARE, sort="token"),
            Column("Pull", rest * (1 - TOKEN_SHARE), sort="pull", descends_first=True),
        ]
        for name in self._names:
            columns.append(Column(name, figure_width, is_number=True, sort=f"class {name}", descends_first=True))
        for table in (self.table, self.total):
            table.set_columns(columns)
        height = self.total.verticalHeader().defaultSectionSize()
        if len(self._names) > COMPARED_CLASSES:
            self.total.setFixedHeight(height + SCROLL_BAR_HEIGHT)
            self.total.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        else:
            self.total.setFixedHeight(height)
            self.total.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def _sort(self) -> None:
        """Tokens that add nothing stand last. Those that the model does not read are left out."""
        pulls = self._pulls
        if not pulls:
            return
        by, descending = self.table.order
        rows = pulls.rows
        name = by.removeprefix("class ")
        keys: list[str] | list[float] = np.abs(pulls.values).tolist()
        if by == "token":
            keys = [row.token for row in rows]
        elif name in self._names and by != "pull":
            keys = [row.by_class[name] for row in rows]
        listed = [index for index, row in enumerate(rows) if _is_listed(row)]
        order = sorted(listed, key=lambda index: keys[index], reverse=descending)
        self.order = np.array(sorted(order, key=lambda index: rows[index].use != "counted"), np.intp)
        self.table.set_count(len(self.order))

    def _point(self, place: int) -> None:
        self.table.pointed_row = place
        self.table.redraw()
        self.pointed.emit(int(self.order[place]) if place >= 0 else NO_ROW)

    def _cell(self, place: int, column_index: int) -> Cell:
        assert self._pulls
        pulls, index = self._pulls, int(self.order[place])
        row = pulls.rows[index]
        is_counted = row.use == "counted"
        if column_index == TOKEN_COLUMN:
            aside = f"{_amount(row)} {_NAMED_FIELDS.get(row.field, '')}".strip()
            return Cell(_visible(row.token), "plain" if is_counted else "soft", aside=aside, tip=pulls.describe(index))
        if not is_counted:
            return Cell(row.use if column_index == PULL_COLUMN else "", "soft")
        if column_index == PULL_COLUMN:
            end = BAR_MIDDLE + BAR_MIDDLE * pulls.strength(index) * np.sign(pulls.values[index])
            return Cell("", "bar", pulls.colour(index), span=(BAR_MIDDLE, end), tip=pulls.describe(index))
        return Cell(figure(row.by_class[self._names[column_index - FIRST_CLASS_COLUMN]]))

    def _total_cell(self, _: int, column_index: int) -> Cell:
        if column_index < FIRST_CLASS_COLUMN or not self._pulls:
            return Cell("Total = score" if column_index == TOKEN_COLUMN else "", "strong")
        total = sum(row.by_class[self._names[column_index - FIRST_CLASS_COLUMN]] for row in self._pulls.rows)
        return Cell(figure(total), "strong", tip=f"{total:.6f}")
