"""The one kind of table that the window uses. It asks only for the cells in view, however many rows there are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from nbdesk.arrays import Indices, runs
from nbdesk.gui import theme
from nbdesk.gui.widgets.plain_text import tip
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.sanitise import one_line

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag

PADDING = 8


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    look: Literal["plain", "soft", "strong", "chip", "dot", "ring", "bar"] = "plain"
    colour: str = ""
    aside: str = ""  # softer, after the text
    span: tuple[float, float] = (0, 0)  # of a bar, as shares of the cell's width
    tip: str = ""


@dataclass(frozen=True)
class Column:
    title: str
    width: float  # in letters; 0 takes the room that is left
    is_number: bool = False
    sort: str = ""  # what it is sorted by, if it can be
    descends_first: bool = False


class _Model(QAbstractTableModel):
    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self.table = table
        self.count = 0
        self.columns: Sequence[Column] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else self.count

    def columnCount(self, parent: Index | None = None) -> int:
        return 0 if parent is not None and parent.isValid() else len(self.columns)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role not in (Role.DisplayRole, Role.ToolTipRole) or not index.isValid():
            return None
        cell = self.table.cell_at(index.row(), index.column())
        text = one_line(f"{cell.text[:300]} {cell.aside[:300]}")
        return text if role == Role.DisplayRole else tip(cell.tip or text * (len(text) > 20))

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        if role == Role.TextAlignmentRole:
            return (Align.AlignRight if self.columns[section].is_number else Align.AlignLeft) | Align.AlignVCenter
        column, (sort, descending) = self.columns[section], self.table.order
        arrow = (" ↓" if descending else " ↑") * (bool(sort) and column.sort == sort)
        return one_line(column.title) + arrow if role == Role.DisplayRole else None


class _Painter(QStyledItemDelegate):
    """Paints a cell in one call: each call into Python may have to wait for a worker thread."""

    def __init__(self, table: "Table") -> None:
        super().__init__(table)
        self.table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, colours, box, row = self.table, theme.colours, QRectF(option.rect), index.row()
        cell = table.cell_at(row, index.column())
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(colours.selection))
        elif row == table.pointed_row:
            painter.fillRect(box, QColor(colours.hover))
        if not index.column() and row == table.currentIndex().row() and table.hasFocus():
            painter.fillRect(QRectF(box.left(), box.top(), 2, box.height()), QColor(colours.accent))
        box.adjust(PADDING, 0, -PADDING, 0)
        if cell.look == "bar":
            self._bar(painter, box, cell)
        elif cell.text:
            self._words(painter, box, cell, table.columns[index.column()].is_number)

    def _bar(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        start, end = (box.left() + share * box.width() for share in cell.span)
        painter.fillRect(QRectF(start, box.top(), 1, box.height()), QColor(theme.colours.rule))
        if cell.colour:
            painter.fillRect(QRectF(start, box.center().y() - 5, end - start, 10).normalized(), QColor(cell.colour))

    def _words(self, painter: QPainter, box: QRectF, cell: Cell, is_number: bool) -> None:
        colours, font = theme.colours, self.table.font()
        painter.setFont(theme.font_like(font, is_bold=True) if cell.look == "strong" else font)
        metrics, middle = painter.fontMetrics(), box.center().y()
        if cell.look in ("dot", "ring"):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(cell.colour or colours.faint), 1.4))
            painter.setBrush(painter.pen().color() if cell.look == "dot" else Qt.BrushStyle.NoBrush)
            painter.drawEllipse(QRectF(box.left() + 1, middle - 3.5, 7, 7))
            box.adjust(15, 0, 0, 0)
        aside = one_line(cell.aside[:200])
        kept = min(metrics.horizontalAdvance(aside) + 6, box.width() / 3) if aside and cell.look != "plain" else 0
        room = int(box.width() - kept - 12 * (cell.look == "chip"))
        text = metrics.elidedText(one_line(cell.text[:200]), Qt.TextElideMode.ElideRight, room)
        width = metrics.horizontalAdvance(text)
        if cell.look == "chip":
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.tint(cell.colour, 0.26))
            painter.drawRoundedRect(QRectF(box.left(), box.top() + 3, width + 12, box.height() - 6), 5, 5)
            box.adjust(6, 0, 0, 0)
        painter.setPen(QColor(colours.soft if cell.look == "soft" else colours.text))
        painter.drawText(box, (Align.AlignRight if is_number else Align.AlignLeft) | Align.AlignVCenter, text)
        box.adjust(width + 6, 0, 0, 0)
        if aside and box.width() > 20:
            painter.setPen(QColor(colours.soft))
            painter.drawText(
                box, Align.AlignVCenter, metrics.elidedText(aside, Qt.TextElideMode.ElideRight, int(box.width()) + 2)
            )


def _row_ranges(selection: QItemSelection) -> list[range]:
    return [range(part.top(), part.bottom() + 1) for part in map(selection.at, range(selection.count()))]


class Table(QTableView):
    sort_changed = Signal()
    selection_changed = Signal()
    dragged = Signal()

    def __init__(self, name: str, cell_at: Callable[[int, int], Cell], selects_many: bool = False) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.cell_at = cell_at
        self.pointed_row = -1
        self.order = ("", False)  # what it is sorted by, and whether descending
        self.is_restoring = False  # true while the selection is being set, and not by the person
        self._model, self._pressed_at = _Model(self), QPoint()
        styled(self, name=name).setModel(self._model)
        self.setItemDelegate(_Painter(self))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        modes = QAbstractItemView.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if selects_many else modes.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        rows, header = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 10)
        for each in (rows, header):  # A header that shares the selection walks every selected row as it paints.
            each.setSelectionModel(QItemSelectionModel(self._model, each))
        header.setHighlightSections(False)
        header.setTextElideMode(Qt.TextElideMode.ElideRight)
        header.sectionClicked.connect(self.sort_by_column)

    @property
    def columns(self) -> Sequence[Column]:
        return self._model.columns

    @property
    def count(self) -> int:
        return self._model.count

    def set_columns(self, columns: Sequence[Column]) -> None:
        if columns == self.columns:
            return
        self._model.beginResetModel()
        self._model.columns = columns
        self._model.endResetModel()
        header, letter = self.horizontalHeader(), self.fontMetrics().horizontalAdvance("0")
        for index, column in enumerate(columns):
            header.setSectionResizeMode(
                index, QHeaderView.ResizeMode.Interactive if column.width else QHeaderView.ResizeMode.Stretch
            )
            if column.width:
                header.resizeSection(index, int(column.width * letter) + 2 * PADDING)

    def set_count(self, count: int) -> None:
        """Show other rows. The selection is cleared, silently."""
        self.is_restoring = True
        self._model.beginResetModel()
        self._model.count = count
        self._model.endResetModel()
        self.is_restoring = False
        self.updateGeometries()

    def set_order(self, sort: str, descending: bool) -> None:
        self.order = sort, descending
        self.horizontalHeader().viewport().update()

    def sort_by_column(self, section: int) -> None:
        if (column := self.columns[section]).sort:
            self.set_order(column.sort, not self.order[1] if column.sort == self.order[0] else column.descends_first)
            self.sort_changed.emit()

    def rows_in_view(self) -> range:
        first = max(self.rowAt(0), 0)
        return range(
            first, min(self.count, first + self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2)
        )

    def selected_rows(self) -> Indices:
        """Read from ranges, since `selectedRows` makes an object for every row."""
        is_selected = np.zeros(self.count, bool)
        for rows in _row_ranges(self.selectionModel().selection()):
            is_selected[rows.start : rows.stop] = True
        return np.flatnonzero(is_selected)

    def restore(self, selected: Indices, current: int, top: int) -> None:
        """Set the selection and the scroll position, silently."""
        selection, last, flags = QItemSelection(), len(self.columns) - 1, QItemSelectionModel.SelectionFlag
        for start, length in zip(*runs(selected - np.arange(len(selected))), strict=True):
            first = int(selected[start])
            selection.select(self._model.index(first, 0), self._model.index(first + int(length) - 1, last))
        self.is_restoring = True
        self.selectionModel().setCurrentIndex(self._model.index(current, 0), flags.NoUpdate)
        self.selectionModel().select(selection, flags.ClearAndSelect)
        self.is_restoring = False
        self.verticalScrollBar().setValue(top)

    def go_to(self, row: int) -> None:
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(self._model.index(row, 0), flags.ClearAndSelect | flags.Rows)

    def redraw(self) -> None:
        self.viewport().update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Qt's own dragging would ask the model about every cell of the selection."""
        if not (self.dragEnabled() and event.buttons() == Qt.MouseButton.LeftButton):
            super().mouseMoveEvent(event)
        elif (event.position().toPoint() - self._pressed_at).manhattanLength() >= QApplication.startDragDistance():
            self.dragged.emit()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self.is_restoring and self.selectionModel().hasSelection():
            self.selection_changed.emit()

    def selectionChanged(self, selected: QItemSelection, deselected: QItemSelection) -> None:
        """Qt's own version, and its accessibility events, list every cell of a selection."""
        if sum(map(len, _row_ranges(selected) + _row_ranges(deselected))) < 100:
            super().selectionChanged(selected, deselected)
        self.redraw()
        if not self.is_restoring:
            self.selection_changed.emit()
