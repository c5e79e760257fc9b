"""Labelled messages with all that is private taken out, to train a model that will be shared.

Keys are hashes, which anyone can check a guess against. So whatever such a model must not tell, it must never learn.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, pieces, run_starts, runs
from nbdesk.bayes.model import Examples
from nbdesk.task import Task
from nbdesk.text.block import Block, Shape, corpus_of
from nbdesk.text.keys import Field, Keys, combined, in_field, look_up

FEWEST_MESSAGES = 3
PASSAGE_LENGTH = 5  # words; so many in a row that an earlier message holds too are taken for a copy
SMALLEST_LONG_NUMBER = 1000


@dataclass(frozen=True)
class _Tokens:
    """Tokens of many messages. Those of one field of one message stand together, in reading order."""

    words: Keys
    fields: NDArray[np.uint8]
    messages: NDArray[np.int32]  # ids

    def where(self, wanted: Mask) -> "_Tokens":
        return _Tokens(self.words[wanted], self.fields[wanted], self.messages[wanted])

    @property
    def keys(self) -> Keys:
        return in_field(self.words, self.fields)

    def neighbours(self, distance: int) -> Keys:
        """The word so far after each token, or 0 beyond either end of its field."""
        is_inside = (np.roll(self.messages, -distance) == self.messages) & (
            np.roll(self.fields, -distance) == self.fields
        )
        return np.where(is_inside, np.roll(self.words, -distance), np.uint64(0))


def has_digit(word: str) -> bool:
    return not word.isalpha() and any(map(str.isdigit, word))


def redacted(examples: Examples, task: Task) -> Examples:
    """The labelled messages alone, numbered from 0, with only the tokens that a shared model may learn."""
    ids = examples.ids
    labels, fingerprints = examples.labels[ids], examples.fingerprints[ids]
    blocks, owners = [], []
    for inside, block in examples.corpus(ids):
        task.check()
        blocks.append(block)
        owners.append(np.searchsorted(ids, inside).astype(np.int32).take(block.rows))
    tokens = _Tokens(
        np.concatenate([block.words.keys.take(block.tokens) for block in blocks]),
        np.concatenate([_fields(block) for block in blocks]),
        np.concatenate(owners),
    )
    is_symbol = np.concatenate([(block.words.shapes == Shape.SYMBOL).take(block.tokens) for block in blocks])
    is_prose = (tokens.fields < Field.SENDER) & ~is_symbol  # so the ">" of a quotation parts no neighbours
    is_cell = tokens.fields == Field.COLUMN

    kept = is_cell | ~np.concatenate([_has_digits(block) for block in blocks])
    kept[is_prose] &= _is_common_wording(tokens.where(is_prose), fingerprints)
    task.check()
    if is_cell.any():
        cells = tokens.where(is_cell)
        values = np.concatenate([block.values for block in blocks])
        kept[is_cell] &= ~_is_lone_long_number(cells.words | labels[cells.messages].astype(np.uint64), values)
    is_content = is_prose | is_cell
    kept &= ~(is_content & _is_of_small_class(tokens.messages[kept & is_content], labels).take(tokens.messages))
    rest = tokens.where(kept)
    kept[kept] = _has_enough(rest.keys, rest.messages)

    by_block = pieces(kept, np.array([len(block.tokens) for block in blocks]))
    corpus = corpus_of([_only(block, own) for block, own in zip(blocks, by_block, strict=True)])
    return Examples(corpus, labels, fingerprints, examples.dates[ids], may_pair_words=False)


def _is_common_wording(prose: _Tokens, fingerprints: Keys) -> Mask:
    """Which tokens are no copy, and are of a word that several messages use between different neighbours."""
    is_original = ~_is_copied(prose, fingerprints)
    keys = prose.keys
    originals = np.flatnonzero(is_original)
    originals = originals[np.argsort(keys[originals], kind="stable")]
    is_first = np.zeros(len(originals), bool)  # of its word in its message, which so has one say
    is_first[run_starts(keys[originals])] = is_first[run_starts(prose.messages[originals])] = True
    firsts = originals[is_first]
    before, after = (_frequent(keys[firsts], prose.neighbours(side)[firsts]) for side in (-1, 1))
    return is_original & look_up(np.intersect1d(before, after), keys)[1]


def _is_copied(prose: _Tokens, fingerprints: Keys) -> Mask:
    """Which tokens lie in a passage that another message gets to teach. Else its words would stand out by count."""
    passages = prose.words
    for distance in range(1, PASSAGE_LENGTH):
        passages = combined(passages, prose.neighbours(distance))
    order = np.argsort(passages)
    starts, lengths = runs(passages[order])
    holders = fingerprints.take(prose.messages[order])
    starts_copy = np.empty(len(order), bool)
    starts_copy[order] = holders != np.repeat(np.minimum.reduceat(holders, starts), lengths)
    is_full_length = prose.neighbours(PASSAGE_LENGTH - 1) != 0
    starts_field = prose.neighbours(-1) == 0  # a field that is shorter than a passage counts as one
    starts_copy &= is_full_length | starts_field
    is_copied = starts_copy.copy()
    for distance in range(1, PASSAGE_LENGTH):
        is_copied |= np.roll(starts_copy, distance) & (prose.neighbours(-distance) != 0)
    return is_copied


def _is_lone_long_number(column_and_class: Keys, values: Floats) -> Mask:
    """A class's mean or sum would give away a number that has no others to blend with."""
    is_long = np.abs(values) >= SMALLEST_LONG_NUMBER
    return np.isin(column_and_class, column_and_class[is_long]) & ~_has_enough(column_and_class, values)


def _is_of_small_class(messages: NDArray[np.int32], labels: NDArray[np.int16]) -> Mask:
    """By message. The words of a class in which few of these messages are would be those of one message."""
    is_among = np.bincount(messages, minlength=len(labels)) > 0
    return np.asarray(np.bincount(labels, is_among).take(labels) < FEWEST_MESSAGES)


def _has_enough(keys: Keys, witnesses: NDArray[np.number]) -> Mask:
    return look_up(_frequent(keys, witnesses), keys)[1]


def _frequent(keys: Keys, witnesses: NDArray[np.number]) -> Keys:
    """The keys that stand beside enough different witnesses, ascending."""
    order = np.lexsort((witnesses, keys))
    keys, witnesses = keys[order], witnesses[order]
    is_new = np.zeros(len(keys), bool)
    is_new[run_starts(keys)] = is_new[run_starts(witnesses)] = True
    distinct, counts = np.unique(keys[is_new], return_counts=True)
    return distinct[counts >= FEWEST_MESSAGES]


def _fields(block: Block) -> NDArray[np.uint8]:
    """Unlike `Block.fields`, this leaves a web address in the text that it was written in."""
    return np.repeat(np.arange(len(Field), dtype=np.uint8), block.lengths.sum(axis=1))


def _has_digits(block: Block) -> Mask:
    return np.array([has_digit(word) for word in block.words.written], bool).take(block.tokens)


def _only(block: Block, kept: Mask) -> Block:
    places: Indices = _fields(block).astype(np.intp) * len(block) + block.rows
    lengths = np.bincount(places[kept], minlength=block.lengths.size).reshape(block.lengths.shape)
    values = block.values[kept] if len(block.values) else block.values
    return Block.of(block.words, block.tokens[kept], lengths, values)
