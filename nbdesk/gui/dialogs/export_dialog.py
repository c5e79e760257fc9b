"""Exporting mail, and saving a model."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QFormLayout, QWidget

from nbdesk.arrays import Indices
from nbdesk.errors import AlreadyExists, Cancelled
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.piles import Pile
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import Choice, button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.task import Task
from nbdesk.workspace.export import scope
from nbdesk.workspace.export.targets import Exported, Format
from nbdesk.workspace.models.model_file import CAUTION
from nbdesk.workspace.wording import counted
from nbdesk.workspace.workspace import Workspace

_HOW_SORTED = "Messages go by their label, else their verdict, and unsure ones stand apart."
FORMATS: dict[Format, tuple[str, str]] = {
    "mbox": (
        "An mbox file for each class",
        "For Apple Mail, mutt and most others. " + _HOW_SORTED,
    ),
    "thunderbird": (
        "Folders for Thunderbird",
        "A folder for each class, in which read mail stays read. " + _HOW_SORTED,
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
        scopes = [(f"All {counted(len(snapshot.state.ids), snapshot.catalog.item_noun)}", False)]
        if 0 < len(listed) < len(snapshot.state.ids):
            scopes.append((f"The current view: {counted(len(listed), snapshot.catalog.item_noun)}", True))
        self.scope, self._about = Choice("What to export", scopes, self._describe), Text(role="soft")
        self.include_deleted = QCheckBox()
        self.format = Choice("Format", [(text, form) for form, (text, _) in FORMATS.items()], self._describe)
        self.format.choose("csv" if all(source.headers for source in snapshot.catalog.sources) else "mbox")
        form = QFormLayout(verticalSpacing=8)
        form.addRow("What", self.scope)
        form.addRow("As", self.format)
        if snapshot.state.ledger.deleted[snapshot.state.ids].any():
            form.addRow("", self.include_deleted)
        self._about.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.lay_out(form, self._about, buttons=(self.dismiss(), self.answer("Choose where…", self._choose_place)))
        self._describe()

    def prefer_current_view(self) -> None:
        """It is the last choice, or the only one where everything is listed."""
        self.scope.setCurrentIndex(self.scope.count() - 1)
        self._describe()

    def _describe(self) -> None:
        _, about = FORMATS[self.format.value]
        self._about.setText(about)
        state = self._session.snapshot.state
        asked_for = self._listed if self.scope.value else state.ids
        left_out = len(scope.left_out(state, asked_for, is_selection=self.scope.value))
        self.include_deleted.setEnabled(left_out > 0)
        deleted = counted(left_out, "message") if left_out else "mail"
        self.include_deleted.setText(f"Include {deleted} that you have deleted")

    def _choose_place(self) -> None:
        parent, session, form = self._parent, self._session, self.format.value
        ids = self._listed if self.scope.value else None
        export_to = partial(
            export, parent, session, form=form, ids=ids, include_deleted=self.include_deleted.isChecked()
        )
        if form == "csv":
            prompts.choose_new_file(parent, "Export a table", "sorted.csv", partial(export_to, overwrite=True))
        else:
            prompts.choose_folder(parent, "Export into a folder", partial(export_to, overwrite=False))


class ExportedDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, out: Path, exported: Exported, noun: str) -> None:
        super().__init__(parent, f"Exported to {out.name}", width=480)
        folder = QUrl.fromLocalFile(out if out.is_dir() else out.parent)
        summary, next_step = Text(exported.summary(noun)[: prompts.LONGEST_TEXT]), Text(exported.next_step)
        next_step.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # The dialog stays, since the next step is carried out in that folder.
        open_folder = button("Open folder", lambda: QDesktopServices.openUrl(folder))
        close = self.dismiss("OK")
        self.lay_out(summary, next_step, buttons=(open_folder, close))
        close.setFocus()


def export(
    parent: QWidget,
    session: Session,
    out: Path,
    form: Format,
    ids: Indices | None,
    overwrite: bool,
    include_deleted: bool = False,
) -> None:
    def done(exported: Exported) -> None:
        if exported.missing:
            session.wants_pile.emit(Pile("given", title="Missing from the export", ids=np.array(exported.missing)))
            prompts.inform(parent, "The export is incomplete", f"{exported.summary()} The list shows what is missing.")
        else:
            prompts.show(ExportedDialog(parent, out, exported, session.snapshot.catalog.item_noun))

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
                lambda: export(parent, session, out, form, ids, overwrite=True, include_deleted=include_deleted),
            )
        elif not isinstance(error, Cancelled):
            session.lanes.failed.emit(error)

    def write(workspace: Workspace, task: Task) -> Exported:
        return workspace.export(out, form, ids, overwrite, task, include_deleted)

    session.job("Exporting", write, done, failed)


def save_model(parent: QWidget, session: Session) -> None:
    def save(path: Path) -> None:
        session.job(
            "Saving the model",
            lambda workspace, _: workspace.save_model(path, overwrite=True),
            lambda _: prompts.inform(parent, f"Saved {path.name}", CAUTION),
        )

    prompts.choose_new_file(parent, "Save the model", "model.nbdesk", save)
