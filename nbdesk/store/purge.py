"""Removing mail for good."""

import numpy as np

from nbdesk.store import blocks, ledger, messages, occurrences
from nbdesk.store.database import GIVEN, Connection, advance, counter, listed, select_ids

_OF_NO_SOURCE = "'source/' || source NOT IN (SELECT key FROM entries)"
_TABLES_OF_MESSAGES = {  # with the column that holds a message's id
    "occurrences": "message",
    "unsettled": "message",
    "aliases": "message",
    "moves": "message",
    "messages": "id",
    "bodies": "id",
}
_TELLING_COLUMNS = ("fingerprint", "date", "size", "may_be_forged", "sender", "list", *ledger.DOMAIN_COLUMNS)


def sweep(db: Connection) -> int:
    """Purge the messages that are not shown, or whose every source has been removed; give their number."""
    occurrences.rehome(db)
    db.execute(f"DELETE FROM occurrences WHERE folder IN (SELECT id FROM folders WHERE {_OF_NO_SOURCE})")
    for table in ("folders", "parts", "moves"):
        db.execute(f"DELETE FROM {table} WHERE {_OF_NO_SOURCE}")
    every = np.arange(counter(db, "messages") + 1)
    hidden = np.flatnonzero(ledger.read(db, "stored", every) & ~ledger.read(db, "shown", every))
    homeless = select_ids(db, "SELECT id FROM messages WHERE id NOT IN (SELECT message FROM occurrences)")
    ids = np.union1d(hidden, homeless)
    given = (listed(ids),)
    db.execute(  # The sources that stay have to find this mail anew.
        "UPDATE parts SET cursor = NULL WHERE source IN"
        f" (SELECT source FROM occurrences JOIN folders ON folders.id = folder WHERE message IN {GIVEN})",
        given,
    )
    for table, column in _TABLES_OF_MESSAGES.items():
        db.execute(f"DELETE FROM {table} WHERE {column} IN {GIVEN}", given)
    messages.forget_unused_column_lists(db)
    blocks.blank(db, ids)
    for name in ("stored", *_TELLING_COLUMNS):
        ledger.write(db, name, ids, 0)
    advance(db, "purges")
    advance(db, "filings")
    return len(ids)
