"""Piles, classes and sources. Messages can be dropped on a class."""

from dataclasses import dataclass

from PySide6.QtCore import QPoint, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from nbdesk.bayes.model import NO_LABEL
from nbdesk.gui import theme
from nbdesk.gui.messages.labeller import DRAGGED
from nbdesk.gui.piles import ABOUT, KINDS_WITHOUT_LABELS, TITLES, Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.lazy_table import NO_ROW, Align, Index
from nbdesk.gui.widgets.plain_text import tip
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.browse.review import TO_REVIEW
from nbdesk.workspace.catalog import MailClass, Source
from nbdesk.workspace.sanitise import one_line

ICON_SIZE = 16
ICON_GAP = 8
ENTRY_PADDING = 12  # added to the height of a line of text
HEADING_PADDING = 18
HEADING_SCALE = 0.85
CORNER_RADIUS = 6


@dataclass(frozen=True)
class Entry:
    text: str
    icon: str = ""  # a name, or a class's colour; headings have none
    pile: Pile | None = None
    count: str = ""
    key: str = ""
    about: str = ""

    @property
    def is_heading(self) -> bool:
        return not self.icon


ADD_CLASS = Entry("Add class…", "add")


def entries_of(session: Session, doubtful_count: int | None) -> list[Entry]:
    catalog = session.snapshot.catalog
    entries = _pile_entries(session, doubtful_count)
    entries.append(Entry("Classes"))
    entries += [_class_entry(session, mail_class) for mail_class in catalog.classes_by_digit]
    if not session.is_scored_only:
        entries.append(ADD_CLASS)
    if catalog.sources:
        entries.append(Entry("Sources"))
        entries += [_source_entry(session, source) for source in catalog.sources]
    return entries


def _pile_entries(session: Session, doubtful_count: int | None) -> list[Entry]:
    snapshot = session.snapshot
    counts = {
        "all": len(snapshot.state.ids),
        "review": min(TO_REVIEW, snapshot.label_sizes.get(NO_LABEL, 0)),
        "unsure": snapshot.class_sizes.get(NO_LABEL, 0),
        "doubtful": doubtful_count,
    }
    entries = []
    for kind, title in TITLES.items():
        if kind in KINDS_WITHOUT_LABELS or not session.is_scored_only:
            count = "" if counts[kind] is None else f"{counts[kind]:,}"
            entries.append(Entry(title, icon=kind, pile=Pile(kind), count=count, about=ABOUT[kind]))
    return entries


def _class_entry(session: Session, mail_class: MailClass) -> Entry:
    size = session.snapshot.class_sizes.get(mail_class.number, 0)
    labelled = session.snapshot.label_sizes.get(mail_class.number, 0)
    about = f"{mail_class.name}: {labelled:,} labelled, {size - labelled:,} by verdict."
    if mail_class.is_spam:
        about += " Treated as spam."
    key = str(mail_class.digit) if mail_class.digit and not session.is_scored_only else ""
    return Entry(mail_class.name, mail_class.colour, Pile("class", mail_class.number), f"{size:,}", key, about)


def _source_entry(session: Session, source: Source) -> Entry:
    about = source.path
    if source.followed:
        about += "\nNew mail is read as it arrives."
    remark = "gone" if source.path in session.missing_paths else ""
    return Entry(source.name, "source", Pile("source", source.number), remark, about=about)


class _Painter(QStyledItemDelegate):
    def __init__(self, sidebar: "Sidebar") -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        padding = HEADING_PADDING if self._sidebar.entries[index.row()].is_heading else ENTRY_PADDING
        return QSize(100, option.fontMetrics.height() + padding)  # The list widens each entry to its own width.

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        sidebar, colours = self._sidebar, theme.colours
        entry, box = sidebar.entries[index.row()], QRectF(option.rect).adjusted(6, 1, -6, -1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
        is_marked = index.row() == sidebar.drop_row or (sidebar.hasFocus() and index.row() == sidebar.currentRow())
        if not entry.is_heading and (is_selected or is_marked or option.state & QStyle.StateFlag.State_MouseOver):
            painter.setPen(QPen(QColor(colours.accent)) if is_marked else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selection if is_selected else colours.hover))
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), CORNER_RADIUS, CORNER_RADIUS)
        box.adjust(8, 0, -8, 0)
        painter.setPen(QColor(colours.soft))
        painter.setFont(
            theme.font_like(sidebar.font(), HEADING_SCALE if entry.is_heading else 1, is_bold=entry.is_heading)
        )
        if entry.is_heading:
            painter.drawText(box.adjusted(0, 0, 0, -3), Align.AlignBottom, entry.text.upper())
            return
        painter.drawText(box, Align.AlignRight | Align.AlignVCenter, entry.count)
        mark = theme.dot(entry.icon, entry.key) if entry.icon.startswith("#") else theme.icon(entry.icon)
        mark.paint(painter, int(box.left()), int(box.center().y()) - ICON_SIZE // 2, ICON_SIZE, ICON_SIZE)
        box.adjust(ICON_SIZE + ICON_GAP, 0, -option.fontMetrics.horizontalAdvance(entry.count) - 6, 0)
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
        self.drop_row = NO_ROW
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
        has_moved = pile != self._shown or len(entries) != len(self.entries)
        self._shown = pile
        with QSignalBlocker(self):
            if [entry.is_heading for entry in entries] != [entry.is_heading for entry in self.entries]:
                self.clear()
                self.entries = entries
                for entry in entries:
                    item = QListWidgetItem(self)
                    if entry.is_heading:
                        item.setFlags(Qt.ItemFlag.NoItemFlags)
            self.entries = entries
            for index, entry in enumerate(entries):
                self.item(index).setText(one_line(f"{entry.text} {entry.count}"))
                self.item(index).setToolTip(tip(entry.about))
            if has_moved or self.currentRow() < 0 or not self.hasFocus():
                self.setAutoScroll(has_moved)
                self.setCurrentRow(next((index for index, entry in enumerate(entries) if entry.pile == pile), NO_ROW))
                self.setAutoScroll(True)
        self.viewport().update()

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
