"""The parts of each source, such as its files, and how far each has been read."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from nbdesk.store import messages
from nbdesk.store.database import GIVEN, Connection, Database, listed

_PAST_ANY_NAME = b"\xff" * 8


def enrol(db: Connection, source: int, name: str) -> int:
    """A part's id. It is added if need be."""
    key = source, os.fsencode(name)
    found = db.execute("SELECT id FROM parts WHERE source = ? AND name = ?", key).fetchone()
    return int(found[0] if found else db.execute("INSERT INTO parts (source, name) VALUES (?, ?)", key).lastrowid or 0)


def cursors_by_source(db: Connection, sources: Iterable[int], name: str) -> dict[int, bytes | None]:
    """Of those sources that have a part of this name."""
    query = f"SELECT source, cursor FROM parts WHERE source IN {GIVEN} AND name = ?"
    return dict(db.execute(query, (listed(sources), os.fsencode(name))))


def set_cursors(db: Connection, cursors: dict[int, bytes | None]) -> None:
    db.executemany("UPDATE parts SET cursor = ?2 WHERE id = ?1", cursors.items())


def forget_cursors(db: Connection, source: int) -> None:
    """So that the next look reads all of a source."""
    db.execute("UPDATE parts SET cursor = NULL WHERE source = ?", (source,))


def delete(db: Connection, ids: Iterable[int]) -> None:
    """A part that holds the cells of rows stays, since they are exported under its header."""
    db.execute(
        f"DELETE FROM parts WHERE id IN {GIVEN}"
        " AND NOT EXISTS (SELECT 1 FROM occurrences WHERE part = parts.id AND cells IS NOT NULL)",
        (listed(ids),),
    )


@dataclass(frozen=True)
class StoredMemory:
    """What a source may ask while it looks for changes; see `Memory`."""

    database: Database
    source: int

    def cursors(self, prefix: str = "") -> dict[str, bytes | None]:
        start = os.fsencode(prefix)
        query = "SELECT name, cursor FROM parts WHERE source = ? AND name BETWEEN ? AND ?"
        with self.database.reading() as db:
            rows = db.execute(query, (self.source, start, start + _PAST_ANY_NAME))
            return {os.fsdecode(name): cursor for name, cursor in rows}

    def marks(self, part: str) -> dict[int, int]:
        query = (
            "SELECT place, marks FROM parts JOIN occurrences ON part = parts.id"
            " WHERE source = ? AND name = ? AND departed IS NULL"
        )
        with self.database.reading() as db:
            return dict(db.execute(query, (self.source, os.fsencode(part))))

    def knows(self, aliases: Collection[bytes]) -> set[bytes]:
        with self.database.reading() as db:
            return set(messages.ids_by_alias(db, aliases))
