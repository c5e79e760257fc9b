"""Putting moves in the outbox, as one step of history."""

import time
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from nbdesk.arrays import Indices
from nbdesk.errors import NbdeskError
from nbdesk.store import ledger, moves
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.sorting.plan import Move
from nbdesk.workspace.sorting.targets import Targets, checked_folder

PUT_BACK = "you put it back"  # as the reason for a move


def enter(editor: Editor, planned: Sequence[Move]) -> None:
    if not planned:
        return
    db, now = editor.change.db, time.time_ns() // 1_000_000
    step = editor.change.begin_step()
    places = Places(db, editor.catalog)
    for number, folder, class_name in dict.fromkeys((m.source, m.to_folder, m.class_name) for m in planned):
        source = editor.catalog.source_numbered(number)
        if not Targets(places, number).exists(folder):
            checked_folder(folder)
            if source.labelling.labels_mail:  # so that nobody is asked what the new folder means
                editor.put(replace(source, labelling=source.labelling.with_class(folder, class_name)))
    moves.add(db, step, now, [(m.id, m.source, m.from_folder, m.to_folder, m.reason) for m in planned])
    as_spam = np.unique([move.id for move in planned if places.is_spam(move.class_name)]).astype(np.intp)
    ledger.write(db, "called_spam", as_spam, True)


def put_back(editor: Editor, ids: Indices) -> None:
    """It teaches as a move back in the mail program would, and the message is never sorted again."""
    db, now = editor.change.db, time.time_ns() // 1_000_000
    places, standing = Places(db, editor.catalog), moves.in_force(db, ids)
    back = []
    for id_ in ids.tolist():
        move = standing.get(id_)
        if not (move and move.is_wanted):
            raise NbdeskError(f"Message {id_} no longer lies where nbdesk put it, so it cannot be put back.")
        start = next(f for f in places.folders.values() if (f.source, f.name) == (move.source, move.from_folder))
        place = places.at(start.id)
        editor.label(np.array([id_]), editor.number_for(place.class_name or place.good_class, or_former=True))
        back.append((id_, move.source, move.to_folder, move.from_folder, PUT_BACK))
    editor.change.set("put_back_at", ids, time.time_ns() // 1_000_000)
    moves.add(db, editor.change.begin_step(), now, back)
