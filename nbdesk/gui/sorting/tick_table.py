"""A table whose first column holds a tick, which a click or the space bar changes."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nbdesk.gui import theme
from nbdesk.gui.widgets.lazy_table import Cell, Column, Index, Table

Tick = Literal["ticked", "partly ticked", "not ticked"]  # the text of a tick's cell, for a screen reader
TICK_COLUMN = Column("", 2)

# In pixels.
BOX_SIZE = 16
BOX_RADIUS = 4
DASH_MARGINS = (4, 7, -4, -7)


class _TickPainter(QStyledItemDelegate):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, tick = theme.colours, self._table.cell_at(index.row(), 0).text
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selection))
        box = QRect(0, 0, BOX_SIZE, BOX_SIZE)
        box.moveCenter(option.rect.center())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colours.faint if tick == "not ticked" else colours.primary))
        painter.setBrush(QColor(colours.button if tick == "not ticked" else colours.primary))
        painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), BOX_RADIUS, BOX_RADIUS)
        if tick == "ticked":
            theme.icon("check").paint(painter, box.adjusted(1, 1, -1, -1))
        elif tick == "partly ticked":
            left, top, right, bottom = DASH_MARGINS
            painter.fillRect(box.adjusted(left, top, right, bottom), QColor("white"))


class TickTable(Table):
    toggled = Signal(object)  # the rows
    opened = Signal()  # by a double click beside the tick. Enter is left to the dialog's default button.

    def __init__(self, name: str, cell_at: Callable[[int, int], Cell], selects_many: bool = False) -> None:
        super().__init__(name, cell_at, selects_many)
        self.setItemDelegateForColumn(0, _TickPainter(self))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.column() == 0 and event.button() == Qt.MouseButton.LeftButton:
            self.toggled.emit([index.row()])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self.indexAt(event.position().toPoint()).column() > 0:
            self.opened.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toggled.emit(self.selected_rows().tolist())
        else:
            super().keyPressEvent(event)
