"""Messages as vectors: tf-idf for words and for columns of counts, standard scores for other numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nbdesk.arrays import Floats, Indices, Singles, pieces
from nbdesk.bayes.counts import matrix_of
from nbdesk.bayes.gaussian import EXTREME
from nbdesk.bayes.matrix import TermMatrix, Terms
from nbdesk.bayes.options import Options
from nbdesk.bayes.sparse import Sparse
from nbdesk.bayes.terms import is_ignored
from nbdesk.text.block import Block, are_counts
from nbdesk.text.keys import Keys, look_up

MOST_TERMS = 50_000  # the commonest
FARTHEST = 1e6  # standard deviations; keeps an outlier within single precision


@dataclass(frozen=True)
class Space:
    """The axes that some messages span. What is unknown or missing stands at 0."""

    options: Options
    keys: Keys  # ascending
    scales: Floats
    means: Floats | None  # of measurements only

    @staticmethod
    def fit(blocks: Sequence[Block], options: Options) -> tuple["Space", Sparse]:
        """The space, and these messages in it."""
        measured = _are_measurements(blocks)
        # A block keeps what is worked out from it, at several times its size. A copy takes that away with it.
        matrices = [_matrix(replace(block), options, measured) for block in blocks]
        keys, places = np.unique(np.concatenate([matrix.keys for matrix in matrices]), return_inverse=True)
        holders = np.bincount(places, np.concatenate([np.bincount(matrix.terms) for matrix in matrices]))
        if measured:
            by_matrix = pieces(places, np.array([len(matrix.keys) for matrix in matrices]))
            columns = np.concatenate([own.take(matrix.terms) for own, matrix in zip(by_matrix, matrices, strict=True)])
            values = np.concatenate([matrix.counts for matrix in matrices])
            means = np.bincount(columns, values) / holders
            spreads = np.sqrt(np.bincount(columns, (values - means[columns]) ** 2) / holders)
            space = Space(options, keys, 1 / np.where(spreads > 1e-12 * abs(means), spreads, np.inf), means)
        else:
            kept = np.sort(np.argsort(-holders, kind="stable")[:MOST_TERMS])
            space = Space(options, keys[kept], np.log((1 + sum(map(len, blocks))) / (1 + holders[kept])) + 1, None)
        return space, space._stacked(matrices)

    def vectors(self, block: Block, whole: bool = False) -> Sparse:
        """With `whole`, unknown terms count toward a message's length, as the rarest terms do."""
        return self._stacked([_matrix(block, self.options, self.means is not None)], whole)

    def likeness(self, vectors: Sparse, others: Singles) -> Singles:
        """From 0 to 1, by vector and column of `others`: the cosine or, for measurements, falling with distance."""
        products = vectors @ others
        if self.means is None:
            return products.clip(0, 1)
        squares = np.bincount(vectors.rows, vectors.values**2, vectors.shape[0])[:, None] + (others**2).sum(axis=0)
        return np.asarray(1 / (1 + 2 * (squares - 2 * products).clip(0) / max(len(self.keys), 1)), np.float32)

    def _stacked(self, matrices: list[TermMatrix], whole: bool = False) -> Sparse:
        parts, first = [], 0
        for matrix in matrices:
            rows, columns, values = self._entries(matrix, whole)
            parts.append(((rows + first).astype(np.int32), columns.astype(np.int32), values.astype(np.float32)))
            first += matrix.row_count
        all_rows, all_columns, all_values = map(np.concatenate, zip(*parts, strict=True))
        return Sparse(all_rows, all_columns, all_values, (first, len(self.keys)))

    def _entries(self, matrix: TermMatrix, whole: bool) -> tuple[Indices, Indices, Floats]:
        places, known = look_up(self.keys, matrix.keys)
        kept = np.flatnonzero(known.take(matrix.terms))
        rows, columns = matrix.rows.take(kept), places.take(matrix.terms.take(kept))
        if self.means is not None:
            standard = (matrix.counts[kept] - self.means[columns]) * self.scales[columns]
            return rows, columns, standard.clip(-FARTHEST, FARTHEST)
        scales = np.full(len(known), self.scales.max(initial=0) if whole else 0.0)
        scales[known] = self.scales[places[known]]
        values = (1 + np.log(matrix.counts.clip(1))) * scales.take(matrix.terms)
        return rows, columns, values.take(kept) / np.sqrt(matrix.row_sums(values**2)).take(rows)


def _are_measurements(blocks: Sequence[Block]) -> bool:
    values = np.concatenate([block.values for block in blocks])
    return len(values) > 0 and not are_counts(values)


def _matrix(block: Block, options: Options, measured: bool) -> TermMatrix:
    if not measured:
        return matrix_of(block, options)
    cells = np.flatnonzero(~is_ignored(block, options).take(block.tokens[: len(block.values)]))
    matrix = TermMatrix.of(block, Terms(block.keys.take(cells), cells, cells))
    return replace(matrix, counts=matrix.counts.clip(-EXTREME, EXTREME))
