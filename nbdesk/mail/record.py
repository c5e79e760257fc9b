"""What readers find in a source, before any message is parsed."""

from collections.abc import Sequence

from msgspec import Struct

from nbdesk.mail.message import Message
from nbdesk.mail.number_row import NumberRow

Original = bytes | Message | NumberRow  # a raw message, free of mbox escaping; or a row or note that needs no parsing


class Record(Struct, frozen=True, gc=False):
    """One occurrence of a message: an entry of a mailbox, a file, or a row of a table."""

    content: Original
    folder: str = ""  # the mailbox's path within the source, such as "Inbox/Bills"; empty for a table
    place: int = 0  # the byte offset in an mbox, the number of a row
    is_read: bool | None = None  # where the container says so (Maildir flags, emlx, Outlook)
    label: str | None = None  # the row's label cell, stripped
    cells: Sequence[str] = ()  # the original row
    copy: int = 0  # how many rows of equal content stand before it in its table
    marks: int = 0  # the container's other marks; see `Mark`
    is_partial: bool = False  # its attachments were left on the server; its header block is the original's
    alias: bytes | None = None  # a name by which its source can tell it again without reading it


class Skipped(Struct, frozen=True, gc=False):
    """Something in a source that was not read."""

    where: str  # such as "Inbox, message 12" or "notes.pdf"
    reason: str  # a few words that are the same for all of a kind, such as "deleted in Thunderbird"
