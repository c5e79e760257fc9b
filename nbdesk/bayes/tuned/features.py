"""What the tuned model reads in a block: which tokens, as which terms, and how strongly."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, Mask, Singles, ranges, run_starts, runs, starts_of
from nbdesk.bayes.matrix import TermMatrix, Terms
from nbdesk.text.block import Block, Shape, Words
from nbdesk.text.keys import FIELD_SHIFT, SLOTS, Field, Keys, Kind, combined, in_field

MOST_TOKENS = 600  # known ones, in each field of a message
MOST_PAIRED = 200
MOST_STYLED = 400


# A term counts once in a message, with the strength of the token at which it first stands. That is set by a step: the
# subject's, one of six along the body, or that of the other fields.
STRENGTHS = np.array([1.4, 1.4, 1.25, 1.05, 0.85, 0.65, 0.5, 1.1], np.float32)
_BODY_STEPS = 1 + np.searchsorted([10, 30, 64, 140, 280], np.arange(MOST_TOKENS), "right").astype(np.uint16)
_OTHER_STEP = len(STRENGTHS) - 1

# A tag is a row and a step. It takes the lowest bits of a term's key, so that one sort groups a block's terms by row
# and brings the first step of each to the front.
STEP_BITS = 3
_TAG_BITS = (SLOTS << STEP_BITS) - 1
_KEY_BITS = ~np.uint64(_TAG_BITS)


def strengths(ending_in_steps: NDArray[np.integer]) -> Singles:
    return STRENGTHS.take(ending_in_steps & _OTHER_STEP)


def kinds(keys: Keys) -> Indices:
    return (keys >> FIELD_SHIFT).view(np.intp)


def word_keys(words: Words) -> Keys:
    """The term that each word is by itself."""
    return in_field(words.keys & _KEY_BITS, np.where(words.shapes == Shape.SYMBOL, Kind.SYMBOL, Kind.WORD))


@dataclass(frozen=True)
class FeatureGroup:
    """Occurrences of terms that stem from tokens in one way."""

    name: str
    keys: Keys
    places: Indices  # among the tokens that are read
    reach: int = 0  # 1 for pairs, which stem from the token before as well


@dataclass(frozen=True)
class Entries:
    keys: Keys  # of a block's distinct terms, ascending
    holders: NDArray[np.uint16]  # how many of its messages hold each
    tags: NDArray[np.uint16]  # by term, then by holder


@dataclass(frozen=True)
class Features:
    """A block's terms. Other words are passed over as if they were not there, so padding changes nothing."""

    read: Indices  # the block's tokens that are read
    tags: NDArray[np.uint16]  # of each of those: its row and its step
    groups: list[FeatureGroup]
    row_count: int

    @staticmethod
    def of(block: Block, is_known: Mask, is_ignored: Mask, most: int = MOST_TOKENS) -> "Features":
        """Both tests go by word. A number is read for its length, even if it is unknown."""
        words = block.words
        is_number = words.shapes == Shape.NUMBER
        read, counts, positions = _read(block, (is_known | is_number) & ~is_ignored, ~is_ignored, most)
        ends = np.cumsum(counts.sum(axis=1))
        body, prose = ends[Field.BODY], ends[Field.SUBJECT]
        tags = np.repeat(np.tile(np.arange(len(block), dtype=np.uint16) << STEP_BITS, len(Field)), counts.ravel())
        tags[:body] |= _BODY_STEPS.take(positions[:body])
        tags[prose:] |= _OTHER_STEP

        tokens, alone = block.tokens.take(read).astype(np.intp), word_keys(words)
        keys = alone.take(tokens)
        shared = np.concatenate([np.arange(prose), np.arange(ends[Field.HIDDEN], ends[Field.RECIPIENT])])
        fields = np.repeat(np.arange(1, len(Field), dtype=np.uint8), np.diff(ends))
        placed = in_field(words.keys.take(tokens[body:]), fields)

        outlines = np.where(words.shapes == Shape.SYMBOL, alone, words.outlines.astype(np.uint64) << np.uint64(16))
        outlines = outlines.take(tokens[:prose])
        numbers = np.flatnonzero(is_number.take(tokens[:prose]))
        digits = in_field(outlines.take(numbers), Kind.DIGITS)
        outlines[body:] |= np.uint64(1 << 15)  # a subject has a style of its own

        def pairs(name: str, halves: Keys, kind: Kind, limit: int) -> FeatureGroup:
            seconds = np.flatnonzero((positions[:prose] > 0) & (positions[:prose] < limit))
            return FeatureGroup(
                name, in_field(combined(halves.take(seconds - 1), halves.take(seconds)), kind), seconds, 1
            )

        groups = [
            FeatureGroup("the word itself", keys.take(shared), shared),
            FeatureGroup("its place in the message", placed, np.arange(body, len(read))),
            pairs("pairs with its neighbours", keys, Kind.PAIR, MOST_PAIRED),
            FeatureGroup("its number of digits", digits, numbers),
            pairs("capitals and punctuation around it", outlines, Kind.STYLE, MOST_STYLED),
        ]
        return Features(read, tags, groups, len(block))

    def entries(self) -> Entries:
        entries = np.concatenate([(group.keys & _KEY_BITS) | self.tags.take(group.places) for group in self.groups])
        entries.sort()
        entries = entries.take(run_starts(entries >> np.uint64(STEP_BITS)))
        keys = entries & _KEY_BITS
        starts, holders = runs(keys)
        return Entries(keys.take(starts), holders.astype(np.uint16), entries.astype(np.uint16) & np.uint16(_TAG_BITS))

    def matrix(self) -> TermMatrix:
        """With strengths for counts."""
        entries = self.entries()
        terms, tags = np.repeat(np.arange(len(entries.keys)), entries.holders), entries.tags.astype(np.intp)
        return TermMatrix(entries.keys, terms, tags >> STEP_BITS, strengths(tags).astype(np.float64), self.row_count)

    def terms(self, group: FeatureGroup) -> Terms:
        left, right = self.read.take(group.places - group.reach), self.read.take(group.places)
        return Terms(group.keys & _KEY_BITS, left, right)


def _read(block: Block, in_prose: Mask, elsewhere: Mask, most: int) -> tuple[Indices, Indices, Indices]:
    """The first tokens that pass the test for their word, how many by field and row, and each one's position there."""
    prose, others = np.split(block.tokens, [block.lengths[: Field.SENDER].sum()])
    passes = np.concatenate([in_prose.take(prose), elsewhere.take(others)])
    if len(block.values):
        passes &= block.values > 0
    passed = np.flatnonzero(passes)
    counts = np.diff(np.searchsorted(passed, np.cumsum(block.lengths)), prepend=0)
    firsts, counts = starts_of(counts), np.minimum(counts, most)
    positions = ranges(np.zeros_like(counts), counts)
    return passed.take(positions + np.repeat(firsts, counts)), counts.reshape(block.lengths.shape), positions
