"""One connection to a server, made when it is first needed and again after a drop.

Commands go through the imaplib object inside IMAPClient. IMAPClient's own methods hide COPYUID and what came before a
refusal, and take four times as long to read messages.
"""

import imaplib
import re
import select
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from socket import SHUT_RDWR, SocketType

from imapclient import IMAPClient

from nbdesk.mail.sources.account import Account
from nbdesk.mail.sources.imap.errors import FolderGone, Offline, QuotaFull, Refused
from nbdesk.mail.sources.imap.login import ANSWER_SECONDS, hang_up, log_in
from nbdesk.mail.sources.imap.secrets import Secret
from nbdesk.mail.sources.imap.syntax import Piece, quoted

SECONDS_TRUSTED = 60  # A connection that has lain unused for longer is tested first.
SECONDS_FOR_COURTESY = 2  # for that test, and for logging out
SECONDS_BETWEEN_CHECKS = 0.25  # for cancellation, while waiting
MOST_SHOWN_CHARS = 200  # of a server's words

# A search answers in one line, and imaplib's own limit is reached at 160,000 messages.
imaplib._MAXLINE = 64 << 20  # type: ignore[attr-defined]

_NEWS = ("EXISTS", "EXPUNGE", "FETCH")
_TEMPORARY = re.compile(r"\[(UNAVAILABLE|INUSE|THROTTLED)\]", re.I)
_OVER_QUOTA = re.compile(r"\[OVERQUOTA\]|over quota|quota exceeded", re.I)
_CODE_OR_TIMING = re.compile(r"^\[.*?\] *| *\([\d.+ ]+ secs\)\.?$")


@dataclass(frozen=True)
class Reply:
    is_ok: bool
    words: str
    untagged: dict[str, list[Piece]]  # by kind of response, or by response code

    def pieces(self, kind: str) -> list[Piece]:
        return self.untagged.get(kind, [])

    def lines(self, kind: str) -> list[bytes]:
        return [piece for piece in self.pieces(kind) if isinstance(piece, bytes)]

    def number(self, kind: str) -> int | None:
        lines = self.lines(kind)
        return int(lines[-1]) if lines and lines[-1].isdigit() else None


@dataclass(frozen=True)
class Selection:
    wire_name: bytes
    is_writable: bool
    reply: Reply


class Connection:
    def __init__(self, account: Account, secret: Secret) -> None:
        self.host = account.host
        self._account, self._secret = account, secret
        self._client: IMAPClient | None = None
        self._capabilities: frozenset[str] = frozenset()
        self._selection: Selection | None = None
        self._last_used = 0.0  # by the wall clock, which runs on while the computer sleeps

    def has(self, capability: str) -> bool:
        if not self._capabilities:
            self._connected()
        return capability in self._capabilities

    def send(self, name: str, *arguments: str | bytes) -> Reply:
        """For commands that need no open folder."""
        return self._exchange(self._connected(), name, *arguments)

    def send_in_folder(self, *arguments: str | bytes) -> Reply:
        """A UID command, straight after `select`. It never reconnects, since that would close the folder."""
        assert self._client
        return self._exchange(self._client, "UID", *arguments)

    def require(self, reply: Reply, action: str) -> Reply:
        if not reply.is_ok:
            raise self.refusal(reply, action)
        return reply

    def refusal(self, reply: Reply, action: str) -> Refused:
        if _OVER_QUOTA.search(reply.words):
            return QuotaFull(f"{self._account.address} is full, so {self.host} would not {action}. Make room first.")
        return Refused(f"{self.host} would not {action}: {_legible(reply.words)}.")

    def select(self, wire_name: bytes, for_writing: bool = False) -> Reply:
        """Opens a folder unless it is open. What the server said when it was opened."""
        client, current = self._connected(), self._selection
        if current and current.wire_name == wire_name and (current.is_writable or not for_writing):
            return current.reply
        self._selection = None
        client._imap.is_readonly = True  # Else imaplib raises in the next command after a folder proves read-only.
        reply = self._exchange(client, "SELECT" if for_writing else "EXAMINE", quoted(wire_name))
        client._imap.state = "SELECTED" if reply.is_ok else "AUTH"
        if not reply.is_ok:
            raise FolderGone(f"{self.host} would not open a folder: {_legible(reply.words)}.")
        self._selection = Selection(wire_name, for_writing, reply)
        return reply

    def unselect(self) -> None:
        """A server may report a stale status for the open folder. CLOSE would destroy mail that is marked deleted."""
        client = self._connected()
        if self._selection:
            self._selection = None
            self._exchange(client, "UNSELECT" if self.has("UNSELECT") else "NOOP")

    def idle(self, seconds: float, is_cancelled: Callable[[], bool]) -> bool:
        """Whether the server reported a change in the folder that has just been selected."""
        assert self._client
        client, imap = self._client, self._client._imap
        with self._guarded():
            imap.untagged_responses = {}
            tag = imap._command("IDLE")
            while imap._get_response() is not None:  # News may come before the go-ahead.
                if imap.tagged_commands[tag]:
                    self._capabilities -= {"IDLE"}
                    return False
            has_news = _holds_news(imap.untagged_responses) or _await_news(client, seconds, is_cancelled)
            if is_cancelled():
                self._drop()  # A dead connection would keep the answer to DONE waiting.
                return False
            imap.send(b"DONE\r\n")
            imap._command_complete("IDLE", tag)
            self._last_used = time.time()
            return has_news or _holds_news(imap.untagged_responses)

    def cut_off(self) -> None:
        """Any thread may call it. The thread that is waiting for the server then finds the connection lost."""
        if client := self._client:
            with suppress(OSError):  # SSLSocket's own shutdown would drop the encryption under that thread.
                SocketType.shutdown(client.socket(), SHUT_RDWR)

    def close(self) -> None:
        if self._client:
            self._client.socket().settimeout(SECONDS_FOR_COURTESY)
            with suppress(Offline):
                self._exchange(self._client, "LOGOUT")
            self._drop()

    def _connected(self) -> IMAPClient:
        if self._client and time.time() - self._last_used > SECONDS_TRUSTED:
            with suppress(Offline):
                self._client.socket().settimeout(SECONDS_FOR_COURTESY)
                self._exchange(self._client, "NOOP")
                self._client.socket().settimeout(ANSWER_SECONDS)
        if self._client:
            return self._client
        with self._guarded():
            client = self._client = log_in(self._account, self._secret)
        listed = self._exchange(client, "CAPABILITY").lines("CAPABILITY")  # Servers list more after the login.
        self._capabilities = frozenset(b" ".join(listed).decode("ascii", "replace").upper().split())
        if {"ENABLE", "CONDSTORE"} <= self._capabilities:
            self._exchange(client, "ENABLE", "CONDSTORE")
        return client

    def _exchange(self, client: IMAPClient, name: str, *arguments: str | bytes) -> Reply:
        imap = client._imap
        with self._guarded():
            imap.untagged_responses = {}
            tag = imap._command(name, *arguments)
            while not imap.tagged_commands[tag]:
                imap._get_response()
            status, words = imap.tagged_commands.pop(tag)
        self._last_used = time.time()
        untagged, imap.untagged_responses = imap.untagged_responses, {}
        reply = Reply(status == "OK", (words[-1] or b"").decode(errors="replace"), untagged)
        if not reply.is_ok and _TEMPORARY.search(reply.words):
            raise Offline(f"{self.host} is busy: {_legible(reply.words)}.")
        return reply

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """After any failure in the middle of an exchange, nobody knows what the server will say next."""
        try:
            yield
        except (OSError, imaplib.IMAP4.error) as error:
            was_connected = self._client is not None
            self._drop()
            if was_connected:
                raise Offline(f"The connection to {self.host} was lost: {_cause(error)}.") from None
            raise Offline(f"Cannot reach {self.host} on port {self._account.port}: {_cause(error)}.") from None
        except BaseException:
            self._drop()
            raise

    def _drop(self) -> None:
        if self._client:
            hang_up(self._client)
        self._client = self._selection = None


def _holds_news(untagged: dict[str, list[Piece]]) -> bool:
    return any(kind in untagged for kind in _NEWS)


def _await_news(client: IMAPClient, seconds: float, is_cancelled: Callable[[], bool]) -> bool:
    """IMAPClient's `idle_check` misses a line that is already buffered, and takes a closed connection for silence."""
    started, socket = time.time(), client.socket()  # by the wall clock, so that IDLE is renewed on waking from sleep
    socket.setblocking(False)
    try:
        while not is_cancelled() and 0 <= time.time() - started < seconds:
            try:
                line = client._imap.readline()
            except (ssl.SSLWantReadError, ssl.SSLWantWriteError):
                select.select([socket], [], [], SECONDS_BETWEEN_CHECKS)
                continue
            if not line.startswith(b"* ") or line.upper().startswith(b"* BYE"):
                raise ConnectionResetError
            if not line.upper().startswith(b"* OK"):  # which only keeps the connection alive
                return True
        return False
    finally:
        socket.settimeout(ANSWER_SECONDS)


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "it did not answer in time"
    if isinstance(error, OSError) and error.strerror and not isinstance(error, ssl.SSLError):
        return error.strerror.lower()
    return "it broke off"


def _legible(words: str) -> str:
    plain = _CODE_OR_TIMING.sub("", words)[:MOST_SHOWN_CHARS]
    return "".join(char if char.isprintable() else " " for char in plain).rstrip(". ") or "it gave no reason"
