"""Mail in a junk folder that looks good."""

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes import active_learning
from nbdesk.bayes.model import NO_LABEL
from nbdesk.store import occurrences
from nbdesk.store.origins import is_by_person
from nbdesk.task import Task
from nbdesk.workspace.snapshot import Snapshot


def good_looking_junk(snapshot: Snapshot, task: Task) -> Indices:
    """Most of it is labelled spam by its folder, and has taught the model so: a model that has not seen it judges."""
    state, catalog = snapshot.state, snapshot.catalog
    with state.store.database.reading() as db:
        in_junk = np.unique(occurrences.in_folders(db, [f.id for f in state.folders.values() if f.use == "spam"]))
    in_junk = in_junk[in_junk < len(state.visible)]
    in_junk = in_junk[state.visible[in_junk] & ~is_by_person(state.ledger.origin[in_junk])]
    if not (len(in_junk) and state.can_train):
        return in_junk[:0]
    by_verdict = in_junk[~np.isin(snapshot.verdicts[in_junk], [NO_LABEL, *catalog.spam_numbers])]
    doubts = active_learning.doubts(state.examples, catalog.settings.options, catalog.model(), task)
    disputed = doubts.ids[doubts.disputed & ~np.isin(doubts.rivals, catalog.spam_numbers)]
    return np.union1d(by_verdict, np.intersect1d(disputed, in_junk))
