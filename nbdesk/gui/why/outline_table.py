"""A table whose lines open and close, with a bar for each that runs from a shared axis."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from nbdesk.gui import theme
from nbdesk.gui.why.outline import OutlineLine
from nbdesk.gui.widgets.lazy_table import PADDING, Cell, Index, Table
from nbdesk.workspace.sanitise import one_line

NAME_COLUMN, BAR_COLUMN, FIRST_FIGURE_COLUMN = range(3)
NAME_HEADING = "Reason"
AXIS = 0.36  # of the bar column's width. Most pull is toward the predicted class, on the right.

# In pixels.
INDENT = 16
CHEVRON = 3.5
ROW_PADDING = 6
GAP_AT_AXIS = 5


class _Indenter(QStyledItemDelegate):
    """Makes room for a chevron, and leaves the cell itself to the table's own painter."""

    def __init__(self, table: "OutlineTable") -> None:
        super().__init__(table)
        self._table, self._plain = table, table.itemDelegate()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, box = self._table.lines[index.row()], QRect(option.rect)
        inner = QStyleOptionViewItem(option)
        if index.column() == NAME_COLUMN:
            indent = INDENT * (line.depth + 1)
            inner.rect = box.adjusted(indent, 0, 0, 0)
            if option.state & QStyle.StateFlag.State_Selected:
                painter.fillRect(box, QColor(theme.colours.selection))
            elif index.row() == self._table.pointed_row:
                painter.fillRect(box, QColor(theme.colours.hover))
            if line.opens and line.kind != "summary":
                _chevron(painter, QPointF(box.left() + indent - 2, QRectF(box).center().y()), line.is_open)
        self._plain.paint(painter, inner, index)
        if line.kind == "group" and index.row():
            painter.fillRect(box.left(), box.top(), box.width(), 1, QColor(theme.colours.rule))


def _chevron(painter: QPainter, centre: QPointF, is_open: bool) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(QColor(theme.colours.soft), 1.5, c=Qt.PenCapStyle.RoundCap))
    painter.translate(centre)
    painter.rotate(90 if is_open else 0)
    painter.drawPolyline([QPointF(-CHEVRON / 2, -CHEVRON), QPointF(CHEVRON / 2, 0), QPointF(-CHEVRON / 2, CHEVRON)])
    painter.restore()


class _AxisKey(QWidget):
    """Lies over the heading of the bars, and says which way is which."""

    def __init__(self, table: "OutlineTable") -> None:
        super().__init__(table.horizontalHeader())
        self._table = table
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def paintEvent(self, _: QPaintEvent) -> None:
        header, (predicted, rival) = self._table.horizontalHeader(), self._table.axis_names
        left, width = header.sectionViewportPosition(BAR_COLUMN), header.sectionSize(BAR_COLUMN)
        axis = left + PADDING + AXIS * (width - 2 * PADDING)
        heading_end = self.fontMetrics().horizontalAdvance(NAME_HEADING) + 2 * PADDING
        before = QRectF(heading_end, 0, axis - GAP_AT_AXIS - heading_end, self.height())
        after = QRectF(axis + GAP_AT_AXIS, 0, self.width() - axis - 2 * GAP_AT_AXIS, self.height())
        metrics, cut, align = self.fontMetrics(), Qt.TextElideMode.ElideMiddle, Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.colours.soft))
            text = metrics.elidedText(f"← {one_line(rival)}", cut, int(before.width()))
            painter.drawText(before, align.AlignRight | align.AlignVCenter, text)
            text = metrics.elidedText(f"{one_line(predicted)} →", cut, int(after.width()))
            painter.drawText(after, align.AlignLeft | align.AlignVCenter, text)


class OutlineTable(Table):
    toggled = Signal(int)  # the place of a line that should open or close
    entered_by_key = Signal(QModelIndex)  # `activated` also follows a click, on some desktops

    def __init__(self, name: str, cell_at: Callable[[int, int], Cell]) -> None:
        super().__init__(name, cell_at)
        self.lines: list[OutlineLine] = []
        self.axis_names = ("", "")
        self._axis_key = _AxisKey(self)
        self.setItemDelegate(_Indenter(self))
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + ROW_PADDING)
        self.horizontalHeader().geometriesChanged.connect(lambda: self._axis_key.resize(self.horizontalHeader().size()))

    def show_lines(self, lines: list[OutlineLine]) -> None:
        self.clearSpans()
        self.set_count(0)
        self.lines = lines
        self.set_count(len(lines))
        for place, line in enumerate(lines):
            if line.kind == "summary":
                self.setSpan(place, NAME_COLUMN, 1, len(self.columns))
            elif line.is_wide:
                self.setSpan(place, NAME_COLUMN, 1, FIRST_FIGURE_COLUMN)

    def name_axis(self, names: tuple[str, str] | None) -> None:
        """The classes to its right and left; None where the headings of the columns name them."""
        self.axis_names = names or ("", "")
        self._axis_key.setVisible(names is not None)
        self._axis_key.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Right opens and Left closes, as in a tree."""
        place = self.currentIndex().row()
        line = self.lines[place] if 0 <= place < len(self.lines) else None
        is_opener = line is not None and line.opens is not None and line.kind != "summary"
        if line and is_opener and event.key() == (Qt.Key.Key_Left if line.is_open else Qt.Key.Key_Right):
            self.toggled.emit(place)
        elif line and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.entered_by_key.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)
