"""Buttons, choices, tabs and the other small widgets that every view is built from."""

from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QLineEdit,
    QProgressBar,
    QPushButton,
    QTabBar,
    QToolButton,
    QWidget,
)

from nbdesk.gui import theme
from nbdesk.gui.widgets.inert_text import Text, caption
from nbdesk.gui.widgets.layout import STRETCH, Item, column
from nbdesk.gui.widgets.roles import styled

LONGEST_OPTION = 34  # characters
ROOM_FOR_ARROW = 34  # pixels
PROGRESS_STEPS = 1000
TOOL_ICON_SIZE = QSize(18, 18)


class Choice(QComboBox):
    """Calls back only when the person chooses."""

    def __init__(
        self,
        name: str,
        options: Iterable[tuple[str, object]] = (),
        chosen: Callable[[], object] | None = None,
        role: str = "",
    ) -> None:
        super().__init__()
        styled(self, role, name).setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._options: list[tuple[str, object]] = []
        self.currentIndexChanged.connect(self.updateGeometry)
        self.offer(options)
        if chosen:
            self.activated.connect(lambda _: chosen())

    def offer(self, options: Iterable[tuple[str, object]], value: object = None) -> None:
        wanted = list(options)
        if wanted != self._options:
            self._options = wanted
            with QSignalBlocker(self):
                self.clear()
                self.addItems([caption(text, LONGEST_OPTION).replace("&&", "&") for text, _ in wanted])
            self.view().setMinimumWidth(super().sizeHint().width())
            self.updateGeometry()
        self.choose(value)

    def choose(self, value: object) -> None:
        self.setCurrentIndex(next((index for index, (_, other) in enumerate(self._options) if other == value), 0))

    @property
    def value(self) -> Any:
        return self._options[self.currentIndex()][1] if self._options else None

    def sizeHint(self) -> QSize:
        """A quiet one has no frame to fill, and is as wide as what is chosen."""
        size = super().sizeHint()
        if self.property("role") == "quiet":
            size.setWidth(self.fontMetrics().horizontalAdvance(self.currentText()) + ROOM_FOR_ARROW)
        return size

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Empty(QFrame):
    """Stands where there is nothing to show, and says what to do next."""

    def __init__(self, heading: str = "", advice: str = "", *below: Item) -> None:
        super().__init__()
        self.heading, self.advice = Text(heading, "heading"), Text(advice, "soft")
        for text in (self.heading, self.advice):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        styled(self, "page").setLayout(column(STRETCH, self.heading, self.advice, *below, STRETCH, margins=24))

    def say(self, heading: str, advice: str = "") -> None:
        self.heading.setText(heading)
        self.advice.setText(advice)


def button(text: str, clicked: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    made = styled(QPushButton(text), role)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the list.
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def tool(action: QAction, with_text: bool = False) -> QToolButton:
    made = styled(QToolButton(), name=action.iconText())
    made.setDefaultAction(action)
    made.setIconSize(TOOL_ICON_SIZE)
    made.setToolButtonStyle(
        Qt.ToolButtonStyle.ToolButtonTextBesideIcon if with_text else Qt.ToolButtonStyle.ToolButtonIconOnly
    )
    return made


def icon_button(icon: str, name: str, clicked: Callable[[], object], parent: QWidget) -> QToolButton:
    action = QAction(theme.icon(icon), name, parent)
    action.triggered.connect(lambda: clicked())
    return tool(action)


def search_box(name: str) -> QLineEdit:
    box = styled(QLineEdit(placeholderText=name, clearButtonEnabled=True), name=name)
    box.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
    return box


def lead_to_results(box: QLineEdit, go: Callable[[], object]) -> None:
    """Enter and the down arrow take the keys from a search box to what it has found."""
    box.returnPressed.connect(go)
    down = QShortcut(QKeySequence(Qt.Key.Key_Down), box, context=Qt.ShortcutContext.WidgetShortcut)
    down.activated.connect(go)


def show_share(bar: QProgressBar, share: float | None) -> None:
    bar.setRange(0, 0 if share is None else PROGRESS_STEPS)  # With no range, Qt shows only that it is busy.
    bar.setValue(int(PROGRESS_STEPS * (share or 0)))


def tab_bar(name: str, titles: Iterable[str], role: str = "") -> QTabBar:
    bar = styled(QTabBar(expanding=False, usesScrollButtons=False), role, name)
    for title in titles:
        bar.addTab(title)
    return bar


def offer_tab(bar: QTabBar, index: int, is_offered: bool) -> None:
    # On a hidden bar, a `setTabVisible` that changes nothing cancels the layout that an earlier call asked for.
    if bar.isTabVisible(index) != is_offered:
        bar.setTabVisible(index, is_offered)
