"""Which messages to move where, and why. Planning moves nothing, and asks no server."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import NbdeskError
from nbdesk.store import occurrences
from nbdesk.store.folders import StoredFolder
from nbdesk.store.origins import Origin
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.importing.open_source import open_source
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.snapshot import Row, Snapshot
from nbdesk.workspace.sorting.targets import Targets
from nbdesk.workspace.wording import percent, title_of

LEAST_PROBABILITY = 0.95  # for a verdict other than spam, which has its own threshold


class Move(Struct, frozen=True):
    id: int  # the message's
    subject: str
    from_folder: str
    to_folder: str
    reason: str
    class_name: str
    source: int  # its number


@dataclass(frozen=True)
class Plan:
    moves: list[Move] = field(default_factory=list)
    read_only: dict[int, str] = field(default_factory=dict)  # why mail of these sources, by number, has to stay


def for_inboxes(snapshot: Snapshot, among: Indices | None = None) -> Plan:
    """Mail leaves an inbox by its label, a rule, or a verdict that is sure enough. Mail that was put back stays."""
    ledger, labels = snapshot.state.ledger, snapshot.state.labels
    ids = np.flatnonzero(ledger.in_inbox & snapshot.state.visible)
    if among is not None:
        ids = np.intersect1d(ids, among)
    is_relabelled = np.isin(ledger.origin[ids], (Origin.USER, Origin.MARKED)) & (labels[ids] != NO_LABEL)
    is_relabelled &= ledger.labelled_at[ids] > ledger.put_back_at[ids]
    ids = ids[(ledger.put_back_at[ids] == 0) | is_relabelled]
    is_decided = (labels[ids] != NO_LABEL) | (snapshot.ruling[ids] >= 0)
    is_spam = np.isin(snapshot.verdicts[ids], snapshot.catalog.spam_numbers)
    is_sure = is_spam | (snapshot.guesses.confidence[ids] >= LEAST_PROBABILITY)
    return _plan(snapshot, ids[(snapshot.classes[ids] != NO_LABEL) & (is_decided | is_sure)], from_anywhere=False)


def for_labelled(snapshot: Snapshot, ids: Indices) -> Plan:
    """File these messages by their labels, wherever they lie. Good mail goes from the junk folder to the inbox."""
    return _plan(snapshot, ids[snapshot.state.labels[ids] != NO_LABEL], from_anywhere=True)


def _plan(snapshot: Snapshot, ids: Indices, from_anywhere: bool) -> Plan:
    store, catalog = snapshot.state.store, snapshot.catalog
    with store.database.reading() as db:
        places, copies = Places(db, catalog), occurrences.of(db, ids)
    folders_by_source: dict[int, dict[int, list[StoredFolder]]] = {}  # and then by message
    for id_, its_copies in copies.items():
        for copy in its_copies:
            if copy.departed is None and not copy.is_row and (folder := places.folders.get(copy.folder)):
                folders_by_source.setdefault(folder.source, {}).setdefault(id_, []).append(folder)

    routes: dict[int, tuple[Source, str, str]] = {}
    stuck: dict[int, tuple[str, set[int]]] = {}
    # An account goes before a Maildir that mirrors it: each message is moved in one source only.
    for source in sorted(map(catalog.source_numbered, folders_by_source), key=lambda source: not source.account):
        wanted = dict(_routes(snapshot, places, source, folders_by_source[source.number], from_anywhere))
        if wanted and (reason := _why_read_only(snapshot, source)):
            stuck[source.number] = reason, set(wanted)
            continue
        for id_, (start, target) in wanted.items():
            routes.setdefault(id_, (source, start, target))

    moves = []
    for row in snapshot.rows(np.array(sorted(routes), np.intp)):
        source, start, target = routes[row.id]
        class_name = row.label or row.verdict
        moves.append(Move(row.id, title_of(row.message), start, target, _reason(row), class_name, source.number))
    return Plan(moves, {number: reason for number, (reason, its_ids) in stuck.items() if its_ids - routes.keys()})


def _routes(
    snapshot: Snapshot, places: Places, source: Source, folders: dict[int, list[StoredFolder]], from_anywhere: bool
) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each message that lies in the wrong folder of this source, with that folder and the right one."""
    targets = Targets(places, source.number)
    by_class = {number: targets.folder_for(found) for number, found in snapshot.catalog.classes.items()}
    for id_, its_folders in folders.items():
        target = by_class[int(snapshot.classes[id_])]
        by_use = {places.use_of(folder): folder.name for folder in its_folders}
        start = by_use.get("inbox")
        if from_anywhere and start is None:
            if target is None and "spam" in by_use and targets.inbox:
                start, target = by_use["spam"], targets.inbox.name
            elif all(folder.name != target for folder in its_folders):
                start = by_use.get("spam") or by_use.get(None) or by_use.get("archive")
        if start and target and start != target:
            yield id_, (start, target)


def _why_read_only(snapshot: Snapshot, source: Source) -> str | None:
    """An account says so when it is asked to move."""
    try:
        return None if source.account else open_source(snapshot.state.store, source).why_read_only()
    except NbdeskError as error:
        return str(error)


def _reason(row: Row) -> str:
    if row.label:
        return f"labelled {row.label}"
    return row.decided_by or f"{row.verdict}, {percent(row.confidence)}"
