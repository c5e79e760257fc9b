"""The accounts of an open workspace: adding one, watching them, and saying how each stands."""

import time
from collections import deque
from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from nbdesk.errors import Cancelled, NbdeskError
from nbdesk.gui.dialogs import prompts
from nbdesk.gui.folders.notices import Notice
from nbdesk.gui.folders.source_actions import Answers
from nbdesk.gui.lanes import Lane
from nbdesk.gui.session import AccountState, Session
from nbdesk.gui.sorting.account_dialogs import AccountDialog, AccountRequest, LoginDialog, PasswordDialog
from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.errors import Offline, PasswordNeeded, PasswordRefused
from nbdesk.task import Progress, Task
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.watching import Look, look_at
from nbdesk.workspace.wording import listing
from nbdesk.workspace.workspace import Workspace

MILLISECONDS_BETWEEN_TICKS = 250
SECONDS_BEFORE_PROGRESS = 2.0  # A look that finds little should not flash it.
NOT_SERVING = "Another nbdesk, such as “nbdesk watch”, looks after this workspace. This window moves nothing unasked."


def state_of(trouble: NbdeskError) -> AccountState:
    if isinstance(trouble, Offline):
        return AccountState("offline", "offline", f"{trouble} nbdesk keeps trying. Everything but moving works.")
    if isinstance(trouble, PasswordNeeded | PasswordRefused):
        return AccountState("warning", "sign in", str(trouble))
    return AccountState("warning", "stopped", str(trouble))


def _add(workspace: Workspace, request: AccountRequest, task: Task) -> Receipt:
    """From then on, the account's watcher has a connection of its own."""
    try:
        return workspace.add_account(request.account, request.labelling, task)
    finally:
        workspace.state().store.connections.release(request.account)


class Accounts(QObject):
    """Other threads only append to the deques, which are read here. They may outlive this object."""

    changed = Signal()

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.troubles: dict[int, NbdeskError] = {}  # by source
        self.is_served_elsewhere = False
        self._session, self._parent = session, parent
        self._looks: deque[Look] = deque()
        self._progress: deque[Progress] = deque(maxlen=1)
        self._without_password: deque[Account] = deque()
        self._reading_since: float | None = None
        self._watched: list[Source] = []
        self._asked_about: set[int] = set()  # the sources that the person is waiting to hear from
        session.workspace.ask_for_passwords(self._without_password.append)
        session.wants_check.connect(self.check_now)
        session.wants_account_settings.connect(self.ask_for_settings)
        timer = QTimer(self, interval=MILLISECONDS_BETWEEN_TICKS)
        timer.timeout.connect(self._tick)
        session.closing.connect(timer.stop)
        if not session.workspace.is_temporary:
            timer.start()
            self._serve()

    @property
    def followed(self) -> list[Source]:
        return [source for source in self._session.snapshot.catalog.sources if source.account and source.followed]

    @property
    def need_the_person(self) -> bool:
        return not all(isinstance(trouble, Offline) for trouble in self.troubles.values())

    def ask_for_account(self) -> None:
        prompts.show(AccountDialog(self._parent, self._session, self._read))

    def ask_for_settings(self, source: Source) -> None:
        prompts.show(AccountDialog(self._parent, self._session, self._read, source.account))

    def ask_for_password(self, account: Account) -> None:
        prompts.show(PasswordDialog(self._parent, self._session, account, partial(self._go_on_with, account)))

    def check_now(self) -> None:
        self._asked_about = {source.number for source in self.followed}
        self._look_now(self.followed)

    def notices(self) -> Iterator[Notice]:
        """Being offline is not worth one."""
        for source in self.followed:
            trouble = self.troubles.get(source.number)
            if trouble is None or source.account is None or isinstance(trouble, Offline):
                continue
            settings: Answers = {"Account settings…": partial(self.ask_for_settings, source)}
            if isinstance(trouble, PasswordNeeded | PasswordRefused):
                password: Answers = {"Give the password…": partial(self.ask_for_password, source.account)}
                yield Notice(f"{trouble} No new mail is read until you give one.", password | settings, can_wait=True)
            else:
                yield Notice(f"{source.name}: {trouble}", settings, can_wait=True)
        if self.is_served_elsewhere:
            yield Notice(NOT_SERVING, can_wait=True)

    def _tick(self) -> None:
        self._serve()
        self._show_progress()
        while self._looks:
            self._take(self._looks.popleft())
        if self._without_password and not self._is_asking():
            account = self._without_password.popleft()
            if any(source.account == account for source in self._session.snapshot.catalog.sources):
                self.ask_for_password(account)

    def _is_asking(self) -> bool:
        return any(dialog.isVisible() for dialog in self._parent.findChildren(LoginDialog))

    def _serve(self) -> None:
        """Tried again and again, so that the window takes over when another nbdesk ends."""
        keeper = self._session.keeper
        if not keeper.is_serving:
            try:
                is_served_elsewhere = not keeper.serve(self._looks.append, self._progress.append)
            except NbdeskError:  # The workspace is read-only.
                return
            if is_served_elsewhere != self.is_served_elsewhere:
                self.is_served_elsewhere = is_served_elsewhere
                self.changed.emit()
        # An account that is being added is watched once it has been read.
        if self.followed != self._watched and not self._session.lanes.is_busy(Lane.ACCOUNTS):
            self._watched = self.followed
            keeper.watch_accounts()
            self._set_troubles(self.troubles)

    def _show_progress(self) -> None:
        reading = self._session.long_look
        if self._looks or not self.followed:
            self._progress.clear()
            self._reading_since, reading = None, ""
        elif self._progress:
            progress, now = self._progress.pop(), time.monotonic()
            self._reading_since = self._reading_since or now
            if now - self._reading_since > SECONDS_BEFORE_PROGRESS:
                reading = f"{progress.doing}…" if progress.share is None else f"{progress.doing}, {progress.share:.0%}"
        if reading != self._session.long_look:
            self._session.long_look = reading
            self.changed.emit()

    def _take(self, look: Look) -> None:
        looked_at = {source.number for source in look.sources}
        others = {number: trouble for number, trouble in self.troubles.items() if number not in looked_at}
        are_back = [one.name for one in look.sources if one.number in self.troubles.keys() - look.troubles.keys()]
        self._set_troubles(others | look.troubles)
        is_asked_for = bool(looked_at & self._asked_about)
        self._asked_about -= looked_at
        if are_back:
            self._session.noticed.emit(" ".join([f"Connected to {listing(are_back)} again.", *look.news()]))
        elif is_asked_for or not look.troubles:
            self._session.tell_of(look, is_asked_for)

    def _set_troubles(self, troubles: dict[int, NbdeskError]) -> None:
        followed = {source.number for source in self.followed}
        self.troubles = {number: trouble for number, trouble in troubles.items() if number in followed}
        states = {number: state_of(trouble) for number, trouble in self.troubles.items()}
        if states != self._session.account_states:
            self._session.account_states = states
            self._session.changed.emit()

    def _go_on_with(self, account: Account) -> None:
        while account in self._without_password:
            self._without_password.remove(account)
        self._look_now([source for source in self.followed if source.account == account])

    def _look_now(self, sources: list[Source]) -> None:
        session = self._session
        if session.keeper.is_serving:
            session.keeper.wake_accounts([source.number for source in sources])
        elif sources:
            work = partial(look_at, session.workspace, sources, sorts=False)
            session.run(Lane.ACCOUNTS, work, self._take, "Checking for new mail")

    def _read(self, request: AccountRequest) -> None:
        session, account = self._session, request.account

        def ended(outcome: Receipt | Exception) -> None:
            is_added = any(source.account == account for source in session.workspace.catalog.sources)
            is_cancelled = isinstance(outcome, Cancelled) or (isinstance(outcome, Receipt) and outcome.cancelled)
            if is_cancelled:
                if is_added:  # unless adding it has been undone
                    self._stop_reading(account)
            elif isinstance(outcome, Receipt):
                session.noticed.emit(outcome.summary() if outcome.found else f"Connected to {account.host}.")
            elif not (is_added and isinstance(outcome, Offline)):
                session.lanes.failed.emit(outcome)  # After a lost connection, the account's watcher reads on.
            if session.keeper.is_serving:
                self._serve()  # so that no watcher with the earlier settings is woken
                self._go_on_with(account)
            session.changed.emit()

        work = partial(_add, session.workspace, request)
        session.run(Lane.ACCOUNTS, work, ended, f"Reading {account.address}", ended)

    def _stop_reading(self, account: Account) -> None:
        """Otherwise its watcher would read on at once."""
        session = self._session
        told = "Stopped early. To go on, choose “Read new mail as it arrives” for it in the Sources menu."
        session.run(
            Lane.ACCOUNTS, lambda _: session.workspace.follow(account.url, False), lambda _: session.noticed.emit(told)
        )
