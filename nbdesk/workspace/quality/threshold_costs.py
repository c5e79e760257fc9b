"""What a spam threshold would cost. It is read off an evaluation, so that it agrees with the confusion matrix."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask
from nbdesk.bayes.calibration import spam_probability
from nbdesk.bayes.evaluation.evaluation import Result
from nbdesk.workspace.wording import counted, reworded

NO_GOOD_MAIL = "No good mail was tested, so what would be lost is not known."


@dataclass(frozen=True)
class ThresholdCosts:
    """By tested message."""

    is_spam: Mask
    is_predicted_spam: Mask
    confidence: Floats  # that it is spam, where that is the prediction and no guard holds it back; else 0
    noun: str  # the catalog's `item_noun`

    @staticmethod
    def of(result: Result, truth: Indices, is_spam_class: Mask, noun: str) -> "ThresholdCosts":
        confidence = np.where(result.is_held_back, 0, spam_probability(result.probabilities, is_spam_class))
        return ThresholdCosts(is_spam_class[truth], is_spam_class[result.predicted], confidence, noun)

    def sentences(self, threshold: float) -> list[str]:
        """One for good mail, and one for spam."""
        is_called = self.confidence >= threshold
        lost, caught = np.sum(is_called & ~self.is_spam), np.sum(is_called & self.is_spam)
        is_unsure = self.is_predicted_spam & ~is_called
        spared, let_off = np.sum(is_unsure & ~self.is_spam), np.sum(is_unsure & self.is_spam)
        good, spam = int(np.sum(~self.is_spam)), int(np.sum(self.is_spam))
        about_good = (
            f"Of {counted(good, 'good message')}, the model takes {lost + spared:,} for spam: "
            f"{lost:,} would be called spam, and {spared:,} left unsure."
        )
        about_spam = (
            f"Of {spam:,} spam, it takes {caught + let_off:,} for spam: "
            f"{caught:,} would be caught, and {let_off:,} left unsure."
        )
        return [
            reworded(about_good if good else NO_GOOD_MAIL, self.noun),
            about_spam if spam else "No spam was tested, so what would be caught is not known.",
        ]
