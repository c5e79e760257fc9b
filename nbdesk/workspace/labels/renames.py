"""A folder that was renamed. That looks like a move of all its mail, and is no decision about any of it."""

from nbdesk.mail.sources.modified_utf7 import decoded_name
from nbdesk.store import folders
from nbdesk.store.database import Connection
from nbdesk.store.folders import StoredFolder
from nbdesk.workspace.labels.events import MOST_MILLISECONDS_BETWEEN_HALVES

LEAST_SHARE = 0.5  # of the old folder's mail that the new one holds

_JUST_LEFT = "old.departed IS NOT NULL AND old.message IN (SELECT message FROM unsettled)"
_DEPARTURES = f"""
SELECT folder, count(DISTINCT message), max(departed) FROM occurrences AS old WHERE {_JUST_LEFT} GROUP BY folder
"""
_SUCCESSORS = f"""
SELECT new.folder, count(DISTINCT new.message) AS shared FROM occurrences AS old JOIN occurrences AS new USING (message)
WHERE old.folder = ? AND {_JUST_LEFT} AND new.arrived > old.arrived AND new.departed IS NULL
GROUP BY new.folder ORDER BY shared DESC
"""


def follow_renames(db: Connection) -> None:
    """Find the folders that have gone, and whose unsettled mail lies in a folder that is new.

    Several readings may have seen this: a rename can come in two steps, and a reading can be cut short.
    """
    stored = folders.read(db)
    for id_, count, left_at in db.execute(_DEPARTURES).fetchall():
        old = stored[id_]
        if _has_gone(db, old) and (new := _successor(db, old, stored, count, left_at)):
            _take_over(db, old, new)


def _has_gone(db: Connection, folder: StoredFolder) -> bool:
    """A folder inside an archive is never listed, so it has to be empty too."""
    query = "SELECT 1 FROM occurrences WHERE folder = ? AND departed IS NULL LIMIT 1"
    return not folder.is_listed and not db.execute(query, (folder.id,)).fetchone()


def _successor(
    db: Connection, old: StoredFolder, stored: dict[int, StoredFolder], count: int, left_at: int
) -> StoredFolder | None:
    """`count` messages have left the old folder, the last of them in the reading `left_at`."""
    for id_, shared in db.execute(_SUCCESSORS, (old.id,)).fetchall():
        new = stored[id_]
        if new.source != old.source or new.first_seen <= old.first_seen:
            continue
        if _spelling(new.name) == _spelling(old.name):
            return new
        if shared >= LEAST_SHARE * count and left_at - new.first_seen <= MOST_MILLISECONDS_BETWEEN_HALVES:
            is_thrown_away = new.use in ("trash", "spam") and new.use != old.use
            return None if is_thrown_away else new
    return None


def _spelling(name: str) -> str:
    """nbdesk 0.1 left names in modified UTF-7, and knew INBOX/Junk as INBOX.Junk."""
    return decoded_name(name).replace(".", "/")


def _take_over(db: Connection, old: StoredFolder, new: StoredFolder) -> None:
    in_old, values = "FROM occurrences AS old WHERE old.folder = ?1 AND old.departed IS NOT NULL", (old.id, new.id)
    shared = f"folder = ?2 AND message IN (SELECT message {in_old})"
    db.execute(
        "UPDATE occurrences SET (arrived, by_nbdesk) ="
        f" (SELECT arrived, by_nbdesk {in_old} AND old.message = occurrences.message) WHERE {shared}",
        values,
    )
    db.execute(f"DELETE FROM unsettled WHERE {shared}", values)
    db.execute(
        "DELETE FROM occurrences WHERE folder = ?1 AND departed IS NOT NULL"
        " AND message IN (SELECT message FROM occurrences WHERE folder = ?2)",
        values,
    )
    folders.note_rename(db, old, new)
