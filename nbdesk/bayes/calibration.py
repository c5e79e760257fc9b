"""From scores to probabilities, and from probabilities to verdicts."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, divided_up
from nbdesk.bayes.model import Scores

SPAM_THRESHOLD = 0.95  # the default for the user's slider
OTHER_THRESHOLD = 0.6

MOST_FITTED = 4000  # messages
LEAST_KNOWN = 3  # added to every message's length, so that none is 0
LONGEST_LAG = 1e9  # in usual leads; an absurd number in a table would overflow
# What is expected before any held-out score is seen, and how firmly: the logarithm of the log odds that the median
# lead gets, the damping, and the logarithm of the bend.
EXPECTED = np.array([1.8, 0.0, 0.0])
EXPECTED_IF_REDACTED = np.array([1.0, 0.0, 0.0])  # a few labels leave such a model hardly any words to go by
FIRMNESS = np.array([3.0, 4.0, 20.0])


def softmax(values: Floats) -> Floats:
    raised = np.exp(values - values.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Calibration:
    """A class's probability falls with how far its score lies behind the best, so the ranking never changes.

    lag = (best score − the class's score) ÷ (the message's length ÷ usual_length) ^ damping
    log odds against the best class = −sharpness × usual_lead × (lag ÷ usual_lead) ^ bend
    """

    sharpness: float = 1.0
    damping: float = 0.0  # textbook scores grow with a message's length, far faster than they grow more reliable
    bend: float = 1.0  # below 1, each further step of a lead counts for less
    usual_lead: float = 1.0  # of the best class over the next
    usual_length: float = LEAST_KNOWN
    doubt: float = 0.0  # a share that is spread evenly: a few right answers do not make for certainty

    @staticmethod
    def fit(held_out: Scores, truth: Indices, expected: Floats = EXPECTED) -> "Calibration":
        """Make the best class's probability say how often it is right. `truth` holds each label's column."""
        ranked = np.sort(held_out.values, axis=1)
        leads = ranked[:, -1] - ranked[:, -2]
        if not leads.any():
            return Calibration(damping=1.0, doubt=0.5)
        is_right = held_out.values.argmax(axis=1) == truth
        rows = np.lexsort((is_right, held_out.known, leads))[:: divided_up(len(truth), MOST_FITTED)]
        scores = Scores(held_out.values[rows], held_out.known[rows])
        doubt = 1 / (len(rows) + 2)
        targets = np.where(is_right[rows], 1 - doubt / 2, doubt / 2)
        lead, length = float(np.median(leads[leads > 0])), float(np.median(scores.known)) + LEAST_KNOWN

        def calibration(point: Floats) -> Calibration:
            return Calibration(math.exp(point[0]) / lead, float(point[1]), math.exp(point[2]), lead, length, doubt)

        def loss(point: Floats) -> float:
            sure = calibration(point).probabilities(scores).max(axis=1)
            surprise = -targets @ np.log(sure) - (1 - targets) @ np.log1p(-sure)
            return float(surprise + FIRMNESS @ (point - expected) ** 2)

        return calibration(_lowest(loss, expected))

    def probabilities(self, scores: Scores) -> Floats:
        lags = scores.values.max(axis=1, keepdims=True) - scores.values
        units = self.usual_lead * ((scores.known[:, None] + LEAST_KNOWN) / self.usual_length) ** self.damping
        lags = np.minimum(lags, LONGEST_LAG * units) / units
        shares = softmax(-self.sharpness * self.usual_lead * lags**self.bend)
        return np.asarray((1 - self.doubt) * shares + self.doubt / shares.shape[1])


def _lowest(loss: Callable[[Floats], float], point: Floats) -> Floats:
    """Compass search: step along an axis while that helps, then halve the step."""
    least, directions = loss(point), np.vstack([np.eye(len(point)), -np.eye(len(point))])
    for step in 0.5 ** np.arange(1, 7):
        before = np.inf
        while least < before:
            before = least
            for direction in directions:
                while (tried := loss(point + step * direction)) < least:
                    least, point = tried, point + step * direction
    return point


def is_thin(scores: Scores) -> Mask:
    """Too little of the message is known for any verdict."""
    return scores.known < 1


def is_sure(confidence: NDArray[np.floating], is_spam: Mask, spam_threshold: float) -> Mask:
    return np.asarray(confidence >= np.where(is_spam, spam_threshold, OTHER_THRESHOLD))
