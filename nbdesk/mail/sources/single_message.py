"""Files that hold one message: .eml, an entry of a Maildir or MH folder, or plain text."""

import re

from nbdesk.mail.charsets import decode
from nbdesk.mail.message import Message
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources import mbox
from nbdesk.mail.sources.locations import Location
from nbdesk.mail.streams import HEAD_BYTES

DELETED = "marked as deleted"

_NOTE_NAME = re.compile(r"(?!(readme|licen[cs]e|summary)\.).*\.te?xt|[\d._-]+", re.IGNORECASE)
_NOTE_SUBJECT = re.compile(r"Subject: *(.*)")


def is_note(head: bytes, name: str) -> bool:
    """Whether a text file in a folder is a message with no headers, and not a table that was saved as .txt."""
    tabs = [line.strip().count(b"\t") for line in head.splitlines()[:-1]]
    return bool(_NOTE_NAME.fullmatch(name)) and not (len(tabs) >= 20 and min(tabs) == max(tabs) > 0)


def read_message(raw: bytes, at: Location) -> Record | Skipped:
    flags = at.flags
    if flags and "T" in flags:
        return Skipped(at.path, DELETED)
    if raw.startswith(b"From ") and mbox.is_mbox(raw[:HEAD_BYTES]):
        raw = raw.partition(b"\n")[2]
    return Record(raw, at.folder, is_read=None if flags is None else "S" in flags)


def read_note(content: bytes, at: Location) -> Record:
    """The file's name is no subject: it often gives the class away."""
    text = decode(content).replace("\r\n", "\n").replace("\r", "\n")
    subject = _NOTE_SUBJECT.match(text)
    return Record(Message(subject[1].strip() if subject else "", text=text, size=len(content)), at.folder)
