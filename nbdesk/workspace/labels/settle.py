"""Bringing labels in line with what has happened to messages in their sources."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.mail.marks import Mark
from nbdesk.store import history, ledger, messages, moves, occurrences
from nbdesk.store.database import Connection, advance
from nbdesk.store.history import Change
from nbdesk.store.messages import Home
from nbdesk.store.occurrences import Occasion, Occurrence
from nbdesk.store.origins import BY_PERSON
from nbdesk.workspace.edits import Editor
from nbdesk.workspace.labels import rule, standing, stored_labels
from nbdesk.workspace.labels.events import History
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.labels.rule import Label
from nbdesk.workspace.labels.standing import Standing

SETTLED_AT_ONCE = 20_000
MOVES_STEP = "Follow the moves made in your mail program"


def settle_new(
    editor: Editor, places: Places, new: Sequence[tuple[list[int], Occurrence, Occasion]], is_import: bool
) -> None:
    """Messages that have just been stored, in groups that lie alike. None has another occurrence."""
    now = int(time.time())
    labels: dict[int, Label] = {}
    standings: dict[int, Standing] = {}
    for ids, one, occasion in new:
        label, its_standing = _of_new_message(places, one, occasion, now)
        if label.class_name:
            labels |= dict.fromkeys(ids, label)
        if any(its_standing):
            standings |= dict.fromkeys(ids, its_standing)
    standing.write(editor.change.db, standings)
    (stored_labels.write if is_import else stored_labels.write_unasked)(editor, labels)


def _of_new_message(places: Places, one: Occurrence, occasion: Occasion, now: int) -> tuple[Label, Standing]:
    place, label = places.of(one), Label()
    if occasion == Occasion.IMPORTED:
        label = rule.after(label, rule.Imported(place, one.marks, one.by_nbdesk))
    elif rule.is_persons_mark(one.marks, None, place):
        label = rule.after(label, rule.Marked(place, is_junk=bool(one.marks & Mark.JUNK)))
    elif occasion == Occasion.ARRIVED:
        label = rule.after(label, rule.Arrived(place, one.by_nbdesk))
    inbox = place if place.use == "inbox" else None
    found = standing.next_standing(Standing(), one.marks, inbox, place.use == "trash", now)
    return label, found._replace(kept_at=0) if label.class_name else found


def histories(db: Connection, places: Places, occasions: dict[int, dict[int, Occasion]]) -> dict[int, History]:
    """Of these messages, but for those that no source in use holds."""
    ids = np.array(sorted(occasions), np.intp)
    found, own_moves = occurrences.of(db, ids), moves.last_tried(db, ids)
    columns = (ledger.read(db, name, ids).tolist() for name in ("marks", "deleted", "exported"))
    by_id = {}
    for id_, marks, was_deleted, exported in zip(ids.tolist(), *columns, strict=True):
        if in_use := [one for one in found[id_] if one.folder in places.folders]:
            by_id[id_] = History(places, in_use, occasions[id_], marks, was_deleted, exported, own_moves.get(id_))
    return by_id


@dataclass
class _Consequences:
    """Of the events of some messages, gathered to be written together."""

    labels: dict[int, Label] = field(default_factory=dict)
    standings: dict[int, Standing] = field(default_factory=dict)
    homes: dict[int, Home] = field(default_factory=dict)
    spent_departures: list[Occurrence] = field(default_factory=list)
    moved_by_person: list[int] = field(default_factory=list)
    put_back: list[int] = field(default_factory=list)  # into an inbox
    dropped: dict[int, bool] = field(default_factory=dict)  # rows, by whether their tables have lost them


def settle_some(editor: Editor, is_import: bool) -> Indices:
    """Settle up to SETTLED_AT_ONCE of the unsettled messages. Gives those that got a new class by a decision."""
    db, now = editor.change.db, int(time.time())
    by_id = histories(db, Places(db, editor.catalog), occurrences.take_unsettled(db, SETTLED_AT_ONCE))
    ids = np.array(list(by_id), np.intp)
    labels, standings, homes = stored_labels.read(editor, ids), standing.read(db, ids), messages.homes(db, ids)
    found = _Consequences()
    for id_, its_history in by_id.items():
        label = labels[id_]
        for event in its_history.events():
            label = rule.after(label, event)
            if isinstance(event, rule.Moved) and not event.by_nbdesk:
                found.moved_by_person.append(id_)
                if event.place.use == "inbox":
                    found.put_back.append(id_)
        if stored_labels.differ(labels[id_], label):
            found.labels[id_] = label
        if (its_standing := _standing(its_history, standings[id_], now)) != standings[id_]:
            found.standings[id_] = its_standing
        if (home := _home(its_history, homes[id_])) != homes[id_]:
            found.homes[id_] = home
        if all(one.is_row for one in its_history.occurrences):
            found.dropped[id_] = not its_history.present
        found.spent_departures += its_history.spent_departures
    _write(editor, found, is_import)
    relabelled = [
        id_ for id_, new in found.labels.items() if new.is_decided and new.class_name != labels[id_].class_name
    ]
    return np.array(relabelled, np.intp)


def _standing(its_history: History, earlier: Standing, now: int) -> Standing:
    places = map(its_history.places.of, its_history.present)
    inbox = next((place for place in places if place.use == "inbox"), None)
    is_deleted = not its_history.outside_trash and not its_history.occurrences[0].is_row
    return standing.next_standing(earlier, its_history.marks, inbox, is_deleted, now)


def _home(its_history: History, earlier: Home) -> Home:
    """The folder that lists show. A copy does not change it, and mail that is nowhere keeps its last."""
    places = its_history.places

    def home_at(one: Occurrence) -> Home:
        return Home(places.folders[one.folder].source, places.folders[one.folder].name, one.tags)

    if its_history.move:
        return home_at(its_history.move[1])
    if its_history.newcomer:
        return home_at(its_history.newcomer[0])
    candidates = its_history.outside_trash or its_history.present
    if not candidates or any(home_at(one) == earlier and places.of(one).use != "all" for one in candidates):
        return earlier
    return home_at(places.speaking_for(candidates))


def _write(editor: Editor, found: _Consequences, is_import: bool) -> None:
    db = editor.change.db
    standing.write(db, found.standings)
    messages.move(db, found.homes)
    occurrences.forget_departures(db, found.spent_departures)
    moves.make_void(db, found.moved_by_person)
    ledger.write(db, "put_back_at", np.array(found.put_back, np.intp), time.time_ns() // 1_000_000)
    advance(db, "filings")
    editor.change.set("dropped", np.array(list(found.dropped), np.intp), list(found.dropped.values()))
    if is_import:
        stored_labels.write(editor, found.labels)
        return
    # The person's moves are a step that they can undo. But a new step would take away the redo of a sorting.
    redo = history.next_step(db, undone=True)
    is_own_step = not (redo and moves.are_in_step(db, redo[0]))
    decided = {id_: label for id_, label in found.labels.items() if is_own_step and label.origin in BY_PERSON}
    stored_labels.write_unasked(editor, {id_: label for id_, label in found.labels.items() if id_ not in decided})
    if decided:
        stored_labels.write(Editor(Change(db, MOVES_STEP)), decided)
