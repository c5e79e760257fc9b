"""Mail that two sources hold, as an account and mbsync's Maildir of it do.

A move in one reaches the other only at the next sync. Made in both, it would double the message.
"""

from collections.abc import Collection

from nbdesk.arrays import Indices
from nbdesk.store import moves
from nbdesk.store.database import Connection
from nbdesk.store.origins import Origin
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.state import State


class Mirrors:
    def __init__(self, db: Connection, state: State, places: Places, ids: Indices) -> None:
        self._moved_in = {id_: move.source for id_, move in moves.in_force(db, ids).items() if move.is_wanted}
        for id_ in ids[state.ledger.origin[ids] == Origin.MOVED].tolist():
            if folder := places.folders.get(int(state.ledger.labelled_in[id_])):
                self._moved_in.setdefault(id_, folder.source)

    def is_left_to_another(self, id_: int, source: Source, holders: Collection[Source]) -> bool:
        """A message is moved in the source in which nbdesk or the person last moved it, and else in an account."""
        last_moved_in = [holder for holder in holders if holder.number == self._moved_in.get(id_)]
        leaders = last_moved_in or [holder for holder in holders if holder.account]
        if not leaders or source in leaders:
            return False
        are_two_accounts = source.account and leaders[0].account  # so each has a copy of its own
        return not are_two_accounts
