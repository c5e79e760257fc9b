"""Which labelled messages to hold out, so that their scores are like those of mail that is yet to come."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, divided_up, starts_of
from nbdesk.bayes.calibration import EXPECTED, Calibration
from nbdesk.bayes.model import Examples, Model, Scores
from nbdesk.bayes.sampling import ranks_in_class
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Field, Keys, combined
from nbdesk.text.string_array import mixed

FOLDS = 5
ENOUGH_HELD_OUT = 500
MOST_HELD_OUT = 2000
MOST_SPAM_A_GOOD_LABEL = 5
ENOUGH_GOOD_LABELS = 300
FEWEST_TYPICAL = 50  # labels that were not chosen for being hard, for them to be held out alone


@dataclass(frozen=True)
class HeldOut:
    """Scores of some labelled messages, each by a model that did not see it. Columns are the examples' classes."""

    ids: Indices
    scores: Scores

    @property
    def known_share(self) -> float:
        """Of all their words; 0 for a model that does not tell."""
        words, known_words = self.scores.words, self.scores.known_words
        return 0.0 if words is None or known_words is None else float(known_words.sum() / max(words.sum(), 1))

    def truth(self, examples: Examples) -> Indices:
        """The column of each message's label."""
        return np.searchsorted(examples.classes, examples.labels[self.ids])

    def calibration(self, examples: Examples, expected: Floats = EXPECTED) -> Calibration:
        return Calibration.fit(self.scores, self.truth(examples), expected)


def held_out(examples: Examples, fit_to: Callable[[Examples], Model], task: Task) -> HeldOut:
    held = folds(examples, task)
    ids = np.sort(np.concatenate([np.empty(0, np.intp), *held]))
    values = np.empty((len(ids), len(examples.classes)))
    known, words, known_words = np.zeros((3, len(ids)))
    for fold in held:
        model = fit_to(examples.only(np.setdiff1d(examples.ids, fold, assume_unique=True)))
        for inside, block in examples.corpus(fold):
            task.check()
            rows, found = np.searchsorted(ids, inside), model.scores(block)
            values[rows], known[rows] = found.values, found.known
            if found.words is not None:
                words[rows], known_words[rows] = found.words, found.known_words
    return HeldOut(ids, Scores(values, known, words, known_words))


def folds(examples: Examples, task: Task) -> list[Indices]:
    """The ids of the newest part of each class and, while those are few, of the parts before it.

    Undated messages stand next to their near-duplicates. A class's only message is never held out. Where good
    labels are scarce, every part is held out, since each of them is needed to tell how good mail scores.
    """
    ids = _typical(examples)
    kin, undated = np.zeros(len(examples.labels), np.uint64), ids[examples.dates[ids] == 0]
    for inside, block in examples.corpus(undated):
        task.check()
        kin[inside] = _kin(block)
    ids = ids[np.lexsort((examples.fingerprints[ids], kin[ids], -examples.dates[ids]))]
    ranks, sizes = ranks_in_class(examples.labels[ids])
    count = max(FOLDS, divided_up(len(ids), MOST_HELD_OUT))
    parts = np.where(sizes > 1, (2 * ranks + 1) * count // (2 * sizes), -1)
    wanted = min(FOLDS, divided_up(ENOUGH_HELD_OUT * count, len(ids)))
    if has_few_good_labels(examples):
        wanted = FOLDS
    return [np.sort(ids[parts == part]) for part in range(wanted) if part in parts]


def has_few_good_labels(examples: Examples) -> bool:
    return good_labels_wanted(examples) > 0


def good_labels_wanted(examples: Examples) -> int:
    """How many more it takes until good mail is no longer scarce beside spam."""
    good, spam = examples.good_and_spam
    return max(min(spam // MOST_SPAM_A_GOOD_LABEL, ENOUGH_GOOD_LABELS) - good, 0) if good else 0


def _typical(examples: Examples) -> Indices:
    """Labels that were chosen for being hard would make the model seem worse than it is."""
    if examples.is_hard is None:
        return examples.ids
    typical = examples.ids[~examples.is_hard[examples.ids]]
    has_every_class = len(np.unique(examples.labels[typical])) == len(examples.classes)
    return typical if has_every_class and len(typical) >= FEWEST_TYPICAL else examples.ids


def _kin(block: Block) -> Keys:
    """A hash that near-duplicates are likely to share: that of the least of the body's runs of three tokens."""
    lengths = block.lengths[Field.BODY]
    keys = block.words.keys.take(block.tokens[: lengths.sum()])
    triples = combined(keys[:-2] ^ (keys[1:-1] >> np.uint64(1)), keys[2:])
    long = np.flatnonzero(lengths >= 3)
    bounds = np.stack([starts_of(lengths)[long], np.cumsum(lengths)[long] - 2], axis=1).ravel()
    found = np.zeros(len(block), np.uint64)
    found[long] = np.minimum.reduceat(np.append(triples, np.uint64(0)), bounds)[::2]
    return np.where(lengths >= 3, mixed(found), np.uint64(2**63))
