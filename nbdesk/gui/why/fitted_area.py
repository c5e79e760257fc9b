"""Room for text that is usually short, and must not push out what is below it when it is long."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QScrollArea, QWidget

LARGEST_SHARE_OF_WINDOW = 0.36


class FittedArea(QScrollArea):
    """As high as what it holds, up to a limit. Beyond that it scrolls."""

    def __init__(self, inside: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self._inside = inside
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(inside)  # which also has this area filter its events

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()
        super().resizeEvent(event)

    def _fit(self) -> None:
        needed, most = self._inside.heightForWidth(self.width()), int(self.window().height() * LARGEST_SHARE_OF_WINDOW)
        policies = Qt.ScrollBarPolicy
        self.setVerticalScrollBarPolicy(policies.ScrollBarAlwaysOn if needed > most else policies.ScrollBarAlwaysOff)
        self.setFixedHeight(max(0, min(needed, most)))
