"""Stored messages."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial

import numpy as np
from msgspec import Struct, convert, msgpack

from nbdesk.arrays import Indices
from nbdesk.mail.message import Message
from nbdesk.mail.number_row import NumberRow
from nbdesk.store import column_lists
from nbdesk.store.database import Connection, advance, insert, listed, select_ids

KEYS_A_QUERY = 4096  # SQLite takes at most 32,766 parameters.

_StoredRow = tuple[int, Message, bytes, bytes]  # a `NumberRow`, with the key of its column list
_decode = msgpack.Decoder(Message | _StoredRow).decode
_REPLY = re.compile(r"^(?:\W|(?:re|fwd?|aw|wg|sv):)+")


class Encoded(Struct, frozen=True, gc=False, array_like=True):
    """A message ready for storing. Worker processes do this part."""

    body: bytes
    subject_order: str
    sender_order: str
    column_list: bytes = b""  # of a row of numbers, packed

    @staticmethod
    def of(message: Message) -> "Encoded":
        sender_order = (message.sender_name or message.sender_address)[:60].casefold()
        return Encoded(msgpack.encode(message), _subject_order(message), sender_order)

    @staticmethod
    def of_numbers(row: NumberRow) -> "Encoded":
        key, packed = column_lists.pack(row.columns)
        return Encoded(msgpack.encode((key, row.title, row.places, row.values)), _subject_order(row.title), "", packed)


def _subject_order(message: Message) -> str:
    return _REPLY.sub("", (message.subject or message.text)[:120].casefold())


class Texts(Struct, frozen=True, gc=False):
    """The fields of a `Message` that are searched. Decoding the others too would take twice as long."""

    subject: str = ""
    sender_name: str = ""
    sender_address: str = ""
    recipients: str = ""
    text: str = ""
    hidden_text: str = ""
    attachments: tuple[str, ...] = ()
    mailing_list: str = ""


_decode_texts = msgpack.Decoder(Texts | tuple[int, Texts, bytes, bytes]).decode


class Home(Struct, frozen=True, gc=False, array_like=True):
    """Where a message is filed now."""

    source: int
    folder: str
    tags: str


def add(db: Connection, digests: Sequence[bytes], encoded: Sequence[Encoded], filed_in: Sequence[Home]) -> Indices:
    """Store messages under their digests, and give their ids."""
    last = advance(db, "messages", len(digests))
    ids = range(last - len(digests) + 1, last + 1)
    rows = [
        (id_, bytearray(digest), one.subject_order, one.sender_order, home.source, home.folder, home.tags)
        for id_, digest, one, home in zip(ids, digests, encoded, filed_in, strict=True)
    ]
    insert(db, "INSERT OR FAIL INTO messages VALUES {}", "(?, ?, ?, ?, ?, ?, ?)", rows)
    bodies = [(id_, bytearray(one.body)) for id_, one in zip(ids, encoded, strict=True)]
    insert(db, "INSERT OR FAIL INTO bodies VALUES {}", "(?, ?)", bodies)
    column_lists.add(db, {one.column_list for one in encoded if one.column_list})
    return np.arange(ids.start, ids.stop)


def rewrite(db: Connection, encoded: dict[int, Encoded]) -> None:
    """Replace stored messages by a better reading of the same originals."""
    orders = [(one.subject_order, one.sender_order, id_) for id_, one in encoded.items()]
    db.executemany("UPDATE messages SET subject_order = ?, sender_order = ? WHERE id = ?", orders)
    db.executemany("UPDATE bodies SET message = ? WHERE id = ?", [(one.body, id_) for id_, one in encoded.items()])
    column_lists.add(db, {one.column_list for one in encoded.values() if one.column_list})


def ids_of(db: Connection, digests: Collection[bytes]) -> dict[bytes, int]:
    """Of these digests, those that are stored."""
    return _look_up(db, "SELECT digest, id FROM ({}) CROSS JOIN messages ON digest = column1", list(digests))


def ids_by_alias(db: Connection, aliases: Collection[bytes]) -> dict[bytes, int]:
    if not db.execute("SELECT 1 FROM aliases LIMIT 1").fetchone():
        return {}
    return _look_up(db, "SELECT alias, message FROM ({}) CROSS JOIN aliases ON alias = column1", list(aliases))


def add_aliases(db: Connection, ids: dict[bytes, int]) -> None:
    db.executemany("REPLACE INTO aliases VALUES (?, ?)", ids.items())


def _look_up(db: Connection, query: str, keys: list[bytes]) -> dict[bytes, int]:
    """`query` has "{}" for a table of the keys. With IN, SQLite would first build an index of them."""
    found: dict[bytes, int] = {}
    for start in range(0, len(keys), KEYS_A_QUERY):
        some = keys[start : start + KEYS_A_QUERY]
        found.update(db.execute(query.format("VALUES " + ",".join(["(?)"] * len(some))), list(map(bytearray, some))))
    return found


def _bodies(db: Connection, ids: Iterable[int] | Indices) -> Iterable[tuple[int, bytes]]:
    query = (  # A body that damage has lost fails to decode, and so is reported.
        "SELECT id, CAST(coalesce(message, '') AS BLOB) FROM messages LEFT JOIN bodies USING (id)"
        " WHERE id IN (SELECT value FROM json_each(?))"
    )
    return db.execute(query, (listed(ids),))


def read_texts(db: Connection, ids: Iterable[int] | Indices) -> dict[int, Texts]:
    stored = {id_: _decode_texts(body) for id_, body in _bodies(db, ids)}
    return {id_: one if isinstance(one, Texts) else one[1] for id_, one in stored.items()}


def read(db: Connection, ids: Iterable[int] | Indices) -> dict[int, Message]:
    columns_of = cache(partial(column_lists.read, db))
    found = {}
    for id_, body in _bodies(db, ids):
        stored = _decode(body)
        if not isinstance(stored, Message):
            key, title, places, values = stored
            stored = NumberRow(title, columns_of(key), places, values).as_message()
        found[id_] = stored
    return found


def forget_unused_column_lists(db: Connection) -> None:
    if unused := column_lists.keys(db):
        for (body,) in db.execute("SELECT message FROM bodies"):
            stored = _decode(body)
            if not isinstance(stored, Message):
                unused.discard(stored[0])
            if not unused:
                return
        column_lists.delete(db, unused)


def homes(db: Connection, ids: Iterable[int] | Indices) -> dict[int, Home]:
    query = "SELECT id, source, folder, tags FROM messages WHERE id IN (SELECT value FROM json_each(?))"
    return {id_: convert(home, Home) for id_, *home in db.execute(query, (listed(ids),))}


def move(db: Connection, new_homes: dict[int, Home]) -> None:
    rows = [(home.source, home.folder, home.tags, id_) for id_, home in new_homes.items()]
    db.executemany("UPDATE messages SET source = ?, folder = ?, tags = ? WHERE id = ?", rows)


def in_order(db: Connection, column: str) -> Indices:
    """All ids, by "subject", "from" or "folder"."""
    orders = {"subject": "subject_order", "from": "sender_order", "folder": "folder COLLATE NOCASE"}
    return select_ids(db, f"SELECT id FROM messages ORDER BY {orders[column]}, id")
