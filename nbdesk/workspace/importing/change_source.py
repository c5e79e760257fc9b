"""Removing a source, and pointing to one that has been moved or renamed."""

from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from nbdesk.errors import NbdeskError
from nbdesk.mail.identity import examine
from nbdesk.mail.sources.imap import secrets
from nbdesk.mail.sources.walk import files
from nbdesk.store import history, occurrences, source_parts
from nbdesk.store.purge import sweep
from nbdesk.store.store import Store
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.edits import editing
from nbdesk.workspace.importing.add_source import absolute, by_real_path, real_path
from nbdesk.workspace.importing.batches import ids_of
from nbdesk.workspace.importing.records import records
from nbdesk.workspace.sanitise import storable

MESSAGES_COMPARED = 2000


def remove(store: Store, source: Source) -> int:
    """Purge a source for good, with the messages that no other source holds; give their number."""
    with editing(store, f"Remove {source.name}") as editor:
        history.forget_undone(editor.change.db)
        history.erase_entry(editor.change.db, source.key)
        count = sweep(editor.change.db)
        history.forget_empty_steps(editor.change.db)
    if source.account:
        store.connections.release(source.account)
        secrets.forget(source.account)
    return count


def relocate(store: Store, source: Source, path: Path) -> None:
    """The wrong place is refused: all the source's mail would seem to have been deleted."""
    if source.account:
        raise NbdeskError(f"{source.name} is an account. Connect it again to change its settings.")
    with closing(records(path, files(path), source.columns)) as stream:
        examined = list(map(examine, islice(stream, MESSAGES_COMPARED)))
    with editing(store, f"Find {source.name} at {path.name}") as editor:
        db = editor.change.db
        other = by_real_path(editor.catalog).get(real_path(path), source)
        if other.number != source.number:
            raise NbdeskError(f"{path} is a source already. Remove one of the two; the mail that both hold stays.")
        if not np.isin(list(ids_of(db, examined).values()), occurrences.in_sources(db, [source.number])).any():
            raise NbdeskError(f"{path} holds none of the mail of {source.name}. Import it as a source of its own.")
        editor.put(replace(source, path=storable(str(absolute(path)))))
        source_parts.forget_cursors(db, source.number)  # Its folders may have new names.
