"""An update: reading what has changed in the sources, making the waiting moves, and labelling kept mail."""

from collections.abc import Callable, Sequence

import numpy as np

from nbdesk.errors import NbdeskError
from nbdesk.store.store import Store
from nbdesk.task import Task
from nbdesk.workspace.catalog import Source
from nbdesk.workspace.importing import follow
from nbdesk.workspace.importing.receipt import Receipt
from nbdesk.workspace.labels import kept_mail
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.sorting import outbox, read_only
from nbdesk.workspace.sorting.outbox import Delivery


def read_and_deliver(
    store: Store, sources: Sequence[Source], take_snapshot: Callable[[], Snapshot], task: Task, seconds_quiet: float
) -> tuple[Receipt, dict[int, NbdeskError], Delivery]:
    """Moves are made only in the sources that could be read. Their problems are among the receipt's."""
    waiting = outbox.waiting_moves(store)
    receipt, troubles = follow.follow(store, sources, task, seconds_quiet)
    delivery = Delivery(left_alone=outbox.overtaken(store, waiting))
    if not receipt.cancelled:
        at_hand = [source for source in sources if source.number not in troubles and source.path not in receipt.gone]
        for source in at_hand:
            read_only.note(store, source)
        delivery = delivery.followed_by(outbox.deliver(store, at_hand, take_snapshot, task))
        receipt.problems += delivery.problems
        delivery.problems = []
    return receipt, troubles, delivery


def label_kept_mail(snapshot: Snapshot, train: Callable[[], Snapshot]) -> None:
    """Mail that a verdict has ever called spam is not taken for good because it was kept."""
    undecided = kept_mail.undecided_in_inbox(snapshot.state)
    if len(undecided):
        is_spam = np.isin(snapshot.verdicts[undecided], snapshot.catalog.spam_numbers)
        kept_mail.note_called_spam(snapshot.state, undecided[is_spam])
    if len(kept_mail.due(snapshot.state)):
        snapshot = train()
        due = kept_mail.due(snapshot.state)
        kept_mail.label(snapshot.state, due, np.isin(snapshot.verdicts_for(due), snapshot.catalog.spam_numbers))
