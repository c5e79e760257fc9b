"""Which labels stand for the mail that they came with, so that a model may be tested on them."""

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.store.origins import INFERRED, Offer, Origin
from nbdesk.workspace.state import State

NEARLY_ALL = 0.8  # Even if every mistake lay among so many of the messages, their share would be only a quarter higher.


def representative_ids(state: State) -> Indices:
    """Empty where they would not hold two classes.

    A mailbox that is nearly all labelled stands for itself. Otherwise only what an import labelled does: picks of
    To review and corrections are harder than other mail. Inferred labels and accepted verdicts never count, since
    the model had a say in them.
    """
    labelled = state.examples.ids
    origins = state.ledger.origin[labelled]
    decided = labelled[~np.isin(origins, INFERRED) & ~np.isin(labelled, accepted_ids(state))]
    imported = labelled[np.isin(origins, (Origin.FOLDER, Origin.COLUMN))]
    ids = decided if len(decided) >= NEARLY_ALL * len(state.ids) else imported
    return ids if len(np.unique(state.labels[ids])) > 1 else ids[:0]


def accepted_ids(state: State) -> Indices:
    """The messages whose labels are the model's own verdicts."""
    labelled, ledger = state.examples.ids, state.ledger
    return labelled.compress((ledger.offered[labelled] == Offer.ACCEPTED) & (ledger.origin[labelled] == Origin.USER))
