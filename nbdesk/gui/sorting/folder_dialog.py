"""Saying in which folder a class's mail belongs."""

from PySide6.QtWidgets import QComboBox, QRadioButton, QWidget

from nbdesk.errors import NbdeskError
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text, caption
from nbdesk.gui.widgets.layout import row
from nbdesk.gui.widgets.roles import styled
from nbdesk.workspace.catalog import MailClass
from nbdesk.workspace.sorting import target_folders
from nbdesk.workspace.wording import quoted

OFFERED_USES = (None, "spam", "archive")


class FolderDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, session: Session, mail_class: MailClass) -> None:
        super().__init__(parent, f"Where does {quoted(mail_class.name)} belong?")
        self._session, self._class = session, mail_class
        self.usual, self.inbox = QRadioButton("In its usual place"), QRadioButton("In the inbox")
        self.named, self.folder = QRadioButton("In the folder"), styled(QComboBox(editable=True), name="Folder")
        self.folder.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.folder.setCompleter(None)  # type: ignore[arg-type]  # It would turn a new "Work" into "Workshops".
        self._problem = Text(role="problem")
        self._problem.hide()
        self.lay_out(
            self.usual,
            self.inbox,
            row(self.named, self.folder, grows=self.folder),
            Text("A new folder is created when it is first needed.", "soft"),
            self._problem,
            buttons=(self.dismiss(), button("OK", self._set)),
        )
        state = session.snapshot.state
        offered = {folder.name for folder in state.folders.values() if folder.is_listed and folder.use in OFFERED_USES}
        self.folder.addItems(sorted(filter(None, offered), key=str.casefold))
        self.folder.setCurrentIndex(-1)
        self.folder.setEditText(mail_class.folder or "")
        self.folder.editTextChanged.connect(lambda: self.named.setChecked(True))
        if mail_class.folder is None:
            self.usual.setChecked(True)
            session.lanes.submit(Lane.LOOKUPS, lambda _: target_folders.by_class(state), self._name_usual, key=self)
            self.finished.connect(lambda: session.lanes.drop(self))
        else:
            (self.named if mail_class.folder else self.inbox).setChecked(True)

    def _name_usual(self, by_class: dict[int, str | None]) -> None:
        self.usual.setText(f"In its usual place: {caption(by_class[self._class.number] or 'the inbox')}")

    def _chosen(self) -> str | None:
        if self.usual.isChecked():
            return None
        return target_folders.checked_folder(self.folder.currentText()) if self.named.isChecked() else ""

    def _set(self) -> None:
        try:
            name, folder = self._class.name, self._chosen()
        except NbdeskError as error:
            self._problem.show_if_any(str(error))
            self.resize(self.width(), self.heightForWidth(self.width()))
            return
        self._session.edit(lambda workspace: workspace.set_folder(name, folder), tells_changes=False)
        self.accept()
