"""The keyboard focus, and the order in which Tab moves it."""

from collections.abc import Iterator
from functools import cmp_to_key
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def lead_keys(container: QWidget, to: QWidget) -> None:
    """Make `give_keys` pass the focus on to a child. Qt's `setFocusProxy` would make Tab go round in circles."""
    container.setProperty("keys_go_to", to)


def give_keys(widget: QWidget) -> None:
    while inner := widget.property("keys_go_to"):
        widget = inner
    widget.setFocus()


def chain_in_reading_order(top: QWidget) -> None:
    """Qt's own order is that of creation, and controls come and go with classes and models."""
    for earlier, later in pairwise(_controls(top)):
        QWidget.setTabOrder(earlier, later)


def _controls(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield widget
        return
    children = [c for c in widget.children() if isinstance(c, QWidget) and c.isVisible() and not c.isWindow()]
    for child in sorted(children, key=cmp_to_key(_compare_places)):
        yield from _controls(child)


def _compare_places(one: QWidget, other: QWidget) -> int:
    are_level = one.y() < other.geometry().bottom() and other.y() < one.geometry().bottom()
    return one.x() - other.x() if are_level else one.y() - other.y()
