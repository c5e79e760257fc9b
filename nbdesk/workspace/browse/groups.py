"""Messages grouped by sender or by mailing list."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from nbdesk.arrays import Indices, ranges, runs
from nbdesk.mail.message import Message
from nbdesk.store import messages
from nbdesk.workspace.catalog import UNSURE
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.unsubscribe_offer import offered_address

GroupKind = Literal["sender", "list"]


class Group(Struct, frozen=True):
    address: str  # of the sender, or the list's id
    name: str
    count: int
    size: int  # in bytes
    unlabelled: int
    verdicts: dict[str, int]  # the commonest first
    unsubscribe: str  # empty for spam

    @property
    def mix(self) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in self.verdicts.items())


@dataclass(frozen=True)
class Groups:
    """Only the groups that are asked for are read."""

    kind: GroupKind
    ids: Indices  # group by group, the newest of each last
    keys: NDArray[np.uint64]
    starts: Indices
    counts: Indices
    sizes: NDArray[np.int64]

    @staticmethod
    def of(snapshot: Snapshot, ids: Indices, kind: GroupKind) -> "Groups":
        """The largest first. Mail with no sender, or from no list, is left out."""
        ledger = snapshot.state.ledger
        keys = ledger.sender if kind == "sender" else ledger.list
        ids = ids[keys[ids] != 0]
        ids = ids[np.lexsort((ledger.date[ids], keys[ids]))]
        starts, counts = runs(keys[ids])
        sizes = np.add.reduceat(ledger.size[ids].astype(np.int64), starts)
        groups = Groups(kind, ids, keys[ids[starts]], starts, counts, sizes)
        return groups.ordered_by(-counts)

    def __len__(self) -> int:
        return len(self.starts)

    def ordered_by(self, keys: NDArray[Any]) -> "Groups":
        order = np.argsort(keys, kind="stable")
        return replace(
            self, keys=self.keys[order], starts=self.starts[order], counts=self.counts[order], sizes=self.sizes[order]
        )

    def members(self, places: Indices) -> Indices:
        return self.ids[ranges(self.starts[places], self.counts[places])]

    def describe(self, snapshot: Snapshot, places: Indices) -> Iterator[Group]:
        for place in places.tolist():
            ids = self.members(np.array([place]))
            with snapshot.state.store.database.reading() as db:
                newest = messages.read(db, ids[-1:]).get(int(ids[-1])) or Message()
            verdicts = sorted(snapshot.tally(snapshot.verdicts, ids).items(), key=lambda pair: -pair[1])
            if self.kind == "sender":
                address, name = newest.sender_address, newest.sender_name
            else:
                address, name = newest.mailing_list, ""
            yield Group(
                address=address,
                name=name,
                count=len(ids),
                size=int(self.sizes[place]),
                unlabelled=int(np.count_nonzero(snapshot.state.labels[ids] < 0)),
                verdicts={snapshot.catalog.name_of(number) or UNSURE: count for number, count in verdicts},
                unsubscribe=_unsubscribe_address(snapshot, ids, newest),
            )


def _unsubscribe_address(snapshot: Snapshot, ids: Indices, newest: Message) -> str:
    """That of the newest message, unless it is spam, or half of the group is."""
    catalog = snapshot.catalog
    spam_count = np.count_nonzero(np.isin(snapshot.classes[ids], catalog.spam_numbers))
    if spam_count >= len(ids) / 2:
        return ""
    columns = snapshot.state.labels, snapshot.verdicts, snapshot.guesses.predicted
    return offered_address(newest, [catalog.name_of(int(column[ids[-1]])) for column in columns], catalog)
