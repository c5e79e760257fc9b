"""Exporting mail, and saving a model."""

from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QFormLayout, QWidget

from nbdesk.arrays import Indices
from nbdesk.errors import AlreadyExists, Cancelled
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice
from nbdesk.gui.widgets.plain_text import Text
from nbdesk.workspace.export.targets import Exported, Format
from nbdesk.workspace.models.model_file import CAUTION
from nbdesk.workspace.wording import counted

_HOW_SORTED = "Messages go by their label, else their verdict, and unsure ones stand apart."
FORMATS: dict[Format, tuple[str, str]] = {
    "mbox": (
        "An mbox file for each class",
        "Thunderbird, Apple Mail and mutt can import these. " + _HOW_SORTED,
    ),
    "maildir": (
        "A Maildir for each class",
        "For mutt, Dovecot and the like. " + _HOW_SORTED,
    ),
    "csv": (
        "One CSV table",
        "For a spreadsheet: the original rows in their order, with label, verdict, probability and top words.",
    ),
}


class ExportDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, session: Session, listed: Indices) -> None:
        super().__init__(parent, "Export", width=480)
        self._parent, self._session, self._listed = parent, session, listed
        snapshot = session.snapshot
        scopes = [(f"All {counted(len(snapshot.state.ids), 'message')}", False)]
        if 0 < len(listed) < len(snapshot.state.ids):
            scopes.append((f"The {len(listed):,} in the list", True))
        self.scope, self._about = Choice("What to export", scopes), Text(role="soft")
        self.format = Choice("Format", [(text, form) for form, (text, _) in FORMATS.items()], self._describe)
        self.format.choose("csv" if all(source.headers for source in snapshot.catalog.sources) else "mbox")
        form = QFormLayout(verticalSpacing=8)
        form.addRow("What", self.scope)
        form.addRow("As", self.format)
        self._about.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.lay_out(form, self._about, buttons=(self.dismiss(), self.answer("Choose where…", self._choose_place)))
        self._describe()

    def _describe(self) -> None:
        _, about = FORMATS[self.format.value]
        self._about.setText(about)

    def _choose_place(self) -> None:
        parent, session, form = self._parent, self._session, self.format.value
        ids = self._listed if self.scope.value else None
        if form == "csv":
            prompts.choose_new_file(
                parent,
                "Export a table",
                "sorted.csv",
                lambda out: export(parent, session, out, form, ids, overwrite=True),
            )
        else:
            prompts.choose_folder(
                parent, "Export into a folder", lambda out: export(parent, session, out, form, ids, overwrite=False)
            )


def export(parent: QWidget, session: Session, out: Path, form: Format, ids: Indices | None, overwrite: bool) -> None:
    def done(exported: Exported) -> None:
        if exported.missing:
            session.wants_pile.emit(Pile("given", title="Missing from the export", ids=np.array(exported.missing)))
            prompts.inform(parent, "The export is incomplete", f"{exported.summary()} The list shows what is missing.")
        else:
            prompts.inform(parent, f"Exported to {out.name}", exported.summary())

    def failed(error: Exception) -> None:
        if isinstance(error, AlreadyExists):
            text = (
                f"{error} An earlier export wrote it, and it has not changed since. Going on replaces that export's "
                "mailboxes, and removes those of classes that are now empty or renamed."
            )
            prompts.confirm(
                parent,
                "Replace what is there?",
                text,
                "Replace",
                lambda: export(parent, session, out, form, ids, overwrite=True),
            )
        elif not isinstance(error, Cancelled):
            session.lanes.failed.emit(error)

    session.job("Exporting", lambda workspace, task: workspace.export(out, form, ids, overwrite, task), done, failed)


def save_model(parent: QWidget, session: Session) -> None:
    def save(path: Path) -> None:
        session.job(
            "Saving the model",
            lambda workspace, _: workspace.save_model(path, overwrite=True),
            lambda _: prompts.inform(parent, f"Saved {path.name}", CAUTION),
        )

    prompts.choose_new_file(parent, "Save the model", "model.nbdesk", save)
