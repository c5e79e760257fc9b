"""A folder that was renamed. That looks like a move of all its mail, and is no decision about any of it."""

from nbdesk.mail.sources.modified_utf7 import decoded_name
from nbdesk.store import folders
from nbdesk.store.database import Connection
from nbdesk.store.folders import StoredFolder
from nbdesk.workspace.labels.events import MOST_MILLISECONDS_BETWEEN_HALVES

LEAST_SHARE = 0.5  # of the old folder's mail that the new one holds

_SUCCESSOR = """
SELECT new.folder, count(DISTINCT new.message) AS shared FROM occurrences AS old JOIN occurrences AS new USING (message)
WHERE old.folder = ?1 AND old.departed = ?2 AND new.arrived > old.arrived AND new.departed IS NULL
GROUP BY new.folder ORDER BY shared DESC
"""


def follow_renames(db: Connection, reading: int) -> None:
    """Find the folders that this reading missed, and whose mail lies in a folder that is new.

    As with any move, an earlier reading may have seen the first half.
    """
    stored = folders.read(db)
    recent = {id_: f for id_, f in stored.items() if reading - f.first_seen <= MOST_MILLISECONDS_BETWEEN_HALVES}
    sources = {folder.source for folder in recent.values()}
    for old in stored.values():
        if old.source in sources and not old.is_listed and (new := _successor(db, old, recent, reading)):
            _take_over(db, old, new, reading)


def _successor(db: Connection, old: StoredFolder, recent: dict[int, StoredFolder], reading: int) -> StoredFolder | None:
    query = "SELECT total(departed = ?2), total(departed IS NULL) FROM occurrences WHERE folder = ?1"
    left, remaining = db.execute(query, (old.id, reading)).fetchone()
    if remaining or not left:
        return None
    for id_, shared in db.execute(_SUCCESSOR, (old.id, reading)).fetchall():
        new = recent.get(id_)
        if new is None or new.source != old.source or new.first_seen <= old.first_seen:
            continue
        if _spelling(new.name) == _spelling(old.name):
            return new
        if shared >= LEAST_SHARE * left:
            is_thrown_away = new.use in ("trash", "spam") and new.use != old.use
            return None if is_thrown_away else new
    return None


def _spelling(name: str) -> str:
    """nbdesk 0.1 left names in modified UTF-7, and knew INBOX/Junk as INBOX.Junk."""
    return decoded_name(name).replace(".", "/")


def _take_over(db: Connection, old: StoredFolder, new: StoredFolder, reading: int) -> None:
    in_old, values = "FROM occurrences AS old WHERE old.folder = ?1 AND old.departed = ?3", (old.id, new.id, reading)
    shared = f"folder = ?2 AND message IN (SELECT message {in_old})"
    db.execute(
        "UPDATE occurrences SET (arrived, by_nbdesk) ="
        f" (SELECT arrived, by_nbdesk {in_old} AND old.message = occurrences.message) WHERE {shared}",
        values,
    )
    db.execute(f"DELETE FROM unsettled WHERE {shared}", values)
    db.execute(
        "DELETE FROM occurrences WHERE folder = ?1 AND departed = ?3"
        " AND message IN (SELECT message FROM occurrences WHERE folder = ?2)",
        values,
    )
    folders.note_rename(db, old, new)
