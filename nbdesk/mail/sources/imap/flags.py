"""From IMAP's flags to marks."""

from functools import lru_cache

from nbdesk.mail import marks
from nbdesk.mail.marks import Mark
from nbdesk.mail.sources.imap.mailbox import Mailbox


@lru_cache(maxsize=1024)
def marks_of(flags: bytes) -> int | None:
    """None for a message that is marked as deleted, which counts as gone."""
    names = flags.decode("ascii", "replace").lower().split()
    if "\\deleted" in names:
        return None
    found = marks.of_read_state("\\seen" in names) | marks.of_keywords(names)
    if "\\answered" in names:
        found |= Mark.ANSWERED
    if "\\flagged" in names:
        found |= Mark.FLAGGED
    return int(found)


def search_flags(mailbox: Mailbox) -> dict[int, bytes]:
    """The flags that matter, for every message. A few searches take a tenth of the time of fetching all flags."""
    flags = dict.fromkeys(mailbox.search("ALL"), b"\\Seen")
    if not flags:
        return flags
    flags.update(dict.fromkeys(mailbox.search("UNSEEN") & flags.keys(), b""))
    criteria = {b"\\Answered": b"ANSWERED", b"\\Flagged": b"FLAGGED", b"\\Deleted": b"DELETED"}
    for keyword in b" ".join(mailbox.open().lines("FLAGS")).strip(b"()").split():
        if marks.of_keywords([keyword.decode("ascii", "replace")]):
            criteria[keyword] = b"KEYWORD " + keyword
    for flag, criterion in criteria.items():
        for uid in mailbox.search(criterion) & flags.keys():
            flags[uid] += b" " + flag
    return flags
