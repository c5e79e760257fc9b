"""The message, and the key to its tints."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from nbdesk.gui import theme
from nbdesk.gui.why.page import NO_PAGE, Page
from nbdesk.gui.why.tinted_text import TintedText, paint_idle, paint_tint
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.layout import column, frame, row
from nbdesk.gui.widgets.plain_text import Line
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.sanitise import one_line

LEGEND_SCALE = 0.9
LEGEND_PADDING = 6  # pixels above and below
LEGEND_STRENGTH = 0.45  # of the tints in the legend


class Legend(QWidget):
    def __init__(self, text: TintedText) -> None:
        super().__init__()
        self._text = text
        styled(self, name="Key to the tints").setFont(theme.font_like(self.font(), LEGEND_SCALE))
        self.setFixedHeight(self.fontMetrics().height() + 2 * LEGEND_PADDING)
        text.retinted.connect(self.update)

    def paintEvent(self, _: QPaintEvent) -> None:
        if not (pulls := self._text.pulls):
            return
        uses = {row.use for row in pulls.rows}
        cut, room = Qt.TextElideMode.ElideRight, self.width() // 4
        keys = [self.fontMetrics().elidedText(f"toward {one_line(name)}", cut, room) for name in pulls.names]
        keys += [use for use in ("stopword", "unknown", "ignored") if use in uses]
        with QPainter(self) as painter:
            painter.fillRect(0, 0, self.width(), 1, QColor(theme.colours.rule))
            left = 12.0
            for index, key in enumerate(keys):
                box = QRectF(
                    left,
                    LEGEND_PADDING,
                    self.fontMetrics().horizontalAdvance(key) + 8,
                    self.height() - 2 * LEGEND_PADDING,
                )
                is_class = index < len(pulls.names)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, is_class)
                if is_class:
                    paint_tint(painter, box, pulls.colours[index], LEGEND_STRENGTH, is_against=index > 0)
                painter.setPen(QColor(theme.colours.text))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, key)
                paint_idle(painter, box.adjusted(3, 0, -3, 0), key, theme.colours.base)
                left = box.right() + 8


class Reader(QFrame):
    def __init__(self, name: str = "Message", is_editable: bool = False) -> None:
        super().__init__()
        self.text, self.unsubscribe = TintedText(name, is_editable), Line(role="soft")
        copy = button("Copy", lambda: QApplication.clipboard().setText(one_line(self.text.page.unsubscribe)), "link")
        copy.setAccessibleName("Copy the unsubscribe address")
        self._strip = frame(row(self.unsubscribe, copy, margins=(12, 0, 8, 0), grows=self.unsubscribe))
        styled(self, "page").setLayout(column(self.text, Legend(self.text), self._strip, spacing=0, grows=self.text))
        lead_keys(self, self.text)
        self._strip.hide()

    def show_page(self, page: Page | None) -> None:
        page = page or NO_PAGE
        self.text.show_page(page)
        self.unsubscribe.setText(f"To unsubscribe: {page.unsubscribe}")
        self._strip.setVisible(bool(page.unsubscribe))
