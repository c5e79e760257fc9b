"""Fetches messages in batches of bounded size."""

from collections.abc import Iterator
from typing import NamedTuple

from nbdesk.mail.sources.imap.mailbox import Mailbox
from nbdesk.mail.sources.imap.partial import without_attachments

PARTIAL_FROM_BYTES = 100_000
BATCH_BYTES = 2 << 20


class Downloaded(NamedTuple):
    uid: int
    content: bytes
    is_partial: bool


def download(mailbox: Mailbox, sizes: dict[int, int]) -> Iterator[list[Downloaded]]:
    """In the order given, and large messages without their attachments. One that does not come is left out."""
    for uids in by_weight({uid: min(size, PARTIAL_FROM_BYTES) for uid, size in sizes.items()}):
        small = [uid for uid in uids if sizes[uid] < PARTIAL_FROM_BYTES]
        large = {uid: sizes[uid] for uid in uids if sizes[uid] >= PARTIAL_FROM_BYTES}
        contents = mailbox.whole_messages(small) if small else {}
        if large:
            contents |= without_attachments(mailbox, large)
        yield [Downloaded(uid, contents[uid], uid in large) for uid in uids if uid in contents]


def by_weight(sizes: dict[int, int]) -> Iterator[list[int]]:
    batch: list[int] = []
    weight = 0
    for uid, size in sizes.items():
        if batch and weight + size > BATCH_BYTES:
            yield batch
            batch, weight = [], 0
        batch.append(uid)
        weight += size
    if batch:
        yield batch
