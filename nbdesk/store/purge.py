"""Removing mail for good."""

import numpy as np

from nbdesk.store import blocks, ledger
from nbdesk.store.database import Connection, advance, counter, listed, select_ids

_GIVEN = "(SELECT value FROM json_each(?))"


def sweep(db: Connection) -> int:
    """Purge the messages that are not shown, or whose every source has been removed; give their number."""
    gone = "SELECT id FROM files WHERE 'source/' || source NOT IN (SELECT key FROM entries)"
    db.execute(f"DELETE FROM occurrences WHERE file IN ({gone})")
    db.execute(f"DELETE FROM files WHERE id IN ({gone})")
    every = np.arange(counter(db, "messages") + 1)
    hidden = np.flatnonzero(ledger.read(db, "stored", every) & ~ledger.read(db, "shown", every))
    ids = np.union1d(
        hidden, select_ids(db, "SELECT id FROM messages WHERE id NOT IN (SELECT message FROM occurrences)")
    )
    given = (listed(ids),)
    db.execute(
        f"UPDATE files SET size = NULL WHERE id IN (SELECT file FROM occurrences WHERE message IN {_GIVEN})", given
    )
    for table, column in (("occurrences", "message"), ("messages", "id"), ("bodies", "id")):
        db.execute(f"DELETE FROM {table} WHERE {column} IN {_GIVEN}", given)
    db.execute(
        "UPDATE messages SET (source, folder, tags) = (SELECT source, folder, tags FROM occurrences"
        " JOIN files ON files.id = file WHERE message = messages.id ORDER BY occurrences.arrived DESC)"
        " WHERE source NOT IN (SELECT source FROM files)"
    )
    blocks.blank(db, ids)
    for name in ("stored", "fingerprint", "date", "size", "may_be_forged", "sender", "list", *ledger.DOMAIN_COLUMNS):
        ledger.write(db, name, ids, 0)
    advance(db, "purges")
    return len(ids)
