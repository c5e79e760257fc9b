"""Showing text that may come from mail. None of it is read as markup."""

from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
)

from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.sanitise import inert, one_line

LONGEST_TIP = 1000  # characters
LONGEST_LINE = 500


def caption(text: str, most: int = 40) -> str:
    """For a button or a menu, where & would mark a shortcut."""
    line = one_line(text)
    if len(line) > most:
        line = line[: most - 1] + "…"
    return line.replace("&", "&&")


def tip(text: str) -> str:
    """Tooltips are always read as HTML."""
    if not text:
        return ""
    html = escape(inert(text[:LONGEST_TIP])).replace("\n", "<br>")
    return f"<qt>{html}</qt>"


class Text(QLabel):
    """A paragraph that wraps, and that never widens what holds it."""

    def __init__(self, text: str = "", role: str = "", wraps: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wraps)
        self.setMinimumWidth(1 if wraps else 0)  # With 0, Qt works out a minimum from the text.
        self.setText(text)
        styled(self, role)

    def setText(self, text: str) -> None:
        super().setText(inert(text))

    def show_if_any(self, text: str) -> None:
        self.setText(text)
        self.setVisible(bool(text))


class Line(Text):
    """One line that is cut short where there is no room."""

    def __init__(self, text: str = "", role: str = "", cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight) -> None:
        super().__init__(text, role, wraps=False)
        self._cut = cut

    def setText(self, text: str) -> None:
        super().setText(one_line(text[:LONGEST_LINE]))
        self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), self._cut, self.width() + 1)
            painter.drawText(self.rect(), self.alignment(), shown)
