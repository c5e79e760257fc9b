"""Writes mail in the forms that mail programs read."""

import re

_ENVELOPE = b"From MAILER-DAEMON Thu Jan  1 00:00:00 1970\n"
_FROM_LINE = re.compile(rb"\n(?=>*From )")


def mbox_entry(raw: bytes) -> bytes:
    """A message as an mboxrd entry. It reads back byte for byte, but for a line end if its last line had none."""
    entry = _FROM_LINE.sub(b"\n>", _ENVELOPE + raw)
    return entry + (b"\n" if entry.endswith(b"\n") else b"\n\n")
