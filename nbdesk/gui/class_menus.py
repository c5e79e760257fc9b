"""What can be done to a class."""

from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu, QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.actions import add_action
from nbdesk.gui.widgets.plain_text import caption
from nbdesk.workspace.catalog import MailClass


class ClassMenus:
    def __init__(self, session: Session, parent: QWidget) -> None:
        self._session, self._parent = session, parent

    def add_class(self) -> None:
        prompts.ask_text(
            self._parent,
            "Add a class",
            "Name:",
            "",
            lambda name: self._session.edit(lambda workspace: workspace.add_class(name)),
        )

    def fill(self, menu: QMenu, pile: Pile) -> None:
        self._fill_class(menu, self._session.snapshot.catalog.classes[pile.number])

    def fill_classes(self, menu: QMenu) -> None:
        add_action(menu, "&Add class…", self.add_class)
        for mail_class in self._session.snapshot.catalog.classes.values():
            self._fill_class(menu.addMenu(theme.dot(mail_class.colour), caption(mail_class.name)), mail_class)

    def _fill_class(self, menu: QMenu, mail_class: MailClass) -> None:
        name, edit = mail_class.name, self._session.edit

        def rename(new_name: str) -> None:
            edit(lambda workspace: workspace.rename_class(name, new_name))

        def merge(into: str) -> None:
            edit(lambda workspace: workspace.merge_class(name, into))

        add_action(menu, "Rename…", lambda: prompts.ask_text(self._parent, "Rename the class", "Name:", name, rename))
        add_action(menu, "Colour…", lambda: self._recolour(mail_class))
        add_action(
            menu,
            "Treat as spam",
            lambda: edit(lambda workspace: workspace.set_spam(name, not mail_class.is_spam)),
            checked=mail_class.is_spam,
        )
        others = menu.addMenu("Merge into")
        for other in self._session.snapshot.catalog.classes.values():
            if other != mail_class:
                add_action(others, caption(other.name), partial(merge, other.name)).setIcon(theme.dot(other.colour))
        others.setEnabled(not others.isEmpty())
        menu.addSeparator()
        told = f"Deleted {name}. Its messages stay, unlabelled, and Undo brings it back."
        add_action(
            menu,
            "Delete",
            lambda: edit(lambda workspace: workspace.delete_class(name), lambda _: self._session.noticed.emit(told)),
        )

    def _recolour(self, mail_class: MailClass) -> None:
        dialog = QColorDialog(QColor(mail_class.colour), self._parent)
        dialog.colorSelected.connect(
            lambda colour: self._session.edit(
                lambda workspace: workspace.recolour_class(mail_class.name, colour.name())
            )
        )
        prompts.show(dialog)
