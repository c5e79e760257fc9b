"""The buttons below a message that label it."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from nbdesk.gui.messages.labeller import Labeller
from nbdesk.gui.widgets.actions import live_menu
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, clear, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.gui.widgets.short_names import short_names
from nbdesk.workspace import digits

# In pixels.
MARGINS_AND_GAPS = 40
BUTTON_GAP = 6
ROOM_BESIDE_NAME = 56  # on a button, with the gap after it
NARROWEST_NAME = 44
WIDEST_NAME = 170


class LabelBar(QFrame):
    """A few classes get a button each. Of many, the message's likeliest do, and the rest are found by typing."""

    def __init__(self, labeller: Labeller) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self.subject = Text("Label as", "soft", wraps=False)
        self._names: list[str] = []  # a button each
        self._labeller, self._row = labeller, row(spacing=BUTTON_GAP)
        self._more, self._other = button("More…"), button("Other…", labeller.find.trigger)
        self._more.setMenu(live_menu(QMenu(self), labeller.fill))
        self._other.setToolTip(f"Press {labeller.find.shortcut().toString()}, and type to find any class")
        styled(self, "foot").setLayout(
            row(self.subject, self._row, STRETCH, self._other, self._more, margins=(12, 6, 8, 6), spacing=8)
        )
        self.setMinimumWidth(1)
        labeller.changed.connect(self._rebuild)
        self._rebuild()

    def show_count(self, count: int) -> None:
        self.subject.setText(f"Label all {count:,} as" if count > 1 else "Label as")
        self.setEnabled(bool(count))
        self._fit()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._fit()

    def _rebuild(self) -> None:
        labeller = self._labeller
        clear(self._row)
        self.buttons, self._names = [], []
        for action in labeller.likeliest or labeller.by_class[: len(digits.DIGITS)]:
            made = styled(button("", action.trigger), name=f"Label as {action.text().replace('&&', '&')}")
            made.setIcon(action.icon())
            key = action.shortcut().toString()
            made.setToolTip(f"Press {key}" if key else "")
            self.buttons.append(made)
            self._names.append(action.data())
            self._row.addWidget(made)
        self._other.setVisible(labeller.has_many_classes)
        self._more.setVisible(not labeller.has_many_classes)
        self._fit()

    def _fit(self) -> None:
        """Names are shortened before a button is left out."""
        room = self.width() - self.subject.sizeHint().width() - self._more.sizeHint().width() - MARGINS_AND_GAPS
        width_of = self.fontMetrics().horizontalAdvance
        room_for_name = _widest_share([width_of(name) for name in self._names], room)
        short = short_names(self._names, width_of, room_for_name)
        for made, name in zip(self.buttons, self._names, strict=True):
            made.setText(" " + short[name].replace("&", "&&"))
            room -= made.sizeHint().width() + BUTTON_GAP
            made.setVisible(room >= 0)


def _widest_share(widths: list[int], room: int) -> int:
    """How wide a name may be, so that all the buttons fit."""
    for most in range(WIDEST_NAME, NARROWEST_NAME, -1):
        if sum(min(width, most) + ROOM_BESIDE_NAME for width in widths) <= room:
            return most
    return NARROWEST_NAME
