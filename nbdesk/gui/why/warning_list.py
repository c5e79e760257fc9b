"""The signs of deceit in a message."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from nbdesk.gui import theme
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import clear, column, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.explain.deceit.warning import DeceitWarning

ICON_SIZE = 16


class WarningList(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.shown: list[DeceitWarning] = []
        self._lines = column(margins=(8, 6, 8, 6), spacing=4)
        styled(self, "warnings", "Warnings").setLayout(self._lines)
        self.setToolTip("Signs of deceit. nbdesk checks these apart from the model, so they do not change the verdict.")
        self.hide()

    def show_warnings(self, warnings: list[DeceitWarning]) -> None:
        if warnings == self.shown:
            return
        self.shown = warnings
        clear(self._lines)
        for warning in warnings:
            sign, text = Text(wraps=False), Text(warning.text)
            sign.setPixmap(theme.icon("warning").pixmap(ICON_SIZE, ICON_SIZE))
            sign.setAlignment(Qt.AlignmentFlag.AlignTop)
            sign.setContentsMargins(0, 1, 0, 0)
            self._lines.addLayout(row(sign, text, spacing=7, grows=text))
        self.setVisible(bool(warnings))
