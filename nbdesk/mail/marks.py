"""What a mail program has noted on a message: read, answered, flagged, junk."""

from collections.abc import Iterable
from enum import IntEnum


class Mark(IntEnum):
    """Bits of one byte, which is stored. With neither READ nor UNREAD, nothing says whether it was read."""

    READ = 1
    UNREAD = 2
    ANSWERED = 4
    FLAGGED = 8
    JUNK = 16
    NOT_JUNK = 32
    BY_PERSON = 64  # the junk mark is known to be the person's own
    MAYBE_BY_FILTER = 128  # it is of a kind that a mail program's filter sets unasked


JUNK_MARKS = Mark.JUNK | Mark.NOT_JUNK
NOT_KNOWN = int(Mark.MAYBE_BY_FILTER)  # of mail that an earlier nbdesk stored; that bit never stands alone


def of_read_state(is_read: bool | None) -> int:
    if is_read is None:
        return 0
    return int(Mark.READ if is_read else Mark.UNREAD)


def of_keywords(keywords: Iterable[str]) -> int:
    """The junk mark among IMAP keywords.

    RFC 9051 has `$Junk` for the user's choice. Thunderbird's filter writes the same `Junk` as its button, and the
    filters of Thunderbird and Apple Mail mark all other mail as not junk.
    """
    names = {keyword.lower() for keyword in keywords}
    if names & {"$notjunk", "notjunk", "nonjunk"}:
        return Mark.NOT_JUNK | Mark.MAYBE_BY_FILTER
    if "junk" in names:
        return Mark.JUNK | Mark.MAYBE_BY_FILTER
    return int(Mark.JUNK) if "$junk" in names else 0
