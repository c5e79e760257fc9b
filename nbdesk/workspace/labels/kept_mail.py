"""Labels for mail that the person has answered, flagged or kept in the inbox."""

import time
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices
from nbdesk.mail.marks import Mark
from nbdesk.store import history, ledger, occurrences
from nbdesk.store.database import advance
from nbdesk.store.history import Change
from nbdesk.store.origins import Origin
from nbdesk.workspace.edits import Editor, editing
from nbdesk.workspace.labels import rule, stored_labels
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.labels.rule import Label
from nbdesk.workspace.labels.standing import ATTENDED
from nbdesk.workspace.state import State

DESCRIPTION = "Label the mail that you kept"


def due(state: State) -> Indices:
    """The unlabelled messages that now count as kept."""
    ids = np.flatnonzero(state.ledger.kept_at)
    is_open = state.visible[ids] & (state.ledger.origin[ids] == Origin.NOBODY)
    return ids.compress(is_open & (state.ledger.kept_at[ids] <= time.time()))


def undecided_in_inbox(state: State) -> Indices:
    """The messages whose verdicts have to be remembered, in case they are kept."""
    ids = np.flatnonzero(state.ledger.in_inbox)
    is_open = state.visible[ids] & (state.ledger.origin[ids] == Origin.NOBODY)
    return ids.compress(is_open & ~state.ledger.called_spam[ids])


def note_called_spam(state: State, ids: Indices) -> None:
    if len(ids):
        with state.store.database.writing(durable=False) as db:
            advance(db, "revision")
            ledger.write(db, "called_spam", ids, True)


def label(state: State, ids: Indices, is_spam_now: NDArray[np.bool_]) -> int:
    """Label the messages that are `due`. Gives how many got a label."""
    was_called_spam = dict(zip(ids.tolist(), (is_spam_now | state.ledger.called_spam[ids]).tolist(), strict=True))
    with editing(state.store, DESCRIPTION) as editor:
        db = editor.change.db
        places, before = Places(db, editor.catalog), stored_labels.read(editor, ids)
        by_source: defaultdict[int, dict[int, Label]] = defaultdict(dict)
        for id_, copies in occurrences.of(db, ids).items():
            present = [one for one in copies if one.departed is None and one.folder in places.folders]
            if in_inbox := next((one for one in present if places.of(one).use == "inbox"), None):
                marks = int(state.ledger.marks[id_])
                event = rule.Kept(
                    places.of(in_inbox),
                    was_answered=bool(marks & ATTENDED),
                    was_called_spam=was_called_spam[id_],
                    is_marked_as_junk=bool(marks & Mark.JUNK),
                )
                if stored_labels.differ(before[id_], after := rule.after(before[id_], event)):
                    by_source[places.folders[in_inbox.folder].source][id_] = after
        ledger.write(db, "kept_at", ids, 0)
        for source, labels in by_source.items():
            step = history.step_that_made(db, editor.catalog.source_numbered(source).key)
            stored_labels.write_unasked(Editor(Change(db, DESCRIPTION, step)), labels)
    return sum(map(len, by_source.values()))
