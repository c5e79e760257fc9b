"""What a folder's index says: which messages the folder holds, where their copies lie, and how they are marked."""

import os
from functools import lru_cache
from hashlib import sha256

from msgspec import Struct

from nbdesk.mail.identity import DIGEST_BYTES, mozilla_marks
from nbdesk.mail.marks import Mark
from nbdesk.mail.sources.thunderbird.mork import DamagedMork, Mork
from nbdesk.mail.sources.walk import IndexFile

# From Thunderbird's nsMsgMessageFlags.idl and nsMsgFolderFlags.idl.
_EXPUNGED = 0x8
_HAS_OFFLINE_COPY = 0x80
_IMAP_DELETED = 0x200000
_VIRTUAL_FOLDER = 0x20
_IMAP_FOLDER = 0x2000
_UNSELECTABLE_FOLDER = 0x1000000
_OFFLINE_FOLDER = 0x8000000

_JUNK_SCORE = b"100"
_GOOD_SCORE = b"0"
_MADE_UP_ID = b"md5:"  # starts the Message-ID that Thunderbird gives to mail that has none

_MESSAGES = "ns:msg:db:row:scope:msgs:all"
_FOLDER = "ns:msg:db:row:scope:dbfolderinfo:all"
_MAIN_TABLE = 1
_IDENTIFYING = ("message-id", "date", "sender", "subject")
_MESSAGE_COLUMNS = ("flags", "storeToken", "msgOffset", "offlineMsgSize", "junkscore", "junkscoreorigin", *_IDENTIFYING)
_FOLDER_COLUMNS = ("flags", "folderSize", "expungedBytes", "UIDValidity")


class Row(Struct, frozen=True, gc=False):
    """One message of a folder."""

    key: int
    token: bytes  # the offset of its copy in the mbox, in decimal, or the name of its file; empty if it has no copy
    size: int  # of an IMAP message's copy
    marks: int  # with a junk mark only if the person set it
    is_junk_to_filter: bool
    message_id: bytes
    alias: bytes | None  # the same in every IMAP folder that holds the message


class Index(Struct, frozen=True):
    rows: list[Row]
    by_file_name: dict[str, Row]  # where each message has a file of its own
    modified: int
    is_imap: bool
    mailbox_size: int  # of a local folder's mbox, when the index was written
    expunged_bytes: int  # of the moved and deleted copies that wait for compaction
    holds_mail: bool  # A saved search does not, nor does a folder that only groups others.
    is_kept_offline: bool


def read_index(file: IndexFile | None) -> Index | None:
    """None where it is missing, damaged or half written."""
    try:
        return _read(file) if file else None
    except OSError:
        return None


@lru_cache(maxsize=2)  # One look asks for an index several times.
def _read(file: IndexFile) -> Index | None:
    try:
        return _index(Mork(file.path.read_bytes()), file.modified)
    except (DamagedMork, ValueError):
        return None


def _index(mork: Mork, modified: int) -> Index:
    folder = dict(mork.table(_FOLDER, _MAIN_TABLE, _FOLDER_COLUMNS)).get(1, {})
    folder_flags = _number(folder, "flags")
    is_imap = bool(folder_flags & _IMAP_FOLDER) or "UIDValidity" in folder
    rows = [
        _row(key, cells, is_imap)
        for key, cells in mork.table(_MESSAGES, _MAIN_TABLE, _MESSAGE_COLUMNS)
        if not _number(cells, "flags") & (_EXPUNGED | _IMAP_DELETED)
    ]
    return Index(
        rows,
        {os.fsdecode(row.token): row for row in rows if row.token and not row.token.isdigit()},
        modified,
        is_imap,
        mailbox_size=_number(folder, "folderSize"),
        expunged_bytes=_number(folder, "expungedBytes"),
        holds_mail=not folder_flags & (_VIRTUAL_FOLDER | _UNSELECTABLE_FOLDER),
        is_kept_offline=bool(folder_flags & _OFFLINE_FOLDER),
    )


def _row(key: int, cells: dict[str, bytes], is_imap: bool) -> Row:
    flags, score = _number(cells, "flags"), cells.get("junkscore")
    # The other origins are "plugin", "filter", "whitelist", and "imapflag" for a keyword that anything may have set.
    is_by_person = cells.get("junkscoreorigin") == b"user"
    marks = mozilla_marks(flags)
    if is_by_person and score == _JUNK_SCORE:
        marks |= Mark.JUNK | Mark.BY_PERSON
    elif is_by_person and score == _GOOD_SCORE:
        marks |= Mark.NOT_JUNK | Mark.BY_PERSON
    message_id = cells.get("message-id", b"")
    if message_id.startswith(_MADE_UP_ID):
        message_id = b""
    has_copy = not is_imap or flags & _HAS_OFFLINE_COPY
    return Row(
        key,
        token=_token(key, cells) if has_copy else b"",
        size=_number(cells, "offlineMsgSize"),
        marks=marks,
        is_junk_to_filter=score == _JUNK_SCORE and not is_by_person,
        message_id=message_id,
        alias=_alias(cells) if is_imap and message_id else None,
    )


def _token(key: int, cells: dict[str, bytes]) -> bytes:
    """Older versions have only `msgOffset`, and the oldest use the offset as the key."""
    if token := cells.get("storeToken"):
        return token
    return b"%d" % (_number(cells, "msgOffset") if "msgOffset" in cells else key)


def _alias(cells: dict[str, bytes]) -> bytes:
    """A Message-ID alone would not do: senders reuse them."""
    fields = b"\0".join([cells.get(column, b"") for column in _IDENTIFYING])
    return sha256(b"thunderbird\0" + fields).digest()[:DIGEST_BYTES]


def _number(cells: dict[str, bytes], column: str) -> int:
    return int(cells.get(column) or b"0", 16)
