"""Text with each word tinted by its pull. Only the words in view are painted, so any length costs the same."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QTextCharFormat, QTextCursor, QTextLine
from PySide6.QtWidgets import QPlainTextEdit

from nbdesk.gui import theme
from nbdesk.gui.why.page import NO_PAGE, Page, with_short_lines
from nbdesk.gui.why.tints import Pulls
from nbdesk.gui.widgets.plain_text import tip
from nbdesk.gui.widgets.roles import styled

FAINTEST_OUTLINED = 0.08


def paint_tint(painter: QPainter, box: QRectF, colour: str, strength: float, is_against: bool) -> None:
    """A word that pulls against the prediction is outlined too, so that the meaning does not rest on colour."""
    is_outlined = is_against and strength > FAINTEST_OUTLINED
    painter.setPen(QPen(theme.tint(colour, 0.35 + 0.6 * strength), 1) if is_outlined else Qt.PenStyle.NoPen)
    painter.setBrush(theme.tint(colour, 0.03 + 0.52 * strength**0.8))
    painter.drawRoundedRect(box, 3, 3)


def paint_idle(painter: QPainter, box: QRectF, use: str, ground: str) -> None:
    """Over a word that adds nothing: a stopword fades, an unknown word is dotted, an ignored one is struck out."""
    if use == "stopword":
        painter.fillRect(box.adjusted(1, 0, -1, 0), theme.tint(ground, 0.48))
    elif use in ("unknown", "ignored"):
        height = box.bottom() if use == "unknown" else box.center().y() + 1
        painter.setPen(
            QPen(QColor(theme.colours.soft), 1, Qt.PenStyle.DotLine if use == "unknown" else Qt.PenStyle.SolidLine)
        )
        painter.drawLine(QPointF(box.left() + 1, height), QPointF(box.right() - 1, height))


class TintedText(QPlainTextEdit):
    pointed = Signal(int)  # a row of the explanation, or -1
    chosen = Signal(int)
    retinted = Signal()

    def __init__(self, name: str, is_editable: bool = False) -> None:
        super().__init__(readOnly=not is_editable, tabChangesFocus=True)
        self.setMouseTracking(True)
        self.page = NO_PAGE
        self.pulls: Pulls | None = None
        self.pointed_row = -1
        styled(self, name=name).setFont(theme.font_like(self.font(), 1.08))
        self.document().setDocumentMargin(12)
        self.setUndoRedoEnabled(is_editable)
        self.setAcceptDrops(False)

    def show_page(self, page: Page) -> None:
        """The same text keeps its scroll position."""
        is_same, self.page = page.text == self.page.text, page
        self.show_pulls(None)
        if self.isReadOnly() and not is_same:
            self.setCurrentCharFormat(QTextCharFormat())
            self.setPlainText(page.text)
            self._style()

    def show_pulls(self, pulls: Pulls | None) -> None:
        self.pulls = pulls and pulls.among(self.page.marks[:, 2])
        self.retinted.emit()
        self.viewport().update()

    def point_at(self, row: int, reveals: bool = False) -> None:
        self.pointed_row = row
        starts = self.page.marks[self.page.marks[:, 2] == row, 0]
        if reveals and self.isReadOnly() and len(starts) and all(row != shown for shown, _ in self.boxes()):
            cursor = self.textCursor()
            cursor.setPosition(int(starts[0]))
            self.setTextCursor(cursor)
            self.centerCursor()
        self.viewport().update()

    def boxes(self) -> Iterator[tuple[int, QRectF]]:
        """The row and the outline of each word in view."""
        block, marks, bottom = self.firstVisibleBlock(), self.page.marks, self.viewport().height()
        starts, corner = marks[:, 0].copy(), self.contentOffset()
        while block.isValid() and (origin := self.blockBoundingGeometry(block).topLeft() + corner).y() < bottom:
            layout, at = block.layout(), block.position()
            for line in map(layout.lineAt, range(layout.lineCount())):
                first, top, height = at + line.textStart(), origin.y() + line.y(), line.height()
                last = first + line.textLength()
                low, high = np.searchsorted(starts, (first, last)).tolist()
                for start, end, row in marks[max(low - 1, 0) : high].tolist() if -height < top < bottom else ():
                    if end > first:
                        left, right = sorted(
                            cursor_x(line, place - at) for place in (max(start, first), min(end, last))
                        )
                        yield row, QRectF(origin.x() + left - 1, top + 1, right - left + 2, height - 2)
            block = block.next()

    def paintEvent(self, event: QPaintEvent) -> None:
        pulls = self.pulls
        boxes = list(self.boxes()) if pulls else []
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, box in boxes:
                if pulls and pulls.values[row]:
                    paint_tint(painter, box, pulls.colour(row), pulls.strength(row), bool(pulls.values[row] < 0))
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for row, box in boxes:
                if pulls and pulls.rows[row].use != "counted":
                    paint_idle(painter, box, pulls.rows[row].use, theme.colours.base)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours.text), 1.5))
            for box in (box for row, box in boxes if row == self.pointed_row):
                painter.drawRoundedRect(box.adjusted(-1, -0.5, 1, 0.5), 3, 3)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point(self._row_at(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._point(self._row_at(event.position()))
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if is_click and self.isReadOnly() and self.pointed_row >= 0:
            self.chosen.emit(self.pointed_row)

    def leaveEvent(self, _: QEvent) -> None:
        self._point(-1)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isReadOnly() and hasattr(self, "page"):
            self._style()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(with_short_lines(source.text()))

    def _row_at(self, place: QPointF) -> int:
        return next((row for row, box in self.boxes() if box.contains(place)), -1) if self.pulls else -1

    def _point(self, row: int) -> None:
        if row != self.pointed_row:
            self.point_at(row)
            self.setToolTip(tip(self.pulls.describe(row)) if self.pulls and row >= 0 else "")
            is_link = row >= 0 and self.isReadOnly()
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_link else Qt.CursorShape.IBeamCursor)
            self.pointed.emit(row)

    def _style(self) -> None:
        for start, end, style in self.page.styles:
            cursor, look = QTextCursor(self.document()), QTextCharFormat()
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            look.setFont(
                theme.font_like(self.font(), 1.2, is_bold=True)
                if style == "subject"
                else theme.font_like(self.font(), 0.95)
            )
            if style == "soft":
                look.setForeground(QColor(theme.colours.soft))
            cursor.setCharFormat(look)


def cursor_x(line: QTextLine, place: int) -> float:
    return cast(tuple[float, int], line.cursorToX(place))[0]
