"""The message, the key to its tints, and the switches for how it is shown."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QFrame, QWidget

from nbdesk.gui import theme
from nbdesk.gui.session import Session
from nbdesk.gui.why.message_page import NO_PAGE, Page
from nbdesk.gui.why.source_view import SourceView
from nbdesk.gui.why.tinted_text import TintedText, paint_idle, paint_tint
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.focus import lead_keys
from nbdesk.gui.widgets.inert_text import Line
from nbdesk.gui.widgets.layout import Pages, column, frame, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.sanitise import one_line

LEGEND_SCALE = 0.9
LEGEND_PADDING = 6  # pixels above and below
LEGEND_STRENGTH = 0.45  # of the tints in the legend
SOURCE_TIP = "Show the headers and the source, as text"


class Legend(QWidget):
    def __init__(self, text: TintedText) -> None:
        super().__init__()
        self._text = text
        styled(self, name="Key to the tints").setFont(theme.font_like(self.font(), LEGEND_SCALE))
        self.setFixedHeight(self.fontMetrics().height() + 2 * LEGEND_PADDING)
        text.retinted.connect(self.update)

    def paintEvent(self, _: QPaintEvent) -> None:
        pulls = self._text.pulls
        if not (pulls and self._text.shows_tints and self.isEnabled()):
            return
        uses = {row.use for row in pulls.rows}
        cut, room = Qt.TextElideMode.ElideRight, self.width() // 3
        keys = [self.fontMetrics().elidedText(f"toward {one_line(name)}", cut, room) for name in pulls.names]
        keys += [use for use in pulls.marked_uses if use in uses]
        with QPainter(self) as painter:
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
    def __init__(self, session: Session, name: str = "Message", is_editable: bool = False) -> None:
        super().__init__()
        self.text, self.source = TintedText(name, is_editable), SourceView(session)
        self._pages, self.unsubscribe = Pages(self.text, self.source), Line(role="soft")
        copy = button("Copy", lambda: QApplication.clipboard().setText(one_line(self.text.page.unsubscribe)), "link")
        copy.setAccessibleName("Copy the unsubscribe address")
        self._strip = frame(row(self.unsubscribe, copy, margins=(12, 0, 8, 0), grows=self.unsubscribe))
        self._legend, self._unfold = Legend(self.text), button("Unfold", self._toggle_folds, "link")
        self._unfold.setToolTip("Show or hide all quoted and hidden text")
        self.tints, self.shows_source = (
            _switch("Tints", "Tint the words that count most"),
            _switch("Source", SOURCE_TIP),
        )
        self.tints.setChecked(True)
        self.tints.toggled.connect(self.text.show_tints)
        self.shows_source.toggled.connect(self._turn_page)
        self.text.refolded.connect(self._name_unfold)
        switches = row(self._legend, self._unfold, self.tints, self.shows_source, spacing=10, grows=self._legend)
        switches.setContentsMargins(0, 0, 10, 0)
        self._foot = frame(switches, "key")
        styled(self, "page").setLayout(column(self._pages, self._foot, self._strip, spacing=0, grows=self._pages))
        lead_keys(self, self._pages)
        self.show_page(None)

    def show_page(self, page: Page | None) -> None:
        """The source is fetched only when asked for, so another message opens as text again."""
        page = page or NO_PAGE
        if page.message is None or page.message != self.text.page.message:
            self.shows_source.setChecked(False)
        self.text.show_page(page)
        self.unsubscribe.setText(f"To unsubscribe: {page.unsubscribe}")
        self._strip.setVisible(bool(page.unsubscribe))
        self._foot.setVisible(bool(page.text))
        self.shows_source.setVisible(page.message is not None)
        self._turn_page()

    def _turn_page(self) -> None:
        page = self.text.page
        if self.shows_source.isChecked() and page.message:
            self.source.show_source(page.message, page.id)
            self._pages.turn_to(self.source)
        else:
            self.source.forget()
            self._pages.turn_to(self.text)
        is_text = self._pages.current is self.text
        self._legend.setEnabled(is_text)
        self.tints.setEnabled(is_text)
        self._unfold.setVisible(is_text and bool(page.folds))
        self._name_unfold()

    def _has_folded_text(self) -> bool:
        return any(map(self.text.is_folded, self.text.page.folds))

    def _name_unfold(self) -> None:
        self._unfold.setText("Unfold" if self._has_folded_text() else "Fold")

    def _toggle_folds(self) -> None:
        is_to_fold = not self._has_folded_text()
        for fold in self.text.page.folds:
            self.text.set_folded(fold, is_to_fold)


def _switch(text: str, tip: str) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the list.
    return made
