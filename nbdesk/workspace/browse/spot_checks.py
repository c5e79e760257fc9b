"""A workspace's spot checks, and its record of how each message came to be labelled."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.evaluation import lottery
from nbdesk.bayes.evaluation.lottery import Sample
from nbdesk.bayes.model import NO_LABEL
from nbdesk.errors import NbdeskError
from nbdesk.store import ledger
from nbdesk.store.database import Connection, advance
from nbdesk.store.origins import Offer, Origin, is_by_person
from nbdesk.workspace.snapshot import Snapshot
from nbdesk.workspace.state import State

FIRST_ROUND = 50  # labels in To review, which bring enough spot checks for a figure
MOST_SHARE_LABELLED_SINCE = 0.25  # outside To review, as a share of the mail that is still unlabelled


@dataclass(frozen=True)
class Reviewed:
    """How many of the messages that were put forward have been labelled."""

    picks: int
    checks: int

    @staticmethod
    def of(state: State, being_asked: int | None = None) -> "Reviewed":
        """A message that is being asked about counts as labelled already."""
        counted = _answered(state) if being_asked is None else np.union1d(_answered(state), [being_asked])
        counts = np.bincount(state.ledger.offered[counted], minlength=len(Offer))
        return Reviewed(int(counts[Offer.HARD] + counts[Offer.TYPICAL]), int(counts[Offer.SPOT_CHECK]))

    @property
    def count(self) -> int:
        return self.picks + self.checks

    @property
    def left_in_first_round(self) -> int:
        """It does not end before there are spot checks enough for a figure."""
        return max(FIRST_ROUND - self.count, lottery.FEWEST_FOR_A_FIGURE - self.checks, 0)


def left_to_the_model(snapshot: Snapshot) -> Indices:
    """The messages that have no label, and that no rule decides."""
    state = snapshot.state
    return np.flatnonzero(state.visible & (state.labels == NO_LABEL) & (snapshot.ruling < 0))


def draw(snapshot: Snapshot, count: int) -> Indices:
    """The next spot checks. A message that was once put forward as hard has the same chance as any other."""
    ids = lottery.draw(snapshot.state.ledger.fingerprint, left_to_the_model(snapshot), count)
    note(snapshot.state, ids, Offer.SPOT_CHECK)
    return ids


def sample(snapshot: Snapshot) -> Sample:
    """The answered spot checks that stand for today's unlabelled mail."""
    state, unlabelled = snapshot.state, left_to_the_model(snapshot)
    answered = _answered(state)
    offers = state.ledger.offered[answered]
    checks = answered[(offers == Offer.SPOT_CHECK) & (snapshot.ruling[answered] < 0)]
    if len(checks):
        checks = checks[state.ledger.labelled_at[checks] > _time_of_last_upheaval(state, len(unlabelled))]
    hard_picks = int(np.count_nonzero(offers == Offer.HARD))
    return lottery.sample_of(state.ledger.fingerprint, checks, unlabelled, hard_picks)


def _time_of_last_upheaval(state: State, unlabelled_count: int) -> int:
    """Before it, the unlabelled mail was too different. Accepting every verdict, say, leaves only the unsure."""
    labelled = state.examples.ids
    came_labelled = np.isin(state.ledger.origin[labelled], (Origin.FOLDER, Origin.COLUMN, Origin.ARRIVED))
    was_reviewed = np.isin(state.ledger.offered[labelled], (Offer.HARD, Offer.TYPICAL, Offer.SPOT_CHECK))
    latest_first = np.sort(state.ledger.labelled_at[labelled[~came_labelled & ~was_reviewed]])[::-1]
    allowed = int(MOST_SHARE_LABELLED_SINCE * unlabelled_count)
    return int(latest_first[allowed]) if allowed < len(latest_first) else 0


def note(state: State, ids: Indices, offer: Offer) -> None:
    """This is no step of history. Where it cannot be written, the labels teach all the same, and test nothing."""
    new = np.sort(ids[state.ledger.offered[ids] != offer])
    if len(new):
        with suppress(NbdeskError), state.store.database.writing(durable=False) as db:
            advance(db, "revision")
            ledger.write(db, "offered", new, offer)


def note_accepted(db: Connection, ids: Indices) -> None:
    """To accept one verdict is to judge that message. To accept many is to take the model's word."""
    if len(ids) > 1:
        ledger.write(db, "offered", ids, Offer.ACCEPTED)


def _answered(state: State) -> Indices:
    """The messages that were put forward, and that the person has labelled."""
    ids = np.flatnonzero(state.ledger.offered)
    return ids.compress((state.labels[ids] != NO_LABEL) & is_by_person(state.ledger.origin[ids]))
