"""The folders of each source. The rows of its tables lie in a folder with no name."""

from collections.abc import Sequence

from msgspec import Struct, convert

from nbdesk.mail.folder_names import Use, use_of_folder
from nbdesk.mail.sources.interface import Folder
from nbdesk.store.database import Connection


class StoredFolder(Struct, frozen=True, array_like=True):
    id: int
    source: int
    name: str
    use: Use | None
    first_seen: int  # the reading that found it; 0 for one that was there at the import
    former_name: str | None  # that it had before it was renamed, and whose class it keeps
    is_listed: int  # whether its source listed it at the last look
    note: str


def read(db: Connection) -> dict[int, StoredFolder]:
    rows = db.execute("SELECT id, source, name, use, first_seen, former_name, is_listed, note FROM folders").fetchall()
    return {folder.id: folder for folder in convert(rows, list[StoredFolder])}


def enrol(db: Connection, source: int, name: str, first_seen: int) -> int:
    """A folder's id. It is added if need be."""
    db.execute(
        "INSERT OR IGNORE INTO folders (source, name, use, first_seen) VALUES (?, ?, ?, ?)",
        (source, name, use_of_folder(name), first_seen),
    )
    return int(db.execute("SELECT id FROM folders WHERE source = ? AND name = ?", (source, name)).fetchone()[0])


def note_listing(db: Connection, source: int, listed: Sequence[Folder], first_seen: int) -> None:
    db.execute("UPDATE folders SET is_listed = 0 WHERE source = ?", (source,))
    db.executemany(
        "INSERT INTO folders (source, name, use, first_seen, is_listed, note) VALUES (?1, ?2, ?3, ?4, 1, ?5)"
        " ON CONFLICT (source, name) DO UPDATE SET use = ?3, is_listed = 1, note = ?5",
        [(source, folder.name, folder.use, first_seen, folder.note) for folder in listed],
    )


def note_rename(db: Connection, old: StoredFolder, new: StoredFolder) -> None:
    db.execute(
        "UPDATE folders SET first_seen = ?, former_name = ? WHERE id = ?",
        (old.first_seen, old.former_name or old.name, new.id),
    )
