"""A button and a key for each answer."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton

from nbdesk.arrays import divided_up
from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.class_picker import ClassPicker, by_name
from nbdesk.gui.session import Session
from nbdesk.gui.teaching.questions import Questions
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import caption
from nbdesk.gui.widgets.layout import STRETCH, clear, column, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.mail.labelling import GOOD
from nbdesk.workspace import digits
from nbdesk.workspace.catalog import Catalog

MOST_BUTTONS_IN_A_ROW = 3
LONGEST_CAPTION = 20  # characters
BUTTON_HEIGHT = 36


def spoken_name(class_name: str, catalog: Catalog) -> str:
    """In a table, "ham" is the table's own word."""
    return f"good mail ({GOOD})" if class_name == GOOD and catalog.item_noun == "message" else class_name


class AnswerBar(QFrame):
    def __init__(self, session: Session, questions: Questions) -> None:
        super().__init__()
        self._session, self._questions = session, questions
        self._offered: dict[int, tuple[str, str]] = {}  # by digit: a class's name and colour
        self._grid = QGridLayout()
        self._back = self._link("‹ Back", "Ctrl+Z", questions.go_back)
        other, skip = self._link("Another class…", "L", self._pick), self._link("Skip", "S", questions.skip)
        self.setLayout(column(self._grid, row(self._back, STRETCH, other, skip, spacing=12), spacing=8))
        for digit in digits.DIGITS:
            self._bind(str(digit), partial(self._answer, digit))
        session.changed.connect(self._offer_classes)
        questions.changed.connect(self._enable)
        self._offer_classes()
        self._enable()

    def _link(self, text: str, key: str, act: Callable[[], object]) -> QPushButton:
        self._bind(key, act)
        shown_key = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
        return styled(button(f"{text} ({shown_key})", act), "link", text)

    def _bind(self, key: str, act: Callable[[], object]) -> None:
        QShortcut(QKeySequence(key), self, act).setAutoRepeat(False)

    def _enable(self) -> None:
        self._back.setVisible(self._questions.can_go_back)

    def _answer(self, digit: int) -> None:
        if digit in self._offered:
            name, _ = self._offered[digit]
            self._questions.answer(name)

    def _offer_classes(self) -> None:
        catalog = self._session.snapshot.catalog
        offered = {found.digit: (found.name, found.colour) for found in catalog.classes.values() if found.digit}
        offered |= {digit: (name, theme.colours.faint) for name, digit in digits.suggested(catalog).items()}
        if offered == self._offered:
            return
        self._offered = offered
        clear(self._grid)
        rows = divided_up(len(offered), MOST_BUTTONS_IN_A_ROW)
        in_a_row = divided_up(len(offered), max(rows, 1))
        for place, (digit, (name, colour)) in enumerate(sorted(offered.items())):
            made = button(f" {caption(spoken_name(name, catalog), LONGEST_CAPTION)}", partial(self._answer, digit))
            made.setIcon(theme.dot(colour, str(digit)))
            made.setToolTip(f"Press {digit}")
            made.setMinimumHeight(BUTTON_HEIGHT)
            self._grid.addWidget(styled(made, name=f"Label as {name}"), place // in_a_row, place % in_a_row)

    def _pick(self) -> None:
        if self._questions.current:
            classes = by_name(self._session.snapshot.catalog)
            prompts.show(ClassPicker(self, "Label it as", classes, self._questions.answer, offers_new=True))
