"""Rows, columns, frames, splitters and pages."""

from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from nbdesk.gui.widgets.focus import give_keys, lead_keys
from nbdesk.gui.widgets.roles import styled

STRETCH = None  # among the items of a row or a column: empty room that grows

Item = QWidget | QLayout | None

Margins = int | tuple[int, int, int, int]


class Pane(NamedTuple):
    widget: QWidget
    size: int  # in pixels, at first
    stretch: int  # its share of spare room


def _filled(layout: QBoxLayout, items: Iterable[Item], margins: Margins, spacing: int, grows: Item) -> QBoxLayout:
    if isinstance(margins, int):
        margins = (margins, margins, margins, margins)
    left, top, right, bottom = margins
    layout.setContentsMargins(left, top, right, bottom)
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch=1 if item is grows else 0)
        else:
            layout.addWidget(item, stretch=1 if item is grows else 0)
    return layout


def row(*items: Item, margins: Margins = 0, spacing: int = 6, grows: Item = None) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing, grows)


def column(*items: Item, margins: Margins = 0, spacing: int = 6, grows: Item = None) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margins, spacing, grows)


def frame(layout: QLayout, role: str = "page") -> QFrame:
    made = styled(QFrame(), role)
    made.setLayout(layout)
    return made


def scrolling(inside: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inside)
    return area


def split(name: str, orientation: Qt.Orientation, *panes: Pane) -> QSplitter:
    """The window remembers splitters by name."""
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    splitter.setObjectName(name)
    for index, pane in enumerate(panes):
        splitter.addWidget(pane.widget)
        splitter.setStretchFactor(index, pane.stretch)
    splitter.setSizes([pane.size for pane in panes])
    splitter.splitterMoved.connect(lambda: splitter.setProperty("is_moved", True))
    return splitter


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


class Pages(QStackedWidget):
    """Shows one of its pages, and hands it the keys."""

    def __init__(self, *pages: QWidget) -> None:
        super().__init__()
        self.pages = pages
        for page in pages:
            self.addWidget(page)
        lead_keys(self, pages[0])

    @property
    def current(self) -> QWidget:
        return self.pages[self.currentIndex()]

    def turn_to(self, page: QWidget) -> None:
        had_focus = page is not self.current and self.isAncestorOf(QApplication.focusWidget() or self.window())
        self.setCurrentWidget(page)
        lead_keys(self, page)
        if had_focus:
            give_keys(page)
