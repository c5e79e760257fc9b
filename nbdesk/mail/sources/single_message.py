"""Files that hold one message: .eml, an entry of a Maildir or MH folder, Apple Mail's .emlx, or plain text."""

import re

from nbdesk.mail.charsets import decode_for_identity
from nbdesk.mail.message import Message
from nbdesk.mail.record import Record, Skipped
from nbdesk.mail.sources import mbox
from nbdesk.mail.sources.locations import Location
from nbdesk.mail.streams import HEAD_BYTES

DELETED = "marked as deleted"

_NOTE_NAME = re.compile(r"(?!(readme|licen[cs]e|summary)\.).*\.te?xt|[\d._-]+", re.IGNORECASE)  # "a.txt" or "00123"
_NOTE_SUBJECT = re.compile(r"Subject: *(.*)")
_FEWEST_TABLE_LINES = 20  # with equally many tabs, for a text file to count as a table
_MAILDIR_TRASHED, _MAILDIR_SEEN = "T", "S"

# An .emlx file is a line with a byte count, that many bytes of message, and a property list.
_EMLX_COUNT = re.compile(rb"(\d{1,10}) *\r?\n(?=[!-9;-~]+:|From )")
_EMLX_PROPERTIES = re.compile(rb"<\?xml [^>]*>\s*<!DOCTYPE plist")
_EMLX_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})</integer>")
_EMLX_READ, _EMLX_DELETED = 1, 2


def is_note(head: bytes, name: str) -> bool:
    """Whether a text file in a folder is a message with no headers, and not a table that was saved as .txt."""
    tabs = [line.strip().count(b"\t") for line in head.splitlines()[:-1]]
    is_table = len(tabs) >= _FEWEST_TABLE_LINES and min(tabs) == max(tabs) > 0
    return bool(_NOTE_NAME.fullmatch(name)) and not is_table


def is_emlx(head: bytes) -> bool:
    return bool(_EMLX_COUNT.match(head))


def read_emlx(content: bytes, at: Location) -> Record | Skipped:
    count, _, rest = content.partition(b"\n")
    end = int(count)
    # Editing the file, or changing its line ends, leaves the count wrong.
    if not _EMLX_PROPERTIES.match(rest, end):
        end = max((found.start() for found in _EMLX_PROPERTIES.finditer(rest)), default=len(rest))
    found = _EMLX_FLAGS.search(rest, end)
    if not found:
        return Record(rest[:end], at.folder)
    flags = int(found[1])
    if flags & _EMLX_DELETED:
        return Skipped(at.path, DELETED)
    return Record(rest[:end], at.folder, is_read=bool(flags & _EMLX_READ))


def read_message(raw: bytes, at: Location) -> Record | Skipped:
    flags = at.flags
    if flags and _MAILDIR_TRASHED in flags:
        return Skipped(at.path, DELETED)
    if raw.startswith(b"From ") and mbox.is_mbox(raw[:HEAD_BYTES]):
        raw = raw.partition(b"\n")[2]
    return Record(raw, at.folder, is_read=None if flags is None else _MAILDIR_SEEN in flags)


def read_note(content: bytes, at: Location) -> Record:
    """The file's name is no subject: it often gives the class away."""
    text = decode_for_identity(content).replace("\r\n", "\n").replace("\r", "\n")
    subject = _NOTE_SUBJECT.match(text)
    return Record(Message(subject[1].strip() if subject else "", text=text, size=len(content)), at.folder)
