"""Changes to a workspace, recorded so that they can be undone and redone."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nbdesk.arrays import Indices
from nbdesk.store import ledger, moves, occurrences
from nbdesk.store.database import Connection, advance
from nbdesk.store.purge import sweep

LABEL_COLUMNS = ("label", "origin", "labelled_at", "labelled_in")
NO_STEP = 0  # for what nbdesk does unasked, which Undo must not take back in place of what the person did


@dataclass(frozen=True)
class Step:
    """One that has just been undone or redone."""

    id: int
    description: str
    labelled: Indices  # the messages that it labelled; none if it did more, as an import or a merge does
    moves_mail: bool = False  # so that the outbox has to be delivered


class Change:
    """One transaction. What it alters joins the given step, or a new one that begins with the first alteration."""

    def __init__(self, db: Connection, description: str, step: int | None = None) -> None:
        self.db = db
        self.description = description
        self.step = step
        advance(db, "revision")

    def get(self, name: str, ids: Indices) -> NDArray[Any]:
        return ledger.read(self.db, name, ids)

    def set(self, name: str, ids: Indices, values: ArrayLike, even_if_equal: ArrayLike = False) -> None:
        """Alter an array of the ledger at these ascending ids."""
        before = self.get(name, ids)
        after = np.broadcast_to(np.asarray(values, before.dtype), ids.shape)
        if (differs := (before != after) | np.asarray(even_if_equal)).any():
            self._record(
                name, ids[differs].astype("<i4").tobytes(), before[differs].tobytes(), after[differs].tobytes()
            )

    def put(self, key: str, value: bytes | None) -> None:
        """Alter an entry; None deletes it."""
        (before,) = self.db.execute("SELECT max(value) FROM entries WHERE key = ?", (key,)).fetchone()
        if before != value:
            self._record(key, None, before, value)

    def begin_step(self) -> int:
        if self.step is None:
            forget_undone(self.db)
            added = self.db.execute("INSERT INTO steps (description) VALUES (?)", (self.description,))
            self.step = added.lastrowid or 0
        return self.step

    def _record(self, name: str, ids: bytes | None, before: bytes | None, after: bytes | None) -> None:
        if self.begin_step() != NO_STEP:
            self.db.execute("INSERT INTO patches VALUES (?, ?, ?, ?, ?)", (self.step, name, ids, before, after))
        _apply(self.db, name, ids, after)


def _apply(db: Connection, name: str, ids: bytes | None, value: bytes | None) -> None:
    if ids is not None and value is not None:
        ledger.write(db, name, np.frombuffer(ids, "<i4").astype(np.intp), np.frombuffer(value, ledger.dtype_of(name)))
    elif value is None:
        db.execute("DELETE FROM entries WHERE key = ?", (name,))
    else:
        db.execute("REPLACE INTO entries VALUES (?, ?)", (name, value))


def entries(db: Connection) -> dict[str, bytes]:
    return dict(db.execute("SELECT key, value FROM entries"))


def next_step(db: Connection, undone: bool) -> tuple[int, str] | None:
    """The id and description of the step that redo (if `undone`) or undo would take."""
    query = f"SELECT id, description FROM steps WHERE undone = ? ORDER BY id {'ASC' if undone else 'DESC'} LIMIT 1"
    step: tuple[int, str] | None = db.execute(query, (undone,)).fetchone()
    return step


def undo_takes_mail_away(db: Connection) -> bool:
    step = next_step(db, undone=False)
    return bool(step and db.execute("SELECT 1 FROM patches WHERE step = ? AND name = 'shown'", (step[0],)).fetchone())


def stands(db: Connection, step: int) -> bool:
    return bool(db.execute("SELECT 1 FROM steps WHERE id = ? AND NOT undone", (step,)).fetchone())


def travel(db: Connection, forward: bool) -> Step | None:
    """Redo or undo one step."""
    if not (step := next_step(db, undone=forward)):
        return None
    advance(db, "revision")
    side, order = ("after", "ASC") if forward else ("before", "DESC")
    query = f"SELECT name, ids, {side} FROM patches WHERE step = ? ORDER BY rowid {order}"
    patches = db.execute(query, (step[0],)).fetchall()
    for patch in patches:
        _apply(db, *patch)
    if any(name.startswith("source/") for name, *_ in patches):
        occurrences.rehome(db)
        advance(db, "filings")
    moves.follow_step(db, step[0], stands=forward)
    db.execute("UPDATE steps SET undone = ? WHERE id = ?", (not forward, step[0]))
    return Step(step[0], step[1], _labelled_by(db, step[0]), moves.are_in_step(db, step[0]))


def _labelled_by(db: Connection, step: int) -> Indices:
    labelled = np.empty(0, np.intp)
    for name, ids, is_new in db.execute(
        "SELECT name, ids, before IS NULL FROM patches WHERE step = ?", (step,)
    ).fetchall():
        adds_class = name.startswith("class/") and is_new  # as the first label of a class does
        if name in LABEL_COLUMNS:
            labelled = np.union1d(labelled, np.frombuffer(ids, "<i4"))
        elif not adds_class:
            return np.empty(0, np.intp)
    return labelled


def forget_undone(db: Connection) -> None:
    """Give up what could be redone. The mail of an undone import is purged."""
    undone = "FROM patches WHERE step IN (SELECT id FROM steps WHERE undone)"
    if db.execute(f"SELECT 1 {undone} AND (name = 'shown' OR name GLOB 'source/*')").fetchone():
        sweep(db)
    db.execute(f"DELETE {undone}")
    db.execute("DELETE FROM steps WHERE undone")


def take_back(db: Connection, step: int | None) -> None:
    """Undo a step and leave nothing to redo, unless another has been built on it."""
    if (last := next_step(db, undone=False)) and last[0] == step:
        travel(db, forward=False)
        forget_undone(db)


def forget_if_moveless(db: Connection, steps: Iterable[int]) -> None:
    """Of steps that have lost moves, drop those with nothing left for Undo to take back.

    What such a step said of a new folder's meaning stays. One that labelled mail, as putting back does, is kept.
    """
    for step in steps:
        labelling = db.execute("SELECT 1 FROM patches WHERE step = ? AND ids IS NOT NULL", (step,)).fetchone()
        if not labelling and not moves.are_in_step(db, step):
            db.execute("DELETE FROM patches WHERE step = ?", (step,))
            db.execute("DELETE FROM steps WHERE id = ?", (step,))


def forget_empty_steps(db: Connection) -> None:
    """Those whose every patch and move has gone with a source."""
    db.execute("DELETE FROM steps WHERE id NOT IN (SELECT step FROM patches) AND id NOT IN (SELECT step FROM moves)")


def erase_entry(db: Connection, key: str) -> None:
    """Delete an entry so that no undo or redo brings it back."""
    db.execute("DELETE FROM patches WHERE name = ?", (key,))
    _apply(db, key, None, None)


def keys_ever_used(db: Connection, prefix: str) -> set[str]:
    """The entries that an undo or a redo might bring back."""
    return {
        name for (name,) in db.execute("SELECT name FROM patches WHERE name GLOB ? AND ids IS NULL", (prefix + "*",))
    }


def step_that_made(db: Connection, key: str) -> int | None:
    step: int | None = db.execute("SELECT min(step) FROM patches WHERE name = ? AND ids IS NULL", (key,)).fetchone()[0]
    return step
