"""What can be done to a class."""

from functools import partial

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu, QWidget

from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.class_picker import MOST_CLASSES_IN_MENU, ClassPicker, add_class_choice, by_name
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.sorting.folder_dialog import FolderDialog
from nbdesk.gui.widgets.actions import add_action, live_menu
from nbdesk.gui.widgets.inert_text import caption
from nbdesk.workspace.catalog import NO_DIGIT, MailClass
from nbdesk.workspace.digits import DIGITS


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
        catalog = self._session.snapshot.catalog
        classes = by_name(catalog) if len(catalog.classes) > MOST_CLASSES_IN_MENU else catalog.classes_by_digit
        for mail_class in classes:
            submenu = menu.addMenu(theme.dot(mail_class.colour), caption(mail_class.name))
            live_menu(submenu, partial(self._fill_class, mail_class=mail_class))

    def go_to_class(self) -> None:
        catalog = self._session.snapshot.catalog

        def go_to(name: str) -> None:
            self._session.wants_pile.emit(Pile("class", catalog.class_named(name).number))

        prompts.show(ClassPicker(self._parent, "Go to a class", by_name(catalog), go_to))

    def _fill_class(self, menu: QMenu, mail_class: MailClass) -> None:
        name, edit = mail_class.name, self._session.edit

        def rename(new_name: str) -> None:
            edit(lambda workspace: workspace.rename_class(name, new_name))

        def merge(into: str) -> None:
            edit(lambda workspace: workspace.merge_class(name, into))

        add_action(menu, "Rename…", lambda: prompts.ask_text(self._parent, "Rename the class", "Name:", name, rename))
        add_action(menu, "Folder…", lambda: prompts.show(FolderDialog(self._parent, self._session, mail_class)))
        add_action(menu, "Colour…", lambda: self._recolour(mail_class))
        add_action(
            menu,
            "Treat as spam",
            lambda: edit(lambda workspace: workspace.set_spam(name, not mail_class.is_spam)),
            checked=mail_class.is_spam,
        )
        self._fill_digits(menu.addMenu("Digit"), mail_class)
        others = [other for other in by_name(self._session.snapshot.catalog) if other != mail_class]
        add_class_choice(menu, self._parent, "Merge into", others, merge)
        menu.addSeparator()
        noun = self._session.snapshot.catalog.item_noun
        told = f"Deleted {name}. Its {noun}s stay, unlabelled, and Undo brings it back."
        add_action(
            menu,
            "Delete",
            lambda: edit(lambda workspace: workspace.delete_class(name), lambda _: self._session.noticed.emit(told)),
        )

    def _fill_digits(self, menu: QMenu, mail_class: MailClass) -> None:
        def give(digit: int) -> None:
            self._session.edit(lambda workspace: workspace.set_digit(mail_class.name, digit))

        holders = {other.digit: other for other in self._session.snapshot.catalog.classes.values()}
        for digit in DIGITS:
            holder = holders.get(digit, mail_class)
            text = str(digit) if holder == mail_class else f"{digit}, now for {caption(holder.name)}"
            add_action(menu, text, partial(give, digit), checked=digit == mail_class.digit)
        add_action(menu, "None", partial(give, NO_DIGIT), checked=mail_class.digit == NO_DIGIT)

    def _recolour(self, mail_class: MailClass) -> None:
        dialog = QColorDialog(QColor(mail_class.colour), self._parent)
        dialog.colorSelected.connect(
            lambda colour: self._session.edit(
                lambda workspace: workspace.recolour_class(mail_class.name, colour.name())
            )
        )
        prompts.show(dialog)
