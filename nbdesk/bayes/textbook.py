"""Multinomial, Bernoulli and complement Naive Bayes, as the textbooks give them."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices
from nbdesk.bayes import terms
from nbdesk.bayes.counts import Counts, matrix_of, recount
from nbdesk.bayes.matrix import TermMatrix
from nbdesk.bayes.model import Breakdown, Examples, Scores, Use
from nbdesk.bayes.options import Options
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import look_up


def log_prior(messages: Floats | NDArray[np.int64], options: Options) -> Floats:
    shares = np.ones(len(messages)) if options.uniform_priors else messages
    return np.asarray(np.log(shares / shares.sum()))


def term_values(matrix: TermMatrix, holders: Floats, message_count: int, options: Options) -> Floats:
    """What each entry counts for: its count or presence, scaled by TF-IDF if that is on. Unknown terms count 0."""
    frequencies = holders.sum(axis=1)
    values = (np.sign(matrix.counts) if options.presence else matrix.counts) * (frequencies > 0).take(matrix.terms)
    if options.tfidf:
        values *= (np.log((1 + message_count) / (1 + frequencies)) + 1).take(matrix.terms)
        values /= np.maximum(np.sqrt(matrix.row_sums(values**2)), 1e-300).take(matrix.rows)
    return np.asarray(values)


def weighed(counts: Counts, examples: Examples, options: Options, task: Task) -> Counts:
    """Plain counts as the options have the models see them. TF-IDF depends on every label, so it counts again."""
    counts = counts.frequent(options.min_frequency)
    if options.tfidf:

        def weigh(matrix: TermMatrix) -> Floats:
            return term_values(matrix, counts.table(matrix.keys)[1], len(examples.ids), options)

        scaled = recount(Counts(), examples.corpus, examples.labels[:0], examples.labels, options, task, weigh)
        return scaled.frequent(options.min_frequency)
    return replace(counts, occurrences=counts.holders.astype(np.float64)) if options.presence else counts


class CountModel(ABC):
    """score = prior + Σ value × weight, over the terms of a message that the model knows."""

    def __init__(self, counts: Counts, options: Options) -> None:
        self.counts = counts
        self.options = options
        self.alpha = options.alpha

    @property
    def classes(self) -> Indices:
        return self.counts.classes

    @property
    def prior(self) -> Floats:
        return log_prior(self.counts.messages[self.classes], self.options)

    @property
    def all_absent(self) -> Floats:
        """What a message with no words scores, beyond the prior."""
        return np.zeros(len(self.classes))

    @abstractmethod
    def fraction(self, occurrences: Floats, holders: Floats) -> tuple[Floats, Floats]:
        """θ before smoothing: its numerator by term and class, and its denominator by class."""

    @property
    def outcomes(self) -> int:
        """How many times α is added to the denominator."""
        return max(self.counts.vocabulary_size, 1)

    def theta(self, occurrences: Floats, holders: Floats) -> Floats:
        above, below = self.fraction(occurrences, holders)
        return (above + self.alpha) / (below + self.alpha * self.outcomes)

    def weights(self, theta: Floats) -> Floats:
        return np.log(theta)

    def shown_weights(self, theta: Floats) -> Floats:
        """What a term that is present contributes in an explanation."""
        return self.weights(theta)

    def values(self, matrix: TermMatrix, holders: Floats) -> Floats:
        return term_values(matrix, holders, int(self.counts.messages.sum()), self.options)

    def scores(self, block: Block) -> Scores:
        matrix, values, theta = self._look_up(block)
        return Scores(self.sums(matrix, values, theta), matrix.row_sums(values > 0))

    def sums(self, matrix: TermMatrix, values: Floats, theta: Floats) -> Floats:
        """The scores, by message and class."""
        return self.prior + self.all_absent + matrix.times(values, self.weights(theta))

    def breakdown(self, block: Block) -> Breakdown:
        matrix, values, theta = self._look_up(block)
        return self._shared_out(block, matrix, values, self.shown_weights(theta))

    def pulls(self, block: Block, favoured: Indices, rivals: Indices) -> Floats:
        matrix, values, theta = self._look_up(block)
        by_entry = values * matrix.differences(self.shown_weights(theta), favoured, rivals)
        return terms.terms(block, self.options).spread(block, matrix, by_entry[:, None])[:, 0]

    def parts(self, block: Block, tokens: Indices) -> list[tuple[str, Floats]]:
        return []

    def _look_up(self, block: Block) -> tuple[TermMatrix, Floats, Floats]:
        matrix = matrix_of(block, self.options)
        occurrences, holders = self.counts.table(matrix.keys)
        return matrix, self.values(matrix, holders), self.theta(occurrences, holders)

    def _shared_out(self, block: Block, matrix: TermMatrix, values: Floats, weights: Floats) -> Breakdown:
        by_token = terms.terms(block, self.options).spread(block, matrix, values[:, None] * weights[matrix.terms])
        uses = terms.uses(block, self.options)
        known = look_up(matrix.keys[matrix.terms[values > 0]], terms.token_keys(block, self.options))[1]
        uses[(uses == Use.COUNTED) & ~known] = Use.UNKNOWN
        return Breakdown(self.prior, by_token, uses)

    @cached_property
    def _class_totals(self) -> Floats:
        return self.counts.class_sums(self.counts.occurrences)


class Multinomial(CountModel):
    """θ = (N[c,w] + α) / (N[c] + αV)"""

    def fraction(self, occurrences: Floats, holders: Floats) -> tuple[Floats, Floats]:
        return occurrences, self._class_totals


class Complement(CountModel):
    """θ is estimated from all the other classes, and counts against this one."""

    @property
    def prior(self) -> Floats:
        return np.zeros(len(self.classes))

    def fraction(self, occurrences: Floats, holders: Floats) -> tuple[Floats, Floats]:
        return occurrences.sum(axis=1, keepdims=True) - occurrences, self._class_totals.sum() - self._class_totals

    def weights(self, theta: Floats) -> Floats:
        return -np.log(theta)


class Bernoulli(CountModel):
    """θ = (D[c,w] + α) / (D[c] + 2α). Each word of the vocabulary adds log θ if present, and log(1 − θ) if not."""

    @property
    def outcomes(self) -> int:
        return 2

    def fraction(self, occurrences: Floats, holders: Floats) -> tuple[Floats, Floats]:
        return holders, self.counts.messages[self.classes].astype(np.float64)

    def values(self, matrix: TermMatrix, holders: Floats) -> Floats:
        return np.asarray(holders.any(axis=1), np.float64).take(matrix.terms)

    def weights(self, theta: Floats) -> Floats:
        return np.log(theta) - np.log1p(-theta)

    def shown_weights(self, theta: Floats) -> Floats:
        return np.log(theta)

    @cached_property
    def all_absent(self) -> Floats:
        counts, smoothed = self.counts, self.counts.messages + 2 * self.alpha
        seen = counts.class_sums(np.log1p(-(counts.holders + self.alpha) / smoothed.take(counts.cell_classes())))
        unseen = counts.vocabulary_size - counts.class_sums(None)
        return np.asarray(seen + unseen * np.log1p(-self.alpha / smoothed[self.classes]))

    def breakdown(self, block: Block) -> Breakdown:
        matrix, values, theta = self._look_up(block)
        absent = self.all_absent - values @ np.log1p(-theta)[matrix.terms]
        return replace(self._shared_out(block, matrix, values, self.shown_weights(theta)), absent=absent)
