"""What is known of every message, as arrays indexed by id. Stored in pages, which load in milliseconds."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from xxhash import xxh3_64_digest

from nbdesk.arrays import Indices, run_starts
from nbdesk.store.array_file import DamagedError
from nbdesk.store.database import Connection, counter

PAGE = 2048
DOMAIN_COLUMNS = ("domain", "subdomain1", "subdomain2", "subdomain3", "host")  # from the broadest


def _column(dtype: str, blank: int = 0) -> Any:
    return field(default_factory=lambda: np.full(1, blank, dtype), metadata={"dtype": dtype, "blank": blank})


@dataclass(frozen=True)
class Ledger:
    """Ids start at 1 and are never used twice."""

    revision: int = 0
    stored: NDArray[np.bool_] = _column("?")  # false once purged
    shown: NDArray[np.bool_] = _column("?")  # false while its import is undone
    dropped: NDArray[np.bool_] = _column("?")  # a row that its table no longer holds
    label: NDArray[np.int16] = _column("<i2", -1)
    origin: NDArray[np.uint8] = _column("u1")
    offered: NDArray[np.uint8] = _column("u1")  # an `Offer`
    labelled_at: NDArray[np.int64] = _column("<i8")  # in milliseconds
    labelled_in: NDArray[np.int32] = _column("<i4")  # the folder that gave the label
    marks: NDArray[np.uint8] = _column("u1")  # of all its copies together
    in_inbox: NDArray[np.bool_] = _column("?")
    deleted: NDArray[np.bool_] = _column("?")  # it lies only in the trash, or nowhere
    arrived_at: NDArray[np.int64] = _column("<i8")  # in milliseconds; 0 for the mail of a first import
    kept_at: NDArray[np.uint32] = _column("<u4")  # in seconds: from when it counts as kept in the inbox
    put_back_at: NDArray[np.int64] = _column("<i8")  # in milliseconds: when the person last moved it into an inbox
    considered: NDArray[np.bool_] = _column("?")  # for sorting, when it was new
    called_spam: NDArray[np.bool_] = _column("?")  # by a verdict, at some time
    exported: NDArray[np.uint64] = _column("<u8")  # hash of the folder that an export last put it in
    fingerprint: NDArray[np.uint64] = _column("<u8")  # the first half of its digest
    date: NDArray[np.int64] = _column("<i8")
    size: NDArray[np.uint32] = _column("<u4")
    attached: NDArray[np.bool_] = _column("?")
    may_be_forged: NDArray[np.bool_] = _column("?")
    sender: NDArray[np.uint64] = _column("<u8")  # this and the rest are hashes, 0 for none
    host: NDArray[np.uint64] = _column("<u8")
    domain: NDArray[np.uint64] = _column("<u8")
    subdomain1: NDArray[np.uint64] = _column("<u8")  # the domain with one more label of the host, and so on
    subdomain2: NDArray[np.uint64] = _column("<u8")
    subdomain3: NDArray[np.uint64] = _column("<u8")
    list: NDArray[np.uint64] = _column("<u8")

    def refreshed(self, db: Connection) -> "Ledger":
        """Reads only the pages that have changed, and copies only their arrays."""
        size = counter(db, "messages") + 1
        arrays = {name: self._resized(name, size) for name in _COLUMNS if size != len(self.label)}
        for name, page, data in db.execute("SELECT name, page, data FROM pages WHERE revision > ?", (self.revision,)):
            values = _decoded(name, data)
            if name not in arrays:
                arrays[name] = self._resized(name, size)
            part = arrays[name][page * PAGE : (page + 1) * PAGE]
            part[:] = values[: len(part)]
        return replace(self, revision=counter(db, "revision"), **arrays)

    def _resized(self, name: str, size: int) -> NDArray[Any]:
        array = _blank(name, size)
        array[: len(self.label)] = getattr(self, name)
        return array


_COLUMNS = {column.name: column.metadata for column in fields(Ledger) if column.metadata}


def _blank(name: str, size: int) -> NDArray[Any]:
    return np.full(size, _COLUMNS[name]["blank"], dtype_of(name))


def dtype_of(name: str) -> np.dtype[Any]:
    return np.dtype(str(_COLUMNS[name]["dtype"]))


def _decoded(name: str, data: bytes) -> NDArray[Any]:
    """SQLite does not notice damage inside a value, so each page starts with a checksum."""
    if name not in _COLUMNS or not isinstance(data, bytes) or data[:8] != xxh3_64_digest(memoryview(data)[8:]):
        raise DamagedError
    return np.frombuffer(data, dtype_of(name), offset=8)


def _pages(db: Connection, name: str, ids: Indices, stored_as: str) -> Iterator[tuple[int, NDArray[Any], slice]]:
    """Each page that these ascending ids touch, and the part of the ids that lies in it."""
    for start, end in pairwise([*run_starts(ids // PAGE).tolist(), len(ids)]):
        page = int(ids[start]) // PAGE
        row = db.execute("SELECT data FROM pages WHERE name = ? AND page = ?", (stored_as, page)).fetchone()
        yield page, _decoded(name, row[0]).copy() if row else _blank(name, PAGE), slice(start, end)


def read(db: Connection, name: str, ids: Indices, stored_as: str | None = None) -> NDArray[Any]:
    """`stored_as` is for migrations: the name that the column had in an older format."""
    values = np.empty(len(ids), dtype_of(name))
    for page, array, part in _pages(db, name, ids, stored_as or name):
        values[part] = array.take(ids[part] - page * PAGE)
    return values


def write(db: Connection, name: str, ids: Indices, values: ArrayLike) -> None:
    if not len(ids):
        return
    spread = np.broadcast_to(values, ids.shape)
    for page, array, part in _pages(db, name, ids, name):
        places = ids[part] - page * PAGE
        if (array.take(places) == spread[part]).all():  # so that a blank column takes no room
            continue
        array[places] = spread[part]
        db.execute(
            "INSERT INTO pages VALUES (?1, ?2, ?3, ?4) ON CONFLICT (name, page) DO UPDATE SET revision = ?3, data = ?4",
            (name, page, counter(db, "revision"), xxh3_64_digest(array.data) + array.data),
        )
