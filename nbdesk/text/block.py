"""The tokens of a batch of messages, packed into arrays."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, ranges, starts_of
from nbdesk.text.keys import SLOTS, Field, Keys, in_field

MOST_ROWS = SLOTS


class Shape(IntEnum):
    WORD = 0
    CAPITALS = 1
    NUMBER = 2
    SYMBOL = 3
    LINK = 4


@dataclass(frozen=True)
class Words:
    """A table of words. It travels with its block, so there is no shared vocabulary to maintain or to purge."""

    spelling: NDArray[np.uint8]  # as written, in UTF-8, each ending in a line feed
    keys: Keys  # blind to case, and without a field
    shapes: NDArray[np.uint8]
    outlines: NDArray[np.uint8]  # how a word is capitalised, or how many digits a number has

    @staticmethod
    def spell(words: Sequence[str]) -> NDArray[np.uint8]:
        return np.frombuffer("\n".join([*words, ""]).encode(), np.uint8)

    @cached_property
    def written(self) -> list[str]:
        return self.spelling.tobytes().decode().split("\n")[:-1]

    def take(self, wanted: Indices) -> "Words":
        ends = np.flatnonzero(self.spelling == ord("\n")) + 1
        lengths = np.diff(ends, prepend=0)[wanted]
        traits = {name: array[wanted] for name, array in self.arrays().items() if name != "spelling"}
        return Words(self.spelling[ranges(ends[wanted] - lengths, lengths)], **traits)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @staticmethod
    def join(tables: Sequence["Words"]) -> "Words":
        return Words(
            np.concatenate([table.spelling for table in tables]),
            np.concatenate([table.keys for table in tables]),
            np.concatenate([table.shapes for table in tables]),
            np.concatenate([table.outlines for table in tables]),
        )


@dataclass(frozen=True)
class Block:
    """Up to MOST_ROWS messages. Tokens stand field by field, then message by message, then in reading order."""

    words: Words
    tokens: NDArray[np.uint16 | np.uint32]  # places in `words`
    lengths: NDArray[np.int32]  # tokens by field and message
    values: NDArray[np.float64]  # one a token for rows of numbers, none for text

    @staticmethod
    def of(words: Words, tokens: NDArray[Any], lengths: NDArray[Any], values: NDArray[np.float64]) -> "Block":
        """A block that keeps only the words in use."""
        used, tokens = renumbered(tokens, len(words.keys))
        return Block(words.take(used), tokens, lengths.astype(np.int32), values)

    def __len__(self) -> int:
        return int(self.lengths.shape[1])

    @cached_property
    def rows(self) -> NDArray[np.uint16]:
        """Each token's message."""
        return np.repeat(np.tile(np.arange(len(self), dtype=np.uint16), len(Field)), self.lengths.ravel())

    @cached_property
    def fields(self) -> NDArray[np.uint8]:
        """Each token's field. A web address is a link wherever it is written."""
        found = np.repeat(np.arange(len(Field), dtype=np.uint8), self.lengths.sum(axis=1))
        found[(self.words.shapes == Shape.LINK).take(self.tokens)] = Field.LINK
        return found

    @cached_property
    def keys(self) -> Keys:
        return in_field(self.words.keys.take(self.tokens), self.fields)

    def take(self, rows: Indices) -> "Block":
        """These messages only; `rows` ascend."""
        return self if len(rows) == len(self) else self._gather(self._starts()[:, rows], self.lengths[:, rows])

    def without(self, rows: Indices) -> "Block":
        """The same rows, with nothing left of these messages."""
        lengths = self.lengths.copy()
        lengths[:, rows] = 0
        return self._gather(self._starts(), lengths)

    def only_positive(self) -> "Block":
        """Rows of numbers with only their values above 0. The table of words stays as it is."""
        kept = np.flatnonzero(self.values > 0)
        lengths = np.diff(np.searchsorted(kept, np.cumsum(self.lengths)), prepend=0).reshape(self.lengths.shape)
        return Block(self.words, self.tokens.take(kept), lengths.astype(np.int32), self.values.take(kept))

    def with_bodies_cut(self, rows: Indices, offsets: Indices, length: int) -> "Block":
        """These messages only, each with just so many tokens of its body. The table of words stays as it is."""
        starts, lengths = self._starts()[:, rows], self.lengths[:, rows]
        starts[Field.BODY] += offsets
        lengths[Field.BODY] = length
        return Block(self.words, self.tokens[ranges(starts.ravel(), lengths.ravel())], lengths, self.values)

    @staticmethod
    def join(blocks: Sequence["Block"]) -> "Block":
        first_words = starts_of(np.array([len(block.words.keys) for block in blocks]))
        first_tokens = starts_of(np.array([len(block.tokens) for block in blocks]))
        starts = np.hstack([block._starts() + first for block, first in zip(blocks, first_tokens, strict=True)])
        lengths = np.hstack([block.lengths for block in blocks])
        return Block(
            Words.join([block.words for block in blocks]),
            np.concatenate([block.tokens + first for block, first in zip(blocks, first_words, strict=True)]),
            lengths,
            np.concatenate([block.values for block in blocks]),
        )._gather(starts, lengths)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {"tokens": self.tokens, "lengths": self.lengths, "values": self.values} | self.words.arrays()

    @staticmethod
    def from_arrays(arrays: dict[str, NDArray[Any]]) -> "Block":
        words = Words(arrays["spelling"], arrays["keys"], arrays["shapes"], arrays["outlines"])
        return Block(words, arrays["tokens"], arrays["lengths"], arrays["values"])

    def _starts(self) -> Indices:
        return starts_of(self.lengths.ravel()).reshape(self.lengths.shape)

    def _gather(self, starts: Indices, lengths: NDArray[np.int32]) -> "Block":
        places = ranges(starts.ravel(), lengths.ravel())
        values = self.values[places] if len(self.values) else self.values
        return Block.of(self.words, self.tokens[places], lengths, values)


# Gives the messages with these ascending ids, block by block: the ids in a block, and their tokens.
Corpus = Callable[[Indices], Iterator[tuple[Indices, Block]]]


def renumbered(tokens: NDArray[Any], table_size: int) -> tuple[Indices, NDArray[np.uint16 | np.uint32]]:
    """Which places in a table of words are in use, and the tokens as places among those."""
    is_used = np.zeros(table_size, bool)
    is_used[tokens] = True
    used = np.flatnonzero(is_used)
    places: NDArray[Any] = np.empty(table_size, np.uint16 if len(used) <= 1 << 16 else np.uint32)
    places[used] = np.arange(len(used))
    return used, places.take(tokens)


def corpus_of(blocks: Sequence[Block]) -> Corpus:
    """A corpus held in memory, with ids from 0."""

    def select(ids: Indices) -> Iterator[tuple[Indices, Block]]:
        first = 0
        for block in blocks:
            if len(inside := ids[np.searchsorted(ids, first) : np.searchsorted(ids, first + len(block))]):
                yield inside, block.take(inside - first)
            first += len(block)

    return select


def are_counts(values: NDArray[np.float64]) -> bool:
    """Whether a table's numbers count words, as against measuring things: they are whole, and most are 0."""
    others = values[values != 0]
    return bool(2 * len(others) < len(values) and (others == np.floor(abs(others))).all())
