"""Small widgets that every view is built from. None of them reads its text as markup."""

from collections.abc import Callable, Iterable
from html import escape
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QPoint, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QDropEvent, QKeySequence, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from nbdesk.gui import theme
from nbdesk.gui.widgets.focus import give_keys, lead_keys
from nbdesk.workspace.sanitise import inert, one_line

STRETCH = None

Item = QWidget | QLayout | None
Margins = int | tuple[int, int, int, int]
W = TypeVar("W", bound=QWidget)


def styled(widget: W, role: str = "", name: str = "") -> W:
    """`role` picks a rule of the style sheet, and `name` is what a screen reader says."""
    widget.setProperty("role", role)
    widget.setAccessibleName(name)
    return widget


def caption(text: str, most: int = 40) -> str:
    """For a button or a menu, where & would mark a shortcut."""
    line = one_line(text)
    return (line if len(line) <= most else line[: most - 1] + "…").replace("&", "&&")


def tip(text: str) -> str:
    """Tooltips are always read as HTML."""
    return f"<qt>{escape(inert(text[:1000])).replace(chr(10), '<br>')}</qt>" if text else ""


class Text(QLabel):
    """A paragraph that wraps, and that never widens what holds it."""

    def __init__(self, text: str = "", role: str = "", wraps: bool = True) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(wraps)
        self.setMinimumWidth(int(wraps))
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
        super().setText(one_line(text[:500]))
        self.setToolTip(tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            shown = self.fontMetrics().elidedText(self.text(), self._cut, self.width() + 1)
            painter.drawText(self.rect(), self.alignment(), shown)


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
        if (wanted := list(options)) != self._options:
            self._options = wanted
            with QSignalBlocker(self):
                self.clear()
                self.addItems([caption(text, 34).replace("&&", "&") for text, _ in wanted])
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
            size.setWidth(self.fontMetrics().horizontalAdvance(self.currentText()) + 34)
        return size

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a page must not change what passes under the pointer.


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
    made.setIconSize(QSize(18, 18))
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


def tab_bar(name: str, titles: Iterable[str], role: str = "") -> QTabBar:
    bar = styled(QTabBar(expanding=False, usesScrollButtons=False), role, name)
    for title in titles:
        bar.addTab(title)
    return bar


def offer_tab(bar: QTabBar, index: int, is_offered: bool) -> None:
    if bar.isTabVisible(index) != is_offered:  # Told what it knows, a hidden bar forgets that it must be laid out.
        bar.setTabVisible(index, is_offered)


def _filled(layout: QBoxLayout, items: Iterable[Item], margins: Margins, spacing: int, grows: Item) -> QBoxLayout:
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    layout.setSpacing(spacing)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, item is grows)
        else:
            layout.addWidget(item, item is grows)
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


def split(name: str, orientation: Qt.Orientation, *panes: tuple[QWidget, int, int]) -> QSplitter:
    """Each pane with its size, and its share of spare room. The window remembers splitters by name."""
    splitter = QSplitter(orientation, handleWidth=1, childrenCollapsible=False)
    splitter.setObjectName(name)
    for index, (pane, _, stretch) in enumerate(panes):
        splitter.addWidget(pane)
        splitter.setStretchFactor(index, stretch)
    splitter.setSizes([size for _, size, _ in panes])
    splitter.splitterMoved.connect(lambda: splitter.setProperty("is_moved", True))
    return splitter


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)


def dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


def add_action(
    menu: QMenu,
    text: str,
    triggered: Callable[[], object],
    key: str | QKeySequence.StandardKey = "",
    checked: bool | None = None,
) -> QAction:
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key))
    action.setCheckable(checked is not None)
    action.setChecked(bool(checked))
    action.triggered.connect(lambda: triggered())
    return action


def live_menu(menu: QMenu, fill: Callable[[QMenu], object]) -> QMenu:
    """A menu that is filled each time it opens."""

    def refill() -> None:
        menu.clear()
        for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            submenu.deleteLater()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def pop_up(parent: QWidget, place: QPoint, fill: Callable[[QMenu], object]) -> None:
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu)
    if menu.isEmpty():
        menu.deleteLater()
    else:
        menu.popup(place)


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
