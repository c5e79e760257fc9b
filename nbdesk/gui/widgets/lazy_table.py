"""The one kind of table that the window uses. It asks only for the cells in view, however many rows there are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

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
from nbdesk.gui.widgets.inert_text import tip
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.sanitise import one_line

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag

NO_ROW = -1  # as Qt has it
TAKES_THE_REST = 0  # as the width of a column

# In pixels.
PADDING = 8
ROW_PADDING = 10
FOCUS_MARK_WIDTH = 2
BAR_HEIGHT = 10
DOT_SIZE = 7
RING_WIDTH = 1.4
ROOM_FOR_DOT = 15
CHIP_PADDING = 6
CHIP_MARGIN = 3
CHIP_RADIUS = 5
GAP_BEFORE_ASIDE = 6
NARROWEST_ASIDE = 20

# In characters.
LONGEST_PAINTED = 200
LONGEST_READ_OUT = 300
LONGEST_WITHOUT_TIP = 20

CHIP_OPACITY = 0.26
MOST_ROWS_ANNOUNCED = 100  # to a screen reader, when the selection changes


class Order(NamedTuple):
    by: str = ""  # a column's `sort`; nothing where the rows stand as they were given
    descending: bool = False


@dataclass(frozen=True, slots=True)
class Cell:
    text: str = ""
    look: Literal["plain", "soft", "strong", "link", "chip", "dashed chip", "dot", "ring", "bar"] = "plain"
    colour: str = ""
    aside: str = ""  # softer, after the text
    span: tuple[float, float] = (0, 0)  # of a bar, as shares of the cell's width
    tip: str = ""
    short: str = ""  # painted in place of the text


@dataclass(frozen=True)
class Column:
    title: str
    width: float  # in letters, or TAKES_THE_REST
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
        text = one_line(f"{cell.text[:LONGEST_READ_OUT]} {cell.aside[:LONGEST_READ_OUT]}")
        if role == Role.DisplayRole:
            return text
        if cell.tip:
            return tip(cell.tip)
        return tip(text) if len(text) > LONGEST_WITHOUT_TIP or cell.short not in ("", cell.text) else ""

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        if role == Role.TextAlignmentRole:
            return (Align.AlignRight if self.columns[section].is_number else Align.AlignLeft) | Align.AlignVCenter
        if role != Role.DisplayRole:
            return None
        column, order = self.columns[section], self.table.order
        title = one_line(column.title)
        if order.by and column.sort == order.by:
            title += " ↓" if order.descending else " ↑"
        return title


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
        if index.column() == 0 and row == table.currentIndex().row() and table.hasFocus():
            painter.fillRect(QRectF(box.left(), box.top(), FOCUS_MARK_WIDTH, box.height()), QColor(colours.accent))
        box.adjust(PADDING, 0, -PADDING, 0)
        if cell.look == "bar":
            self._bar(painter, box, cell)
        elif cell.text:
            self._words(painter, box, cell, table.columns[index.column()].is_number)

    def _bar(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        start, end = (box.left() + share * box.width() for share in cell.span)
        painter.fillRect(QRectF(start, box.top(), 1, box.height()), QColor(theme.colours.rule))
        if cell.colour:
            painter.fillRect(
                QRectF(start, box.center().y() - BAR_HEIGHT / 2, end - start, BAR_HEIGHT).normalized(),
                QColor(cell.colour),
            )

    def _words(self, painter: QPainter, box: QRectF, cell: Cell, is_number: bool) -> None:
        """From left to right: a dot, the text, the aside. `box` shrinks to the room that is left."""
        colours, font = theme.colours, self.table.font()
        painter.setFont(theme.font_like(font, is_bold=True) if cell.look == "strong" else font)
        metrics = painter.fontMetrics()
        if cell.look in ("dot", "ring"):
            self._dot(painter, box, cell)
            box.adjust(ROOM_FOR_DOT, 0, 0, 0)
        aside = one_line(cell.aside[:LONGEST_PAINTED])
        room = box.width()
        if aside and cell.look != "plain":  # Only plain text may crowd out its aside.
            room -= min(metrics.horizontalAdvance(aside) + GAP_BEFORE_ASIDE, box.width() / 3)
        is_chip = cell.look in ("chip", "dashed chip")
        if is_chip:
            room -= 2 * CHIP_PADDING
        text = metrics.elidedText(
            cell.short or one_line(cell.text[:LONGEST_PAINTED]), Qt.TextElideMode.ElideRight, int(room)
        )
        width = metrics.horizontalAdvance(text)
        if is_chip:
            self._chip(painter, box, cell, width)
            box.adjust(CHIP_PADDING, 0, 0, 0)
        painter.setPen(QColor({"soft": colours.soft, "link": colours.accent}.get(cell.look, colours.text)))
        painter.drawText(box, (Align.AlignRight if is_number else Align.AlignLeft) | Align.AlignVCenter, text)
        box.adjust(width + GAP_BEFORE_ASIDE, 0, 0, 0)
        if aside and box.width() > NARROWEST_ASIDE:
            aside = metrics.elidedText(aside, Qt.TextElideMode.ElideRight, int(box.width()) + 2)
            painter.setPen(QColor(colours.soft))
            painter.drawText(box, Align.AlignVCenter, aside)

    def _dot(self, painter: QPainter, box: QRectF, cell: Cell) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(cell.colour or theme.colours.faint), RING_WIDTH))
        painter.setBrush(painter.pen().color() if cell.look == "dot" else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(QRectF(box.left() + 1, box.center().y() - DOT_SIZE / 2, DOT_SIZE, DOT_SIZE))

    def _chip(self, painter: QPainter, box: QRectF, cell: Cell, text_width: int) -> None:
        chip = box.adjusted(0, CHIP_MARGIN, 0, -CHIP_MARGIN)
        chip.setWidth(text_width + 2 * CHIP_PADDING)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if cell.look == "dashed chip":
            painter.setPen(QPen(QColor(cell.colour), 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            chip.adjust(0.5, 0.5, -0.5, -0.5)  # so that the line falls on whole pixels
        else:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.tint(cell.colour, CHIP_OPACITY))
        painter.drawRoundedRect(chip, CHIP_RADIUS, CHIP_RADIUS)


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
        self.pointed_row = NO_ROW
        self.order = Order()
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
        rows.setDefaultSectionSize(self.fontMetrics().height() + ROW_PADDING)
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

    def set_order(self, order: Order) -> None:
        self.order = order
        self.horizontalHeader().viewport().update()

    def sort_by_column(self, section: int) -> None:
        """Sorting by the same column again turns the order round."""
        column = self.columns[section]
        if column.sort:
            descending = not self.order.descending if column.sort == self.order.by else column.descends_first
            self.set_order(Order(column.sort, descending))
            self.sort_changed.emit()

    def rows_in_view(self) -> range:
        first = max(self.rowAt(0), 0)
        whole_rows = self.viewport().height() // self.verticalHeader().defaultSectionSize()
        return range(first, min(self.count, first + whole_rows + 2))  # A row may show in part at either end.

    def selected_rows(self) -> Indices:
        """Read from ranges, since `selectedRows` makes an object for every row."""
        is_selected = np.zeros(self.count, bool)
        for rows in _row_ranges(self.selectionModel().selection()):
            is_selected[rows.start : rows.stop] = True
        return np.flatnonzero(is_selected)

    def restore(self, selected: Indices, current: int, top: int) -> None:
        """Set the selection and the scroll position, silently."""
        selection, last, flags = QItemSelection(), len(self.columns) - 1, QItemSelectionModel.SelectionFlag
        starts, lengths = runs(
            selected - np.arange(len(selected))
        )  # Along consecutive rows, the difference is constant.
        for start, length in zip(starts, lengths, strict=True):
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
        changed_rows = sum(len(rows) for rows in _row_ranges(selected) + _row_ranges(deselected))
        if changed_rows < MOST_ROWS_ANNOUNCED:
            super().selectionChanged(selected, deselected)
        self.redraw()
        if not self.is_restoring:
            self.selection_changed.emit()
