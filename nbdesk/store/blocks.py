"""Stored tokens."""

from collections.abc import Iterator

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.store.array_file import Arrays, DamagedError, pack, unpack
from nbdesk.store.database import Connection, Database
from nbdesk.text.block import MOST_ROWS, Block, Corpus

SMALL = 200  # rows; mail that trickles in joins the last block while that is smaller


def _read(db: Connection, message: int) -> tuple[int, Block]:
    """The block that holds a message, and its first id."""
    query = "SELECT first, data FROM blocks WHERE first <= ? ORDER BY first DESC LIMIT 1"
    first, data = db.execute(query, (message,)).fetchone() or (0, b"")
    return first, Block.from_arrays(_expanded(unpack(data)))


def write(db: Connection, first: int, block: Block) -> None:
    db.execute("REPLACE INTO blocks VALUES (?, ?, ?)", (first, len(block), pack(_condensed(block))))


def _condensed(block: Block) -> Arrays:
    """Rows of numbers mostly have the same columns, which are kept once. Those of counts are mostly 0."""
    arrays = block.arrays()
    if not len(block.values):
        return arrays
    first_row = block.tokens[: block.lengths[:, 0].sum()]
    if np.array_equal(np.tile(first_row, len(block)), block.tokens):
        arrays["tokens"] = first_row
    places = np.flatnonzero(block.values.view(np.uint64) != 0)  # by its bits, so that -0.0 stays as it is
    if 2 * len(places) < len(block.values):
        arrays |= {"values": block.values[places], "places": places.astype(np.uint32)}
    return arrays


def _expanded(arrays: Arrays) -> Arrays:
    count = int(arrays["lengths"].sum())
    if len(arrays["tokens"]) < count:
        arrays["tokens"] = np.tile(arrays["tokens"], count // len(arrays["tokens"]))
    if "places" in arrays:
        values = np.zeros(count)
        values[arrays["places"]] = arrays["values"]
        arrays["values"] = values
    return arrays


def append(db: Connection, first: int, block: Block) -> None:
    last = db.execute("SELECT size FROM blocks ORDER BY first DESC LIMIT 1").fetchone()
    if last and max(last[0], len(block)) < SMALL and last[0] + len(block) <= MOST_ROWS:
        earlier_first, earlier = _read(db, first)
        if len(earlier.values) == len(block.values) == 0:
            first, block = earlier_first, Block.join([earlier, block])
    write(db, first, block)


def extents(db: Connection) -> list[tuple[int, int]]:
    return db.execute("SELECT first, size FROM blocks ORDER BY first").fetchall()


def _inside(ids: Indices, first: int, block: Block) -> Indices:
    if ids[0] >= first + len(block):
        raise DamagedError  # Its block is lost.
    return ids[: np.searchsorted(ids, first + len(block))]


def blank(db: Connection, ids: Indices) -> None:
    """Leave nothing of these messages' tokens, nor of words that only they used."""
    while len(ids):
        first, block = _read(db, int(ids[0]))
        inside = _inside(ids, first, block)
        write(db, first, block.without(inside - first))
        ids = ids[len(inside) :]


def corpus(database: Database) -> Corpus:
    def select(ids: Indices) -> Iterator[tuple[Indices, Block]]:
        while len(ids):
            with database.reading() as db:
                first, block = _read(db, int(ids[0]))
                inside = _inside(ids, first, block)
            yield inside, block.take(inside - first)
            ids = ids[len(inside) :]

    return select
