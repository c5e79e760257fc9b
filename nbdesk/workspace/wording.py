"""Numbers and lists in words, the same in every front."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from nbdesk.mail.message import Message

# Control characters, line breaks and direction overrides.
_ACTIVE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufdd0\ufdd1]"
)
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)  # by Windows


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Never quite certain, since no model is."""
    return ">99%" if share >= 0.995 else "<1%" if share < 0.005 else f"{round(share, 5):.0%}"


def listing(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(text: str) -> str:
    return f"“{text}”"


def byte_size(size: float) -> str:
    for unit in ("kB", "MB", "GB"):
        if (size := size / 1000) < 1000 or unit == "GB":
            break
    return f"{size:.{int(size < 10)}f} {unit}"


def moment(seconds: int) -> datetime:
    """Any date that a message can claim. `fromtimestamp` refuses some on Windows."""
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=min(max(seconds, -(2**35)), 2**37))


def local_time(seconds: int) -> datetime:
    return moment(seconds).astimezone() if 86_400 < seconds < 2**34 else moment(seconds)


def inert(text: str) -> str:
    """Text that cannot steer a terminal or reverse what is beside it. Every character keeps its place."""
    return _ACTIVE.sub(" ", text)


def one_line(text: str) -> str:
    return " ".join(inert(text).split())


def sender_of(message: Message) -> str:
    name, address = message.sender_name, message.sender_address
    return f"{name} <{address}>" if name and address else name or address


def title_of(message: Message) -> str:
    """The subject or, as for most rows of a table, how the text begins."""
    return one_line(message.subject[:300]) or one_line(message.text[:200])


def safe_file_name(name: str) -> str:
    name = re.sub(r'[<>:"/\\|?*]', "_", one_line(name)).encode()[:150].decode(errors="ignore").strip(". -")
    return f"_{name}" if not name or _RESERVED.match(name) else name


def escape_active(encoded: bytes) -> bytes:
    """The same JSON, with the characters that `inert` would blank written as escapes."""
    if encoded.isascii():
        return encoded
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", encoded.decode()).encode()


def verdict_phrase(verdict: str, confidence: float, is_by_rule: bool) -> str:
    if is_by_rule:
        return f"{verdict} (rule)"
    return f"{verdict} {percent(confidence)}" if confidence else verdict
