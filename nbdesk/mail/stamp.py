"""The headers that `nbdesk filter` puts on a message."""

import re

from nbdesk.mail.compose import encode_value

# A byte order mark, an envelope line, and any lines that would otherwise continue one of our headers.
_TOP = re.compile(rb"(?:\xef\xbb\xbf)?(?:From (?![ \t]*:).*+\n)?(?>(?:[ \t].*+\n)*)")
# One of our headers, with its continuation lines, under any kind of line end.
_FIELD = rb"X-Nbdesk-[^:\r\n]*+:[^\r\n]*+(?>(?:(?:\r*+\n|\r)[ \t][^\r\n]*+)*)"
_FORGED = re.compile(rb"^(?:%b(?:\r*+\n|\r)?)+" % _FIELD, re.I | re.M)
_FORGED_AFTER_CR = re.compile(rb"\r%b" % _FIELD, re.I)  # Some programs take a lone CR for a line end.


def stamp(raw: bytes, headers: dict[str, str]) -> bytes:
    """Put `headers` (by full name) on top, drop any X-Nbdesk-* that came with the message, and change nothing else."""
    if b"\r" in raw and b"\n" not in raw:
        return stamp(raw.replace(b"\r", b"\n"), headers).replace(b"\n", b"\r")
    top = _TOP.match(raw)
    assert top
    rest = raw[top.end() :]
    is_crlf = rest.partition(b"\n")[0].endswith(b"\r")
    length = _head_length(rest, is_crlf)
    ours = "".join(f"{name}: {encode_value(value)}\n" for name, value in headers.items()).encode()
    if is_crlf:
        ours = ours.replace(b"\n", b"\r\n")
    head = _FORGED.sub(b"", _FORGED_AFTER_CR.sub(b"", rest[:length]))
    return _FORGED_AFTER_CR.sub(b"", top[0]) + ours + head + rest[length:]


def unstamped(raw: bytes) -> bytes:
    """Drop any X-Nbdesk-* that came with the message, and change nothing else."""
    return stamp(raw, {})


def _head_length(raw: bytes, is_crlf: bool) -> int:
    """As far as any program may take for headers. Some skip blank lines at the top, or read past a line of just CR."""
    start = len(raw) - len(raw.lstrip(b"\r\n"))
    blank = raw.find(b"\n\n", start)
    if blank < 0 and is_crlf:
        blank = raw.find(b"\n\r\n", start)
    return len(raw) if blank < 0 else blank + 1
