"""Gaussian Naive Bayes, for rows of numbers."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices
from nbdesk.bayes.model import Breakdown, Examples, Scores, Use
from nbdesk.bayes.options import Options
from nbdesk.bayes.terms import is_ignored
from nbdesk.bayes.textbook import log_prior
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Keys, look_up

VARIANCE_FLOOR = 1e-9  # × the largest variance of any column
EXTREME = 1e75  # values and variances are held within this and its inverse, so that no square overflows


@dataclass(frozen=True)
class Gaussian:
    """score = log prior + Σ log normal density, over the columns that have a value."""

    classes: Indices
    prior: Floats
    keys: Keys  # of the columns, ascending
    means: Floats  # by column and class
    variances: Floats

    @staticmethod
    def fit(examples: Examples, options: Options, task: Task) -> "Gaussian":
        keys, classes = np.empty(0, np.uint64), examples.classes
        for _, block in examples.corpus(examples.ids):
            keys = np.union1d(keys, block.words.keys[~is_ignored(block, options)])

        def sums(power: int, centres: Floats) -> Floats:
            total = np.zeros(centres.size)
            for ids, block in examples.corpus(examples.ids):
                task.check()
                tokens, columns, values = _cells(keys, block)
                cells = columns * len(classes) + np.searchsorted(classes, examples.labels[ids])[block.rows[tokens]]
                total += np.bincount(cells, (values - centres.take(cells)) ** power, centres.size)
            return total.reshape(centres.shape)

        origin = np.zeros((len(keys), len(classes)))
        seen = sums(0, origin)
        means = sums(1, origin) / np.maximum(seen, 1)
        variances = sums(2, means) / np.maximum(seen, 1)
        shares = seen / seen.sum(axis=1, keepdims=True)
        overall_means = (shares * means).sum(axis=1, keepdims=True)
        overall_variances = (shares * (variances + (means - overall_means) ** 2)).sum(axis=1, keepdims=True)
        floor = max(VARIANCE_FLOOR * (overall_variances.max(initial=0) or 1), 1 / EXTREME)
        return Gaussian(  # A class with no value in a column takes the column's overall figures.
            classes,
            log_prior(np.bincount(examples.labels[examples.ids])[classes], options),
            keys,
            np.where(seen, means, overall_means),
            np.where(seen, variances, overall_variances) + floor,
        )

    def scores(self, block: Block) -> Scores:
        tokens, columns, values = _cells(self.keys, block)
        rows = block.rows[tokens].astype(np.intp)
        sums = [np.bincount(rows, self._densities(values, columns, c), len(block)) for c in range(len(self.classes))]
        return Scores(self.prior + np.stack(sums, axis=1), np.bincount(rows, minlength=len(block)).astype(np.float64))

    def breakdown(self, block: Block) -> Breakdown:
        tokens, columns, values = _cells(self.keys, block)
        by_token = np.zeros((len(block.tokens), len(self.classes)))
        for c in range(len(self.classes)):
            by_token[tokens, c] = self._densities(values, columns, c)
        uses = np.full(len(block.tokens), Use.UNKNOWN, np.uint8)
        uses[tokens] = Use.COUNTED
        return Breakdown(self.prior, by_token, uses)

    def pulls(self, block: Block, favoured: Indices, rivals: Indices) -> Floats:
        by_token, tokens = self.breakdown(block).by_token, np.arange(len(block.tokens))
        return by_token[tokens, favoured[block.rows]] - by_token[tokens, rivals[block.rows]]

    def parts(self, block: Block, tokens: Indices) -> list[tuple[str, Floats]]:
        return []

    def _densities(self, values: Floats, columns: Indices, c: int) -> Floats:
        means, variances = self.means[:, c], self.variances[:, c]
        return -0.5 * (np.log(2 * np.pi * variances)[columns] + (values - means[columns]) ** 2 / variances[columns])


def _cells(keys: Keys, block: Block) -> tuple[Indices, Indices, Floats]:
    """The tokens that are values of known columns, those columns, and the values."""
    columns, found = look_up(keys, block.words.keys)
    tokens = np.flatnonzero(found.take(block.tokens[: len(block.values)]))
    return tokens, columns.take(block.tokens[tokens]), block.values[tokens].clip(-EXTREME, EXTREME)
