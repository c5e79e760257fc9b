"""The headers that `nbdesk filter` puts on a message."""

import re

from nbdesk.mail.compose import encode_value

# A byte order mark, an envelope line, and any lines that would otherwise continue one of our headers.
_TOP = re.compile(rb"(?:\xef\xbb\xbf)?(?:From (?![ \t]*:).*+\n)?(?>(?:[ \t].*+\n)*)")
_FORGED = re.compile(rb"^X-Nbdesk-[^:\n]*+:.*+(?>(?:\n[ \t].*+)*)\n?", re.I | re.M)


def stamp(raw: bytes, headers: dict[str, str]) -> bytes:
    """Put `headers` (by full name) on top, drop any X-Nbdesk-* that came with the message, and change nothing else."""
    if b"\r" in raw and b"\n" not in raw:
        return stamp(raw.replace(b"\r", b"\n"), headers).replace(b"\n", b"\r")
    top = _TOP.match(raw)
    assert top
    rest = raw[top.end() :]
    is_crlf = rest.partition(b"\n")[0].endswith(b"\r")
    # Where lines end in LF, delivery agents read on past a line of just CR, so a forgery could hide behind one.
    blank = re.search(rb"^\r?\n" if is_crlf else rb"^\n", rest, re.M)
    length = blank.start() if blank else len(rest)
    ours = "".join(f"{name}: {encode_value(value)}\n" for name, value in headers.items()).encode()
    return (
        top[0] + (ours.replace(b"\n", b"\r\n") if is_crlf else ours) + _FORGED.sub(b"", rest[:length]) + rest[length:]
    )
