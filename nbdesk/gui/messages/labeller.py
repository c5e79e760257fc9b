"""Labelling the selection: the same actions serve the keys, the buttons, the menus and dragging."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QAction, QDrag, QKeySequence
from PySide6.QtWidgets import QMenu

from nbdesk.arrays import Indices
from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.class_picker import MOST_CLASSES_IN_MENU, ClassPicker, add_class_choice, by_name
from nbdesk.gui.messages.browser import Browser
from nbdesk.gui.messages.undoer import Undoer
from nbdesk.gui.nouns import nouns_of
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.inert_text import Text, caption
from nbdesk.mail.message import Message
from nbdesk.workspace import digits
from nbdesk.workspace.catalog import NO_DIGIT, RuleKind
from nbdesk.workspace.explain.explanation import Explanation
from nbdesk.workspace.wording import counted

DRAGGED = "application/x-nbdesk-selection"
MOST_CLASSES_WITH_BUTTONS = 4  # With more, the likeliest get the buttons.
KEYS_OF_LIKELIEST = ("Q", "W", "E")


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
        self.likeliest: list[QAction] = []  # for the message in view, where there are many classes
        self.message: Message | None = None  # the one in view, for rules
        self._ranking: list[str] = []  # the classes, from its likeliest
        self._ranked_id: int | None = None
        self._session, self._browser, self._undoer = session, browser, undoer
        self._offered: list[_Offer] = []
        self.clear = self._action("Clear label", lambda: self.label(None), "0")
        self.accept = self._action("Accept verdict", lambda: undoer.in_turn(self._accept), "A")
        self.new_class = self._action("New class…", self._label_as_new)
        self.find = self._action("Find a class…", lambda: undoer.in_turn(self._find), "L")
        self._by_rank = [
            self._action("", partial(undoer.in_turn, partial(self._label_by_rank, rank)), key)
            for rank, key in enumerate(KEYS_OF_LIKELIEST)
        ]
        session.changed.connect(self._offer_classes)
        browser.selection_changed.connect(self.enable)
        undoer.changed.connect(self.enable)
        self._offer_classes()

    @property
    def has_many_classes(self) -> bool:
        return len(self._offered) > MOST_CLASSES_WITH_BUTTONS

    def show_explained(self, explanation: Explanation | None) -> None:
        """While one message stays in view so do its likeliest classes, lest retraining change a key under a finger."""
        self.message = explanation.message if explanation else None
        id_, ranking = (explanation.id, explanation.ranking) if explanation else (None, [])
        if id_ != self._ranked_id or set(ranking) != set(self._ranking):
            self._ranked_id, self._ranking = id_, ranking
            if self.has_many_classes:
                self._offer_likeliest()
                self.changed.emit()

    def label(self, name: str | None) -> None:
        self._undoer.in_turn(partial(self._label, name))

    def _label(self, name: str | None) -> None:
        self._label_these(self._browser.table.selected_ids(), name)

    def _label_these(self, ids: Indices, name: str | None) -> None:
        if len(ids) and not self._session.is_scored_only:
            self._session.edit(lambda workspace: workspace.label(ids, name))
            self._session.labelled.emit(ids)
            self._browser.move_on()

    def _label_by_rank(self, rank: int) -> None:
        """A key that comes before this message's classes are shown does nothing: it would give the last one's."""
        if rank < len(self.likeliest) and self._ranked_id == self._browser.table.current_id:
            self._label(self.likeliest[rank].data())

    def _find(self) -> None:
        """The messages are those selected now, whatever the list does while the person types."""
        catalog, ids = self._session.snapshot.catalog, self._browser.table.selected_ids()
        rank_of = {name: rank for rank, name in enumerate(self._ranking)}
        classes = sorted(by_name(catalog), key=lambda found: rank_of.get(found.name, len(rank_of)))
        heading = f"Label {counted(len(ids), nouns_of(catalog).item)} as"
        prompts.show(ClassPicker(self._browser, heading, classes, partial(self._label_these, ids), offers_new=True))

    def drag(self) -> None:
        if count := len(self._browser.table.selected_ids()):
            data, drag = QMimeData(), QDrag(self._browser)
            data.setData(DRAGGED, b"")
            drag.setMimeData(data)
            badge = Text(counted(count, nouns_of(self._session.snapshot.catalog).item), "note", wraps=False)
            badge.setStyleSheet(theme.sheet())
            drag.setPixmap(badge.grab())
            drag.exec(Qt.DropAction.CopyAction)

    def enable(self) -> None:
        will_have_selection = self._browser.table.selectionModel().hasSelection() or self._undoer.is_busy
        can_label = will_have_selection and self._browser.isVisible() and not self._session.is_scored_only
        for action in (*self.by_class, *self._by_rank, self.clear, self.accept, self.new_class, self.find):
            action.setEnabled(can_label)

    def fill(self, menu: QMenu) -> None:
        menu.addActions(self.likeliest)
        menu.addSeparator()
        if len(self.by_class) > MOST_CLASSES_IN_MENU:
            menu.addActions([action for action in self.by_class if not action.shortcut().isEmpty()])
        else:
            menu.addActions(self.by_class)
        menu.addActions([self.find, self.new_class])
        menu.addSeparator()
        menu.addActions([self.accept, self.clear])
        if not self.message or not self.clear.isEnabled():
            return
        menu.addSeparator()
        classes = self._session.snapshot.catalog.classes_by_digit
        if not classes:
            return
        for kind, value in _rule_scopes(self.message):
            what = "list" if kind == "list" else "mail from"
            title = f"Always sort {what} {value} as"
            add_class_choice(menu, self._browser, title, classes, partial(self._set_rule, kind, value))

    def _set_rule(self, kind: RuleKind, value: str, name: str) -> None:
        self._session.edit(lambda workspace: workspace.set_rule(kind, value, name))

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
            self.by_class[-1].setData(name)
        self._offer_likeliest()
        self.enable()
        self.changed.emit()

    def _offer_likeliest(self) -> None:
        catalog = self._session.snapshot.catalog
        ranked = map(catalog.find_class, self._ranking if self.has_many_classes else [])
        self.likeliest = []
        for action, found in zip(self._by_rank, filter(None, ranked), strict=False):
            action.setText(caption(found.name))
            action.setData(found.name)
            action.setIcon(theme.dot(found.colour, action.shortcut().toString()))
            self.likeliest.append(action)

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
        session.labelled.emit(ids)
        self._browser.move_on()

    def _label_as_new(self) -> None:
        prompts.ask_text(self._browser, "New class", "Label the selection as:", "", self.label)
