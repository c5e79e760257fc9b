"""The folders of an account: their names, what they are for, and their status."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from imapclient import imap_utf7
from imapclient.exceptions import ProtocolError
from imapclient.response_parser import parse_response
from msgspec import Struct

from nbdesk.mail.folder_names import Use, use_of_folder
from nbdesk.mail.sources.imap.connection import Connection, Reply
from nbdesk.mail.sources.imap.syntax import quoted, responses
from nbdesk.mail.sources.interface import Folder

INBOX = "INBOX"
GMAIL = "X-GM-EXT-1"

# Look-alikes stand for the characters that would split a name in two.
_DOT_ON_SERVER = "\N{ONE DOT LEADER}"
_SLASH_IN_NBDESK = "\N{DIVISION SLASH}"

_SPECIAL_USES: dict[bytes, Use] = {
    b"\\junk": "spam",
    b"\\trash": "trash",
    b"\\sent": "aside",
    b"\\drafts": "aside",
    b"\\all": "all",
    b"\\archive": "archive",
}
_HOLDS_NO_MAIL = {b"\\noselect", b"\\nonexistent"}
_REPEATS_OTHER_FOLDERS = {b"\\flagged", b"\\important"}  # Gmail's Starred and Important


class Status(Struct, frozen=True, array_like=True):
    uidvalidity: int
    uidnext: int
    messages: int
    unseen: int
    modseq: int  # 0 where the server keeps none


@dataclass(frozen=True)
class ServerFolder:
    folder: Folder
    wire_name: bytes  # as the server spells it
    status: Status | None = None  # None where it was not asked for, or refused


@dataclass(frozen=True)
class Naming:
    """Turns the server's names of folders into nbdesk's, and back."""

    prefix: str  # of the person's own folders, such as "INBOX."
    delimiter: str
    foreign_prefixes: tuple[str, ...]  # of shared folders, and those of other users

    def name_of(self, wire_name: bytes) -> str:
        name = _decoded(wire_name)
        if name.upper() == INBOX:
            return INBOX
        if name.removeprefix(self.prefix).upper() != INBOX:
            name = name.removeprefix(self.prefix)
        levels = name.split(self.delimiter) if self.delimiter else [name]
        return "/".join(level.replace("/", _SLASH_IN_NBDESK).replace(_DOT_ON_SERVER, ".") for level in levels)

    def wire_names_for(self, name: str) -> list[bytes]:
        """The spellings to try for a new folder. Some servers forbid dots though their delimiter is another."""
        without_dots = name.replace(".", _DOT_ON_SERVER)
        spellings = [without_dots] if self.delimiter == "." else list(dict.fromkeys([name, without_dots]))
        return [imap_utf7.encode(self.prefix + one.replace("/", self.delimiter or "/")) for one in spellings]

    def is_foreign(self, wire_name: bytes) -> bool:
        return _decoded(wire_name).startswith(self.foreign_prefixes)


def read_naming(connection: Connection) -> Naming:
    if connection.has("NAMESPACE"):
        for personal, *others in _parsed(connection.send("NAMESPACE"), "NAMESPACE"):
            if personal:
                prefix, delimiter = personal[0][:2]
                foreign = [_decoded(space[0]) for kind in others for space in kind or () if space[0]]
                return Naming(_decoded(prefix), _decoded(delimiter or b""), tuple(foreign))
    delimiters = [fields[1] for fields in _parsed(connection.send("LIST", '""', INBOX), "LIST")]
    return Naming("", _decoded(delimiters[0] or b"") if delimiters else "/", ())


def list_folders(connection: Connection, naming: Naming, with_status: bool = False) -> list[ServerFolder]:
    connection.unselect()
    items = "MESSAGES UIDNEXT UIDVALIDITY UNSEEN"
    if connection.has("CONDSTORE"):
        items += " HIGHESTMODSEQ"
    options = []
    if connection.has("SPECIAL-USE") and connection.has("LIST-EXTENDED"):
        options.append("SPECIAL-USE")
    if with_status and connection.has("LIST-STATUS"):
        options.append(f"STATUS ({items})")
    pattern = f'"*" RETURN ({" ".join(options)})' if options else '"*"'
    reply = connection.require(connection.send("LIST", '""', pattern), "list the folders")
    folders = list({one.wire_name: one for one in _folders_in(reply, naming)}.values())
    if not with_status:
        return folders

    statuses = _statuses_in(reply)
    for one in folders:
        if one.wire_name not in statuses:
            statuses |= _statuses_in(connection.send("STATUS", quoted(one.wire_name), f"({items})"))
    return [_with_status(one, statuses.get(one.wire_name)) for one in folders]


def _folders_in(reply: Reply, naming: Naming) -> Iterator[ServerFolder]:
    """The inbox comes first, then the folders whose use the server states, then those known by their names."""
    stated, others = [], []
    for attributes, _, listed_name, *_ in _parsed(reply, "LIST"):
        wire_name, flags = _wire_name(listed_name), {attribute.lower() for attribute in attributes}
        name = naming.name_of(wire_name)
        if name == INBOX or flags & (_HOLDS_NO_MAIL | _REPEATS_OTHER_FOLDERS) or naming.is_foreign(wire_name):
            continue
        if b"\r" in wire_name or b"\n" in wire_name:  # IMAP forbids them, and they would end a command.
            continue
        uses = [use for flag, use in _SPECIAL_USES.items() if flag in flags]
        if uses:
            stated.append(ServerFolder(Folder(name, uses[0]), wire_name))
        else:
            others.append(ServerFolder(Folder(name, _use_by_name(name)), wire_name))
    yield ServerFolder(Folder(INBOX, "inbox"), INBOX.encode())
    yield from stated
    yield from others


def _use_by_name(name: str) -> Use | None:
    """An account has one inbox. Mail in a folder such as "Old/Inbox" has been filed, and is not to be sorted."""
    use = use_of_folder(name)
    return "archive" if use == "inbox" else use


def _with_status(listed: ServerFolder, status: Status | None) -> ServerFolder:
    if status:
        return replace(listed, status=status)
    return replace(listed, folder=Folder(listed.folder.name, listed.folder.use, "The server would not open it."))


def _statuses_in(reply: Reply) -> dict[bytes, Status]:
    statuses = {}
    for name, items in _parsed(reply, "STATUS"):
        values = {key.upper(): value for key, value in zip(items[::2], items[1::2], strict=False)}
        if b"UIDVALIDITY" in values:
            statuses[_wire_name(name)] = Status(
                uidvalidity=values[b"UIDVALIDITY"],
                uidnext=values.get(b"UIDNEXT", 0),
                messages=values.get(b"MESSAGES", 0),
                unseen=values.get(b"UNSEEN", 0),
                modseq=values.get(b"HIGHESTMODSEQ", 0),
            )
    return statuses


def _parsed(reply: Reply, kind: str) -> Iterator[Any]:
    for response in responses(reply.pieces(kind)):
        try:
            yield parse_response([piece for piece in response if piece])
        except (ProtocolError, ValueError):
            continue


def _wire_name(parsed: bytes | int | None) -> bytes:
    """The parser takes the unquoted names 2024 and NIL for a number and for nothing."""
    if parsed is None:
        return b"NIL"
    name = parsed if isinstance(parsed, bytes) else b"%d" % parsed
    return name.upper() if name.upper() == INBOX.encode() else name


def _decoded(wire_name: bytes) -> str:
    """Some servers pass on names that are not in IMAP's modified UTF-7, such as "R&D"."""
    try:
        name: str = imap_utf7.decode(wire_name)
        if imap_utf7.encode(name) == wire_name:
            return name
    except UnicodeError:
        pass
    return wire_name.decode(errors="replace")
