"""Which message a record is and what has been noted on it, found without parsing it."""

import re
from hashlib import sha256

import msgspec

from nbdesk.mail.message import Message
from nbdesk.mail.mime.filter_headers import REWRITTEN
from nbdesk.mail.mime.headers import decode_value, head_end, head_start, with_line_feeds
from nbdesk.mail.record import Filing, Record

# Gmail's labels for read and unread mail, as Takeout writes them in its main languages.
_OPENED = re.compile(
    "opened|geöffnet|ouverts?|abiertos?|apert[oi]|abert[oa]s?|geopend|otwarte|öppnade|åbnet|åpnet|avattu|otevřeno"
    "|açıldı|открытые|відкриті|開封済み|已打开|已開啟|열림"
)
_UNREAD = re.compile(
    "unread|ungelesen|non lus?|no leídos?|da leggere|non lett[oi]|não lid[oa]s?|ongelezen|nieprzeczytane|olästa|ulæst"
    "|ulest|lukematon|nepřečteno|okunmamış|непрочитанные|непрочитані|未読|未读|未讀|읽지 ?않음"
)
_MOZILLA_READ = 0x0001
_MOZILLA_EXPUNGED = 0x0008
_MOZILLA_IMAP_DELETED = 0x00200000  # in X-Mozilla-Status2

# Thunderbird leaves an escaped envelope line among the headers of mail that it imported.
_NOTE = re.compile(
    rb"\n(?=[sSlLcCxX>])(?:((?i:%b))[ \t]*+:|>From )(.*+(?>(?:\n[ \t].*+)*))" % REWRITTEN.encode(),
)
_MOZILLA_STATUS = re.compile(rb"^X-Mozilla-Status: *+(\w++)\s*+(?:^X-Mozilla-Status2: *+(\w++))?", re.M | re.I)
_HEXADECIMAL = re.compile(rb"\s*+([0-9a-fA-F]{1,8})\b")
_TAG = re.compile(r' ?(?:"((?>(?:[^"\\]++|\\.|"")*))"\s*+(?=,|$)|([^,]++))')
_ESCAPED_QUOTE = re.compile(r'\\([\\"])|"(")')

_FIELD_NAME = re.compile(rb"^([!-9;-~]{1,100}+):", re.M)
_FIELD_LINES = re.compile(rb"(?>(?:[!-9;-~]{1,100}+:.*+(?>(?:\n[ \t].*+)*)\n?)+)")
_TYPED_BY_PEOPLE = frozenset([b"from", b"to", b"cc", b"bcc", b"subject", b"date"])
_WRITTEN_BY_PROGRAMS = re.compile(
    rb"received|return-path|delivered-to|message-id|mime-version|content-(?:type|transfer-encoding)|dkim-signature"
    rb"|in-reply-to|references|newsgroups|x-[a-z].*"
)


def examine(record: Record) -> Filing:
    content = record.content
    digest = sha256(b"%d\n" % record.copy)
    if isinstance(content, Message):
        digest.update(msgspec.msgpack.encode(msgspec.structs.replace(content, size=0), order="deterministic"))
        return Filing(digest.digest()[:16], is_read=record.is_read)
    raw = with_line_feeds(content).replace(b"\r", b"")
    raw = raw[head_start(raw) :].strip()
    stop = head_end(raw, 0, len(raw))[0]
    pieces = _NOTE.split(b"\n" + raw[:stop])
    digest.update(b"".join(pieces[::3]))
    digest.update(memoryview(raw)[stop:])
    if len(pieces) == 1:
        return Filing(digest.digest()[:16], is_read=record.is_read)
    # The topmost of a name is the newest.
    notes = {name.lower(): value for name, value in zip(pieces[-3::-3], pieces[-2::-3], strict=True) if name}
    tags = _tags(_text(notes[b"x-gmail-labels"])) if b"x-gmail-labels" in notes else ()
    is_read = _is_read(notes, tags) if record.is_read is None else record.is_read
    return Filing(digest.digest()[:16], tags, is_read, _text(notes.get(b"x-nbdesk-verdict", b"")) or None)


def is_deleted(raw: bytes) -> bool:
    """Whether Thunderbird has deleted or moved this copy, and will drop it when it next compacts the folder."""
    first = raw.find(b"X-Mozilla-Status:", 0, 8192)
    status = _MOZILLA_STATUS.match(raw, first) if 0 <= first < head_end(raw, 0, len(raw))[0] else None
    if not status:
        return False
    return bool(_flags(status[1]) & _MOZILLA_EXPUNGED or _flags(status[2] or b"") & _MOZILLA_IMAP_DELETED)


def looks_like_message(head: bytes) -> bool:
    """Whether these first bytes start with a mail header block. A lone "Subject:" line, as in a note, is none."""
    head = with_line_feeds(head[:16384])
    head = head[head_start(head) :]
    unbroken = _FIELD_LINES.match(head)
    if not unbroken:
        return False
    names = set(_FIELD_NAME.findall(unbroken[0].lower()))
    if not any(map(_WRITTEN_BY_PROGRAMS.fullmatch, names)):
        return len(names & _TYPED_BY_PEOPLE) >= 2
    # Export tools leave stray lines among the headers, so here the whole block counts.
    names.update(_FIELD_NAME.findall(head[: head_end(head, 0, len(head))[0]].lower()))
    return len(names) > 1 or not names.isdisjoint([b"received", b"content-type"])


def _text(value: bytes) -> str:
    return decode_value(value.replace(b"\n", b"").decode("latin-1"), "utf-8")


def _tags(labels: str) -> tuple[str, ...]:
    tags = (_ESCAPED_QUOTE.sub(r"\1\2", quoted) if quoted else bare.strip() for quoted, bare in _TAG.findall(labels))
    return tuple(dict.fromkeys(filter(None, tags)))


def _flags(value: bytes) -> int:
    return int(digits[1], 16) if (digits := _HEXADECIMAL.match(value)) else 0


def _is_read(notes: dict[bytes, bytes], tags: tuple[str, ...]) -> bool | None:
    names = [tag.lower() for tag in tags]
    if any(map(_UNREAD.fullmatch, names)):  # mail that was opened and then marked as unread has both labels
        return False
    if any(map(_OPENED.fullmatch, names)):
        return True
    # Gmail and Thunderbird keep a Status header as it arrived, so their own marks go first.
    if b"x-mozilla-status" in notes:
        return bool(_flags(notes[b"x-mozilla-status"]) & _MOZILLA_READ)
    return b"R" in notes[b"status"] if b"status" in notes else None
