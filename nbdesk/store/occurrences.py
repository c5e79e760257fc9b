"""Where each message lies, and where it has left. A change here leaves the message *unsettled* until its label follows.

A reading is numbered by its time in milliseconds.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum

from msgspec import Struct, msgpack

from nbdesk.arrays import Indices
from nbdesk.mail.sources.interface import Position
from nbdesk.mail.sparse_row import SparseRow
from nbdesk.store.database import GIVEN, Connection, insert, listed, select_ids

NO_PART = 0
NO_FOLDER = 0

_WITH_FOLDERS = "occurrences JOIN folders ON folders.id = folder"
_OF_SOURCES_IN_USE = f"{_WITH_FOLDERS} JOIN entries ON key = 'source/' || source"
_TABLE_ROWS = (
    "parts JOIN occurrences ON parts.id = part WHERE cells IS NOT NULL AND (departed IS NULL OR NOT EXISTS"
    " (SELECT 1 FROM occurrences AS other WHERE other.message = occurrences.message AND other.departed IS NULL))"
)


class Occasion(IntEnum):
    """Why a message is unsettled. These numbers are stored."""

    CHANGED = 0  # its marks, or it has left somewhere
    ARRIVED = 1  # in a folder that did not hold it
    IMPORTED = 2  # found there by an import that the person confirmed


class Occurrence(Struct, frozen=True, gc=False):
    message: int
    folder: int
    tags: str  # Gmail's labels, a line each
    value: str | None  # a row's label cell
    is_row: bool
    marks: int
    by_nbdesk: bool  # its own verdict put the message there
    arrived: int  # the reading that found it in this folder; 0 for the first import of its source
    departed: int | None = None  # the reading that missed it


class Whereabouts(Struct, frozen=True, gc=False):
    message: int
    part: int
    place: int
    cells: Sequence[str] = ()


_encode_cells = msgpack.Encoder(enc_hook=vars).encode  # The hook is for a `SparseRow`.


def _decode_cells(data: bytes) -> list[str]:
    stored = msgpack.decode(data)
    return list(SparseRow(**stored) if isinstance(stored, dict) else stored)


def note(db: Connection, reading: int, found: Iterable[tuple[Occurrence, Whereabouts]]) -> None:
    """Messages that lie alike may share an occurrence: which message it is, only its whereabouts say."""
    insert(
        db,
        "INSERT OR FAIL INTO occurrences"
        " (message, part, place, cells, folder, tags, value, marks, by_nbdesk, arrived, seen) VALUES {}"
        " ON CONFLICT (message, folder, part, place) DO UPDATE SET tags = excluded.tags, value = excluded.value,"
        " cells = excluded.cells, marks = excluded.marks, by_nbdesk = excluded.by_nbdesk, arrived = excluded.arrived,"
        " seen = excluded.seen, departed = NULL",
        "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                at.message,
                at.part,
                at.place,
                bytearray(_encode_cells(at.cells)) if at.cells else None,
                one.folder,
                one.tags,
                one.value,
                one.marks,
                int(one.by_nbdesk),
                one.arrived,
                reading,
            )
            for one, at in found
        ],
    )


def of(db: Connection, ids: Iterable[int] | Indices) -> dict[int, list[Occurrence]]:
    """By message, in the order in which they were first stored."""
    rows = db.execute(
        "SELECT message, folder, tags, value, cells IS NOT NULL, marks, by_nbdesk, arrived, departed"
        f" FROM occurrences WHERE message IN {GIVEN} ORDER BY rowid",
        (listed(ids),),
    )
    found = defaultdict(list)
    for row in rows:
        found[row[0]].append(Occurrence(*row))
    return found


def note_marks(db: Connection, part: int, marks: dict[int, int]) -> None:
    if not marks:
        return
    query = f"SELECT rowid, message, place FROM occurrences WHERE part = ? AND departed IS NULL AND place IN {GIVEN}"
    rows = db.execute(query, (part, listed(marks))).fetchall()
    db.executemany("UPDATE occurrences SET marks = ? WHERE rowid = ?", [(marks[place], row) for row, _, place in rows])
    unsettle(db, [(message, NO_FOLDER, Occasion.CHANGED) for _, message, _ in rows])


def note_missed(db: Connection, reading: int, parts: Sequence[int]) -> None:
    """What this reading did not find in these parts has left them."""
    if parts:
        _depart(db, reading, "part IN (SELECT value FROM json_each(?2))", listed(parts))


def note_left(db: Connection, reading: int, part: int, places: Sequence[int]) -> None:
    _depart(db, reading, "part = ?2 AND place IN (SELECT value FROM json_each(?3))", part, listed(places))


def note_retagged(db: Connection, reading: int, found: Iterable[tuple[Occurrence, Whereabouts]]) -> None:
    """Messages that Gmail's labels now place elsewhere, though they may lie at the same offset of the same file.

    The old occurrence departs, and takes a negative place so that `note` does not overwrite it.
    """
    db.executemany(
        "UPDATE OR REPLACE occurrences SET departed = coalesce(departed, ?), place = -1 - place"
        " WHERE message = ? AND folder = ? AND part = ? AND place = ?",
        [(reading, one.message, one.folder, at.part, at.place) for one, at in found],
    )


def _depart(db: Connection, reading: int, condition: str, *parameters: object) -> None:
    missed, values = f"{condition} AND departed IS NULL AND seen < ?1", (reading, *parameters)
    db.execute(  # It has only changed its place within the folder, as by compaction.
        f"DELETE FROM occurrences WHERE {missed} AND EXISTS (SELECT 1 FROM occurrences AS twin"
        " WHERE twin.message = occurrences.message AND twin.folder = occurrences.folder"
        " AND twin.tags = occurrences.tags AND twin.seen = ?1 AND twin.departed IS NULL)",
        values,
    )
    db.execute(f"INSERT OR IGNORE INTO unsettled SELECT message, 0, 0 FROM occurrences WHERE {missed}", values)
    db.execute(f"UPDATE occurrences SET departed = ?1 WHERE {missed}", values)


def forget_departures(db: Connection, departures: Iterable[Occurrence]) -> None:
    db.executemany(
        "DELETE FROM occurrences WHERE message = ? AND folder = ? AND departed = ?",
        [(one.message, one.folder, one.departed) for one in departures],
    )


def take_out(db: Connection, part: int, place: int, but: int) -> list[int]:
    """Forget any other message in this place, as if it had never been there. Gives their ids."""
    condition, values = "part = ? AND place = ? AND message != ? AND departed IS NULL", (part, place, but)
    ids = [message for (message,) in db.execute(f"SELECT message FROM occurrences WHERE {condition}", values)]
    db.execute(f"DELETE FROM occurrences WHERE {condition}", values)
    return ids


def unsettle(db: Connection, rows: Iterable[tuple[int, int, Occasion]]) -> None:
    """Each is a message, the folder in which it has appeared or NO_FOLDER, and the occasion."""
    db.executemany("REPLACE INTO unsettled VALUES (?, ?, ?)", [(id_, folder, int(why)) for id_, folder, why in rows])


def unsettle_departed_rows(db: Connection, source: int) -> None:
    """An undo may have brought back rows that their table no longer holds."""
    db.execute(
        "INSERT OR IGNORE INTO unsettled SELECT message, 0, 0 FROM parts JOIN occurrences ON part = parts.id"
        " WHERE source = ? AND cells IS NOT NULL AND departed IS NOT NULL",
        (source,),
    )


def has_unsettled(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM unsettled LIMIT 1").fetchone() is not None


def take_unsettled(db: Connection, most: int) -> dict[int, dict[int, Occasion]]:
    """Some of the unsettled messages, each with its occasions by folder. The caller settles them."""
    (last,) = db.execute(
        "SELECT max(message) FROM (SELECT message FROM unsettled ORDER BY message LIMIT ?)", (most,)
    ).fetchone()
    taken: defaultdict[int, dict[int, Occasion]] = defaultdict(dict)
    for id_, folder, occasion in db.execute("SELECT * FROM unsettled WHERE message <= ?", (last,)):
        taken[id_][folder] = Occasion(occasion)
    db.execute("DELETE FROM unsettled WHERE message <= ?", (last,))
    return taken


def in_sources(db: Connection, sources: Sequence[int]) -> Indices:
    return select_ids(db, f"SELECT message AS id FROM {_WITH_FOLDERS} WHERE source IN {GIVEN}", listed(sources))


def in_folders(db: Connection, folders: Sequence[int]) -> Indices:
    query = f"SELECT message AS id FROM occurrences WHERE folder IN {GIVEN} AND departed IS NULL"
    return select_ids(db, query, listed(folders))


def with_tags(db: Connection, tags: Sequence[str]) -> Indices:
    """The messages whose Gmail labels are exactly one of these lists."""
    query = f"SELECT message AS id FROM occurrences WHERE tags IN {GIVEN} AND departed IS NULL"
    return select_ids(db, query, listed(tags))


def counts(db: Connection) -> list[tuple[int, str, int]]:
    """How many messages lie in each folder with each list of Gmail labels."""
    query = "SELECT folder, tags, count(DISTINCT message) FROM occurrences WHERE departed IS NULL GROUP BY folder, tags"
    return db.execute(query).fetchall()


def in_several_places(db: Connection) -> Indices:
    """The messages that lie in places which might stand for different classes."""
    return select_ids(
        db,
        f"SELECT message AS id FROM {_OF_SOURCES_IN_USE} WHERE departed IS NULL AND use IS NOT 'all' GROUP BY message"
        " HAVING min(folder) < max(folder) OR min(tags) < max(tags) OR min(occurrences.value) < max(occurrences.value)",
    )


def positions(db: Connection, source: int, ids: Iterable[int] | Indices) -> list[tuple[int, int, Position]]:
    """Where these messages lie in a source: the message, the folder and the position; the latest arrivals last."""
    rows = db.execute(
        "SELECT message, folder, name, place FROM occurrences JOIN parts ON parts.id = part"
        f" WHERE message IN {GIVEN} AND +source = ? AND departed IS NULL ORDER BY occurrences.rowid",
        (listed(ids), source),
    )
    return [(id_, folder, Position(os.fsdecode(part), place)) for id_, folder, part, place in rows]


def rehome(db: Connection) -> None:
    """After a source has come or gone, file each message that several sources hold in the newest of them."""
    shared = f"SELECT message FROM {_WITH_FOLDERS} GROUP BY message HAVING min(source) < max(source)"
    of_this_message = f"FROM {_OF_SOURCES_IN_USE} WHERE message = messages.id"
    db.execute(f"INSERT OR IGNORE INTO unsettled SELECT message, 0, 0 FROM ({shared})")
    db.execute(
        f"UPDATE messages SET (source, folder, tags) = (SELECT source, name, occurrences.tags {of_this_message}"
        f" ORDER BY departed IS NULL DESC, source DESC) WHERE id IN ({shared}) AND EXISTS (SELECT 1 {of_this_message})"
    )


def in_tables(db: Connection, sources: Sequence[int]) -> Indices:
    """The messages that `table_rows` gives for these sources."""
    return select_ids(db, f"SELECT message AS id FROM {_TABLE_ROWS} AND source IN {GIVEN}", listed(sources))


def table_rows(db: Connection, source: int) -> Iterator[tuple[int, str, list[str]]]:
    """The message, the part and the cells of each original row of a source's tables, in their order.

    A row that has left its table comes last, and only where no other holds it.
    """
    query = (
        f"SELECT message, name, cells FROM {_TABLE_ROWS} AND source = ? ORDER BY parts.id, departed IS NOT NULL, place"
    )
    return ((id_, os.fsdecode(part), _decode_cells(cells)) for id_, part, cells in db.execute(query, (source,)))
