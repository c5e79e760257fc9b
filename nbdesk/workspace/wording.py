"""Numbers and lists in words, the same in every front."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from nbdesk.mail.message import Message
from nbdesk.workspace.sanitise import one_line

_BYTES_A_KILOBYTE = 1000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# In seconds from the epoch. `datetime` holds the years 1 to 9999, and Windows has local times only from 1970 to 3000.
_EARLIEST, _LATEST = -(2**35), 2**37
_EARLIEST_LOCAL, _LATEST_LOCAL = 24 * 60 * 60, 2**34
_TITLE_LENGTH_FROM_SUBJECT = 300
_TITLE_LENGTH_FROM_TEXT = 200
_SAID_OF_ROWS = {  # Where one phrase begins another, the longer stands first.
    "little good mail is": "few good rows are",
    "mail that has": "rows that have",
    "mail that is": "rows that are",
    "mail is": "rows are",
    "mail was": "rows were",
    "less good mail": "fewer good rows",
    "mail": "rows",
    "mailbox": "table",
    "message": "row",
    "messages": "rows",
    "Message": "Row",
    "Messages": "Rows",
}
_SAID_OF_MAIL = re.compile(rf"\b({'|'.join(_SAID_OF_ROWS)})\b")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {plural or noun + 's'}"


def reworded(sentence: str, noun: str) -> str:
    """A sentence about mail, as it is said of a catalog's `item_noun`. Never for one that holds a name or some mail."""
    if noun == "message":
        return sentence
    return _SAID_OF_MAIL.sub(lambda phrase: _SAID_OF_ROWS[phrase[0]], sentence)


def percent(share: float) -> str:
    """Never quite certain, since no model is."""
    if share >= 0.995:
        return ">99%"
    if share < 0.005:
        return "<1%"
    return f"{round(share, 5):.0%}"  # Rounded first, so that noise in the last digits cannot tip a half.


def listing(items: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(items) <= 1:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def quoted(text: str) -> str:
    return f"“{text}”"


def byte_size(size: float) -> str:
    for unit in ("kB", "MB", "GB"):
        size /= _BYTES_A_KILOBYTE
        if size < _BYTES_A_KILOBYTE or unit == "GB":
            break
    decimals = 1 if size < 10 else 0
    return f"{size:.{decimals}f} {unit}"


def moment(seconds: int) -> datetime:
    """Any date that a message can claim. `fromtimestamp` refuses some on Windows."""
    return _EPOCH + timedelta(seconds=min(max(seconds, _EARLIEST), _LATEST))


def local_time(seconds: int) -> datetime:
    if _EARLIEST_LOCAL < seconds < _LATEST_LOCAL:
        return moment(seconds).astimezone()
    return moment(seconds)


def sender_of(message: Message) -> str:
    name, address = message.sender_name, message.sender_address
    return f"{name} <{address}>" if name and address else name or address


def title_of(message: Message) -> str:
    """The subject or, as for most rows of a table, how the text begins."""
    return one_line(message.subject[:_TITLE_LENGTH_FROM_SUBJECT]) or one_line(message.text[:_TITLE_LENGTH_FROM_TEXT])


def verdict_phrase(verdict: str, confidence: float, is_by_rule: bool) -> str:
    if is_by_rule:
        return f"{verdict} (rule)"
    return f"{verdict} {percent(confidence)}" if confidence else verdict
