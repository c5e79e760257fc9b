"""The names of the columns of each table of numbers, stored once for all its rows. Their checksum is their key."""

from collections.abc import Iterable
from functools import lru_cache

from msgspec import msgpack
from xxhash import xxh3_64_intdigest

from nbdesk.mail.number_row import ColumnList
from nbdesk.store.array_file import DamagedError
from nbdesk.store.database import GIVEN, Connection, listed


def _key_of(packed: bytes) -> int:
    return xxh3_64_intdigest(packed) >> 1  # SQLite's integers have a sign.


@lru_cache(maxsize=1)
def pack(columns: ColumnList) -> tuple[int, bytes]:
    """Their key, and what `add` takes."""
    packed = msgpack.encode(columns.names)
    return _key_of(packed), packed


def add(db: Connection, packed: Iterable[bytes]) -> None:
    for names in packed:
        db.execute("INSERT OR IGNORE INTO column_lists VALUES (?, ?)", (_key_of(names), names))


def read(db: Connection, key: int) -> ColumnList:
    (packed,) = db.execute("SELECT CAST(names AS BLOB) FROM column_lists WHERE key = ?", (key,)).fetchone() or (b"",)
    if _key_of(packed) != key:
        raise DamagedError
    return ColumnList(msgpack.decode(packed, type=tuple[str, ...]))


def keys(db: Connection) -> set[int]:
    return {key for (key,) in db.execute("SELECT key FROM column_lists")}


def delete(db: Connection, unused: Iterable[int]) -> None:
    db.execute(f"DELETE FROM column_lists WHERE key IN {GIVEN}", (listed(unused),))
