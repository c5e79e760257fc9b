"""The moves that nbdesk makes in a source. Each is written here before it is made, and confirmed after."""

import os
from collections.abc import Iterable

from msgspec import Struct

from nbdesk.arrays import Indices
from nbdesk.mail.sources.interface import Position
from nbdesk.store.database import GIVEN, Connection, listed

_COLUMNS = "id, step, message, source, from_folder, to_folder, reason, time, is_wanted, is_made, is_void, attempt"


class StoredMove(Struct, frozen=True, gc=False):
    id: int
    step: int
    message: int
    source: int
    from_folder: str
    to_folder: str
    reason: str
    time: int  # in milliseconds, of its last attempt
    is_wanted: bool  # false while its step is undone
    is_made: bool
    is_void: bool  # the person has moved the message since
    attempt: bytes | None

    @property
    def is_untried(self) -> bool:
        """It waits to be made, and the source has not been asked."""
        return bool(self.is_wanted) and not self.is_made and self.attempt is None

    @property
    def is_waiting(self) -> bool:
        """It has to be made, taken back or finished."""
        return not self.is_void and (self.is_wanted != self.is_made or self.attempt is not None)

    @property
    def possible_folders(self) -> list[str]:
        """Those in which the message lies by nbdesk's doing. During an attempt it may be either."""
        if self.is_void:
            return []
        if self.attempt is not None:
            return [self.from_folder, self.to_folder]
        return [self.to_folder if self.is_made else self.from_folder]


def select(db: Connection, condition: str, *parameters: object) -> list[StoredMove]:
    return [StoredMove(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM moves WHERE {condition}", parameters)]


def add(db: Connection, step: int, time: int, new: Iterable[tuple[int, int, str, str, str]]) -> None:
    """Each is a message, its source, the two folders and the reason."""
    db.executemany(
        "INSERT INTO moves (step, time, message, source, from_folder, to_folder, reason) VALUES (?, ?, ?, ?, ?, ?, ?)",
        [(step, time, *move) for move in new],
    )


def outbox(db: Connection) -> list[StoredMove]:
    """The moves that have to be made, taken back or finished, the oldest first."""
    waiting = select(db, "(is_wanted != is_made OR attempt IS NOT NULL) AND NOT is_void")
    return sorted(waiting, key=lambda move: move.id)


def attempted(db: Connection) -> list[StoredMove]:
    return [move for move in outbox(db) if move.attempt is not None]


def in_force(db: Connection, ids: Iterable[int] | Indices) -> dict[int, StoredMove]:
    """The latest move of each message, made or waiting, unless the person has moved it since."""
    found = select(db, f"message IN {GIVEN} AND NOT is_void ORDER BY time, id", listed(ids))
    return {move.message: move for move in found}


def standing(db: Connection, ids: Iterable[int] | Indices) -> list[StoredMove]:
    """Those of these messages' moves that are neither undone nor overtaken by the person, the oldest first."""
    return select(db, f"message IN {GIVEN} AND is_wanted AND NOT is_void ORDER BY id", listed(ids))


def last_tried(db: Connection, ids: Iterable[int] | Indices) -> dict[int, StoredMove]:
    """The move that last touched each message, even if the person has moved it since."""
    found = select(db, f"message IN {GIVEN} ORDER BY time, id", listed(ids))
    return {move.message: move for move in found if not move.is_untried}


def count_since(db: Connection, time: int) -> int:
    return int(db.execute("SELECT count(*) FROM moves WHERE is_made AND time > ?", (time,)).fetchone()[0])


def note_attempt(db: Connection, move: int, attempt: bytes, time: int) -> None:
    db.execute("UPDATE moves SET attempt = ?, time = ? WHERE id = ?", (attempt, time, move))


def note_outcome(db: Connection, move: int, is_made: bool) -> None:
    db.execute("UPDATE moves SET attempt = NULL, is_made = ? WHERE id = ?", (is_made, move))


def note_own_arrival(
    db: Connection, source: int, message: int, left: Position, folder: int, now: int, has_been_seen: bool
) -> None:
    """Shift the message's occurrence from the position that it has left to its new folder.

    Until a look finds it there, it stands as one that has departed: the look then takes it for no move at all.
    """
    old = "message = ?1 AND place = ?2 AND part = (SELECT id FROM parts WHERE source = ?3 AND name = ?4)"
    values = message, left.place, source, os.fsencode(left.part)
    if has_been_seen:
        db.execute(f"DELETE FROM occurrences WHERE {old}", values)
        db.execute("UPDATE occurrences SET by_nbdesk = 1 WHERE message = ? AND folder = ?", (message, folder))
        db.execute("INSERT OR IGNORE INTO unsettled VALUES (?, 0, 0)", (message,))
    else:
        db.execute(
            "UPDATE OR REPLACE occurrences SET folder = ?5, part = 0, place = 0, by_nbdesk = 1,"
            f" arrived = ?6, seen = ?6, departed = ?6 WHERE {old}",
            (*values, folder, now),
        )


def drop_unmade(db: Connection, ids: Iterable[int]) -> list[StoredMove]:
    """Gives the moves that were dropped."""
    condition, given = f"id IN {GIVEN} AND NOT is_made AND attempt IS NULL", listed(ids)
    dropped = select(db, condition, given)
    db.execute(f"DELETE FROM moves WHERE {condition}", (given,))
    return dropped


def of_step(db: Connection, step: int) -> list[StoredMove]:
    return select(db, "step = ?", step)


def make_void(db: Connection, ids: Iterable[int] | Indices) -> None:
    db.execute(f"UPDATE moves SET is_void = 1 WHERE message IN {GIVEN}", (listed(ids),))


def follow_step(db: Connection, step: int, stands: bool) -> None:
    db.execute("UPDATE moves SET is_wanted = ? WHERE step = ?", (stands, step))


def are_in_step(db: Connection, step: int) -> bool:
    return db.execute("SELECT 1 FROM moves WHERE step = ?", (step,)).fetchone() is not None
