"""One folder under one UIDVALIDITY, and the commands on its messages."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, TypeVar

from imapclient.exceptions import ProtocolError
from imapclient.response_parser import parse_response

from nbdesk.mail.sources.imap import syntax
from nbdesk.mail.sources.imap.connection import Connection, Reply
from nbdesk.mail.sources.imap.errors import FolderGone, Offline
from nbdesk.mail.sources.imap.folder_list import GMAIL
from nbdesk.mail.sources.imap.syntax import Summary, uid_set

MOST_UIDS = 500  # in one command, which then stays within the 8,192 bytes that RFC 7162 advises

_DOWNLOAD_LIMIT = re.compile(r"\[(LIMIT|OVERQUOTA)\]|bandwidth|throttled", re.I)

T = TypeVar("T")


class Mailbox:
    """Every command first makes sure of the folder and its UIDVALIDITY, so a UID never names the wrong message."""

    def __init__(self, connection: Connection, wire_name: bytes, uidvalidity: int, for_writing: bool = False) -> None:
        self.connection, self.wire_name = connection, wire_name
        self._uidvalidity, self._for_writing = uidvalidity, for_writing

    @classmethod
    def of_part(cls, connection: Connection, part: str, for_writing: bool = False) -> "Mailbox":
        uidvalidity, _, name = part.partition("/")
        return cls(connection, os.fsencode(name), int(uidvalidity), for_writing)

    @property
    def part(self) -> str:
        return f"{self._uidvalidity}/{os.fsdecode(self.wire_name)}"

    def open(self) -> Reply:
        reply = self.connection.select(self.wire_name, self._for_writing)
        if reply.number("UIDVALIDITY") != self._uidvalidity:
            raise FolderGone(f"{self.connection.host} has renumbered the messages of a folder.")
        return reply

    def send(self, *arguments: str | bytes) -> Reply:
        self.open()
        return self.connection.send_in_folder(*arguments)

    def search(self, *criteria: str | bytes) -> set[int]:
        reply = self.connection.require(self.send("SEARCH", *criteria), "search a folder")
        return {int(uid) for line in reply.lines("SEARCH") for uid in line.partition(b"(")[0].split()}

    def present(self, uids: Collection[int]) -> set[int]:
        """Those that are still here, and not marked as deleted."""
        return self.search("UID", uid_set(uids), "UNDELETED").intersection(uids) if uids else set()

    def flags_changed_since(self, modseq: int) -> dict[int, bytes]:
        reply = self.connection.require(self.send("FETCH", "1:*", f"(FLAGS) (CHANGEDSINCE {modseq})"), "list changes")
        return {summary.uid: summary.flags for summary in _summaries_in(reply)}

    def summaries(self, uids: Collection[int]) -> dict[int, Summary]:
        items = "(FLAGS RFC822.SIZE X-GM-MSGID)" if self.connection.has(GMAIL) else "(FLAGS RFC822.SIZE)"
        reply = self._fetch(uids, items)
        return {summary.uid: summary for summary in _summaries_in(reply) if summary.size is not None}

    def whole_messages(self, uids: Collection[int]) -> dict[int, bytes]:
        messages = {}
        for response in syntax.responses(self._fetch(uids, "(BODY.PEEK[])").pieces("FETCH")):
            uid, first = syntax.uid_in(response), response[0]
            content = first[1] if isinstance(first, tuple) else _items_in(response).get("BODY[]")
            if uid and content:
                messages[uid] = content
        return messages

    def fetch(self, uids: Collection[int], items: Sequence[str]) -> dict[int, dict[str, Any]]:
        """By UID and item. An item is named as the server names it, less any offset: "BODY[1.MIME]"."""
        fetched: dict[int, dict[str, Any]] = {}
        for response in syntax.responses(self._fetch(uids, f"({' '.join(items)})").pieces("FETCH")):
            found = _items_in(response)
            if found.get("UID") in uids:
                fetched.setdefault(found["UID"], {}).update(found)
        return fetched

    def _fetch(self, uids: Collection[int], items: str) -> Reply:
        """Most refusals are passed over: where one message has gone, the server still sends the others."""
        reply = self.send("FETCH", uid_set(uids), items)
        if not reply.is_ok and _DOWNLOAD_LIMIT.search(reply.words):
            raise Offline(f"{self.connection.host} sends no more mail for now, since a limit has been reached.")
        return reply


def in_batches(items: Sequence[T], size: int = MOST_UIDS) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _summaries_in(reply: Reply) -> Iterator[Summary]:
    return filter(None, map(syntax.summary_in, syntax.responses(reply.pieces("FETCH"))))


def _items_in(response: Sequence[syntax.Piece]) -> dict[str, Any]:
    """Empty where the response cannot be read, as with the structure of a message that is nested without end."""
    try:
        _, items = parse_response(list(response))
        names = [name.decode().upper().partition("<")[0] for name in items[::2]]
        return dict(zip(names, items[1::2], strict=True))
    except (ProtocolError, ValueError, TypeError, AttributeError, RecursionError):
        return {}
