"""Which messages to move where, and why. Planning moves nothing, and asks no server."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from msgspec import Struct

from nbdesk.arrays import Indices
from nbdesk.bayes.model import NO_LABEL
from nbdesk.store import occurrences
from nbdesk.store.folders import StoredFolder
from nbdesk.store.moves import StoredMove
from nbdesk.store.origins import Origin
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.labels.places import Places
from nbdesk.workspace.snapshot import Row, Snapshot
from nbdesk.workspace.sorting import arrivals
from nbdesk.workspace.sorting.mirrors import Mirrors
from nbdesk.workspace.sorting.read_only import why_read_only
from nbdesk.workspace.sorting.target_folders import Targets
from nbdesk.workspace.wording import percent, title_of

LEAST_PROBABILITY = 0.95  # for a verdict other than spam, which has its own threshold
PUT_BACK = "you put it back"  # as the reason for a move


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
    last_arrival: int = 0  # in milliseconds; the plan knows nothing of mail that came later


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


def outdated(snapshot: Snapshot, targets: Targets, waiting: Sequence[StoredMove]) -> list[StoredMove]:
    """The untried moves of one source whose mail now belongs elsewhere, by a newer label or rule."""
    found = []
    for move in waiting:
        if not move.is_untried or move.reason == PUT_BACK:
            continue
        if snapshot.state.labels[move.message] == NO_LABEL and snapshot.ruling[move.message] < 0:
            continue
        target = targets.folder_for(snapshot.catalog.classes[int(snapshot.classes[move.message])])
        if target is None and targets.inbox:
            target = targets.inbox.name
        if target != targets.current_name(move.to_folder):
            found.append(move)
    return found


def _plan(snapshot: Snapshot, ids: Indices, from_anywhere: bool) -> Plan:
    store = snapshot.state.store
    with store.database.reading() as db:
        places, copies = Places(db, snapshot.catalog), occurrences.of(db, ids)
        mirrors = Mirrors(db, snapshot.state, places, ids)
    # What is known of the other sources is out of date.
    followed = snapshot.catalog.followed_sources
    held: dict[int, dict[int, list[StoredFolder]]] = {source.number: {} for source in followed}  # then by message
    for id_, its_copies in copies.items():
        for copy in its_copies:
            folder = places.folders.get(copy.folder)
            if folder and folder.source in held and copy.departed is None and not copy.is_row:
                held[folder.source].setdefault(id_, []).append(folder)

    routes: dict[int, tuple[Source, str, str]] = {}
    stuck: dict[tuple[int, int], str] = {}  # the reason, by source and message
    for source in followed:
        wanted = {}
        for id_, route in _routes(snapshot, places, source, held[source.number], from_anywhere):
            holders = [other for other in followed if id_ in held[other.number]]
            if not mirrors.is_left_to_another(id_, source, holders):
                wanted[id_] = route
        reasons = why_read_only(store, source, {start for start, _ in wanted.values()})
        for id_, (start, target) in wanted.items():
            if start in reasons:
                stuck[source.number, id_] = reasons[start]
            else:
                routes.setdefault(id_, (source, start, target))

    moves = []
    for row in snapshot.rows(np.array(sorted(routes), np.intp)):
        source, start, target = routes[row.id]
        class_name = row.label or row.verdict
        moves.append(Move(row.id, title_of(row.message), start, target, _reason(row), class_name, source.number))
    read_only = {number: reason for (number, id_), reason in stuck.items() if id_ not in routes}
    return Plan(moves, read_only, arrivals.latest(snapshot.state))


def _routes(
    snapshot: Snapshot, places: Places, source: Source, folders: dict[int, list[StoredFolder]], from_anywhere: bool
) -> Iterator[tuple[int, tuple[str, str]]]:
    """Each message that lies in the wrong folder of this source, with that folder and the right one."""
    targets = Targets(places, source.number)
    by_class = {number: targets.folder_for(found) for number, found in snapshot.catalog.classes.items()}
    for id_, its_folders in folders.items():
        target = by_class[int(snapshot.classes[id_])]
        by_use = {places.use_of(folder): folder.name for folder in its_folders}
        is_in_target = any(folder.name == target for folder in its_folders)
        if is_in_target and "all" in by_use:  # On Gmail it has that label already, and an undo would take it away.
            continue
        start = by_use.get("inbox")
        if from_anywhere and start is None:
            if target is None and "spam" in by_use and targets.inbox:
                start, target = by_use["spam"], targets.inbox.name
            elif not is_in_target:
                start = by_use.get("spam") or by_use.get(None) or by_use.get("archive")
        if start and target and start != target:
            yield id_, (start, target)


def _reason(row: Row) -> str:
    if row.label:
        return f"labelled {row.label}"
    return row.decided_by or f"{row.verdict}, {percent(row.confidence)}"
