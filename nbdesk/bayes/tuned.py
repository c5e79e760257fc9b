"""The default model: Naive Bayes evidence, reweighted by a support vector machine."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes.matrix import Matrix, Terms
from nbdesk.bayes.model import Breakdown, Examples, Floats, Scores, Use
from nbdesk.bayes.options import Options
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import FIELD_SHIFT, PAIR, Field, Keys, hashes, look_up, paired
from nbdesk.text.runs import Indices
from nbdesk.text.tokenizer import folded

MOST_EXAMPLES = 6000
ALPHA = 0.1
STEPS = 30


@dataclass(frozen=True)
class Tuned:
    """score = prior + Σ weight ÷ length, over the distinct known terms of a message."""

    classes: Indices
    prior: Floats
    keys: Keys
    holders: NDArray[np.int32]
    sizes: Floats
    weights: Floats
    ignored: Keys

    @staticmethod
    def fit(examples: Examples, options: Options, task: Task) -> "Tuned":
        ignored = np.sort(hashes(folded(options.ignored)))
        ordered = examples.ids[np.argsort(examples.prints[examples.ids])]
        firsts = ordered[np.unique(examples.labels[ordered], return_index=True)[1]]
        ids = np.union1d(ordered[:MOST_EXAMPLES], firsts)
        matrices = []
        for _, block in examples.corpus(ids):
            task.check()
            matrices.append(Matrix.of(block, _terms(block, ~look_up(ignored, block.words.keys)[1][block.tokens])))
        keys, places = np.unique(np.concatenate([matrix.keys for matrix in matrices]), return_inverse=True)
        term_starts = np.cumsum([0, *(len(matrix.keys) for matrix in matrices)])
        row_starts = np.cumsum([0, *(matrix.row_count for matrix in matrices)])
        terms = np.concatenate([places[m.terms + first] for m, first in zip(matrices, term_starts, strict=False)])
        rows = np.concatenate([m.rows + first for m, first in zip(matrices, row_starts, strict=False)])
        classes, truth = np.unique(examples.labels[ids], return_inverse=True)
        counts = np.bincount(terms * len(classes) + truth[rows], minlength=len(keys) * len(classes))
        counts = counts.reshape(-1, len(classes))
        others = counts.sum(axis=1, keepdims=True) - counts + ALPHA
        ratios = np.log((counts + ALPHA) / (counts + ALPHA).sum(axis=0) / (others / others.sum(axis=0)))
        sizes = np.abs(ratios).max(axis=1) * np.where(keys >> FIELD_SHIFT == PAIR, 0.25, 1) + 1e-9
        values = np.sqrt(sizes[terms] / np.bincount(rows, sizes[terms])[rows])
        weights = np.zeros(counts.shape)
        for c in range(len(classes)):
            signs = np.where(truth == c, 1.0, -1.0)
            left = step = signs
            for _ in range(STEPS):
                task.check()
                if (norm := left @ left) < 1e-12:
                    break
                move = np.bincount(terms, values * step[rows], len(keys))
                image = np.bincount(rows, values * move[terms], len(ids)) + 0.3 * step
                weights[:, c] += (rate := norm / (step @ image)) * move
                left = left - rate * image
                step = left + (left @ left) / norm * step
        weights = (weights - weights.mean(axis=1, keepdims=True)) * np.sqrt(sizes)[:, None]
        holders = counts.sum(axis=1).astype(np.int32)
        return Tuned(classes.astype(np.intp), np.zeros(len(classes)), keys, holders, sizes, weights, ignored)

    def without_rare(self, fewest_messages: int) -> "Tuned":
        """Without the terms that fewer labelled messages hold."""
        kept = self.holders >= fewest_messages
        return replace(self, **{name: getattr(self, name)[kept] for name in ("keys", "holders", "sizes", "weights")})

    def scores(self, block: Block) -> Scores:
        matrix = Matrix.of(block, self._terms(block))
        places, found = look_up(self.keys, matrix.keys)
        sizes, weights = np.zeros(len(found)), np.zeros((len(found), len(self.classes)))
        sizes[found], weights[found] = self.sizes[places[found]], self.weights[places[found]]
        lengths = np.sqrt(np.maximum(matrix.row_sums(sizes[matrix.terms]), 1e-9))
        known = matrix.row_sums((matrix.keys >> FIELD_SHIFT != PAIR)[matrix.terms])
        return Scores(self.prior + matrix.times(1 / lengths[matrix.rows], weights), known)

    def breakdown(self, block: Block) -> Breakdown:
        uses = np.where(look_up(self.keys, block.keys)[1], Use.COUNTED, Use.UNKNOWN).astype(np.uint8)
        uses[look_up(self.ignored, block.words.keys)[1][block.tokens]] = Use.IGNORED
        return Breakdown(self.prior, self._shares(block), uses)

    def parts(self, block: Block, tokens: Indices) -> list[tuple[str, Floats]]:
        """What these tokens of one message contribute, by the kind of term."""
        return [("the word and its pairs", self._shares(block)[tokens].sum(axis=0))]

    def _shares(self, block: Block) -> Floats:
        terms = self._terms(block)
        places, found = look_up(self.keys, np.unique(terms.keys))
        places = places[found]
        length = np.sqrt(max(self.sizes[places].sum(), 1e-9))
        return terms.spread(self.keys[places], self.weights[places] / length, len(block.tokens))

    def _terms(self, block: Block) -> Terms:
        return _terms(block, look_up(self.keys, block.keys)[1])


def _terms(block: Block, is_read: NDArray[np.bool_]) -> Terms:
    read = np.flatnonzero(is_read)
    keys, fields, rows = block.keys[read], block.fields[read], block.rows[read]
    first = np.flatnonzero((fields[1:] == fields[:-1]) & (rows[1:] == rows[:-1]) & (fields[1:] < Field.SENDER))
    return Terms.join(
        Terms(keys, read, read), Terms(paired(keys[first], keys[first + 1]), read[first], read[first + 1])
    )
