"""From each format of a workspace, and of its backups, to the next.

To change the format: raise `database.FORMAT`, edit schema.sql, add a step here, and store a workspace and a backup of
the new format in tests/durability/files.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nbdesk.store import backup_files
from nbdesk.store.array_file import Arrays
from nbdesk.store.database import FORMAT, Connection, advance, format_of
from nbdesk.store.store import Store
from nbdesk.workspace.upgrade import from_format_1

Entries = list[dict[str, Any]]  # a catalog's, as JSON has them


@dataclass(frozen=True)
class Step:
    backup_of: Callable[[Connection], tuple[object, Arrays]]  # as the nbdesk of that format wrote and reads it
    migrate: Callable[[Connection], None]
    migrate_backup: Callable[[Entries, Arrays], tuple[Entries, Arrays]]


STEPS = {1: Step(from_format_1.backup_of, from_format_1.migrate, from_format_1.migrate_backup)}  # by the old format


def migrate(store: Store) -> None:
    """Each step is one transaction after a backup, so one that fails leaves the workspace as it was."""
    with store.database.reading() as db:
        oldest = format_of(db)
    for version in range(oldest, FORMAT):
        with store.database.writing() as db:
            if format_of(db) != version:  # Another process was quicker.
                continue
            note, arrays = STEPS[version].backup_of(db)
            backup_files.write_checkpoint(store.folder, f"upgrading-format-{version}", note, arrays)
            advance(db, "revision")
            STEPS[version].migrate(db)
            advance(db, "purges")  # so that the caches go
            db.execute(f"PRAGMA user_version = {version + 1}")


def migrate_backup(version: int, entries: Entries, arrays: Arrays) -> tuple[Entries, Arrays]:
    for older in range(version, FORMAT):
        entries, arrays = STEPS[older].migrate_backup(entries, arrays)
    return entries, arrays
