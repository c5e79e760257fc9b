"""The default model. features.py says what it reads, and fit.py how its weights are found."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, Singles, run_sums
from nbdesk.bayes.matrix import TermMatrix
from nbdesk.bayes.model import Breakdown, Scores, Use
from nbdesk.bayes.tuned.date_words import date_keys
from nbdesk.bayes.tuned.features import Features, Reach, WordUse, kinds, stem_keys, word_keys
from nbdesk.text.block import Block, Shape
from nbdesk.text.keys import Field, Keys, Kind, look_up

LEAST_LENGTH = 5.0  # so that a word or two cannot speak as loudly as a whole message
EARLIER_REACH = Reach(tokens=600, paired=200, styled=400)
FROM_UNLABELLED = "what it learned from similar unlabelled mail"


@dataclass(frozen=True)
class KnownWords:
    """A block's words as a model knows them."""

    use: WordUse
    is_term: Mask  # the word itself is one of the model's terms
    places: Indices  # among the model's keys, where it is one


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
    # The part of `weights` that unlabelled mail had a hand in; empty where it had none.
    from_unlabelled: Singles = field(default_factory=lambda: np.empty((0, 0), np.float32))
    # One flag. Model files before format 3 lack it: they were trained with dates, and with EARLIER_REACH.
    is_earlier: Mask = field(default_factory=lambda: np.array([True]))

    def known_words(self, block: Block) -> KnownWords:
        places, is_term = self._find(word_keys(block.words))
        stems, is_known = stem_keys(block.words), is_term.copy()
        others = np.flatnonzero(~is_term & (stems != 0))
        is_known[others] = self._find(stems.take(others))[1]
        ignored = self.ignored if self.is_earlier else np.union1d(self.ignored, date_keys())
        return KnownWords(WordUse(is_known, look_up(ignored, block.words.keys)[1], stems), is_term, places)

    def scores(self, block: Block, most_tokens: int | None = None, known: KnownWords | None = None) -> Scores:
        """`known` saves looking the block's words up again."""
        known = known or self.known_words(block)
        matrix = self._features(block, known, most_tokens).matrix()
        places, is_known = look_up(self.keys, matrix.keys)
        sums = self._sums(matrix, _by_term(self.weights, places, is_known))
        word_entries = np.searchsorted(matrix.terms, np.count_nonzero(kinds(matrix.keys) == Kind.WORD))  # sort first
        distinct = np.bincount(matrix.rows[:word_entries], is_known.take(matrix.terms[:word_entries]), len(block))
        is_word = np.isin(block.words.shapes, [Shape.WORD, Shape.CAPITALS]) & ~known.use.is_ignored
        return Scores(
            self.prior + sums / self._lengths(matrix, places, is_known)[:, None],
            distinct.astype(np.float64),
            words=_count_in_text(block, is_word),
            known_words=_count_in_text(block, is_word & known.is_term),
        )

    def breakdown(self, block: Block) -> Breakdown:
        known = self.known_words(block)
        features = self._features(block, known)
        by_token = np.sum([shares for _, shares in self._shares(block, features, self.weights)], axis=0)
        uses = np.where(known.use.is_known.take(block.tokens), Use.UNUSED, Use.UNKNOWN).astype(np.uint8)
        uses[features.read] = Use.UNKNOWN
        uses[by_token.any(axis=1)] = Use.COUNTED
        uses[known.use.is_ignored.take(block.tokens)] = Use.UNUSED  # dates
        uses[look_up(self.ignored, block.words.keys)[1].take(block.tokens)] = Use.IGNORED
        return Breakdown(self.prior, by_token, uses)

    def pulls(self, block: Block, favoured: Indices, rivals: Indices) -> Floats:
        features = self._features(block, self.known_words(block))
        matrix = features.matrix()
        places, is_known = look_up(self.keys, matrix.keys)
        values = matrix.counts / self._lengths(matrix, places, is_known).take(matrix.rows)
        differences = matrix.differences(_by_term(self.weights, places, is_known), favoured, rivals)
        by_token = np.zeros(len(block.tokens))
        by_token[features.read] = features.spread(values * differences)
        return by_token

    def parts(self, block: Block, tokens: Indices) -> list[tuple[str, Floats]]:
        """What these tokens of one message contribute: from labels alone, way by way, and then from unlabelled mail."""
        features = self._features(block, self.known_words(block))
        if self.from_unlabelled.size:
            shares = self._shares(block, features, self.weights - self.from_unlabelled)
            borrowed = [by_token for _, by_token in self._shares(block, features, self.from_unlabelled)]
            shares.append((FROM_UNLABELLED, np.sum(borrowed, axis=0)))
        else:
            shares = self._shares(block, features, self.weights)
        return [(name, by_token[tokens].sum(axis=0)) for name, by_token in shares if by_token[tokens].any()]

    def at(self, keys: Keys) -> "Tuned":
        """The same model with exactly these ascending terms. Those that it does not know count for nothing."""
        places, is_known = look_up(self.keys, keys)
        return replace(
            self,
            keys=keys,
            holders=_by_term(self.holders, places, is_known),
            sizes=_by_term(self.sizes, places, is_known),
            weights=_by_term(self.weights, places, is_known),
        )

    def _shares(self, block: Block, features: Features, weights: Singles) -> list[tuple[str, Floats]]:
        matrix = features.matrix()
        places, is_known = look_up(self.keys, matrix.keys)
        values = matrix.counts / self._lengths(matrix, places, is_known).take(matrix.rows)
        by_entry = values[:, None] * _by_term(weights, places, is_known)[matrix.terms]
        return [(group.name, features.terms(group).spread(block, matrix, by_entry)) for group in features.groups]

    def _sums(self, matrix: TermMatrix, weights: Singles) -> Floats:
        if len(self.classes) > 2:
            return matrix.times(matrix.counts, weights.astype(np.float64))
        second = matrix.times(matrix.counts, weights[:, 1:].astype(np.float64))
        return np.hstack([0 - second, second])  # the weights of two classes mirror each other

    def _lengths(self, matrix: TermMatrix, places: Indices, is_known: Mask) -> Floats:
        sizes = _by_term(self.sizes, places, is_known).astype(np.float64)
        return np.sqrt(matrix.row_sums((matrix.counts * sizes.take(matrix.terms)) ** 2) + LEAST_LENGTH**2)

    def _features(self, block: Block, known: KnownWords, most_tokens: int | None = None) -> Features:
        reach = EARLIER_REACH if self.is_earlier else Reach()
        return Features.of(block, known.use, replace(reach, tokens=most_tokens or reach.tokens))

    def _find(self, keys: Keys) -> tuple[Indices, Mask]:
        order = np.argsort(keys)  # sorted keys are found three times as fast
        places, is_found = np.empty(len(keys), np.intp), np.empty(len(keys), bool)
        places[order], is_found[order] = look_up(self.keys, keys.take(order))
        return places, is_found


def _by_term(figures: NDArray[Any], places: Indices, is_known: Mask) -> NDArray[Any]:
    """The model's figures for some terms, and 0 for those that are unknown."""
    if not len(figures):
        return np.zeros((len(places), *figures.shape[1:]), figures.dtype)
    found = figures.take(places, axis=0)
    found[np.flatnonzero(~is_known)] = 0
    return found


def _count_in_text(block: Block, is_counted: Mask) -> Floats:
    """By message: how many tokens of its body and subject are of these words."""
    lengths = block.lengths[: Field.HIDDEN]
    counted = is_counted.take(block.tokens[: lengths.sum()]).view(np.uint8)
    return np.asarray(run_sums(counted, lengths.ravel(), np.int32).reshape(lengths.shape).sum(axis=0), np.float64)
