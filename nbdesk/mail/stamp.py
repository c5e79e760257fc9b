"""The headers that `nbdesk filter` puts on a message."""

import re

from nbdesk.mail.compose import encode_value

_LEAD = rb"(?:\xef\xbb\xbf)?(?:From (?![ \t]*:)[^%(end)b]*+%(end)b)?(?:[ \t][^%(end)b]*+%(end)b)*+"
_FORGED = rb"(?i)(?<![^%(end)b])X-Nbdesk-[^:%(end)b]*+:[^%(end)b]*+(?:%(end)b[ \t][^%(end)b]*+)*+%(end)b?"
_BLANK_LINE = {b"\n": rb"(?<![^\n])\n", b"\r\n": rb"(?<![^\n])\r?\n", b"\r": rb"(?<![^\r])\r"}


def stamp(raw: bytes, headers: dict[str, str]) -> bytes:
    """Put `headers` (by full name) on top, drop any X-Nbdesk-* that came with the message, and change nothing else."""
    # The last byte of a line. Lines that would continue one of our headers stay above them.
    end = {b"end": b"\n" if b"\n" in raw or b"\r" not in raw else b"\r"}
    lead = re.match(_LEAD % end, raw)
    assert lead
    top, rest = raw[: lead.end()], raw[lead.end() :]
    newline = end[b"end"]
    if rest.partition(b"\n")[0].endswith(b"\r") and newline == b"\n":
        newline = b"\r\n"
    # In mail with LF line ends, a line of just CR does not end the headers for a delivery agent.
    blank = re.search(_BLANK_LINE[newline], rest)
    head_length = blank.start() if blank else len(rest)
    ours = "".join(f"{name}: {encode_value(value)}\n" for name, value in headers.items()).encode()
    return top + ours.replace(b"\n", newline) + re.sub(_FORGED % end, b"", rest[:head_length]) + rest[head_length:]
