"""Piles, classes, and sources with their folders. Messages can be dropped on a class."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from PySide6.QtCore import QItemSelectionModel, QPoint, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nbdesk.gui import theme
from nbdesk.gui.messages.labeller import DRAGGED
from nbdesk.gui.piles import Pile
from nbdesk.gui.sidebar_entries import ADD_CLASS, MORE, Entry
from nbdesk.gui.widgets.inert_text import tip
from nbdesk.gui.widgets.lazy_table import NO_ROW, Align, Index
from nbdesk.gui.widgets.roles import styled
from nbdesk.gui.widgets.short_names import short_names
from nbdesk.workspace.sanitise import one_line

ICON_SIZE = 16
ICON_GAP = 8
ENTRY_PADDING = 12  # added to the height of a line of text
HEADING_PADDING = 18
HEADING_SCALE = 0.85
CORNER_RADIUS = 6
MARGIN = 4  # beside an entry
ROOM_FOR_ARROW = 14  # before its icon
ARROW_SIZE = 10
ROOM_BESIDE_NAME = 43  # for the icon, the gaps and the margin
INDENT = 12
DEEPEST_INDENT = 4  # levels
SELECTABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


def _icon_left(entry: Entry) -> int:
    return MARGIN + ROOM_FOR_ARROW + INDENT * min(entry.depth, DEEPEST_INDENT)


class _Painter(QStyledItemDelegate):
    def __init__(self, sidebar: "Sidebar") -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        padding = HEADING_PADDING if self._sidebar.entries[index.row()].is_heading else ENTRY_PADDING
        return QSize(100, option.fontMetrics.height() + padding)  # The list widens each entry to its own width.

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        sidebar, colours = self._sidebar, theme.colours
        entry, box = sidebar.entries[index.row()], QRectF(option.rect).adjusted(MARGIN, 1, -MARGIN, -1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        is_marked = index.row() == sidebar.drop_row or (sidebar.hasFocus() and index.row() == sidebar.currentRow())
        if not entry.is_heading and (is_selected or is_marked or option.state & QStyle.StateFlag.State_MouseOver):
            painter.setPen(QPen(QColor(colours.accent)) if is_marked else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selection if is_selected else colours.hover))
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), CORNER_RADIUS, CORNER_RADIUS)
        box.setLeft(_icon_left(entry))
        box.adjust(0, 0, -8, 0)
        painter.setPen(QColor(colours.soft))
        painter.setFont(
            theme.font_like(sidebar.font(), HEADING_SCALE if entry.is_heading else 1, is_bold=entry.is_heading)
        )
        if entry.is_heading:
            painter.drawText(box.adjusted(0, 0, 0, -3), Align.AlignBottom, entry.text.upper())
            return
        painter.drawText(box, Align.AlignRight | Align.AlignVCenter, entry.count)
        self._paint_marks(painter, entry, int(box.left()), int(box.center().y()))
        box.adjust(ICON_SIZE + ICON_GAP, 0, -option.fontMetrics.horizontalAdvance(entry.count) - 6, 0)
        painter.setFont(sidebar.font())
        painter.setPen(QColor(colours.soft if entry.icon in (ADD_CLASS.icon, MORE) else colours.text))
        name = sidebar.short_name(entry)
        text = option.fontMetrics.elidedText(name, Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, Align.AlignVCenter, text)

    def _paint_marks(self, painter: QPainter, entry: Entry, left: int, middle: int) -> None:
        if entry.children:
            arrow = theme.icon("down" if entry.is_open else "right")
            offset = (ICON_SIZE - ARROW_SIZE) // 2 if entry.icon == MORE else 2 - ROOM_FOR_ARROW
            arrow.paint(painter, left + offset, middle - ARROW_SIZE // 2, ARROW_SIZE, ARROW_SIZE)
        if entry.icon != MORE:
            mark = theme.dot(entry.icon, entry.key) if entry.icon.startswith("#") else theme.icon(entry.icon)
            mark.paint(painter, left, middle - ICON_SIZE // 2, ICON_SIZE, ICON_SIZE)


class Sidebar(QListWidget):
    chosen = Signal(object)  # a Pile
    add_class = Signal()
    dropped = Signal(str)  # the name of the class
    wants_menu = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setAcceptDrops(True)
        self.entries: list[Entry] = []  # a row each: without those that are folded away
        self._tree: Sequence[Entry] = ()
        self._is_open: dict[str, bool] = {}  # by branch, where the person has opened or folded it
        self._short_names: dict[int, dict[str, str]] = {}  # by depth, then by text
        self.drop_row = NO_ROW
        self._shown = Pile()
        styled(self, "sidebar", "Piles, classes and sources").setItemDelegate(_Painter(self))
        self.setViewportMargins(0, 6, 0, 0)
        self.setMinimumWidth(130)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_for_menu)
        self.currentRowChanged.connect(self._moved)
        self.clicked.connect(lambda index: self._pressed(self.entries[index.row()]))

    def show_entries(self, tree: Sequence[Entry], pile: Pile) -> None:
        has_moved = pile != self._shown
        self._tree, self._shown = tree, pile
        if has_moved:
            self._open_way_to(pile, tree)
        entries = list(self._rows(tree, depth=0))
        with QSignalBlocker(self):
            has_other_rows = len(entries) != len(self.entries)
            self._set_rows(entries)
            if has_moved or has_other_rows or self.currentRow() < 0 or not self.hasFocus():
                self.setAutoScroll(has_moved)
                self.setCurrentRow(next((index for index, entry in enumerate(entries) if entry.pile == pile), NO_ROW))
                self.setAutoScroll(True)
        self.viewport().update()

    def short_name(self, entry: Entry) -> str:
        """Cut so that it differs from the others at its depth."""
        if entry.depth not in self._short_names:
            width_of = self.fontMetrics().horizontalAdvance
            level = [other for other in self.entries if other.depth == entry.depth]
            counts = max(width_of(other.count) for other in level)
            room = self.viewport().width() - _icon_left(entry) - ROOM_BESIDE_NAME - counts
            self._short_names[entry.depth] = short_names([other.text for other in level], width_of, room)
        return self._short_names[entry.depth][entry.text]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._short_names = {}
        super().resizeEvent(event)

    def _rows(self, entries: Sequence[Entry], depth: int) -> Iterator[Entry]:
        for entry in entries:
            is_open = bool(entry.children) and self._is_open.get(entry.branch, entry.starts_open)
            yield replace(entry, depth=depth, is_open=is_open) if depth or is_open else entry
            if is_open:
                yield from self._rows(entry.children, depth if entry.icon == MORE else depth + 1)

    def _set_rows(self, entries: list[Entry]) -> None:
        """Only the rows that differ are touched, since there may be thousands."""
        while self.count() > len(entries):
            self.takeItem(self.count() - 1)
        earlier, self.entries = self.entries, entries
        if [(entry.text, entry.depth) for entry in entries] != [(entry.text, entry.depth) for entry in earlier]:
            self._short_names = {}
        for index, entry in enumerate(entries):
            if index < len(earlier) and entry == earlier[index]:
                continue
            item = self.item(index) if index < self.count() else QListWidgetItem(self)
            item.setFlags(Qt.ItemFlag.NoItemFlags if entry.is_heading else SELECTABLE)
            item.setText(one_line(f"{entry.text} {entry.count}"))
            item.setToolTip(tip(entry.about))
        if [entry.is_heading for entry in entries] != [entry.is_heading for entry in earlier]:
            self.doItemsLayout()  # Headings are taller.

    def _open_way_to(self, pile: Pile, entries: Sequence[Entry]) -> bool:
        """Whether the pile is among these entries or below them."""
        for entry in entries:
            if entry.pile == pile:
                return True
            if self._open_way_to(pile, entry.children):
                self._is_open[entry.branch] = True
                return True
        return False

    def _fold(self, entry: Entry, is_open: bool) -> None:
        """The keys stay on the entry."""
        index = self.entries.index(entry)
        self._is_open[entry.branch] = is_open
        self.show_entries(self._tree, self._shown)
        if self.hasFocus():
            with QSignalBlocker(self):
                self.setCurrentRow(index, QItemSelectionModel.SelectionFlag.NoUpdate)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        index = self.indexAt(place).row()
        entry = None if index == NO_ROW else self.entries[index]
        if entry and entry.children and (entry.pile is None or place.x() < _icon_left(entry)):
            self._fold(entry, not entry.is_open)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entry = None if self.currentRow() == NO_ROW else self.entries[self.currentRow()]
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if entry and entry.children and event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._fold(entry, is_open=event.key() == Qt.Key.Key_Right)
        elif entry and entry.children and is_enter:
            self._fold(entry, not entry.is_open)
        elif entry and is_enter:
            self._pressed(entry)
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(DRAGGED))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._mark_drop_row(self._class_row(event))
        event.setAccepted(self.drop_row != NO_ROW)

    def dragLeaveEvent(self, _: QDragLeaveEvent) -> None:
        self._mark_drop_row(NO_ROW)

    def dropEvent(self, event: QDropEvent) -> None:
        self._mark_drop_row(NO_ROW)
        index = self._class_row(event)
        if index != NO_ROW:
            self.dropped.emit(self.entries[index].text)
            event.accept()

    def _class_row(self, event: QDropEvent) -> int:
        index = self.indexAt(event.position().toPoint()).row()
        pile = self._pile_at(index)
        return index if pile and pile.kind == "class" else NO_ROW

    def _pile_at(self, index: int) -> Pile | None:
        return None if index == NO_ROW else self.entries[index].pile

    def _mark_drop_row(self, index: int) -> None:
        self.drop_row = index
        self.viewport().update()

    def _moved(self, index: int) -> None:
        if pile := self._pile_at(index):
            self.chosen.emit(pile)

    def _pressed(self, entry: Entry) -> None:
        if entry == ADD_CLASS:
            self.add_class.emit()
        elif entry.pile:
            self.chosen.emit(entry.pile)

    def _ask_for_menu(self, place: QPoint) -> None:
        if pile := self._pile_at(self.indexAt(place).row()):
            self.wants_menu.emit(pile, self.viewport().mapToGlobal(place))
