"""A button that names a model and the class that it predicts."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy

from nbdesk.gui.widgets.inert_text import caption, tip
from nbdesk.gui.widgets.roles import styled
from nbdesk.gui.widgets.short_names import LONGEST_MEASURED, short_names

ROOM_BESIDE_TEXT = 34  # pixels, for the dot and the padding


class ModelButton(QPushButton):
    def __init__(self, model: str) -> None:
        super().__init__()
        self._model, self._opinion = model, ""
        self._opinions: Sequence[str] = ()
        styled(self, "model")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the keys with the list.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_opinion(self, opinion: str, opinions: Sequence[str]) -> None:
        """A name that does not fit is cut so that it still differs from the other models' `opinions`."""
        self._opinion, self._opinions = opinion, opinions
        self.setToolTip(tip(f"{self._model.title()}: {opinion}\nClick for this model’s explanation."))
        self._fit_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_text()

    def _fit_text(self) -> None:
        room = self.width() - ROOM_BESIDE_TEXT
        short = short_names([self._opinion, *self._opinions], self.fontMetrics().horizontalAdvance, room)
        self.setText(f"{self._model.title()}\n{caption(short[self._opinion], LONGEST_MEASURED)}")
