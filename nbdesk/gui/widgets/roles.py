"""How a widget is tied to the style sheet, and named for a screen reader."""

from typing import TypeVar

from PySide6.QtWidgets import (
    QWidget,
)

W = TypeVar("W", bound=QWidget)


def styled(widget: W, role: str = "", name: str = "") -> W:
    """`role` picks a rule of the style sheet, and `name` is what a screen reader says."""
    widget.setProperty("role", role)
    widget.setAccessibleName(name)
    return widget
