"""How good predictions are. Classes are columns: numbers from 0."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, runs

Z_95 = 1.959963984540054
TAIL_95 = 0.025  # the chance that is left on each side of a 95 % interval
HALVINGS = 40
RELIABILITY_BINS = 10


@dataclass(frozen=True)
class ByClass:
    """By column. A figure that would divide by zero is 0."""

    precision: Floats
    recall: Floats
    f1: Floats

    @staticmethod
    def of(confusion: Indices) -> "ByClass":
        hits, actual, called = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
        return ByClass(hits / called.clip(1), hits / actual.clip(1), 2 * hits / (actual + called).clip(1))


def confusion_of(truth: Indices, predicted: Indices, class_count: int) -> Indices:
    """How many messages, by label and then by prediction."""
    return np.bincount(truth * class_count + predicted, minlength=class_count**2).reshape(class_count, class_count)


def macro(by_class: Floats, confusion: Indices) -> float:
    """The mean over the classes that were tested or predicted."""
    return float(by_class[confusion.any(axis=0) | confusion.any(axis=1)].mean())


def matthews(confusion: Indices) -> float:
    cells = confusion.astype(np.float64)
    actual, called, total = cells.sum(axis=1), cells.sum(axis=0), cells.sum()
    spread = (total**2 - actual @ actual) * (total**2 - called @ called)
    return float((cells.trace() * total - actual @ called) / np.sqrt(spread)) if spread else 0.0


def wilson(share: float, total: int) -> tuple[float, float]:
    """The 95 % interval of a share."""
    z2 = Z_95**2 / total
    centre, half = share + z2 / 2, np.sqrt(z2 * (share * (1 - share) + z2 / 4))
    return float(np.clip((centre - half) / (1 + z2), 0, share)), float(np.clip((centre + half) / (1 + z2), share, 1))


def exact_interval(right: int, wrong: int, unknown: int = 0) -> tuple[float, float]:
    """The 95 % interval of Clopper and Pearson. Wilson's is too narrow for a few dozen messages with few mistakes.

    An unknown answer counts as wrong for the lower end, and as right for the upper.
    """
    total = right + wrong + unknown
    return _lowest_share(right, total), 1 - _lowest_share(wrong, total)


def _lowest_share(count: int, total: int) -> float:
    """The share at which `count` or more of `total` have the chance TAIL_95."""
    if not count:
        return 0.0
    log_factorials = np.append(0, np.cumsum(np.log(np.arange(1, total + 1))))
    counts = np.arange(count, total + 1)
    log_ways = log_factorials[total] - log_factorials[counts] - log_factorials[total - counts]
    low, high = 0.0, 1.0
    for _ in range(HALVINGS):
        share = (low + high) / 2
        chance = np.exp(log_ways + counts * np.log(share) + (total - counts) * np.log1p(-share)).sum()
        low, high = (share, high) if chance < TAIL_95 else (low, share)
    return low


def _alarms(is_positive: Mask, scores: Floats) -> tuple[Floats, Floats]:
    """True and false positives, as the threshold falls past each distinct score."""
    order = np.argsort(-scores)
    starts, lengths = runs(scores[order])
    true = np.cumsum(is_positive[order], dtype=np.float64)[starts + lengths - 1]
    return true, starts + lengths - true


def roc(is_positive: Mask, scores: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates, from (0, 0) to (1, 1). Both kinds of message must be there."""
    true, false = _alarms(is_positive, scores)
    return np.append(0, false / false[-1]), np.append(0, true / true[-1])


def precision_recall(is_positive: Mask, scores: Floats) -> tuple[Floats, Floats]:
    """Recall, rising, and the precision there."""
    true, false = _alarms(is_positive, scores)
    return true / true[-1], true / (true + false)


def reliability(happened: Mask, probabilities: Floats) -> tuple[Floats, Floats, Indices]:
    """For each tenth of probability in use: the mean probability, how often it came true, and of how many."""
    bins = np.searchsorted(np.linspace(0, 1, RELIABILITY_BINS + 1)[1:-1], probabilities)
    sizes = np.bincount(bins)
    used = np.flatnonzero(sizes)
    stated, true = (np.bincount(bins, values)[used] / sizes[used] for values in (probabilities, happened))
    return stated, true, sizes[used]
