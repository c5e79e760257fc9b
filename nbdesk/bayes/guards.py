"""Reasons to say "unsure" whatever the probability: cases in which held-out labels cannot vouch for a verdict."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Mask
from nbdesk.bayes.calibration import Calibration
from nbdesk.bayes.model import Model, Scores, spam_leads

FAMILIAR_FROM = 0.3  # × the number of known words that is usual for a text of that length
FEWEST_EXPECTED_WORDS = 4  # in a shorter text, it is no surprise to know none


class Guard(IntEnum):
    """Model files hold these numbers."""

    NONE = 0
    NO_KNOWN_WORDS = 1
    UNFAMILIAR = 2
    FEW_GOOD_LABELS = 3
    OTHER_ACCOUNT = 4
    SPAM_PASSAGE = 5


@dataclass(frozen=True)
class Guards:
    """The defaults hold back only a message with no known words."""

    usual_known_share: float = 0.0  # of the words of a held-out message
    spam_guard: Guard = Guard.NONE  # why spam must lead by `least_spam_lead`
    least_spam_lead: float = 0.0
    good_labels_wanted: int = 0  # further ones, to lift FEW_GOOD_LABELS
    searches_passages: bool = False  # only the tuned model can

    def raised_by(self, scores: Scores, is_spam: Mask) -> NDArray[np.uint8]:
        """A `Guard` for each message. `is_spam` goes by class. Of several, the last that is set here counts."""
        raised = np.zeros(len(scores.known), np.uint8)
        if is_spam.any() and not is_spam.all():
            lead = spam_leads(scores.values, is_spam)
            raised[(lead > 0) & (lead < self.least_spam_lead)] = self.spam_guard
            if scores.passage_leads is not None:
                raised[(lead <= 0) & (scores.passage_leads > 0)] = Guard.SPAM_PASSAGE
        if scores.words is not None and scores.known_words is not None:
            raised[is_unfamiliar(scores.words, scores.known_words, self.usual_known_share)] = Guard.UNFAMILIAR
        raised[scores.known < 1] = Guard.NO_KNOWN_WORDS
        return raised

    def sentence(self, guard: Guard) -> str | None:
        """Why the verdict is "unsure", and what would help."""
        match guard:
            case Guard.NONE:
                return None
            case Guard.NO_KNOWN_WORDS:
                return "It has no words that the model knows. Label a few messages like it."
            case Guard.UNFAMILIAR:
                return "Its wording is unlike all the mail that is labelled. Label a few messages like it."
            case Guard.FEW_GOOD_LABELS:
                return (
                    "Too little good mail is labelled, beside so much spam. "
                    f"Label about {self.good_labels_wanted:,} more good messages."
                )
            case Guard.OTHER_ACCOUNT:
                return (
                    "The labelled good mail was sent to other addresses than the spam. "
                    "Label about 20 good messages of the account that gets the spam."
                )
            case Guard.SPAM_PASSAGE:
                return "One passage reads like spam, and the rest may be there to hide it. Read it, and label it."


@dataclass(frozen=True)
class Calibrated:
    """A model with all that turns its scores into verdicts."""

    model: Model
    calibration: Calibration
    guards: Guards = field(default_factory=Guards)


def is_unfamiliar(words: Floats, known_words: Floats, usual_known_share: float) -> Mask:
    """Whether texts hold far fewer known words than usual, as one in another language does."""
    expected = usual_known_share * words
    return (expected >= FEWEST_EXPECTED_WORDS) & (known_words < FAMILIAR_FROM * expected)
