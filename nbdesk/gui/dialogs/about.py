"""The Help menu's dialogs."""

from importlib.metadata import version
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFormLayout, QMainWindow, QWidget

from nbdesk.gui.dialogs import prompts
from nbdesk.gui.dialogs.guide import show_guide
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, column, row

IN_THE_LIST = {
    "1 to 9": "Label the selection",
    "Q  W  E": "Its three likeliest classes, of many",
    "L": "Type to find any class",
    "0": "Clear its label",
    "A": "Accept its verdict",
    "F": "File what you have labelled",
    "Enter": "Open a group, or a word of an explanation",
    "Esc": "Go back from a group",
    "Tab": "Go to the next control",
}
SEARCH = {
    'cheap "gift card"': "Beginnings of words, and exact phrases",
    "from:  subject:  list:": "Words in that part",
    "label:ham  label:none": "By label",
    "origin:inferred  origin:moved": "By where the label came from",
    "folder:Junk  source:Takeout.zip": "By where it lies",
    "is:inbox  is:unread  is:deleted": "By how it stands in your mail program",
    "verdict:spam  verdict:unsure": "By verdict",
    "after:2026-03  before:2026-03-31": "By date",
    "confidence:<90": "By how sure the model is",
    "has:attachment": "With a file attached",
    "-from:example.com": "A minus leaves out",
}


def _form(heading: str, rows: dict[str, str]) -> QFormLayout:
    form = QFormLayout(horizontalSpacing=18, verticalSpacing=2)
    form.addRow(Text(heading, "heading", wraps=False))
    for key, meaning in rows.items():
        form.addRow(Text(key, wraps=False), Text(meaning, "soft", wraps=False))
    return form


def _keys_in_menus(window: QMainWindow) -> dict[str, str]:
    """Read from the menus, so that the list cannot go out of date. Single keys are in `IN_THE_LIST`."""
    keys = {}
    for title in window.menuBar().actions():
        menu = title.menu()
        if not isinstance(menu, QWidget):
            continue
        for action in menu.actions():
            if len(action.shortcut().toString()) > 1:
                key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                command, _, _ = action.text().replace("&", "").partition(":")  # as in "Undo: Label 3 messages"
                keys[key] = command
    return keys


def show_keys(window: QMainWindow) -> None:
    dialog = prompts.Dialog(window, "")
    dialog.heading.hide()
    left = column(_form("In the list", IN_THE_LIST), _form("Search", SEARCH), STRETCH, spacing=18)
    right = _form("Anywhere", _keys_in_menus(window))
    dialog.lay_out(
        row(left, right, spacing=36),
        buttons=(dialog.answer("Open the guide", lambda: show_guide(window)), dialog.dismiss("Close")),
    )
    dialog.setMinimumWidth(dialog.sizeHint().width())
    prompts.show(dialog)


def show_about(parent: QWidget, workspace: Path) -> None:
    prompts.inform(
        parent,
        f"nbdesk {version('nbdesk')}",
        "Sorts your mail on your own computer, shows exactly why, and learns from each correction.\n\n"
        "Built with Qt for Python (LGPL), NumPy and NLTK. The stopword lists are NLTK’s and Snowball’s.\n\n"
        f"This workspace is in {workspace}",
    )
