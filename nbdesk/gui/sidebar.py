"""Piles, classes and sources. Messages can be dropped on a class."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nbdesk.bayes.model import NO_LABEL
from nbdesk.gui import theme
from nbdesk.gui.messages.labeller import DRAGGED
from nbdesk.gui.piles import ABOUT, TITLES, Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.lazy_table import Align, Index
from nbdesk.gui.widgets.plain_text import tip
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.browse.review import TO_REVIEW
from nbdesk.workspace.sanitise import one_line


@dataclass(frozen=True)
class Entry:
    text: str
    icon: str = ""  # a name, or a class's colour; headings have none
    pile: Pile | None = None
    count: str = ""
    key: str = ""
    about: str = ""


ADD_CLASS = Entry("Add class…", "add")


def entries_of(session: Session, doubtful: int | None) -> list[Entry]:
    snapshot, is_editable = session.snapshot, not session.is_scored_only
    piles, labels, catalog = snapshot.class_sizes, snapshot.label_sizes, snapshot.catalog
    counts = {"all": len(snapshot.state.ids), "review": min(TO_REVIEW, labels.get(NO_LABEL, 0))}
    counts |= {"unsure": piles.get(NO_LABEL, 0)} | ({} if doubtful is None else {"doubtful": doubtful})
    kinds = [kind for kind in TITLES if is_editable or kind in ("all", "unsure")]
    entries = [Entry(TITLES[k], k, Pile(k), f"{counts[k]:,}" if k in counts else "", about=ABOUT[k]) for k in kinds]
    entries.append(Entry("Classes"))
    for found in catalog.classes_by_digit:
        number = found.number
        size, labelled = piles.get(number, 0), labels.get(number, 0)
        about = f"{found.name}: {labelled:,} labelled, {size - labelled:,} by verdict."
        about += " Treated as spam." * found.is_spam
        key = str(found.digit) if found.digit and is_editable else ""
        entries.append(Entry(found.name, found.colour, Pile("class", number), f"{size:,}", key, about))
    entries += [ADD_CLASS] * is_editable + [Entry("Sources")] * bool(catalog.sources)
    for source in catalog.sources:
        about = source.path + "\nNew mail is read as it arrives." * source.followed
        remark = "gone" * (source.path in session.missing_paths)
        entries.append(Entry(source.name, "source", Pile("source", source.number), remark, about=about))
    return entries


class _Painter(QStyledItemDelegate):
    def __init__(self, sidebar: "Sidebar") -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, option.fontMetrics.height() + (12 if self._sidebar.entries[index.row()].icon else 18))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        sidebar, colours = self._sidebar, theme.colours
        entry, box = sidebar.entries[index.row()], QRectF(option.rect).adjusted(6, 1, -6, -1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        is_marked = index.row() == sidebar.drop_row or (sidebar.hasFocus() and index.row() == sidebar.currentRow())
        if entry.icon and (is_selected or is_marked or option.state & QStyle.StateFlag.State_MouseOver):
            painter.setPen(QPen(QColor(colours.accent)) if is_marked else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selection if is_selected else colours.hover))
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
        box.adjust(8, 0, -8, 0)
        painter.setPen(QColor(colours.soft))
        painter.setFont(theme.font_like(sidebar.font(), 1 if entry.icon else 0.85, is_bold=not entry.icon))
        if not entry.icon:
            painter.drawText(box.adjusted(0, 0, 0, -3), Align.AlignBottom, entry.text.upper())
            return
        painter.drawText(box, Align.AlignRight | Align.AlignVCenter, entry.count)
        mark = theme.dot(entry.icon, entry.key) if entry.icon.startswith("#") else theme.icon(entry.icon)
        mark.paint(painter, int(box.left()), int(box.center().y()) - 8, 16, 16)
        box.adjust(24, 0, -option.fontMetrics.horizontalAdvance(entry.count) - 6, 0)
        painter.setFont(sidebar.font())
        painter.setPen(QColor(colours.text if entry.pile else colours.soft))
        text = option.fontMetrics.elidedText(one_line(entry.text), Qt.TextElideMode.ElideRight, int(box.width()))
        painter.drawText(box, Align.AlignVCenter, text)


class Sidebar(QListWidget):
    chosen = Signal(object)  # a Pile
    add_class = Signal()
    dropped = Signal(str)  # the name of the class
    wants_menu = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setAcceptDrops(True)
        self.entries: list[Entry] = []
        self.drop_row = -1
        self._shown = Pile()
        styled(self, "sidebar", "Piles, classes and sources").setItemDelegate(_Painter(self))
        self.setViewportMargins(0, 6, 0, 0)
        self.setMinimumWidth(130)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_for_menu)
        self.currentRowChanged.connect(self._moved)
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self._pressed(self.entries[index.row()]))

    def show_entries(self, entries: list[Entry], pile: Pile) -> None:
        has_moved, self._shown = pile != self._shown or len(entries) != len(self.entries), pile
        with QSignalBlocker(self):
            if [bool(entry.icon) for entry in entries] != [bool(entry.icon) for entry in self.entries]:
                self.clear()
                self.entries = entries
                for entry in entries:
                    self.addItem(item := QListWidgetItem())
                    item.setFlags(item.flags() if entry.icon else Qt.ItemFlag.NoItemFlags)
            self.entries = entries
            for index, entry in enumerate(entries):
                self.item(index).setText(one_line(f"{entry.text} {entry.count}"))
                self.item(index).setToolTip(tip(entry.about))
            if has_moved or self.currentRow() < 0 or not self.hasFocus():
                self.setAutoScroll(has_moved)
                self.setCurrentRow(next((index for index, entry in enumerate(entries) if entry.pile == pile), -1))
                self.setAutoScroll(True)
        self.viewport().update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasFormat(DRAGGED))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._aim(self._class_row(event))
        event.setAccepted(self.drop_row >= 0)

    def dragLeaveEvent(self, _: QDragLeaveEvent) -> None:
        self._aim(-1)

    def dropEvent(self, event: QDropEvent) -> None:
        self._aim(-1)
        if (index := self._class_row(event)) >= 0:
            self.dropped.emit(self.entries[index].text)
            event.accept()

    def _class_row(self, event: QDropEvent) -> int:
        index = self.indexAt(event.position().toPoint()).row()
        return index if index >= 0 and (pile := self.entries[index].pile) and pile.kind == "class" else -1

    def _aim(self, index: int) -> None:
        self.drop_row = index
        self.viewport().update()

    def _moved(self, index: int) -> None:
        if index >= 0 and (pile := self.entries[index].pile):
            self.chosen.emit(pile)

    def _pressed(self, entry: Entry) -> None:
        if entry == ADD_CLASS:
            self.add_class.emit()
        elif entry.pile:
            self.chosen.emit(entry.pile)

    def _ask_for_menu(self, place: QPoint) -> None:
        if (index := self.indexAt(place).row()) >= 0 and (pile := self.entries[index].pile):
            self.wants_menu.emit(pile, self.viewport().mapToGlobal(place))
