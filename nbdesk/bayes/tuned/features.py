"""What the tuned model reads in a block: which tokens, as which terms, and how strongly."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, Singles, ranges, run_starts, runs, starts_of
from nbdesk.bayes.matrix import TermMatrix, Terms
from nbdesk.text.block import Block, Shape, Words
from nbdesk.text.keys import FIELD_SHIFT, SLOTS, Field, Keys, Kind, combined, in_field
from nbdesk.text.string_array import StringArray

# How many tokens of a field give terms of each kind. Only known tokens count.
MOST_TOKENS = 300
MOST_PAIRED = 100
MOST_STYLED = 150
MOST_STEMMED = 150
CLOSING_TOKENS = 30
STEM_BYTES = 5

# A term counts once in a message, with the strength of the token at which it first stands. That is set by a step: the
# subject's, one of six along the body, or that of the other fields.
STRENGTHS = np.array([1.4, 1.4, 1.25, 1.05, 0.85, 0.65, 0.5, 1.1], np.float32)
_STEP_STARTS = [10, 30, 64, 140, 280]  # positions in the body
_BODY_STEPS = 1 + np.searchsorted(_STEP_STARTS, np.arange(_STEP_STARTS[-1] + 1), "right").astype(np.uint16)
_OTHER_STEP = len(STRENGTHS) - 1

# A tag is a row and a step. It takes the lowest bits of a term's key, so that one sort groups a block's terms by row
# and brings the first step of each to the front.
STEP_BITS = 3
_TAG_BITS = (SLOTS << STEP_BITS) - 1
_KEY_BITS = ~np.uint64(_TAG_BITS)
_OUTLINE_SHIFT = np.uint64(16)  # lifts an outline clear of the tag
_IN_SUBJECT = np.uint64(1 << 15)  # a subject has a style of its own
_END_OF_TEXT = np.array([1 << 16], np.uint64)  # a closing word is paired with this


def strengths(ending_in_steps: NDArray[np.integer]) -> Singles:
    return STRENGTHS.take(ending_in_steps & _OTHER_STEP)


def kinds(keys: Keys) -> Indices:
    return (keys >> FIELD_SHIFT).view(np.intp)


def word_keys(words: Words) -> Keys:
    """The term that each word is by itself."""
    return in_field(words.keys & _KEY_BITS, np.where(words.shapes == Shape.SYMBOL, Kind.SYMBOL, Kind.WORD))


def stem_keys(words: Words) -> Keys:
    """The term that each word's first letters are; 0 for a short word or a symbol."""
    spelled = StringArray.lines(words.spelling.tobytes().lower())
    long = np.flatnonzero((spelled.lengths >= STEM_BYTES) & (words.shapes != Shape.SYMBOL))
    stems = StringArray(spelled.data, spelled.starts.take(long), np.full(len(long), STEM_BYTES))
    keys = np.zeros(len(words.keys), np.uint64)
    keys[long] = in_field((stems.hashes() >> (np.uint64(64) - FIELD_SHIFT)) & _KEY_BITS, Kind.STEM)
    return keys


@dataclass(frozen=True)
class Reach:
    """How far into a field the terms of each kind are taken."""

    tokens: int = MOST_TOKENS
    paired: int = MOST_PAIRED
    styled: int = MOST_STYLED


@dataclass(frozen=True)
class WordUse:
    """What becomes of each word of a block."""

    is_known: Mask  # itself, or by its stem
    is_ignored: Mask
    stems: Keys


@dataclass(frozen=True)
class FeatureGroup:
    """Occurrences of terms that stem from tokens in one way."""

    name: str
    keys: Keys
    places: Indices  # among the tokens that are read
    is_pair: bool = False  # a pair stems from the token before as well


@dataclass(frozen=True)
class Entries:
    keys: Keys  # of a block's distinct terms, ascending
    holders: NDArray[np.uint16]  # how many of its messages hold each
    tags: NDArray[np.uint16]  # by term, then by holder


@dataclass(frozen=True)
class Features:
    """A block's terms. Unknown words are passed over as if they were not there, so they push nothing out of reach."""

    read: Indices  # the block's tokens that are read
    tags: NDArray[np.uint16]  # of each of those: its row and its step
    groups: list[FeatureGroup]
    row_count: int

    @staticmethod
    def of(block: Block, use: WordUse, reach: Reach) -> "Features":
        """A number is read for its length, even if it is unknown."""
        words = block.words
        is_number = words.shapes == Shape.NUMBER
        in_prose = (use.is_known | is_number) & ~use.is_ignored
        read, counts, positions = _read(block, in_prose, ~use.is_ignored, reach.tokens)
        field_ends = np.cumsum(counts.sum(axis=1))
        body_end, subject_end = field_ends[Field.BODY], field_ends[Field.SUBJECT]
        tags = np.repeat(np.tile(np.arange(len(block), dtype=np.uint16) << STEP_BITS, len(Field)), counts.ravel())
        tags[:body_end] |= _BODY_STEPS.take(positions[:body_end], mode="clip")
        tags[subject_end:] |= _OTHER_STEP

        tokens, alone = block.tokens.take(read).astype(np.intp), word_keys(words)
        keys = alone.take(tokens)
        addresses = np.arange(field_ends[Field.HIDDEN], field_ends[Field.RECIPIENT])
        anywhere = np.concatenate([np.arange(subject_end), addresses])
        fields = np.repeat(np.arange(1, len(Field), dtype=np.uint8), np.diff(field_ends))
        placed = in_field(words.keys.take(tokens[body_end:]), fields)

        text_tokens, text_positions = tokens[:subject_end], positions[:subject_end]
        outlines = np.where(words.shapes == Shape.SYMBOL, alone, words.outlines.astype(np.uint64) << _OUTLINE_SHIFT)
        outlines = outlines.take(text_tokens)
        numbers = np.flatnonzero(is_number.take(text_tokens))
        digits = in_field(outlines.take(numbers), Kind.DIGITS)
        outlines[body_end:] |= _IN_SUBJECT
        stemmed = np.flatnonzero((use.stems != 0).take(text_tokens) & (text_positions < MOST_STEMMED))
        closing = _closing(counts[Field.BODY])
        closings = in_field(combined(keys.take(closing), _END_OF_TEXT), Kind.PAIR)

        def pairs(name: str, halves: Keys, kind: Kind, limit: int) -> FeatureGroup:
            seconds = np.flatnonzero((text_positions > 0) & (text_positions < limit))
            joined = combined(halves.take(seconds - 1), halves.take(seconds))
            return FeatureGroup(name, in_field(joined, kind), seconds, is_pair=True)

        groups = [
            FeatureGroup("the word itself", keys.take(anywhere), anywhere),
            FeatureGroup("its first letters", use.stems.take(tokens.take(stemmed)), stemmed),
            FeatureGroup("its place in the message", placed, np.arange(body_end, len(read))),
            FeatureGroup("standing near the end", closings, closing),
            pairs("pairs with its neighbours", keys, Kind.PAIR, reach.paired),
            FeatureGroup("its number of digits", digits, numbers),
            pairs("capitals and punctuation around it", outlines, Kind.STYLE, reach.styled),
        ]
        return Features(read, tags, groups, len(block))

    def entries(self) -> Entries:
        entries = self._occurrences()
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
        right = self.read.take(group.places)
        left = self.read.take(group.places - 1) if group.is_pair else right
        return Terms(group.keys & _KEY_BITS, left, right)

    def spread(self, by_entry: Floats) -> Floats:
        """By token that is read: its share of one figure for each entry of `matrix`.

        It is the sum of `Terms.spread` over the groups. Taken together they hold every entry, so none is searched for.
        """
        cells = self._occurrences() >> np.uint64(STEP_BITS)
        order = np.argsort(cells)
        _, repeats = runs(cells.take(order))
        halves = np.empty(len(cells))
        halves[order] = np.repeat(by_entry / (2 * repeats), repeats)
        right = np.concatenate([group.places for group in self.groups])
        left = np.concatenate([group.places - 1 if group.is_pair else group.places for group in self.groups])
        return np.add(np.bincount(left, halves, len(self.read)), np.bincount(right, halves, len(self.read)))

    def _occurrences(self) -> Keys:
        """The key and the tag of each occurrence of a term, group by group."""
        return np.concatenate([(group.keys & _KEY_BITS) | self.tags.take(group.places) for group in self.groups])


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


def _closing(body_lengths: Indices) -> Indices:
    """The places of each body's last tokens, where signatures and footers stand. A short text has none."""
    lengths = np.clip(body_lengths - CLOSING_TOKENS, 0, CLOSING_TOKENS)
    return ranges(np.cumsum(body_lengths) - lengths, lengths)
