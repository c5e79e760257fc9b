"""The draw of spot checks: messages that are labelled because chance chose them, and so stand for the others.

Every message has a lot, made from its content. Checks are drawn in the order of the lots, so the first so many are a
random sample of today's mailbox, whenever each of them arrived.
"""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Indices
from nbdesk.bayes.evaluation.metrics import exact_interval
from nbdesk.bayes.sampling import scrambled
from nbdesk.text.keys import Keys

FEWEST_FOR_A_RANGE = 10
FEWEST_FOR_A_FIGURE = 20
PICKS_A_LATER_CHECK = 2  # Until there are enough for a range, each pick is followed by a check.
MOST_SHARE_UNANSWERED = 0.2
_SEED = 2  # other samples are drawn with 0 and 1


@dataclass(frozen=True)
class Sample:
    """The messages with the lowest lots."""

    ids: Indices  # those that were answered, in the order of the draw
    unanswered: int  # They were skipped, or arrived after the draw had passed their lots.
    picked_share: float = 0.0  # the labels of hard picks, as a share of the unlabelled mail

    def interval(self, right: int) -> tuple[float, float]:
        """Of the accuracy on the unlabelled mail, at 95 %.

        Hard picks take mistakes out of that mail, but not out of the sample, which therefore looks worse. At most,
        every pick was a mistake, and the upper end allows for that.
        """
        low, high = exact_interval(right, len(self.ids) - right, self.unanswered)
        return low, min(high * (1 + self.picked_share), 1.0)


def draw(fingerprints: Keys, unlabelled: Indices, count: int) -> Indices:
    """The next spot checks, in order."""
    lots = scrambled(fingerprints[unlabelled], _SEED)
    lowest = np.argpartition(lots, count)[:count] if count < len(lots) else np.arange(len(lots))
    return unlabelled[lowest[np.argsort(lots[lowest])]]


def sample_of(fingerprints: Keys, answered: Indices, unlabelled: Indices, hard_picks: int) -> Sample:
    """The longest start of the draw that has few gaps. Someone who answers only the mistakes leaves too many."""
    if not len(answered):
        return Sample(answered, 0)
    in_order = draw(fingerprints, answered, len(answered))
    lots, open_lots = scrambled(fingerprints[in_order], _SEED), scrambled(fingerprints[unlabelled], _SEED)
    gaps = np.searchsorted(np.sort(open_lots[open_lots < lots[-1]]), lots)
    lengths = gaps + np.arange(1, len(in_order) + 1)
    sound_ends = np.flatnonzero(gaps <= MOST_SHARE_UNANSWERED * lengths)
    if not len(sound_ends):
        return Sample(in_order[:0], 0)
    last = sound_ends[-1]
    return Sample(in_order[: last + 1], int(gaps[last]), hard_picks / max(len(unlabelled), 1))


def turns(picks_done: int, checks_done: int, count: int) -> list[bool]:
    """For each of the next places in To review, whether it goes to a spot check.

    It depends on what has been labelled, so that the mix is the same however often the list is made anew.
    """
    found = []
    for _ in range(count):
        is_check = checks_done < _checks_due(picks_done)
        found.append(is_check)
        if is_check:
            checks_done += 1
        else:
            picks_done += 1
    return found


def mixed_in(picks: Indices, checks: Indices, is_check_by_place: list[bool]) -> Indices:
    """Where either kind runs out, its places are dropped."""
    waiting_picks, waiting_checks, found = picks.tolist(), checks.tolist(), []
    for is_check in is_check_by_place:
        waiting = waiting_checks if is_check else waiting_picks
        if waiting:
            found.append(waiting.pop(0))
    return np.array(found, np.intp)


def _checks_due(picks: int) -> int:
    if picks <= FEWEST_FOR_A_RANGE:
        return picks
    return FEWEST_FOR_A_RANGE + (picks - FEWEST_FOR_A_RANGE) // PICKS_A_LATER_CHECK
