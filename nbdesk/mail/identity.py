"""Which message a record is and what has been noted on it, found without parsing it."""

import re
from functools import lru_cache
from hashlib import sha256
from itertools import accumulate
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from nbdesk.mail import marks
from nbdesk.mail.folder_names import read_state
from nbdesk.mail.marks import Mark
from nbdesk.mail.message import Message
from nbdesk.mail.mime.filter_headers import REWRITTEN
from nbdesk.mail.mime.headers import decode_value, head_end, head_start, with_line_feeds
from nbdesk.mail.number_row import PLACE_TYPE, VALUE_TYPE, ColumnList, NumberRow
from nbdesk.mail.record import Record

# From this size on, a message is also known by its headers alone. A source may leave out the attachments of one that
# is twice as large: that leaves room for the line ends and headers in which two copies differ.
LARGE_BYTES = 50_000
DIGEST_BYTES = 16
_MSGPACK_FLOAT = np.dtype(">f8")
_FEW_COLUMNS = 20  # Up to here, a row is sorted sooner than NumPy is called.

_encode_sorting_keys = msgspec.msgpack.Encoder(order="deterministic").encode

_MOZILLA_READ = 0x0001
_MOZILLA_REPLIED = 0x0002
_MOZILLA_MARKED = 0x0004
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


class Examined(msgspec.Struct, frozen=True, gc=False):
    digest: bytes  # blind to line ends, and to the headers that mail programs rewrite
    marks: int = 0  # from the record, else from its status headers or its tags
    tags: tuple[str, ...] = ()  # Gmail's labels
    sorted_as: str | None = None  # the verdict that `nbdesk filter` stamped on it
    head_digest: bytes | None = None  # of a large message: the digest that it has without its attachments

    @property
    def is_read(self) -> bool | None:
        if self.marks & (Mark.READ | Mark.UNREAD):
            return bool(self.marks & Mark.READ)
        return None


def examine(record: Record) -> Examined:
    content = record.content
    hasher = sha256(b"%d\n" % record.copy)
    own_marks = record.marks | marks.of_read_state(record.is_read)
    if not isinstance(content, bytes):
        hasher.update(_in_fixed_order(content))
        return Examined(hasher.digest()[:DIGEST_BYTES], own_marks)

    raw = with_line_feeds(content).replace(b"\r", b"")
    raw = raw[head_start(raw) :].strip()
    body_start = head_end(raw, 0, len(raw))[0]
    pieces = _NOTE.split(b"\n" + raw[:body_start])  # other headers, a note's name, its value, other headers, and so on
    hasher.update(b"".join(pieces[::3]))
    head_digest = hasher.digest()[:DIGEST_BYTES] if record.is_partial or len(raw) >= LARGE_BYTES else None
    if record.is_partial and head_digest:
        digest, head_digest = head_digest, None
    else:
        hasher.update(memoryview(raw)[body_start:])
        digest = hasher.digest()[:DIGEST_BYTES]
    if len(pieces) == 1:
        return Examined(digest, own_marks, head_digest=head_digest)

    bottom_up = reversed(list(zip(pieces[1::3], pieces[2::3], strict=True)))  # The topmost of a name is the newest.
    notes = {name.lower(): value for name, value in bottom_up if name}
    tags = _tags(_text(notes[b"x-gmail-labels"])) if b"x-gmail-labels" in notes else ()
    sorted_as = _text(notes[b"x-nbdesk-verdict"]) if b"x-nbdesk-verdict" in notes else None
    # A container that knows the read state keeps all marks itself, and leaves the headers as they arrived.
    all_marks = own_marks if record.is_read is not None else own_marks | _noted_marks(notes, tags)
    return Examined(digest, all_marks, tags, sorted_as or None, head_digest)


def _in_fixed_order(content: Message | NumberRow) -> bytes:
    """A row or a note as a message in MessagePack, less its size, with the keys of its dicts sorted."""
    if isinstance(content, Message):
        return _encode_sorting_keys(msgspec.structs.replace(content, size=0))
    values = np.frombuffer(content.values, VALUE_TYPE)
    if len(content.columns.names) <= _FEW_COLUMNS or np.isnan(values).any():
        return _in_fixed_order(content.as_message())
    # Sorting and encoding thousands of columns for each row would take longer than reading them.
    zeros, offsets = _encoded_zeros(content.columns)
    numbers = bytearray(zeros)
    float_at: NDArray[Any] = np.ndarray(len(zeros) - _MSGPACK_FLOAT.itemsize + 1, _MSGPACK_FLOAT, numbers, strides=1)
    float_at[offsets.take(np.frombuffer(content.places, PLACE_TYPE))] = values
    return msgspec.msgpack.encode(msgspec.structs.replace(content.title, numbers=msgspec.Raw(numbers)))


@lru_cache(maxsize=1)
def _encoded_zeros(columns: ColumnList) -> tuple[bytes, NDArray[np.intp]]:
    """The sorted numbers of a row that is all 0, and where each column's value starts in those bytes."""
    encode, names = msgspec.msgpack.encode, sorted(columns.names)
    zeros = encode(dict.fromkeys(names, 0.0))
    sizes = [len(encode(name)) + len(encode(0.0)) for name in names]
    ends = dict(zip(names, accumulate(sizes), strict=True))
    first_entry = len(zeros) - sum(sizes)
    return zeros, first_entry + np.array([ends[name] for name in columns.names]) - _MSGPACK_FLOAT.itemsize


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


def _noted_marks(notes: dict[bytes, bytes], tags: tuple[str, ...]) -> int:
    """Gmail and Thunderbird keep a Status header as it arrived, so their own marks go first."""
    is_read = read_state(tags)
    if is_read is not None:
        return marks.of_read_state(is_read)
    if b"x-mozilla-status" in notes:
        return mozilla_marks(_flags(notes[b"x-mozilla-status"]))
    if b"status" not in notes:
        return 0
    found = marks.of_read_state(b"R" in notes[b"status"])
    if b"A" in notes.get(b"x-status", b""):
        found |= Mark.ANSWERED
    if b"F" in notes.get(b"x-status", b""):
        found |= Mark.FLAGGED
    return found | marks.of_keywords(_text(notes.get(b"x-keywords", b"")).replace(",", " ").split())


def mozilla_marks(flags: int) -> int:
    """The marks among Thunderbird's flags of a message."""
    found = marks.of_read_state(bool(flags & _MOZILLA_READ))
    if flags & _MOZILLA_REPLIED:
        found |= Mark.ANSWERED
    if flags & _MOZILLA_MARKED:
        found |= Mark.FLAGGED
    return found
