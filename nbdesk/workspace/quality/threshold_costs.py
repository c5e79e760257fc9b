"""What a spam threshold would cost."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Mask
from nbdesk.bayes import training
from nbdesk.bayes.calibration import spam_probability
from nbdesk.bayes.guards import Guard
from nbdesk.task import Task
from nbdesk.workspace.snapshot import Snapshot


@dataclass(frozen=True)
class ThresholdCosts:
    """Held-out labelled mail, to show what a spam threshold would do to it."""

    is_spam: Mask
    confidence: NDArray[np.float64]  # that it is spam, where that is the prediction; else 0

    def at(self, threshold: float) -> tuple[int, int]:
        """How much good mail would be called spam, and how much spam would not."""
        called = self.confidence >= threshold
        return int(np.sum(called & ~self.is_spam)), int(np.sum(~called & self.is_spam))

    def sentence(self, threshold: float) -> str:
        (lost, missed), spam = self.at(threshold), int(self.is_spam.sum())
        good = len(self.is_spam) - spam
        return f"{lost:,} of {good:,} good messages would be called spam, and {missed:,} of {spam:,} spam would not be."


def threshold_costs(snapshot: Snapshot, task: Task) -> ThresholdCosts | None:
    """None until both spam and good mail have labels to spare."""
    examples, catalog = snapshot.state.examples, snapshot.catalog
    is_spam_class = np.isin(examples.classes, catalog.spam_numbers)
    if is_spam_class.all() or not is_spam_class.any():
        return None
    trained, held_out = training.train(catalog.model(), examples, catalog.settings.options, task)
    probabilities = spam_probability(trained.calibration.probabilities(held_out.scores), is_spam_class)
    probabilities[trained.guards.raised_by(held_out.scores, is_spam_class) != Guard.NONE] = 0
    is_spam = is_spam_class[held_out.truth(examples)]
    return ThresholdCosts(is_spam, probabilities) if is_spam.any() and not is_spam.all() else None
