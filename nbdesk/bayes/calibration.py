"""From scores to probabilities, and from probabilities to verdicts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, divided_up
from nbdesk.bayes import model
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

# For `Calibration.from_error`. They were set so that probabilities hold on public corpora with 20 to 200 labels.
USUAL_OVER_MEAN_ODDS = 2.7
UNCLEAR_SPAM = 1.1  # ÷ √labels: the share of the spam that stays under BARELY_CERTAIN
WRONG_BORDER = 1.75  # × error²: the chance that the model parted the mailbox along some other line than its classes
ERRORS_TOWARD_SPAM = 0.4  # the share of errors that take good mail for spam
MOST_UNCLEAR = 0.8
BARELY_CERTAIN = 0.96  # about the default spam threshold, once the doubt has been spread
WORST_ERROR = 0.8  # × that of guessing at random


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
        leads = model.leads(held_out.values)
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

    @staticmethod
    def from_error(error: float, scores: Floats, is_spam: Mask, label_count: int) -> "Calibration":
        """For a model that no label can be held out from, given its scores of a mailbox and a measure of its errors."""
        best, leads = scores.argmax(axis=1), model.leads(scores)
        usual_lead = float(np.mean([np.median(leads[best == column]) for column in np.unique(best)])) or 1.0
        by_chance = 1 - 1 / scores.shape[1]
        error, doubt = min(error, WORST_ERROR * by_chance), 1 / (label_count + 2)
        if scores.shape[1] == 2:  # A usual message is far from the one border, and so far surer than the mean.
            sharpness = USUAL_OVER_MEAN_ODDS * _log_odds(1 - error) / usual_lead
            doubt = max(doubt, WRONG_BORDER * error**2)
        else:
            sharpness = _sharpness_for(error, scores / usual_lead) / usual_lead
        spam_leads = leads[is_spam[best] & (leads > 0)]
        if len(spam_leads):
            share = _unclear_share(error, len(spam_leads) / len(leads), label_count)
            sharpness = min(sharpness, _log_odds(BARELY_CERTAIN) / float(np.quantile(spam_leads, share)))
        return Calibration(sharpness, usual_lead=usual_lead, doubt=doubt)

    def probabilities(self, scores: Scores) -> Floats:
        lags = scores.values.max(axis=1, keepdims=True) - scores.values
        units = self.usual_lead * ((scores.known[:, None] + LEAST_KNOWN) / self.usual_length) ** self.damping
        lags = np.minimum(lags, LONGEST_LAG * units) / units
        shares = softmax(-self.sharpness * self.usual_lead * lags**self.bend)
        return np.asarray((1 - self.doubt) * shares + self.doubt / shares.shape[1])


def _sharpness_for(error: float, scores: Floats) -> float:
    """That at which the probabilities foretell this share of errors."""

    def miss(point: Floats) -> float:
        foretold = 1 - softmax(math.exp(point[0]) * scores).max(axis=1).mean()
        return float(abs(foretold - error))

    return math.exp(_lowest(miss, np.zeros(1))[0])


def _unclear_share(error: float, spam_share: float, label_count: int) -> float:
    """How much of what seems to be spam must not count as certain.

    A few labels can miss a whole kind of good mail without a sign of it. And in a mailbox with hardly any spam, most of
    what seems to be spam is the model's errors.
    """
    for_few_labels = UNCLEAR_SPAM / math.sqrt(label_count)
    for_rare_spam = ERRORS_TOWARD_SPAM * error / spam_share
    return min(max(for_few_labels, for_rare_spam), MOST_UNCLEAR)


def _log_odds(probability: float) -> float:
    return math.log(probability / (1 - probability))


def _lowest(loss: Callable[[Floats], float], point: Floats) -> Floats:
    """Compass search: step along an axis while that helps, then halve the step."""

    @cache  # The search often comes back to a point, and with many classes the loss is slow.
    def loss_at(*coordinates: float) -> float:
        return loss(np.array(coordinates))

    least, directions = loss_at(*point), np.vstack([np.eye(len(point)), -np.eye(len(point))])
    for step in 0.5 ** np.arange(1, 7):
        before = np.inf
        while least < before:
            before = least
            for direction in directions:
                while (tried := loss_at(*(point + step * direction))) < least:
                    least, point = tried, point + step * direction
    return point


def spam_probability(probabilities: Floats, is_spam: Mask) -> Floats:
    """That of all the spam classes together, where one of them is the best; else 0. `is_spam` goes by class."""
    return np.where(is_spam[probabilities.argmax(axis=1)], probabilities[:, is_spam].sum(axis=1), 0)


def is_sure(confidence: NDArray[np.floating], spam_probabilities: NDArray[np.floating], spam_threshold: float) -> Mask:
    """Whether the best class is likely enough to be the verdict."""
    return np.where(spam_probabilities > 0, spam_probabilities >= spam_threshold, confidence >= OTHER_THRESHOLD)
