"""Text with its strong words tinted by their pull. Only the words in view are painted, so any length costs the same."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextLine,
)
from PySide6.QtWidgets import QPlainTextEdit

from nbdesk.gui import theme
from nbdesk.gui.why.message_page import NO_PAGE, ROW, START, Fold, Page, Style, with_short_lines
from nbdesk.gui.why.tints import Pulls
from nbdesk.gui.widgets.inert_text import tip
from nbdesk.gui.widgets.lazy_table import NO_ROW
from nbdesk.gui.widgets.roles import styled

FAINTEST_FILL, FILL_RANGE = 0.1, 0.42  # opacities, from no pull to the strongest
FAINTEST_OUTLINE, OUTLINE_RANGE = 0.35, 0.6
STOPWORD_FADE = 0.48
CORNER_RADIUS = 3
TEXT_SCALE = 1.08
SCALES: dict[Style, float] = {"subject": 1.2, "small": 0.95, "soft": 0.95, "caption": 0.95, "aside": 0.85}


def paint_tint(painter: QPainter, box: QRectF, colour: str, strength: float, is_against: bool) -> None:
    """A word that pulls against the prediction is outlined too, so that the meaning does not rest on colour."""
    painter.setPen(
        QPen(theme.tint(colour, FAINTEST_OUTLINE + OUTLINE_RANGE * strength), 1) if is_against else Qt.PenStyle.NoPen
    )
    painter.setBrush(theme.tint(colour, FAINTEST_FILL + FILL_RANGE * strength))
    painter.drawRoundedRect(box, CORNER_RADIUS, CORNER_RADIUS)


def paint_idle(painter: QPainter, box: QRectF, use: str, ground: str) -> None:
    """Over a word that adds nothing: a stopword fades, an unknown word is dotted, an ignored one is struck out."""
    if use == "stopword":
        painter.fillRect(box.adjusted(1, 0, -1, 0), theme.tint(ground, STOPWORD_FADE))
    elif use in ("unknown", "ignored"):
        height = box.bottom() if use == "unknown" else box.center().y() + 1
        painter.setPen(
            QPen(QColor(theme.colours.soft), 1, Qt.PenStyle.DotLine if use == "unknown" else Qt.PenStyle.SolidLine)
        )
        painter.drawLine(QPointF(box.left() + 1, height), QPointF(box.right() - 1, height))


class TintedText(QPlainTextEdit):
    pointed = Signal(int)  # a row of the explanation, or NO_ROW
    chosen = Signal(int)
    retinted = Signal()
    refolded = Signal()

    def __init__(self, name: str, is_editable: bool = False) -> None:
        super().__init__(readOnly=not is_editable, tabChangesFocus=True)
        self.setMouseTracking(True)
        self.page = NO_PAGE
        self.pulls: Pulls | None = None
        self.pointed_row = NO_ROW
        self.shows_tints = True
        styled(self, name=name).setFont(theme.font_like(self.font(), TEXT_SCALE))
        self.document().setDocumentMargin(12)
        self.setUndoRedoEnabled(is_editable)
        self.setAcceptDrops(False)

    def show_page(self, page: Page) -> None:
        """The same text keeps its scroll position."""
        is_same = page.text == self.page.text
        self.page = page
        self.show_pulls(None)
        if self.isReadOnly() and not is_same:
            self.setCurrentCharFormat(QTextCharFormat())
            self.setPlainText(page.text)
            self._style()
            for fold in page.folds:
                self.set_folded(fold, True)

    def show_tints(self, shows_tints: bool) -> None:
        self.shows_tints = shows_tints
        self.retinted.emit()
        self.viewport().update()

    def is_folded(self, fold: Fold) -> bool:
        return not self.document().findBlock(fold.start).isVisible()

    def set_folded(self, fold: Fold, is_folded: bool) -> None:
        block = self.document().findBlock(fold.start)
        while block.isValid() and block.position() < fold.end:
            block.setVisible(not is_folded)
            block = block.next()
        self.document().markContentsDirty(fold.start, fold.end - fold.start)
        self.refolded.emit()
        self.viewport().update()

    def show_pulls(self, pulls: Pulls | None) -> None:
        self.pulls = pulls.among(self.page.marks[:, ROW]) if pulls else None
        self.retinted.emit()
        self.viewport().update()

    def point_at(self, row: int, reveals: bool = False) -> None:
        self.pointed_row = row
        starts = self.page.marks[self.page.marks[:, ROW] == row, START]
        if reveals and self.isReadOnly() and len(starts) and all(row != shown for shown, _ in self.boxes()):
            for fold in self.page.folds:
                if fold.start <= starts[0] < fold.end:
                    self.set_folded(fold, False)
            cursor = self.textCursor()
            cursor.setPosition(int(starts[0]))
            self.setTextCursor(cursor)
            self.centerCursor()
        self.viewport().update()

    def boxes(self) -> Iterator[tuple[int, QRectF]]:
        """The row and the outline of each word in view. A word that wraps has a box on each line."""
        marks = self.page.marks
        starts = marks[:, START].copy()  # contiguous, or each search would copy it
        for line, origin, block_start in self._lines_in_view():
            first = block_start + line.textStart()
            last = first + line.textLength()
            top, height = origin.y() + line.y(), line.height()
            low, high = np.searchsorted(starts, (first, last)).tolist()
            low = max(low - 1, 0)  # The word before may run on into this line.
            for start, end, row in marks[low:high].tolist():
                if end > first:
                    start_x = cursor_x(line, max(start, first) - block_start)
                    end_x = cursor_x(line, min(end, last) - block_start)
                    left, right = sorted((start_x, end_x))  # Some scripts run from right to left.
                    yield row, QRectF(origin.x() + left - 1, top + 1, right - left + 2, height - 2)

    def _lines_in_view(self) -> Iterator[tuple[QTextLine, QPointF, int]]:
        """Each line, with where its paragraph starts in the viewport and in the text."""
        block, bottom, offset = self.firstVisibleBlock(), self.viewport().height(), self.contentOffset()
        while block.isValid():
            if not block.isVisible():
                block = self._block_after_fold(block)
                continue
            origin = self.blockBoundingGeometry(block).topLeft() + offset
            if origin.y() >= bottom:
                return
            layout, block_start = block.layout(), block.position()
            for index in range(layout.lineCount()):
                line = layout.lineAt(index)
                if -line.height() < origin.y() + line.y() < bottom:
                    yield line, origin, block_start
            block = block.next()

    def _block_after_fold(self, block: QTextBlock) -> QTextBlock:
        ends = [fold.end for fold in self.page.folds if fold.start <= block.position() < fold.end]
        return self.document().findBlock(ends[0]).next() if ends else block.next()

    def paintEvent(self, event: QPaintEvent) -> None:
        pulls = self.pulls
        boxes = list(self.boxes()) if pulls else []
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, box in boxes:
                if pulls and self.shows_tints and row in pulls.tinted:
                    paint_tint(painter, box, pulls.colour(row), pulls.strength(row), bool(pulls.values[row] < 0))
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for row, box in boxes:
                if pulls and self.shows_tints and pulls.rows[row].use in pulls.marked_uses:
                    paint_idle(painter, box, pulls.rows[row].use, theme.colours.base)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.colours.text), 1.5))
            for row, box in boxes:
                if row == self.pointed_row:
                    painter.drawRoundedRect(box.adjusted(-1, -0.5, 1, 0.5), CORNER_RADIUS, CORNER_RADIUS)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._hover(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._hover(event.position())
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if not (is_click and self.isReadOnly()):
            return
        if fold := self._fold_at(event.position()):
            self.set_folded(fold, not self.is_folded(fold))
        elif self.pointed_row != NO_ROW:
            self.chosen.emit(self.pointed_row)

    def leaveEvent(self, _: QEvent) -> None:
        self._point(NO_ROW)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self.isReadOnly() and hasattr(self, "page"):
            self._style()

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.insertPlainText(with_short_lines(source.text()))

    def _row_at(self, place: QPointF) -> int:
        return next((row for row, box in self.boxes() if box.contains(place)), NO_ROW) if self.pulls else NO_ROW

    def _fold_at(self, place: QPointF) -> Fold | None:
        """The one whose caption is there."""
        at = self.cursorForPosition(place.toPoint()).position()
        return next((fold for fold in self.page.folds if fold.caption <= at < fold.start), None)

    def _hover(self, place: QPointF) -> None:
        row, at = self._row_at(place), self.cursorForPosition(place.toPoint()).position()
        self._point(row)
        target = next((link.target for link in self.page.links if link.start <= at < link.end), "")
        lines = [f"This link leads to {target}"] if target else []
        if self.pulls and row != NO_ROW:
            lines.append(self.pulls.describe(row))
        self.setToolTip(tip("\n".join(lines)))
        # Over a link, a hand would promise that a click opens it.
        is_clickable = self.isReadOnly() and not target and (row != NO_ROW or self._fold_at(place))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.IBeamCursor)

    def _point(self, row: int) -> None:
        if row != self.pointed_row:
            self.point_at(row)
            self.pointed.emit(row)

    def _style(self) -> None:
        looks = {style: self._look(style) for style in {span.style for span in self.page.styles}}
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()  # so that the text is laid out once
        for start, end, style in self.page.styles:
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(looks[style])
        cursor.endEditBlock()

    def _look(self, style: Style) -> QTextCharFormat:
        look = QTextCharFormat()
        look.setFont(theme.font_like(self.font(), SCALES.get(style, 1), is_bold=style == "subject"))
        if style in ("soft", "aside", "quotation"):
            look.setForeground(QColor(theme.colours.soft))
        if style in ("link", "caption"):
            look.setForeground(QColor(theme.colours.accent))
        look.setFontUnderline(style == "link")
        return look


def cursor_x(line: QTextLine, place: int) -> float:
    """PySide's `cursorToX` gives the place too, though its type stub does not say so."""
    return cast(tuple[float, int], line.cursorToX(place))[0]
