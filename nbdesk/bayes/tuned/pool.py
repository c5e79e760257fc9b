"""The sample of a mailbox whose unlabelled messages the tuned model learns from."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, Singles, run_sums
from nbdesk.bayes.holdout import has_few_good_labels
from nbdesk.bayes.model import NO_LABEL, Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.sampling import at_hand, scrambled
from nbdesk.bayes.tuned.features import STEP_BITS, kinds, strengths
from nbdesk.bayes.tuned.fit import WORTH
from nbdesk.bayes.tuned.neighbours import Neighbours
from nbdesk.bayes.tuned.training_set import Limits, TrainingSet
from nbdesk.bayes.tuned.tuned_model import LEAST_LENGTH, Tuned
from nbdesk.task import Task
from nbdesk.text.keys import Keys

MOST_IN_POOL = 3000
MOST_POOL_TERMS = 150_000
FEWEST_HOLDERS = 2  # a term that one message holds links it to no other
FEWEST_UNLABELLED = 100
MOST_LABELS = 1000  # beyond that, unlabelled mail adds little for what it costs
MOST_CLASSES = 30
LEAST_SHARE_KEPT = 0.8  # a pool is drawn anew once less of it than this would be drawn again
_SEED = 1  # other samples are drawn with 0


def pool_ids(examples: Examples, mailbox: Indices) -> Indices:
    """The messages for a pool, labelled or not, in an order set by their content. None, where a pool would not pay."""
    unlabelled = np.count_nonzero(examples.labels[mailbox] == NO_LABEL)
    is_enough = unlabelled >= max(FEWEST_UNLABELLED, len(examples.ids))
    if not is_enough or len(examples.ids) > MOST_LABELS or len(examples.classes) > MOST_CLASSES:
        return mailbox[:0]
    if has_few_good_labels(examples):  # its good mail would be guessed to be spam
        return mailbox[:0]
    lots = scrambled(examples.fingerprints[mailbox], _SEED)
    drawn = np.argpartition(lots, min(MOST_IN_POOL, len(lots)) - 1)[:MOST_IN_POOL]
    return mailbox[drawn[np.argsort(lots[drawn])]]


def is_much_the_same(earlier: Keys, now: Keys) -> bool:
    """Whether a pool of these fingerprints still stands for the mailbox, as it does after a few new messages."""
    return len(np.intersect1d(earlier, now)) >= LEAST_SHARE_KEPT * max(len(earlier), len(now))


@dataclass(frozen=True)
class Pool:
    """It owes nothing to any label, so it serves again after each new one."""

    ids: Indices
    training_set: TrainingSet
    terms: Indices  # of all its messages, end to end in the order of `ids`
    strengths: Singles
    lengths: Indices
    neighbours: Neighbours

    @staticmethod
    def read(examples: Examples, ids: Indices, options: Options, task: Task) -> "Pool":
        ascending = np.sort(ids)
        corpus = at_hand(examples.corpus, ascending, task)
        training_set = TrainingSet.read(corpus, ascending, options, Limits(MOST_POOL_TERMS, FEWEST_HOLDERS), task)
        row, lengths = training_set.joined(ids)
        terms, values = np.right_shift(row, STEP_BITS, dtype=np.intp), strengths(row)
        worths = WORTH.take(kinds(training_set.keys)).take(terms)
        return Pool(ids, training_set, terms, values, lengths, Neighbours.among(terms, values * worths, lengths, task))

    def scores(self, model: Tuned) -> Floats:
        """By message and class. Terms that only one message of the pool holds are left out."""
        model = model.at(self.training_set.keys)
        return model.prior + self.sums(model.weights) / self.message_lengths(model.sizes)[:, None]

    def sums(self, weights: Singles) -> Floats:
        """Σ strength × weight by message and class, for weights by the pool's terms that add up to 0."""
        columns = [self._summed(self.strengths * column.take(self.terms)) for column in weights.T[1:].copy()]
        return np.stack([-np.sum(columns, axis=0), *columns], axis=1)

    def message_lengths(self, sizes: Singles) -> Floats:
        return np.sqrt(self._summed((self.strengths * sizes.take(self.terms)) ** 2) + LEAST_LENGTH**2)

    def count(self, is_counted: Mask) -> Floats:
        """How many of these terms each message holds."""
        return self._summed(is_counted.astype(np.float32).take(self.terms))

    def _summed(self, by_entry: Singles) -> Floats:
        return run_sums(by_entry, self.lengths, np.float32).astype(np.float64)
