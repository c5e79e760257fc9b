"""Each token's contribution to each class's score, above a total that equals the score."""

from unicodedata import category

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QFrame

from nbdesk.gui.why.tints import Pulls
from nbdesk.gui.widgets.layout import column, frame
from nbdesk.gui.widgets.lazy_table import PADDING, Cell, Column, Order, Table
from nbdesk.workspace.explain.explanation import Explanation

_NAMED_FIELDS = {"subject": "subject", "hidden": "hidden", "sender": "sender", "link": "link", "lean": "your lean"}


def figure(value: float) -> str:
    size = abs(value)
    text = f"{value:.2e}" if size >= 1e6 else f"{value:z,.{3 if size < 10 else 2 if size < 1000 else 0}f}"
    return text.replace("-", "−")


def _visible(token: str) -> str:
    is_invisible = len(token) == 1 and category(token) in ("Mn", "Cf", "Cc")
    return f"invisible U+{ord(token):04X}" if is_invisible else token


class Contributions(QFrame):
    pointed = Signal(int)  # a row of the explanation, or -1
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
        top = self.table.verticalScrollBar().value() * keeps_place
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
        self.table.pointed_row = int(places[0]) if len(places) else -1
        if len(places):
            self.table.scrollTo(self.table.model().index(self.table.pointed_row, 0))
        self.table.redraw()

    def resizeEvent(self, _: QEvent) -> None:
        self._fit_columns()

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._point(-1)
        return False

    def _fit_columns(self) -> None:
        """The token, the bar and the two classes that it compares fill the width; other classes lie to the right."""
        letter = self.fontMetrics().horizontalAdvance("0")
        letters = (self.width() - 12 - 4 * 2 * PADDING) / letter
        number = max(
            6.5,
            letters * 0.14,
            *(min(10, self.fontMetrics().horizontalAdvance(name) / letter + 0.5) for name in self._names[:2]),
        )
        columns = [Column("Token", (letters - 2 * number) * 0.73, sort="token")]
        columns.append(Column("Pull", (letters - 2 * number) * 0.27, sort="pull", descends_first=True))
        columns += [Column(name, number, True, f"class {name}", True) for name in self._names]
        for table in (self.table, self.total):
            table.set_columns(columns)
        self.total.setFixedHeight(self.total.verticalHeader().defaultSectionSize() + 11 * (len(self._names) > 2))
        policy = Qt.ScrollBarPolicy
        self.total.setHorizontalScrollBarPolicy(
            policy.ScrollBarAlwaysOn if len(self._names) > 2 else policy.ScrollBarAlwaysOff
        )

    def _sort(self) -> None:
        """Tokens that add nothing stand last. Those that the model does not read are left out."""
        if not (pulls := self._pulls):
            return
        (by, descending), rows = self.table.order, pulls.rows
        name = by.removeprefix("class ")
        keys: list[str] | list[float] = np.abs(pulls.values).tolist()
        if by == "token":
            keys = [row.token for row in rows]
        elif name in self._names and by != "pull":
            keys = [row.by_class[name] for row in rows]
        is_listed = [
            row.use != "unused" and (row.use == "counted" or row.field in ("body", "column", *_NAMED_FIELDS))
            for row in rows
        ]
        order = sorted(np.flatnonzero(is_listed).tolist(), key=keys.__getitem__, reverse=descending)
        self.order = np.array(sorted(order, key=lambda index: rows[index].use != "counted"), np.intp)
        self.table.set_count(len(self.order))

    def _point(self, place: int) -> None:
        self.table.pointed_row = place
        self.table.redraw()
        self.pointed.emit(int(self.order[place]) if place >= 0 else -1)

    def _cell(self, place: int, column_index: int) -> Cell:
        assert self._pulls
        pulls, index = self._pulls, int(self.order[place])
        row = pulls.rows[index]
        is_counted = row.use == "counted"
        if column_index == 0:
            amount = f"×{row.count}" * (row.count > 1) if row.value is None else f"{row.value:g}"
            aside = f"{amount} {_NAMED_FIELDS.get(row.field, '')}".strip()
            return Cell(_visible(row.token), "plain" if is_counted else "soft", aside=aside, tip=pulls.describe(index))
        if not is_counted:
            return Cell(row.use * (column_index == 1), "soft")
        if column_index == 1:
            end = 0.5 + 0.5 * pulls.strength(index) * np.sign(pulls.values[index])
            return Cell("", "bar", pulls.colour(index), span=(0.5, end), tip=pulls.describe(index))
        return Cell(figure(row.by_class[self._names[column_index - 2]]))

    def _total_cell(self, _: int, column_index: int) -> Cell:
        if column_index < 2 or not self._pulls:
            return Cell("Total = score" * (column_index == 0), "strong")
        total = sum(row.by_class[self._names[column_index - 2]] for row in self._pulls.rows)
        return Cell(figure(total), "strong", tip=f"{total:.6f}")
