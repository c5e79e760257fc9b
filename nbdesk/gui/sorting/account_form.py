"""The fields that describe an account. All but the address and the password are folded away until needed."""

from typing import Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QWidget

from nbdesk.errors import NbdeskError
from nbdesk.gui import theme
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.widgets.controls import Choice, button
from nbdesk.gui.widgets.inert_text import Text
from nbdesk.gui.widgets.layout import STRETCH, row
from nbdesk.gui.widgets.roles import styled
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap import providers
from nbdesk.mail.sources.imap.providers import Proposal
from nbdesk.mail.sources.imap.secrets import Command

SignIn = Literal["password", "password command", "token command"]
SIGN_INS: dict[SignIn, str] = {
    "password": "A password",
    "password command": "A password command",
    "token command": "A token command (OAuth)",
}
LABELLINGS = [("Junk and good mail", Labelling("junk")), ("A class for each folder", Labelling("each"))]
PORT_WIDTH = 70  # pixels


def field(name: str, placeholder: str = "") -> QLineEdit:
    return styled(QLineEdit(placeholderText=placeholder), name=name)


def password_field() -> QLineEdit:
    return styled(QLineEdit(echoMode=QLineEdit.EchoMode.Password), name="Password")


class AccountForm(QWidget):
    changed = Signal()  # rows have been shown or hidden

    def __init__(self, asks_what_to_learn: bool) -> None:
        super().__init__()
        self._is_unfolded = False
        self._provider: providers.Provider | None = None
        self.address, self.password = field("Address", "you@example.com"), password_field()
        self.command = field("Command", "Its first line of output is used")
        self.host, self.port, self.user = field("Server"), field("Port"), field("User name", "The address")
        self.certificate = field("Certificate", "Only for a server with its own")
        self.starttls = QCheckBox("STARTTLS")
        self.sign_in = Choice("Sign in with", [(text, way) for way, text in SIGN_INS.items()], self._refresh)
        self.labelling = Choice("Learn", LABELLINGS)
        self._note = Text(role="note")
        self._fold = button("Server settings", lambda: self._set_unfolded(not self._is_unfolded), "link")
        self._lay_out()
        self._rows.setRowVisible(self.labelling, asks_what_to_learn)
        self.address.textChanged.connect(self._refresh)
        self.address.editingFinished.connect(self._unfold_for_unknown_provider)
        self.host.textChanged.connect(self._refresh)
        self.starttls.toggled.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.port.setFixedWidth(PORT_WIDTH)
        self._server_row = row(self.host, self.port, self.starttls, grows=self.host)
        self._certificate_row = row(self.certificate, button("Choose…", self._choose_certificate))
        self._rows = QFormLayout(self, verticalSpacing=8, horizontalSpacing=12)
        self._rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._rows.setContentsMargins(0, 0, 0, 0)
        self._rows.addRow("Address", self.address)
        self._rows.addRow("Password", self.password)
        self._rows.addRow("Command", self.command)
        self._rows.addRow(self._note)
        self._rows.addRow("Learn", self.labelling)
        self._rows.addRow(row(self._fold, STRETCH))
        self._rows.addRow("Server", self._server_row)
        self._rows.addRow("User name", self.user)
        self._rows.addRow("Certificate", self._certificate_row)
        self._rows.addRow("Sign in with", self.sign_in)

    def fill_in(self, account: Account) -> None:
        self.address.setText(account.address)
        self.host.setText(account.host)
        self.port.setText(str(account.port))
        self.starttls.setChecked(account.starttls)
        self.user.setText("" if account.user == account.address else account.user)
        self.certificate.setText(account.ca_file or "")
        self.unfold()  # The person should see which server will be sent the password.

    def unfold(self) -> None:
        self._set_unfolded(True)

    def proposal(self) -> Proposal:
        port = self.port.text().strip()
        if port and not port.isdecimal():
            raise NbdeskError(f"A port is a number from 1 to {providers.HIGHEST_PORT}.")
        return providers.propose(
            self.address.text(),
            self.host.text(),
            int(port) if port else None,
            self.starttls.isChecked(),
            self.user.text(),
            self.certificate.text().strip(),
        )

    def secret(self) -> str | Command | None:
        if self.sign_in.value == "password":
            return self.password.text() or None
        line = self.command.text().strip()
        return Command(line, gives_token=self.sign_in.value == "token command") if line else None

    @property
    def secret_field(self) -> QLineEdit:
        return self.password if self.sign_in.value == "password" else self.command

    def _choose_certificate(self) -> None:
        prompts.choose_file(self, "The server’s certificate", lambda path: self.certificate.setText(str(path)))

    def _set_unfolded(self, is_unfolded: bool) -> None:
        self._is_unfolded = is_unfolded
        self._refresh()

    def _unfold_for_unknown_provider(self) -> None:
        if "@" in self.address.text() and not self._provider:
            self.unfold()

    def _follow_provider(self) -> None:
        """Only when the provider changes, so that what the person has chosen since then stands."""
        before, provider = self._provider, providers.provider_of(self.address.text())
        self._provider = provider
        if provider == before:
            return
        if provider and provider.needs_token:
            self.sign_in.choose("token command")
        elif before and before.needs_token:
            self.sign_in.choose("password")

    def _refresh(self) -> None:
        self._follow_provider()
        try:
            proposal = self.proposal()
        except NbdeskError:
            proposal = None
        usual_port = providers.STARTTLS_PORT if self.starttls.isChecked() else providers.TLS_PORT
        self.host.setPlaceholderText(self._provider.host if self._provider else "imap.example.com")
        self.port.setPlaceholderText(str(proposal.account.port if proposal else usual_port))
        self._note.setText(proposal.note if proposal else "")
        self._rows.setRowVisible(self._note, bool(self._note.text()))
        for secret_field in (self.password, self.command):
            self._rows.setRowVisible(secret_field, secret_field is self.secret_field)
        for layout in (self._server_row, self._certificate_row):
            self._rows.setRowVisible(layout, self._is_unfolded)
        for widget in (self.user, self.sign_in):
            self._rows.setRowVisible(widget, self._is_unfolded)
        self._fold.setIcon(theme.icon("down" if self._is_unfolded else "right"))
        self.changed.emit()
