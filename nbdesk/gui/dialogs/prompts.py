"""Short questions and messages."""

import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QPushButton, QWidget

from nbdesk.errors import NbdeskError
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.focus import chain_in_reading_order
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, Item, column, row
from nbdesk.gui.widgets.roles import styled

LONGEST_TEXT = 3000  # characters
NARROWEST_BUTTON = 84  # pixels


class Dialog(QDialog):
    """A heading, what is asked, and a row of buttons of which the last is the default."""

    def __init__(self, parent: QWidget, heading: str, width: int = 440) -> None:
        super().__init__(parent)
        self.setWindowTitle("nbdesk")
        self.heading = Text(heading, "heading")
        self.setAccessibleName(self.heading.text())
        self.setMinimumWidth(width)

    def lay_out(self, *items: Item, buttons: tuple[QPushButton, ...], grows: Item = None) -> None:
        foot = row(STRETCH, *buttons, margins=(0, 8, 0, 0), spacing=8)
        self.setLayout(column(self.heading, *items, foot, margins=18, spacing=10, grows=grows))
        for made in buttons:
            made.setAutoDefault(True)
            made.setMinimumWidth(NARROWEST_BUTTON)
        buttons[-1].setDefault(True)
        self.resize(self.minimumWidth(), self.heightForWidth(self.minimumWidth()))  # Qt would guess from a narrow one.

    def focusNextPrevChild(self, forward: bool) -> bool:
        chain_in_reading_order(self)
        return super().focusNextPrevChild(forward)

    def answer(self, text: str, then: Callable[[], object]) -> QPushButton:
        made = button(text, self.accept)
        made.clicked.connect(lambda: then())
        return made

    def dismiss(self, text: str = "Cancel") -> QPushButton:
        return button(text, self.reject)


def show(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()


def inform(parent: QWidget, heading: str, text: str) -> None:
    dialog, body = Dialog(parent, heading), Text(text[:LONGEST_TEXT])
    body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    dialog.lay_out(body, buttons=(dialog.dismiss("OK"),))
    show(dialog)


def confirm(parent: QWidget, heading: str, text: str, verb: str, then: Callable[[], object]) -> None:
    """Enter cancels, since what is confirmed cannot be undone."""
    dialog = Dialog(parent, heading)
    go_on, cancel = dialog.answer(verb, then), dialog.dismiss()
    dialog.lay_out(Text(text), buttons=(go_on, cancel))
    cancel.setFocus()
    show(dialog)


def ask_text(parent: QWidget, heading: str, name: str, text: str, then: Callable[[str], object]) -> None:
    dialog, field = Dialog(parent, heading, width=360), styled(QLineEdit(text), name=name)
    done = dialog.answer("OK", lambda: then(field.text()))
    done.setEnabled(bool(text))
    field.textChanged.connect(lambda typed: done.setEnabled(bool(typed.strip())))
    field.selectAll()
    dialog.lay_out(row(Text(name, wraps=False), field), buttons=(dialog.dismiss(), done))
    show(dialog)


def details_of(error: BaseException) -> str:
    """Where it happened, without the error's own words, which may quote mail, and without the user's paths."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{'/'.join(Path(frame.filename).parts[-2:])}, line {frame.lineno}, in {frame.name}" for frame in frames]
    return "\n".join([type(error).__qualname__, *reversed(places)])


def show_error(parent: QWidget, error: BaseException) -> None:
    if isinstance(error, NbdeskError):
        inform(parent, "That did not work", str(error))
        return
    if parent.findChild(Dialog, "fault"):  # One is enough, should it happen on every repaint.
        return
    dialog, details = Dialog(parent, "Something went wrong in nbdesk", width=560), details_of(error)
    dialog.setObjectName("fault")
    dialog.lay_out(
        Text("Your mail and labels are safe. These details hold none of your mail, and would help to mend the fault."),
        styled(QPlainTextEdit(details, readOnly=True, tabChangesFocus=True), name="Details"),
        buttons=(button("Copy details", lambda: QApplication.clipboard().setText(details)), dialog.dismiss("Close")),
    )
    show(dialog)


def choose_files(parent: QWidget, title: str, then: Callable[[list[Path]], object]) -> None:
    dialog = QFileDialog(parent, title, str(Path.home()), fileMode=QFileDialog.FileMode.ExistingFiles)
    dialog.accepted.connect(lambda: then([Path(name) for name in dialog.selectedFiles()]))
    show(dialog)


def choose_file(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = QFileDialog(parent, title, str(Path.home()), fileMode=QFileDialog.FileMode.ExistingFile)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    show(dialog)


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object], start: Path | None = None) -> None:
    dialog = QFileDialog(parent, title, str(start or Path.home()), fileMode=QFileDialog.FileMode.Directory)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    show(dialog)


def choose_new_file(parent: QWidget, title: str, name: str, then: Callable[[Path], object]) -> None:
    """The dialog itself asks before a file is replaced."""
    dialog = QFileDialog(parent, title, str(Path.home() / name), acceptMode=QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.accepted.connect(lambda: then(Path(dialog.selectedFiles()[0])))
    show(dialog)
