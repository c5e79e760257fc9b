"""Menus and their actions."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QMenu,
    QWidget,
)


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
