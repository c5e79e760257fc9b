"""Stored messages."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct, convert, msgpack

from nbdesk.arrays import Indices
from nbdesk.mail.message import Message
from nbdesk.store.database import Connection, advance, listed, select_ids

_decode = msgpack.Decoder(Message).decode
_REPLY = re.compile(r"^(?:\W|(?:re|fwd?|aw|wg|sv):)+")


class Encoded(Struct, frozen=True, gc=False, array_like=True):
    """A message ready for storing. Worker processes do this part."""

    body: bytes
    subject_order: str
    sender_order: str

    @staticmethod
    def of(message: Message) -> "Encoded":
        subject = _REPLY.sub("", (message.subject or message.text)[:120].casefold())
        return Encoded(
            msgpack.encode(message), subject, (message.sender_name or message.sender_address)[:60].casefold()
        )


class Home(Struct, frozen=True, gc=False, array_like=True):
    """Where a message is filed now."""

    source: int
    folder: str
    tags: str


def add(db: Connection, new: Sequence[tuple[bytes, Encoded, Home]]) -> Indices:
    """Store messages under their digests, and give their ids."""
    first = advance(db, "messages", len(new)) - len(new) + 1
    db.executemany(
        "INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?)",
        [
            (id_, digest, encoded.subject_order, encoded.sender_order, home.source, home.folder, home.tags)
            for id_, (digest, encoded, home) in enumerate(new, first)
        ],
    )
    db.executemany("INSERT INTO bodies VALUES (?, ?)", enumerate((encoded.body for _, encoded, _ in new), first))
    return np.arange(first, first + len(new))


def ids_of(db: Connection, digests: Sequence[bytes]) -> dict[bytes, int]:
    """Of these digests, some thousands at most, those that are stored."""
    return dict(
        db.execute(f"SELECT digest, id FROM messages WHERE digest IN ({','.join('?' * len(digests))})", digests)
    )


def read(db: Connection, ids: Iterable[int] | Indices) -> dict[int, Message]:
    query = (  # A body that damage has lost fails to decode, and so is reported.
        "SELECT id, CAST(coalesce(message, '') AS BLOB) FROM messages LEFT JOIN bodies USING (id)"
        " WHERE id IN (SELECT value FROM json_each(?))"
    )
    return {id_: _decode(body) for id_, body in db.execute(query, (listed(ids),))}


def homes(db: Connection, ids: Iterable[int] | Indices) -> dict[int, Home]:
    query = "SELECT id, source, folder, tags FROM messages WHERE id IN (SELECT value FROM json_each(?))"
    return {id_: convert(home, Home) for id_, *home in db.execute(query, (listed(ids),))}


def move(db: Connection, new_homes: dict[int, Home]) -> None:
    rows = [(home.source, home.folder, home.tags, id_) for id_, home in new_homes.items()]
    db.executemany("UPDATE messages SET source = ?, folder = ?, tags = ? WHERE id = ?", rows)


def in_order(db: Connection, by_subject: bool) -> Indices:
    """All ids, by subject or by sender."""
    return select_ids(db, f"SELECT id FROM messages ORDER BY {'subject_order' if by_subject else 'sender_order'}, id")
