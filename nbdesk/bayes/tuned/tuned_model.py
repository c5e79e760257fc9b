"""The default model. features.py says what it reads, and fit.py how its weights are found."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, Singles
from nbdesk.bayes.matrix import TermMatrix
from nbdesk.bayes.model import Breakdown, Scores, Use
from nbdesk.bayes.tuned.features import MOST_TOKENS, Features, kinds, word_keys
from nbdesk.text.block import Block
from nbdesk.text.keys import Keys, Kind, look_up

LEAST_LENGTH = 5.0  # so that a word or two cannot speak as loudly as a whole message


@dataclass(frozen=True)
class Tuned:
    """score = prior + Σ strength × weight ÷ length, over the distinct known terms; length² = Σ (strength × size)²."""

    classes: Indices
    prior: Floats
    keys: Keys  # of the terms, ascending
    holders: NDArray[np.int32]  # how many labelled messages hold each
    sizes: Singles
    weights: Singles  # by term and class; each term's add up to 0
    ignored: Keys  # of words, ascending

    def without_rare(self, fewest_messages: int) -> "Tuned":
        """Without the terms that fewer labelled messages hold."""
        kept = self.holders >= fewest_messages
        if kept.all():
            return self
        return replace(self, **{name: getattr(self, name)[kept] for name in ("keys", "holders", "sizes", "weights")})

    def scores(self, block: Block, most_tokens: int = MOST_TOKENS) -> Scores:
        matrix = self._features(block, most_tokens).matrix()
        is_known, lengths, weights = self._look_up(matrix)
        words = np.searchsorted(matrix.terms, np.count_nonzero(kinds(matrix.keys) == Kind.WORD))  # they sort first
        known = np.bincount(matrix.rows[:words], is_known.take(matrix.terms[:words]), len(block))
        return Scores(self.prior + matrix.times(matrix.counts, weights) / lengths[:, None], known.astype(np.float64))

    def breakdown(self, block: Block) -> Breakdown:
        features = self._features(block)
        by_token = np.sum([shares for _, shares in self._shares(block, features)], axis=0)
        uses = np.where(self._is_known(block).take(block.tokens), Use.UNUSED, Use.UNKNOWN).astype(np.uint8)
        uses[features.read] = Use.UNKNOWN
        uses[by_token.any(axis=1)] = Use.COUNTED
        uses[self._is_ignored(block).take(block.tokens)] = Use.IGNORED
        return Breakdown(self.prior, by_token, uses)

    def parts(self, block: Block, tokens: Indices) -> list[tuple[str, Floats]]:
        """What these tokens of one message contribute, by the way in which they do."""
        shares = self._shares(block, self._features(block))
        return [(name, by_token[tokens].sum(axis=0)) for name, by_token in shares if by_token[tokens].any()]

    def _shares(self, block: Block, features: Features) -> list[tuple[str, Floats]]:
        matrix = features.matrix()
        _, lengths, weights = self._look_up(matrix)
        by_entry = (matrix.counts / lengths.take(matrix.rows))[:, None] * weights[matrix.terms]
        return [(s.name, features.terms(s).spread(block, matrix, by_entry)) for s in features.groups]

    def _look_up(self, matrix: TermMatrix) -> tuple[Mask, Floats, Floats]:
        """Which terms are known, each message's length, and the terms' weights."""
        places, is_known = look_up(self.keys, matrix.keys)
        sizes, weights = np.zeros(len(places)), np.zeros((len(places), len(self.classes)))
        if len(self.keys):
            np.multiply(self.sizes.take(places), is_known, out=sizes)
            np.multiply(self.weights.take(places, axis=0), is_known[:, None], out=weights)
        squares = matrix.row_sums((matrix.counts * sizes.take(matrix.terms)) ** 2)
        return is_known, np.sqrt(squares + LEAST_LENGTH**2), weights

    def _features(self, block: Block, most_tokens: int = MOST_TOKENS) -> Features:
        return Features.of(block, self._is_known(block), self._is_ignored(block), most_tokens)

    def _is_known(self, block: Block) -> Mask:
        keys = word_keys(block.words)
        order = np.argsort(keys)  # sorted keys are found three times as fast
        is_known = np.empty(len(keys), bool)
        is_known[order] = look_up(self.keys, keys.take(order))[1]
        return is_known

    def _is_ignored(self, block: Block) -> Mask:
        return look_up(self.ignored, block.words.keys)[1]
