"""How the places where a message lies become its label."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from nbdesk.arrays import Indices
from nbdesk.store import ledger, messages, occurrences
from nbdesk.store.occurrences import Occurrence, Standing
from nbdesk.store.origins import Origin
from nbdesk.workspace.catalog import plain
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.parsing.batch import name_hash


def class_hash(name: str) -> int:
    return name_hash(plain(name))


def give_labels(editor: Editor, ids: Indices, places: Sequence[Occurrence]) -> None:
    numbers = {name: editor.number_for(name, or_former=True) for name in dict.fromkeys(at.class_name for at in places)}
    origins = [Origin.COLUMN if at.cells else Origin.FOLDER for at in places]
    editor.label(ids, [numbers[at.class_name] for at in places], origins)


def _hashes(places: Sequence[Occurrence]) -> list[int]:
    known = {name: class_hash(name or "") for name in {at.class_name for at in places}}
    return [known[at.class_name] for at in places]


def file_new(editor: Editor, ids: Indices, places: Sequence[Occurrence]) -> None:
    rows = [row for row, at in enumerate(places) if at.class_name and at.standing == Standing.FIRM]
    labelled = [places[row] for row in rows]
    give_labels(editor, ids[rows], labelled)
    editor.change.set("filed", ids[rows], _hashes(labelled))


def refile(editor: Editor, ids: Indices, is_import: bool, last_older_id: int) -> int:
    """Label known messages whose place gives another class than it last did. Gives how many labels that changed.

    A label set in nbdesk yields only to a later move by the person. Undoing an import also forgets what its places
    gave; undoing a move does not, or the next look at the folder would do it again.
    """
    db, change = editor.change.db, editor.change
    (latest, newcomers), homes = occurrences.latest(db, ids), messages.homes(db, ids)
    ids = np.array(sorted(latest), np.intp)
    places = [latest[id_] for id_ in ids.tolist()]
    new_homes = {id_: at.home for id_, at in latest.items() if at.home != homes[id_]}
    messages.move(db, new_homes)
    # To import a copy from somewhere else is no move, and nor are two copies that arrive together.
    moved = {id_ for id_, home in new_homes.items() if not is_import or home.source == homes[id_].source} & newcomers
    was_moved = np.isin(ids, list(moved)) & (ids <= last_older_id)

    names, filed = np.array(_hashes(places), np.uint64), change.get("filed", ids)
    standing = np.array([at.standing for at in places], np.uint8)
    standing[names == change.get("exported", ids)] = Standing.OURS
    is_trusted = np.choose(standing, [np.ones_like(was_moved), was_moved, was_moved & (filed != 0)])
    is_news = is_trusted & (names != 0) & (names != filed)
    if is_import:
        change.set("filed", ids[is_news], names[is_news])
    else:
        ledger.write(db, "filed", ids[is_news], names[is_news])

    rows = np.flatnonzero(is_news & (was_moved | (change.get("origin", ids) != Origin.USER)))
    before = change.get("label", ids[rows])
    give_labels(editor, ids[rows], [places[row] for row in rows])
    return int(np.count_nonzero((before != change.get("label", ids[rows])) & (ids[rows] <= last_older_id)))


def respell(editor: Editor, spellings: Counter[str], older: set[int]) -> None:
    """Give each new class the commonest of its spellings."""
    done = set(older)
    for name, _ in spellings.most_common():
        if (found := editor.catalog.find_class(name)) and found.number not in done:
            done.add(found.number)
            editor.put(replace(found, name=name.strip()))
