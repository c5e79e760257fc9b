"""Putting moves in the outbox, as part of an editor's step of history."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from nbdesk.arrays import Indices
from nbdesk.errors import NbdeskError
from nbdesk.store import ledger, moves, occurrences
from nbdesk.store.database import Connection
from nbdesk.store.moves import StoredMove
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.sorting.plan import PUT_BACK, Move
from nbdesk.workspace.sorting.target_folders import Targets, checked_folder


def enter(editor: Editor, planned: Sequence[Move]) -> None:
    db, now = editor.change.db, time.time_ns() // 1_000_000
    if not planned:
        return
    places = Places(db, editor.catalog)
    new = list(_still_to_enter(db, places, planned))
    if not new:  # A step with no moves would be undone in place of the one that has them.
        return
    step = editor.change.begin_step()
    _explain_new_folders(editor, places, new)
    moves.add(db, step, now, [(m.id, m.source, m.from_folder, m.to_folder, m.reason) for m in new])
    as_spam = np.unique([move.id for move in planned if places.is_spam(move.class_name)]).astype(np.intp)
    ledger.write(db, "called_spam", as_spam, True)


def _explain_new_folders(editor: Editor, places: Places, planned: Sequence[Move]) -> None:
    """A folder that is made for one class stands for it, so that nobody is asked what it means."""
    classes: defaultdict[tuple[int, str], set[str]] = defaultdict(set)  # by source and folder
    for move in planned:
        classes[move.source, move.to_folder].add(move.class_name)
    # An undo takes a folder's meaning back, and leaves the folder.
    unexplained = {(folder.source, folder.name) for folder in places.folders.values() if places.must_ask_about(folder)}
    for (number, folder), names in classes.items():
        source, is_new = editor.catalog.source_numbered(number), not Targets(places, number).exists(folder)
        if is_new:
            checked_folder(folder)
        if (is_new or (number, folder) in unexplained) and len(names) == 1 and source.labelling.labels_mail:
            editor.put(replace(source, labelling=source.labelling.with_class(folder, names.pop())))


def _still_to_enter(db: Connection, places: Places, planned: Sequence[Move]) -> Iterator[Move]:
    """A move for each copy, since mail may be delivered twice, but none that another sorting has entered meanwhile."""
    ids = [move.id for move in planned]
    copies: Counter[tuple[int, int, str]] = Counter()  # by message, source and folder
    for id_, its_copies in occurrences.of(db, ids).items():
        for copy in its_copies:
            if copy.departed is None and (folder := places.folders.get(copy.folder)):
                copies[id_, folder.source, folder.name] += 1
    entered = defaultdict(list)
    for one in moves.standing(db, ids):
        entered[one.message, one.source, one.from_folder, one.to_folder].append(one)
    for move in planned:
        count = copies[move.id, move.source, move.from_folder]
        alike = entered[move.id, move.source, move.from_folder, move.to_folder]
        if not count and not alike:  # The person has moved it, which the delivery will report.
            yield move
        for _ in range(count - sum(not one.is_made for one in alike)):
            yield move


def reversible(db: Connection, ids: Iterable[int] | Indices) -> dict[int, StoredMove]:
    """By message, the move that putting it back would reverse."""
    latest = {move.message: move for move in moves.standing(db, ids)}
    return {id_: move for id_, move in latest.items() if move.reason != PUT_BACK}


def put_back(editor: Editor, ids: Indices) -> None:
    """It teaches as a move back in the mail program would, and the message is never sorted again."""
    db, now = editor.change.db, time.time_ns() // 1_000_000
    places, standing = Places(db, editor.catalog), reversible(db, ids)
    back = []
    for id_ in ids.tolist():
        move = standing.get(id_)
        if move is None:
            raise NbdeskError(f"Message {id_} no longer lies where nbdesk put it, so it cannot be put back.")
        start = next(f for f in places.folders.values() if (f.source, f.name) == (move.source, move.from_folder))
        place = places.at(start.id)
        editor.label(np.array([id_]), editor.number_for(place.class_name or place.good_class, or_former=True))
        of_copies = moves.select(db, "message = ? AND step = ?", id_, move.step)
        back += [(id_, one.source, one.to_folder, one.from_folder, PUT_BACK) for one in of_copies]
    editor.change.set("put_back_at", ids, time.time_ns() // 1_000_000)
    moves.add(db, editor.change.begin_step(), now, back)
