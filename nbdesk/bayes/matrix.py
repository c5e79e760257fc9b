"""A block as a sparse matrix of terms by message. A term is a token, or something derived from one or two."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, Singles, runs
from nbdesk.text.block import Block
from nbdesk.text.keys import SLOT_BITS, Keys

MOST_CLASSES_ONE_BY_ONE = 6  # beyond that, a product is quicker message by message than class by class


@dataclass(frozen=True)
class Terms:
    """Each occurrence of a term, with the one or two tokens that it stems from."""

    keys: Keys
    left: Indices
    right: Indices  # the same as `left`, unless the term is a pair

    @staticmethod
    def join(*parts: "Terms") -> "Terms":
        return Terms(
            np.concatenate([part.keys for part in parts]),
            np.concatenate([part.left for part in parts]),
            np.concatenate([part.right for part in parts]),
        )

    def spread(self, block: Block, matrix: "TermMatrix", by_entry: Floats) -> Floats:
        """Share what each term contributes to a message among its tokens there, evenly, and half to each of a pair."""
        cells = matrix.keys.take(matrix.terms) | matrix.rows.view(np.uint64)
        wanted = self.keys | block.rows.take(self.left)
        order = np.argsort(wanted)  # sorted keys are found far sooner
        entries = np.searchsorted(cells, wanted[order])
        halves, width = by_entry[entries] / (2 * np.bincount(entries)[entries, None]), by_entry.shape[1]
        by_token = np.zeros(len(block.tokens) * width)
        for tokens in (self.left[order], self.right[order]):
            by_token += np.bincount((tokens[:, None] * width + np.arange(width)).ravel(), halves.ravel(), len(by_token))
        return by_token.reshape(-1, width)


@dataclass(frozen=True)
class TermMatrix:
    """Entries stand in order of term, then of row."""

    keys: Keys  # of the distinct terms, ascending
    terms: Indices  # each entry's place in `keys`
    rows: Indices
    counts: Floats
    row_count: int

    @staticmethod
    def of(block: Block, terms: Terms) -> "TermMatrix":
        entries = terms.keys | block.rows.take(terms.left)
        if len(block.values):
            order = np.argsort(entries)
            entries = entries[order]
            starts, _ = runs(entries)
            counts = np.add.reduceat(block.values[terms.left][order], starts)
        else:
            entries.sort()
            starts, repeats = runs(entries)
            counts = repeats.astype(np.float64)
        entries = entries.take(starts)
        keys = entries & ~SLOT_BITS
        starts, holders = runs(keys)
        rows = (entries & SLOT_BITS).view(np.intp)
        return TermMatrix(keys.take(starts), np.repeat(np.arange(len(starts)), holders), rows, counts, len(block))

    def row_sums(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.rows, values, self.row_count).astype(np.float64, copy=False)

    def differences(self, weights: Floats | Singles, favoured: Indices, rivals: Indices) -> Floats:
        """By entry: its term's weight in one column less that in another. Both columns are given by row."""
        firsts = self.terms * weights.shape[1]
        favouring = weights.take(firsts + favoured.take(self.rows)).astype(np.float64, copy=False)
        return np.asarray(favouring - weights.take(firsts + rivals.take(self.rows)))

    def times(self, values: Floats, weights: Floats) -> Floats:
        """The product of this matrix, holding `values`, with weights by term and class."""
        if weights.shape[1] <= MOST_CLASSES_ONE_BY_ONE:
            return np.stack([self.row_sums(values * column.take(self.terms)) for column in weights.T.copy()], axis=1)
        order = np.argsort(self.rows.astype(np.uint16), kind="stable")
        cuts = np.cumsum(np.bincount(self.rows, minlength=self.row_count))[:-1]
        by_row = zip(np.split(values[order], cuts), np.split(self.terms[order], cuts), strict=True)
        return np.array([row_values @ weights[terms] for row_values, terms in by_row])
