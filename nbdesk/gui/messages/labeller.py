"""Labelling the selection: the same actions serve the keys, the buttons, the menus and dragging."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QAction, QDrag, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.messages.browser import Browser
from nbdesk.gui.messages.undoer import Undoer
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.actions import live_menu
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.layout import STRETCH, clear, row
from nbdesk.gui.widgets.plain_text import Text, caption
from nbdesk.gui.widgets.roles import styled
from nbdesk.mail.message import Message
from nbdesk.workspace import digits
from nbdesk.workspace.catalog import NO_DIGIT, RuleKind
from nbdesk.workspace.wording import counted

DRAGGED = "application/x-nbdesk-selection"
LONGEST_RULE_CAPTION = 70  # characters
LONGEST_BUTTON_CAPTION = 18
BAR_MARGINS_AND_GAPS = 40  # pixels
BUTTON_GAP = 6


class _Offer(NamedTuple):
    name: str
    colour: str
    digit: int


def _rule_scopes(message: Message) -> list[tuple[RuleKind, str]]:
    """The sender, domain and mailing list for which a message lets a rule be made."""
    _, at_sign, domain = message.sender_address.rpartition("@")
    scopes: list[tuple[RuleKind, str]] = []
    if at_sign:
        scopes.append(("sender", message.sender_address))
    if domain:
        scopes.append(("domain", domain))
    if message.mailing_list:
        scopes.append(("list", message.mailing_list))
    return scopes


class Labeller(QObject):
    changed = Signal()

    def __init__(self, session: Session, browser: Browser, undoer: Undoer) -> None:
        super().__init__(browser)
        self.by_class: list[QAction] = []
        self.message: Message | None = None  # the one in view, for rules
        self._session, self._browser, self._undoer = session, browser, undoer
        self._offered: list[_Offer] = []
        self.clear = self._action("Clear label", lambda: self.label(None), "0")
        self.accept = self._action("Accept verdict", lambda: undoer.in_turn(self._accept), "A")
        self.new_class = self._action("New class…", self._label_as_new)
        session.changed.connect(self._offer_classes)
        browser.selection_changed.connect(self.enable)
        undoer.changed.connect(self.enable)
        self._offer_classes()

    def label(self, name: str | None) -> None:
        self._undoer.in_turn(partial(self._label, name))

    def _label(self, name: str | None) -> None:
        ids = self._browser.table.selected_ids()
        if len(ids) and not self._session.is_scored_only:
            self._session.edit(lambda workspace: workspace.label(ids, name))
            self._browser.move_on()

    def drag(self) -> None:
        if count := len(self._browser.table.selected_ids()):
            data, drag = QMimeData(), QDrag(self._browser)
            data.setData(DRAGGED, b"")
            drag.setMimeData(data)
            badge = Text(counted(count, "message"), "note", wraps=False)
            badge.setStyleSheet(theme.sheet())
            drag.setPixmap(badge.grab())
            drag.exec(Qt.DropAction.CopyAction)

    def enable(self) -> None:
        will_have_selection = self._browser.table.selectionModel().hasSelection() or self._undoer.is_busy
        can_label = will_have_selection and self._browser.isVisible() and not self._session.is_scored_only
        for action in (*self.by_class, self.clear, self.accept, self.new_class):
            action.setEnabled(can_label)

    def fill(self, menu: QMenu) -> None:
        menu.addActions([*self.by_class, self.new_class])
        menu.addSeparator()
        menu.addActions([self.accept, self.clear])
        if not self.message or not self.clear.isEnabled():
            return
        menu.addSeparator()
        if not self._session.snapshot.catalog.classes:
            return
        for kind, value in _rule_scopes(self.message):
            what = "list" if kind == "list" else "mail from"
            submenu = menu.addMenu(caption(f"Always sort {what} {value} as", LONGEST_RULE_CAPTION))
            self._fill_rule(submenu, kind, value)

    def _fill_rule(self, menu: QMenu, kind: RuleKind, value: str) -> None:
        def set_rule(name: str) -> Callable[[], None]:
            return lambda: self._session.edit(lambda workspace: workspace.set_rule(kind, value, name))

        for found in self._session.snapshot.catalog.classes_by_digit:
            menu.addAction(theme.dot(found.colour), caption(found.name)).triggered.connect(set_rule(found.name))

    def _action(self, text: str, triggered: Callable[[], object], key: str = "") -> QAction:
        action = QAction(text, self, shortcut=QKeySequence(key), autoRepeat=False)
        action.triggered.connect(lambda: triggered())
        self._browser.addAction(action)
        return action

    def _offer_classes(self) -> None:
        catalog = self._session.snapshot.catalog
        offered = [_Offer(found.name, found.colour, found.digit or NO_DIGIT) for found in catalog.classes.values()]
        offered += [_Offer(name, "", digit) for name, digit in digits.suggested(catalog).items()]
        offered.sort(key=lambda offer: (offer.digit == NO_DIGIT, offer.digit))
        if offered == self._offered:
            return
        for action in self.by_class:
            self._browser.removeAction(action)
            action.setShortcut(QKeySequence())
            action.deleteLater()
        self._offered, self.by_class = offered, []
        for name, colour, digit in offered:
            key = "" if digit == NO_DIGIT else str(digit)
            self.by_class.append(self._action(caption(name), partial(self.label, name), key))
            self.by_class[-1].setIcon(theme.dot(colour or theme.colours.faint, key))
        self.enable()
        self.changed.emit()

    def _accept(self) -> None:
        """The verdicts that the person sees, and not ones that come later."""
        session = self._session
        ids, shown_verdicts = self._browser.table.selected_verdicts()
        session.edit(
            lambda workspace: workspace.accept_verdicts(ids, shown_verdicts()),
            lambda count: session.noticed.emit(
                f"Accepted {counted(count, 'verdict')}."
                if count
                else "Nothing to accept: each has a label, or is unsure."
            ),
        )
        self._browser.move_on()

    def _label_as_new(self) -> None:
        prompts.ask_text(self._browser, "New class", "Label the selection as:", "", self.label)


class LabelBar(QFrame):
    """As many classes as fit get a button, and the rest are in its menu."""

    def __init__(self, labeller: Labeller) -> None:
        super().__init__()
        self.buttons: list[QWidget] = []
        self.subject = Text("Label as", "soft", wraps=False)
        self._labeller, self._row = labeller, row(spacing=BUTTON_GAP)
        self._more = button("More…")
        self._more.setMenu(live_menu(QMenu(self), labeller.fill))
        styled(self, "foot").setLayout(
            row(self.subject, self._row, STRETCH, self._more, margins=(12, 6, 8, 6), spacing=8)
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
        clear(self._row)
        self.buttons = []
        for action in self._labeller.by_class[: len(digits.DIGITS)]:
            name = action.text().replace("&&", "&")
            made = styled(button(f" {caption(name, LONGEST_BUTTON_CAPTION)}", action.trigger), name=f"Label as {name}")
            made.setIcon(action.icon())
            key = action.shortcut().toString()
            made.setToolTip(f"Press {key}" if key else "")
            self.buttons.append(made)
            self._row.addWidget(made)
        self._fit()

    def _fit(self) -> None:
        room = self.width() - self.subject.sizeHint().width() - self._more.sizeHint().width() - BAR_MARGINS_AND_GAPS
        for made in self.buttons:
            room -= made.sizeHint().width() + BUTTON_GAP
            made.setVisible(room >= 0)
