"""The connections to accounts that an open workspace holds. Nothing connects before it is used."""

import threading
from typing import TYPE_CHECKING

from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.secrets import Ask, Secret

if TYPE_CHECKING:
    from nbdesk.mail.sources.imap.source import ImapSource


class Connections:
    """A connection serves one thread. An account's connections share its secret, so a refused one is sent only once."""

    def __init__(self) -> None:
        self.ask: Ask | None = None  # for a password that is not remembered
        self._secrets: dict[Account, Secret] = {}
        self._open: dict[tuple[Account, int], ImapSource] = {}

    def to(self, account: Account) -> "ImapSource":
        from nbdesk.mail.sources.imap.source import ImapSource

        key = account, threading.get_ident()
        if key not in self._open:
            secret = self._secrets.setdefault(account, Secret(account, ask=self._ask))
            self._open[key] = ImapSource(account, secret)
        return self._open[key]

    def release(self, account: Account) -> None:
        """Close this thread's connection."""
        if opened := self._open.pop((account, threading.get_ident()), None):
            opened.close()

    def cut_off(self) -> None:
        """Before closing, free every thread that is waiting for a server."""
        for opened in list(self._open.values()):
            opened.cut_off()

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()

    def _ask(self, account: Account) -> str | None:
        return self.ask(account) if self.ask else None
