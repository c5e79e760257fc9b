"""Writes mail: entries of an mbox, and messages for what did not come as mail (a row, a note, an Outlook item).

Equal input gives equal bytes. An Outlook item is identified by those bytes, so they must never change.
"""

import binascii
import re
from base64 import b64encode, encodebytes
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime, getaddresses
from hashlib import sha256
from urllib.parse import quote

from nbdesk.mail.number_row import NumberRow
from nbdesk.mail.record import Original

_MAX_LINE = 900  # RFC 5322 allows 998 characters, the header's name included
_WORD_BYTES = 45  # makes an encoded word of 72 characters; RFC 2047 allows 75
_WORDS_A_LINE = 12
_UTF8_CHUNK = re.compile(rb".{1,%d}(?![\x80-\xbf])" % _WORD_BYTES, re.S)  # never ends within a character
_NOT_IN_ADDRESS = re.compile(r"[\x00-\x20<>\x7f-\x9f]")
_SECTION = re.compile(r"(?:%..|.){1,200}")  # of a long file name; it never ends within a percent escape
_LAST_SECOND = 253_402_300_799  # of the year 9999
_FROM_LINE = re.compile(rb"\n(?=>*From )")


def mbox_entry(raw: bytes, date: int = 0) -> bytes:
    """A message as an mboxrd entry. It reads back byte for byte, but for a line end if its last line had none.

    `date` is in seconds, and goes into the envelope line in UTC.
    """
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=min(max(date, 0), _LAST_SECOND))
    entry = _FROM_LINE.sub(b"\n>", f"From MAILER-DAEMON {moment.ctime()}\n".encode() + raw)
    return entry + (b"\n" if entry.endswith(b"\n") else b"\n\n")


def as_bytes(content: Original) -> bytes:
    """An original passes through as it is."""
    if isinstance(content, bytes):
        return content
    if isinstance(content, NumberRow):
        content = content.as_message()
    recipients = content.recipients
    if not _is_inert(recipients):
        recipients = mailboxes(getaddresses([recipients])) if "@" in recipients else encode_value(recipients)
    head = header_lines(
        {
            "From": mailboxes([(content.sender_name, content.sender_address)]),
            "To": recipients,
            "Subject": encode_value(content.subject),
            "Date": "" if content.date is None else format_date(content.date),
            "MIME-Version": "1.0",
        }
    )
    text = content.text or "".join(f"{column}: {number!r}\n" for column, number in content.numbers.items())
    return head + text_part(text, "plain")


def header_lines(values: dict[str, str]) -> bytes:
    """The values are already encoded. Empty ones are left out."""
    return "".join(f"{name}: {value}\n" for name, value in values.items() if value).encode("utf-8", "replace")


def encode_value(text: str) -> str:
    """Text as an ASCII value that cannot end its header. Line breaks become spaces; only a huge value is folded."""
    text = " ".join(text.splitlines()).strip()
    if _is_inert(text):
        return text
    words = [f"=?utf-8?b?{b64encode(chunk).decode()}?=" for chunk in _UTF8_CHUNK.findall(text.encode(errors="replace"))]
    return "\n ".join(" ".join(words[at : at + _WORDS_A_LINE]) for at in range(0, len(words), _WORDS_A_LINE))


def mailboxes(people: list[tuple[str, str]]) -> str:
    """The value of a From or To, given names and addresses."""
    return ",\n ".join(filter(None, (_mailbox(name, address) for name, address in people)))


def format_date(seconds: int) -> str:
    return format_datetime(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds))


def text_part(text: str, subtype: str) -> bytes:
    data = text.replace("\r\n", "\n").replace("\r", "\n").encode(errors="replace")
    head = f"Content-Type: text/{subtype}; charset=utf-8\nContent-Transfer-Encoding: quoted-printable\n\n"
    return head.encode() + binascii.b2a_qp(data if data.endswith(b"\n") else data + b"\n")


def file_part(name: str, media_type: str, data: bytes) -> bytes:
    head = f"Content-Type: {media_type}\n{_disposition(name)}Content-Transfer-Encoding: base64\n\n"
    return head.encode() + encodebytes(data)


def message_part(name: str, message: bytes) -> bytes:
    return f"Content-Type: message/rfc822\n{_disposition(name)}\n".encode() + message


def multipart(subtype: str, parts: list[bytes]) -> bytes:
    """A single part stands for itself."""
    if len(parts) == 1:
        return parts[0]
    boundary = sha256(b"".join(parts)).hexdigest()[:32].encode()
    body = b"".join(b"--%b\n%b\n" % (boundary, part) for part in parts)
    return b'Content-Type: multipart/%b; boundary="%b"\n\n%b--%b--\n' % (subtype.encode(), boundary, body, boundary)


def _is_inert(text: str) -> bool:
    return text.isascii() and text.isprintable() and "=?" not in text and len(text) <= _MAX_LINE


def _mailbox(name: str, address: str) -> str:
    if name:
        name = '"{}"'.format(re.sub(r'["\\]', r"\\\g<0>", name)) if _is_inert(name) else encode_value(name)
    address = _NOT_IN_ADDRESS.sub("", address)
    return f"{name} <{address}>".lstrip() if address else name


def _disposition(name: str) -> str:
    sections = _SECTION.findall("utf-8''" + quote(name, safe="", errors="replace")) if name else []
    filename = "".join(f";\n filename*{number}*={section}" for number, section in enumerate(sections))
    return f"Content-Disposition: attachment{filename}\n"
