"""Sorting new mail unasked: which mail is new, and when there is so much that the person should look first."""

import time

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.store import ledger, moves
from nbdesk.store.database import Connection, advance, counter, set_counter
from nbdesk.workspace.state import State

DAY = 24 * 60 * 60 * 1000  # in milliseconds, as all times here
MOST_DAYS_NEW = 2  # Mail that nbdesk read earlier than that is left to a sorting that the person previews.
DAYS_OF_HABIT = 30
ALWAYS_ALLOWED = 25  # moves in one look
TIMES_THE_USUAL = 3

_STARTED, _LAST_SORTED, _HELD = "sorting started", "last sorted", "sorting held"  # counters


def start(db: Connection, anew: bool, after: int | None = None) -> None:
    """Mail is new if it arrives after that time, by default now.

    Unless `anew`, an earlier start stands, so that a restart misses nothing.
    """
    if anew or not counter(db, _STARTED):
        started = counter(db, "readings") if after is None else after
        set_counter(db, _STARTED, max(started, 1))  # 0 would mean never
        set_counter(db, _LAST_SORTED, _now())
        release(db)


def latest(state: State) -> int:
    """When the newest message arrived. Whatever a later look finds has a later time."""
    return int(state.ledger.arrived_at.max(initial=0))


def unconsidered(state: State, until: int | None = None) -> Indices:
    """The new mail in inboxes that sorting has not yet been through, or as much of it as had arrived by some time."""
    with state.store.database.reading() as db:
        since = max(counter(db, _STARTED), _now() - MOST_DAYS_NEW * DAY)
    ids = np.flatnonzero(state.ledger.in_inbox & ~state.ledger.considered)
    if until is not None:
        ids = ids.compress(state.ledger.arrived_at[ids] <= until)
    return ids.compress(state.visible[ids] & (state.ledger.arrived_at[ids] > since))


def note_considered(db: Connection, ids: Indices) -> None:
    """Each message is judged once, so mail that the person has seen stay does not vanish later."""
    advance(db, "revision")
    ledger.write(db, "considered", ids, True)
    set_counter(db, _LAST_SORTED, _now())


def is_surge(db: Connection, count: int) -> bool:
    """Whether that many moves are far more than usual, for the time that has passed since the last ones."""
    now = _now()
    usual_a_day = moves.count_since(db, now - DAYS_OF_HABIT * DAY) / DAYS_OF_HABIT
    days_away = max(1, (now - counter(db, _LAST_SORTED)) / DAY)
    return count > max(ALWAYS_ALLOWED, TIMES_THE_USUAL * usual_a_day * min(days_away, DAYS_OF_HABIT))


def is_held(db: Connection) -> bool:
    return bool(counter(db, _HELD))


def hold(db: Connection) -> None:
    """Nothing is moved unasked until the person has been through a preview."""
    set_counter(db, _HELD, 1)
    advance(db, "revision")


def release(db: Connection) -> None:
    set_counter(db, _HELD, 0)


def _now() -> int:
    return time.time_ns() // 1_000_000
