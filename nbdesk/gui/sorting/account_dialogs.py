"""Asking for an account, or for its password. A dialog stays open, with what was typed, until the login works."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from nbdesk.errors import NbdeskError
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import Session
from nbdesk.gui.sorting.account_form import AccountForm, password_field
from nbdesk.gui.widgets.controls import button
from nbdesk.gui.widgets.inert_text import Text, caption
from nbdesk.gui.widgets.layout import STRETCH, column, row
from nbdesk.mail.labelling import Labelling
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.errors import PasswordNeeded, PasswordRefused
from nbdesk.mail.sources.imap.providers import HostNeeded
from nbdesk.mail.sources.imap.secrets import Command
from nbdesk.mail.sources.imap.thunderbird_accounts import ThunderbirdAccount, find_accounts

MOST_OFFERED = 5  # of Thunderbird's accounts
PROMISE = "nbdesk reads your mail without marking it as read, and moves nothing until you say so."
KEYRING = "The password is kept in your system’s keyring. With no keyring, nbdesk asks for it each time it starts."


@dataclass(frozen=True)
class AccountRequest:
    """An account whose login has worked."""

    account: Account
    labelling: Labelling | None  # None keeps that of an account which is a source already


class LoginDialog(prompts.Dialog):
    """Tries a login in the background, and shows in place why it failed."""

    def __init__(self, parent: QWidget, session: Session, heading: str, width: int) -> None:
        super().__init__(parent, heading, width)
        self._session = session
        self.problem, self.connect_button = Text(role="problem"), button("Connect")
        self.problem.hide()
        self.finished.connect(lambda: session.lanes.drop(self))

    def log_in(self, account: Account, secret: str | Command | None, then: Callable[[], object]) -> None:
        def worked(_: object) -> None:
            self.accept()
            then()

        self._show_trying(True)
        self.problem.hide()
        self.fit()
        workspace = self._session.workspace
        self._session.lanes.submit(
            Lane.LOGIN, lambda _: workspace.log_in(account, secret), worked, key=self, failed=self.show_failure
        )

    def show_failure(self, error: Exception) -> None:
        self._show_trying(False)
        if isinstance(error, NbdeskError):
            self.problem.show_if_any(str(error))
            self.fit()
        else:
            prompts.show_error(self, error)

    def fit(self) -> None:
        """Qt grows a dialog for wrapped text only in part, and never shrinks it. Layouts settle in the next turn."""
        QTimer.singleShot(0, self, self._take_needed_height)

    def _take_needed_height(self) -> None:
        if layout := self.layout():
            layout.activate()
            self.resize(self.width(), self.heightForWidth(self.width()))
        overhang = self.frameGeometry().bottom() - self.screen().availableGeometry().bottom()
        if overhang > 0:
            self.move(self.x(), self.y() - overhang)

    def _show_trying(self, is_trying: bool) -> None:
        self.connect_button.setEnabled(not is_trying)
        self.connect_button.setText("Connecting…" if is_trying else "Connect")
        self.connect_button.setDefault(True)


class AccountDialog(LoginDialog):
    """For a new account, or to change the settings of a `known` one."""

    def __init__(
        self, parent: QWidget, session: Session, then: Callable[[AccountRequest], object], known: Account | None = None
    ) -> None:
        super().__init__(parent, session, "Account settings" if known else "Add an account", width=540)
        self._then, self._known = then, known
        self.form = AccountForm(asks_what_to_learn=known is None)
        self._offers = column(spacing=0)
        self.lay_out(
            Text(PROMISE, "soft"),
            self._offers,
            self.form,
            Text(KEYRING, "soft"),
            self.problem,
            STRETCH,
            buttons=(self.dismiss(), self.connect_button),
        )
        self.connect_button.clicked.connect(self._connect)
        self.form.changed.connect(self.fit)
        if known:
            self.form.fill_in(known)
            self.form.password.setPlaceholderText("As before")
            self.form.secret_field.setFocus()
        else:
            self.form.address.setFocus()
            session.lanes.submit(Lane.LOOKUPS, lambda _: find_accounts(), self._offer, key=self)

    def show_failure(self, error: Exception) -> None:
        super().show_failure(error)
        if isinstance(error, PasswordNeeded | PasswordRefused):
            self.form.secret_field.setFocus()
            self.form.secret_field.selectAll()
        elif self.form.address.text().strip():
            self.form.unfold()
        if isinstance(error, HostNeeded):
            self.form.host.setFocus()

    def _offer(self, found: list[ThunderbirdAccount]) -> None:
        added = {source.account for source in self._session.snapshot.catalog.sources}
        accounts = list(dict.fromkeys(one.account for one in found if one.account not in added))
        for account in accounts[:MOST_OFFERED]:
            link = button(caption(account.address), partial(self._take, account), "link")
            self._offers.addLayout(row(Text("From Thunderbird:", "soft", wraps=False), link, STRETCH))
        self.fit()

    def _take(self, account: Account) -> None:
        self.form.fill_in(account)
        self.form.secret_field.setFocus()

    def _connect(self) -> None:
        try:
            account, secret = self.form.proposal().account, self.form.secret()
            if secret is None and not self._known:
                raise PasswordNeeded(f"The {self.form.sign_in.value} for {account.address} is needed.")
        except NbdeskError as error:
            self.show_failure(error)
            return
        request = AccountRequest(account, None if self._known else self.form.labelling.value)
        self.log_in(account, secret, partial(self._then, request))


class PasswordDialog(LoginDialog):
    def __init__(self, parent: QWidget, session: Session, account: Account, then: Callable[[], object]) -> None:
        super().__init__(parent, session, f"The password for {account.address}", width=440)
        self.password = password_field()
        self.lay_out(
            self.password,
            Text(KEYRING, "soft"),
            self.problem,
            STRETCH,
            buttons=(self.dismiss("Not now"), self.connect_button),
        )
        self.connect_button.setEnabled(False)
        self.password.textChanged.connect(lambda typed: self.connect_button.setEnabled(bool(typed)))
        self.connect_button.clicked.connect(lambda: self.log_in(account, self.password.text(), then))
        self.password.setFocus()

    def show_failure(self, error: Exception) -> None:
        super().show_failure(error)
        self.password.setFocus()
        self.password.selectAll()
