"""Which messages deserve the user's attention."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Indices, runs
from nbdesk.bayes import active_learning
from nbdesk.bayes.evaluation import lottery
from nbdesk.bayes.sampling import bodies
from nbdesk.store.origins import Offer, Origin
from nbdesk.task import Task
from nbdesk.workspace.browse import spot_checks
from nbdesk.workspace.labels import places
from nbdesk.workspace.snapshot import Snapshot

TO_REVIEW = 50


@dataclass(frozen=True)
class Doubtful:
    ids: Indices  # the most doubtful first
    reasons: dict[int, str]


def to_review(snapshot: Snapshot, task: Task, count: int = TO_REVIEW, being_asked: int | None = None) -> Indices:
    """The messages whose labels would teach most, with spot checks among them. The ledger notes which is which.

    The list goes on from the message that is `being_asked` about, and leaves it out.
    """
    state, reviewed = snapshot.state, spot_checks.Reviewed.of(snapshot.state, being_asked)
    turns = lottery.turns(reviewed.picks, reviewed.checks, count)
    unlabelled = spot_checks.left_to_the_model(snapshot)
    if being_asked is not None:
        unlabelled = unlabelled[unlabelled != being_asked]
    checks = lottery.draw(state.ledger.fingerprint, unlabelled, sum(turns))
    spot_checks.note(state, checks, Offer.SPOT_CHECK)
    others = np.setdiff1d(unlabelled, checks, assume_unique=True)
    confidence = snapshot.guesses.confidence if snapshot.classifier.trained else None
    picks = active_learning.to_review(state.corpus, others, confidence, state.examples, task, count - len(checks))
    is_new = state.ledger.offered[picks] != Offer.SPOT_CHECK
    spot_checks.note(state, picks[is_new], Offer.TYPICAL if confidence is None else Offer.HARD)
    return lottery.mixed_in(picks, checks, turns)


def doubtful(snapshot: Snapshot, task: Task) -> Doubtful:
    """Duplicates filed under different classes, then labels that models dispute when they have not seen them."""
    state, catalog = snapshot.state, snapshot.catalog
    reasons = {}
    with state.store.database.reading() as db:
        conflicts = places.conflicts(db, catalog)
    for id_, names in conflicts.items():
        classes = sorted({found.name for name in names if (found := catalog.find_class(name, or_former=True))})
        if (
            len(classes) > 1
            and id_ < len(state.visible)
            and state.visible[id_]
            and state.ledger.origin[id_] != Origin.USER
        ):
            reasons[id_] = f"Copies of it are filed as {' and as '.join(classes)}."
    for id_, other in _twins_at_odds(snapshot, task).items():
        reasons.setdefault(id_, f"Another {catalog.item_noun} with the same text is labelled {catalog.name_of(other)}.")
    if state.can_train:
        doubts = active_learning.doubts(state.examples, catalog.settings.options, catalog.model(), task)
        for id_, rival in zip(
            doubts.ids[doubts.disputed].tolist(), doubts.rivals[doubts.disputed].tolist(), strict=True
        ):
            reasons.setdefault(id_, f"Looks like {catalog.name_of(rival)} to a model that has not seen it.")
    return Doubtful(np.array(list(reasons), np.intp), reasons)


def _twins_at_odds(snapshot: Snapshot, task: Task) -> dict[int, int]:
    """Messages whose text another has under a different label, and that label."""
    examples = snapshot.state.examples
    parts = [np.empty(0, np.uint64)]
    for _, block in examples.corpus(examples.ids):
        task.check()
        parts.append(bodies(block))
    texts = np.concatenate(parts)
    order = np.lexsort((examples.labels[examples.ids], texts))
    ids, (starts, lengths) = examples.ids[order], runs(texts[order])
    labels = examples.labels[ids]
    low, high = np.repeat(labels[starts], lengths), np.repeat(labels[starts + lengths - 1], lengths)
    at_odds = low != high
    return dict(zip(ids[at_odds].tolist(), np.where(labels == low, high, low)[at_odds].tolist(), strict=True))
