"""From scores to probabilities, and from probabilities to verdicts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes.model import Floats, Scores
from nbdesk.text.runs import Indices

SPAM_THRESHOLD = 0.9  # the default for the user's slider
OTHER_THRESHOLD = 0.6


def softmax(values: Floats) -> Floats:
    raised = np.exp(values - values.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Calibration:
    """Scales a message's scores by one positive number, so it never changes how they rank the classes."""

    sharpness: float = 1.0

    @staticmethod
    def fit(held_out: Scores, truth: Indices) -> "Calibration":
        """`truth` holds the column of each message's label."""
        choices = np.geomspace(1e-3, 1e3, 61)
        rows = np.arange(len(truth))
        losses = [-np.log(softmax(held_out.values * s)[rows, truth] + 1e-6).sum() for s in choices]
        return Calibration(float(choices[np.argmin(losses)])) if len(truth) else Calibration()

    def probabilities(self, scores: Scores) -> Floats:
        return softmax(scores.values * self.sharpness)


def is_thin(scores: Scores) -> NDArray[np.bool_]:
    """Too little of the message is known for any verdict."""
    return scores.known < 1


def is_sure(confidence: NDArray[np.floating], is_spam: NDArray[np.bool_], spam_threshold: float) -> NDArray[np.bool_]:
    return np.asarray(confidence >= np.where(is_spam, spam_threshold, OTHER_THRESHOLD))
