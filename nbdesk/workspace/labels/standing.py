"""How a message stands in its sources: the ledger's columns that follow from its occurrences."""

from typing import NamedTuple

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.mail.marks import Mark
from nbdesk.store import ledger
from nbdesk.store.database import Connection
from nbdesk.workspace.labels.places import Place

SECONDS_KEPT = 7 * 24 * 60 * 60  # for which read mail has to stay in the inbox to count as wanted
ATTENDED = Mark.ANSWERED | Mark.FLAGGED


class Standing(NamedTuple):
    marks: int = 0
    in_inbox: bool = False
    deleted: bool = False
    kept_at: int = 0  # in seconds: when it will count as kept, if nothing changes until then; 0 for never


def next_standing(earlier: Standing, marks: int, inbox: Place | None, is_deleted: bool, now: int) -> Standing:
    """`inbox` is the place of a copy that lies in one."""
    new_marks = marks & ~earlier.marks if earlier.in_inbox else marks
    if inbox is None or inbox.class_name is None or not marks & (Mark.READ | ATTENDED):
        kept_at = 0
    elif new_marks & ATTENDED:
        kept_at = now
    elif new_marks & Mark.READ:
        kept_at = now + SECONDS_KEPT
    else:
        kept_at = earlier.kept_at
    return Standing(marks, inbox is not None, is_deleted, kept_at)


def read(db: Connection, ids: Indices) -> dict[int, Standing]:
    columns = (ledger.read(db, name, ids).tolist() for name in Standing._fields)
    return dict(zip(ids.tolist(), map(Standing._make, zip(*columns, strict=True)), strict=True))


def write(db: Connection, standings: dict[int, Standing]) -> None:
    if standings:
        ids = sorted(standings)
        columns = zip(*(standings[id_] for id_ in ids), strict=True)
        for name, values in zip(Standing._fields, columns, strict=True):
            ledger.write(db, name, np.array(ids, np.intp), np.array(values))
