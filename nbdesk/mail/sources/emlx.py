"""Apple Mail's own message file: a byte count, the message, and a property list."""

import re

from nbdesk.mail.record import Record

_COUNT = re.compile(rb"(\d{1,10}) *\r?\n(?=[!-9;-~]+:|From )")
_PROPERTIES = re.compile(rb"<\?xml [^>]*>\s*<!DOCTYPE plist")
_FLAGS = re.compile(rb"<key>flags</key>\s*<integer>(\d{1,20})</integer>")
_READ, _DELETED = 1, 2


def is_emlx(head: bytes) -> bool:
    return bool(_COUNT.match(head))


def read_emlx(content: bytes, folder: str) -> Record | None:
    """None for a message that is marked as deleted."""
    count, _, rest = content.partition(b"\n")
    end = int(count)
    # Editing the file, or changing its line ends, leaves the count wrong.
    if not _PROPERTIES.match(rest, end):
        end = max((found.start() for found in _PROPERTIES.finditer(rest)), default=len(rest))
    if not (flags := _FLAGS.search(rest, end)):
        return Record(rest[:end], folder)
    return None if int(flags[1]) & _DELETED else Record(rest[:end], folder, is_read=bool(int(flags[1]) & _READ))
