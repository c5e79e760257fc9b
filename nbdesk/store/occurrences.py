"""Where each message was found, and how far each file of a source has been read."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path

from msgspec import Struct, msgpack

from nbdesk.arrays import Indices
from nbdesk.store.database import Connection, listed, select_ids
from nbdesk.store.messages import Home, move

_GIVEN = "(SELECT value FROM json_each(?))"
_OF_LIVE_SOURCES = "occurrences JOIN files ON files.id = file JOIN entries ON key = 'source/' || source"


class Standing(IntEnum):
    """How far the label that a place gives can be trusted."""

    FIRM = 0
    UNREAD = 1  # it lies unread in an inbox, so nobody has judged it
    OURS = 2  # nbdesk's own verdict put it there


class Occurrence(Struct, frozen=True, gc=False):
    file: int
    home: Home
    place: int
    cells: tuple[str, ...]
    class_name: str | None
    standing: Standing


class Bookmark(Struct, frozen=True, gc=False):
    """A file as it was when it was last read to its end."""

    file: int
    size: int | None = None
    modified: int | None = None
    last_place: int | None = None
    last_digest: bytes | None = None


def bookmarks(db: Connection, source: int) -> dict[str, Bookmark]:
    query = "SELECT path, id, size, modified, last_place, last_digest FROM files WHERE source = ?"
    return {os.fsdecode(path): Bookmark(*rest) for path, *rest in db.execute(query, (source,))}


def enrol(db: Connection, source: int, paths: Iterable[Path]) -> None:
    db.executemany("INSERT OR IGNORE INTO files (source, path) VALUES (?, ?)", [(source, bytes(p)) for p in paths])


def set_bookmarks(db: Connection, marks: Iterable[Bookmark]) -> None:
    db.executemany(
        "UPDATE files SET size = ?, modified = ?, last_place = ?, last_digest = ? WHERE id = ?",
        [(mark.size, mark.modified, mark.last_place, mark.last_digest, mark.file) for mark in marks],
    )


def note(db: Connection, reading: int, found: Iterable[tuple[int, Occurrence, bool]]) -> None:
    """Each is a message's id, where it was found, and whether it has certainly just arrived there."""
    db.executemany(
        "INSERT INTO occurrences VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?9) ON CONFLICT (message, file, folder)"
        " DO UPDATE SET tags = ?4, place = ?5, cells = ?6, class = ?7, standing = ?8,"
        " arrived = iif(seen IS NULL OR ?10, ?9, arrived), seen = ?9",
        [
            (
                *(id_, at.file, at.home.folder, at.home.tags, at.place, msgpack.encode(at.cells) if at.cells else None),
                *(at.class_name, int(at.standing), reading, just_arrived),
            )
            for id_, at, just_arrived in found
        ],
    )


def note_departures(db: Connection, reading: int, files: Iterable[int]) -> Indices:
    """The messages that this reading no longer found in these files."""
    missed = f"WHERE file IN {_GIVEN} AND seen < ?"
    ids = select_ids(db, f"SELECT message AS id FROM occurrences {missed}", listed(files), reading)
    db.execute(f"UPDATE occurrences SET seen = NULL {missed}", (listed(files), reading))
    return ids


def latest(db: Connection, ids: Indices) -> tuple[dict[int, Occurrence], set[int]]:
    """Of the places that hold each message, the one that speaks for it: the newest that gives a label.

    Also the messages that came to that place after all their others. The rest are only left there, or found twice.
    """
    rows = db.execute(
        "SELECT message, arrived, seen, file, source, folder, tags, place, cells IS NOT NULL, class, standing"
        f" FROM {_OF_LIVE_SOURCES} WHERE message IN {_GIVEN} ORDER BY class IS NOT NULL, arrived, occurrences.rowid",
        (listed(ids),),
    )
    places, is_newcomer, arrivals = {}, {}, dict[int, int]()
    for id_, arrived, seen, file, source, folder, tags, place, is_row, name, standing in rows:
        if seen is not None:
            places[id_] = Occurrence(file, Home(source, folder, tags), place, ("",) * is_row, name, Standing(standing))
        is_newcomer[id_] = seen is not None and arrived != arrivals.get(id_)
        arrivals[id_] = arrived
    return places, {id_ for id_ in places if is_newcomer[id_]}


def in_sources(db: Connection, sources: Sequence[int]) -> Indices:
    query = f"SELECT message AS id FROM occurrences JOIN files ON files.id = file WHERE source IN {_GIVEN}"
    return select_ids(db, query, listed(sources))


def rehome(db: Connection) -> None:
    """After a source has come or gone, file each message that several sources hold where it now belongs."""
    joined = "occurrences JOIN files ON files.id = file"
    shared = select_ids(db, f"SELECT message AS id FROM {joined} GROUP BY message HAVING min(source) < max(source)")
    move(db, {id_: at.home for id_, at in latest(db, shared)[0].items()})


def conflicts(db: Connection) -> dict[int, set[str]]:
    """The messages that several places hold under different names, and those names."""
    rows = db.execute(
        f"SELECT message, class FROM {_OF_LIVE_SOURCES} WHERE seen IS NOT NULL AND class IS NOT NULL AND message IN"
        " (SELECT message FROM occurrences GROUP BY message HAVING min(class) < max(class))"
    )
    names = defaultdict(set)
    for id_, name in rows:
        names[id_].add(name)
    return names


def table_rows(db: Connection, source: int) -> Iterator[tuple[int, str, list[str]]]:
    """The message, the file and the cells of each original row of a source's tables, in their order."""
    query = (
        "SELECT message, path, cells FROM files JOIN occurrences ON files.id = file"
        " WHERE source = ? AND cells IS NOT NULL ORDER BY files.id, seen IS NULL, place"
    )
    return ((id_, os.fsdecode(path), msgpack.decode(cells)) for id_, path, cells in db.execute(query, (source,)))
