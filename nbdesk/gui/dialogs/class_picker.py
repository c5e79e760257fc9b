"""Choosing one of many classes by typing some of its name."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QListWidget, QListWidgetItem, QMenu, QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs.prompts import Dialog, show
from nbdesk.gui.widgets.actions import add_action
from nbdesk.gui.widgets.controls import search_box
from nbdesk.gui.widgets.inert_text import caption
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.catalog import Catalog, MailClass, plain
from nbdesk.workspace.sanitise import one_line
from nbdesk.workspace.wording import quoted

MOST_CLASSES_IN_MENU = 12  # With more, a menu leads to this dialog.
LONGEST_TITLE = 70  # characters
WIDTH, HEIGHT = 400, 440
LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def by_name(catalog: Catalog) -> list[MailClass]:
    return sorted(catalog.classes.values(), key=lambda found: plain(found.name))


def matching(classes: Sequence[MailClass], typed: str) -> list[MailClass]:
    """Those whose name holds every typed word: the exact name first, then those that begin so, each in their order."""
    wanted = plain(typed)
    found = [each for each in classes if all(word in plain(each.name) for word in wanted.split())]
    return sorted(found, key=lambda each: (plain(each.name) != wanted, not plain(each.name).startswith(wanted)))


class ClassPicker(Dialog):
    def __init__(
        self,
        parent: QWidget,
        heading: str,
        classes: Sequence[MailClass],
        then: Callable[[str], object],
        offers_new: bool = False,
    ) -> None:
        super().__init__(parent, heading, WIDTH)
        self.names: list[str] = []  # a row each
        self._classes, self._offers_new = classes, offers_new
        self.field, self.list = search_box("Type to find a class"), styled(QListWidget(), "picker", "Classes")
        self._choose = self.answer("Choose", lambda: then(self.names[self.list.currentRow()]))
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.clicked.connect(self._choose.click)
        self.field.textChanged.connect(self._filter)
        self.field.installEventFilter(self)
        self.lay_out(self.field, self.list, buttons=(self.dismiss(), self._choose), grows=self.list)
        self.resize(WIDTH, HEIGHT)
        self._filter("")

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """The arrow keys move in the list, while typing goes on in the field."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in LIST_KEYS:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _filter(self, typed: str) -> None:
        found = matching(self._classes, typed)
        self.list.clear()
        self.names = [each.name for each in found]
        for each in found:
            QListWidgetItem(theme.dot(each.colour, str(each.digit or "")), one_line(each.name), self.list)
        if self._offers_new and typed.strip() and plain(typed) not in map(plain, self.names):
            self.names.append(typed.strip())
            QListWidgetItem(theme.icon("add"), f"New class {quoted(one_line(typed))}", self.list)
        self.list.setCurrentRow(0)
        self._choose.setEnabled(bool(self.names))


def add_class_choice(
    menu: QMenu, parent: QWidget, title: str, classes: Sequence[MailClass], then: Callable[[str], object]
) -> None:
    """A submenu of classes, or with many an entry that opens the picker."""
    text = caption(title, LONGEST_TITLE)
    if len(classes) > MOST_CLASSES_IN_MENU:
        add_action(menu, f"{text}…", lambda: show(ClassPicker(parent, title, classes, then)))
        return
    submenu = menu.addMenu(text)
    submenu.setEnabled(bool(classes))
    for found in classes:
        add_action(submenu, caption(found.name), partial(then, found.name)).setIcon(theme.dot(found.colour))
