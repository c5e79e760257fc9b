"""The settings of the textbook models, changed at once and without a test."""

from msgspec.structs import asdict
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from nbdesk.gui.dialogs.options_form import OptionsForm
from nbdesk.gui.dialogs.prompts import Dialog
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text

INTRODUCTION = "Tuned heeds only the tokenizer. To see what a change does before you make it, use the Bench tab."


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Settings of the textbook models", width=400)
        self._session, self.form = session, OptionsForm()
        catalog = session.snapshot.catalog
        self.form.suit(catalog.content)
        self.form.show_options(catalog.settings.options)
        self.lay_out(
            Text(INTRODUCTION, "soft"),
            self.form,
            buttons=(button("Defaults", self.form.reset), self.dismiss(), self.answer("Apply", self._apply)),
        )

    def showEvent(self, event: QShowEvent) -> None:
        """`lay_out` measured the form before the style sheet had made its controls taller."""
        self.resize(self.width(), self.heightForWidth(self.width()))
        super().showEvent(event)

    def _apply(self) -> None:
        values = asdict(self.form.options)
        self._session.edit(lambda workspace: workspace.configure(**values))
