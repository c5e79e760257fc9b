"""Which entries of an mbox are mail, by its index, and with which marks.

Thunderbird writes the index some time after the mbox, so an index speaks only for the part that it has seen.
"""

import re
from typing import BinaryIO

from msgspec.structs import replace

from nbdesk.mail.marks import Mark
from nbdesk.mail.record import Record
from nbdesk.mail.sources.thunderbird.index import Index, Row, read_index
from nbdesk.mail.sources.walk import SourceFile

ROWS_CHECKED = 16
HEADER_BYTES = 64 * 1024
NANOSECONDS_OF_LEEWAY = 2 * 10**9  # between the times of two files that were written or copied together
MOST_BYTES_PER_EXPUNGED_BYTE = 2  # Thunderbird's count leaves out the lines that it adds to each entry.

_MESSAGE_ID = re.compile(rb"^Message-ID:\s*+<?([^\s>]++)", re.IGNORECASE | re.MULTILINE)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_PLAIN_ID = re.compile(rb"[\w.$%+=-]++@[\w.-]++")


class Contents:
    def __init__(self, file: SourceFile) -> None:
        self.index = read_index(file.index)
        self.is_imap = bool(self.index and self.index.is_imap)
        self.rows: dict[int, Row] = {}  # by place
        self.covered = 0  # An entry that starts before this offset, and has no row, was moved or deleted.
        self._rows_by_id: dict[bytes, Row] = {}
        if not self.index:
            return
        if file.location.in_maildir:  # The file is one message.
            row = self.index.by_file_name.get(file.path.name)
            self.rows = {0: row} if row else {}
            return
        rows = {int(row.token): row for row in self.index.rows if row.token.isdigit()}
        if _fit(rows, self.index, file):
            self.rows, self.covered = rows, _covered(rows, self.index, file)
        else:  # The mbox has been compacted or replaced since. The marks still hold.
            self._rows_by_id = {row.message_id: row for row in self.index.rows if row.message_id}

    def as_mail(self, record: Record, with_filter_marks: bool = False) -> Record | None:
        """The record with the marks that the index gives it. None for a copy that was moved or deleted."""
        row = self.rows.get(record.place)
        if not row and self._rows_by_id and isinstance(record.content, bytes):
            row = self._rows_by_id.get(_message_id(record.content))
        if row:
            return with_row(record, row, with_filter_marks)
        if record.place < self.covered:
            return None
        # The status header of an IMAP message's copy always says "read".
        return with_marks(record, Mark.UNREAD) if self.is_imap else record


def with_row(record: Record, row: Row, with_filter_marks: bool = False) -> Record:
    marks = row.marks
    if with_filter_marks and row.is_junk_to_filter:
        marks |= Mark.JUNK | Mark.MAYBE_BY_FILTER
    return replace(record, marks=marks, is_read=bool(marks & Mark.READ), alias=row.alias)


def with_marks(record: Record, marks: int) -> Record:
    return replace(record, marks=int(marks), is_read=bool(marks & Mark.READ))


def _fit(rows: dict[int, Row], index: Index, file: SourceFile) -> bool:
    """Whether the messages lie where the index says. Taking one out moves all after it, so a sample will do."""
    if not index.is_imap and index.mailbox_size > file.size:
        return False
    if not rows:
        return True
    last_first = sorted(rows, reverse=True)
    sample = last_first[:: len(rows) // ROWS_CHECKED + 1]
    try:
        with file.path.open("rb") as mbox:
            return all(place < file.size and _lies_at(mbox, place, rows[place]) for place in sample)
    except OSError:
        return False


def _lies_at(mbox: BinaryIO, place: int, row: Row) -> bool:
    mbox.seek(place)
    head = _head(mbox.read(HEADER_BYTES))
    if not head.startswith(b"From "):
        return False
    return row.message_id in head or not _PLAIN_ID.fullmatch(row.message_id)  # Thunderbird tidies an odd one.


def _covered(rows: dict[int, Row], index: Index, file: SourceFile) -> int:
    last = max(rows, default=None)
    through_last_row = 0 if last is None else last + 1
    if not index.is_imap:
        is_emptied = index.expunged_bytes > 0 and index.mailbox_size == file.size
        is_accounted_for = len(rows) == len(index.rows) and (bool(rows) or is_emptied)
        return max(index.mailbox_size, through_last_row) if is_accounted_for else 0
    # An IMAP folder's index does not say how long the mbox was. What follows the last row is either new or deleted.
    bytes_after = file.size if last is None else file.size - last - rows[last].size
    is_up_to_date = index.modified + NANOSECONDS_OF_LEEWAY >= file.modified
    may_all_be_expunged = bytes_after <= MOST_BYTES_PER_EXPUNGED_BYTE * index.expunged_bytes
    return file.size if is_up_to_date and may_all_be_expunged else through_last_row


def _head(message: bytes) -> bytes:
    blank = _BLANK_LINE.search(message, 0, HEADER_BYTES)
    return message[: blank.start() if blank else HEADER_BYTES]


def _message_id(message: bytes) -> bytes:
    found = _MESSAGE_ID.search(_head(message))
    return found[1] if found else b""
