"""Messages in, a block of tokens out."""

import re
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import chain, count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nbdesk.mail.message import Message
from nbdesk.text.block import Block, Shape, Words, renumbered
from nbdesk.text.evidence import FACTS, PROSE, domain
from nbdesk.text.keys import Field, hashes
from nbdesk.text.runs import Indices, ranges, starts_of

VERSION = 1  # Raise it when tokens change: workspaces then tokenize their stored messages again.
MOST_REMEMBERED = 400_000  # chunks and words; bounds a worker's memory

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_PATTERN = "(?V1)" + "|".join(
    [
        r"(?:[hH][tT][tT][pP][sS]?://|www\.)[^\s\x1c-\x1f<>\"']+",
        rf"{_LETTER}+(?:['’\u00ad\u200b-\u200d]{_LETTER}+)*",
        r"\n",  # parts the chunks when many are tokenized in one call
        rf"[{_UNSPACED}]\p{{M}}*",  # scripts without spaces give a token a character
        r"[\p{Sc}!%\p{So}]",
    ]
)
_ADDRESS = re.compile(r"(?i:https?://|(?=www\.))(?:[^/?#@]*@)?([\w.-]*)")
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200d]")


@cache
def _nltk() -> Any:
    from nltk.tokenize import RegexpTokenizer

    return RegexpTokenizer(_PATTERN)


def folded(words: Sequence[str]) -> list[str]:
    """Each word in the spelling by which it is known: whatever its case, width or style."""
    text = _INVISIBLE.sub("", "\n".join([*words, ""])).replace("’", "'")
    return unicodedata.normalize("NFKC", text).casefold().split("\n")[:-1]


def spans(text: str) -> list[tuple[int, int]]:
    """Where each token of a prose field stands."""
    return [(start, end) for start, end in _nltk().span_tokenize(text) if text[start] != "\n"]


class _Numbering:
    """Numbers strings in the order in which they are first seen."""

    def __init__(self) -> None:
        self._numbers: defaultdict[str, int] = defaultdict(count().__next__)

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, groups: Iterable[Collection[str]]) -> tuple[Indices, Indices, list[str]]:
        """The number of every string, the size of each group, and the strings that are new."""
        before, number_of = len(self), self._numbers.__getitem__
        numbers: list[int] = []
        ends = []
        for group in groups:
            numbers += map(number_of, group)
            ends.append(len(numbers))
        new = list(islice(reversed(self._numbers), len(self) - before))[::-1]
        sizes = np.diff(ends, prepend=0).astype(np.intp)
        return np.fromiter(numbers, np.intp, len(numbers)), sizes, new


class _Tokenizer:
    """Runs NLTK once for each distinct run of characters between spaces (a chunk), and remembers the result."""

    def __init__(self) -> None:
        self._chunks, self._words = _Numbering(), _Numbering()
        self._chunk_starts = self._chunk_lengths = self._chunk_words = np.empty(0, np.intp)
        self._written: list[str] = []
        self._traits = self._describe([])
        self._number_words([["\n"]])

    def __len__(self) -> int:
        return len(self._chunks) + len(self._words)

    def tokenize(self, messages: Sequence[Message]) -> Block:
        prose, prose_lengths = self._cut(read(message).split() for read in PROSE.values() for message in messages)
        facts, fact_lengths = self._number_words(read(message) for read in FACTS.values() for message in messages)
        used, tokens = renumbered(np.concatenate([prose, facts]), len(self._written))
        spelling = Words.spell(list(map(self._written.__getitem__, used.tolist())))
        return Block(
            Words(spelling, **{name: trait[used] for name, trait in self._traits.items()}),
            tokens,
            np.concatenate([prose_lengths, fact_lengths]).astype(np.int32).reshape(len(Field), len(messages)),
            np.fromiter(chain.from_iterable(message.numbers.values() for message in messages), np.float64),
        )

    def _cut(self, texts: Iterable[list[str]]) -> tuple[Indices, Indices]:
        chunks, chunk_counts, new = self._chunks.number(texts)
        if new:
            self._learn(new)
        lengths = self._chunk_lengths.take(chunks)
        ends = np.concatenate([[0], np.cumsum(lengths)])[np.cumsum(chunk_counts)]
        return self._chunk_words.take(ranges(self._chunk_starts.take(chunks), lengths)), np.diff(ends, prepend=0)

    def _learn(self, chunks: list[str]) -> None:
        words, _ = self._number_words([_nltk().tokenize("\n".join([*chunks, ""]))])
        lengths = np.diff(np.flatnonzero(words == 0), prepend=-1) - 1  # word 0 is the line feed
        self._chunk_starts = np.concatenate([self._chunk_starts, starts_of(lengths) + len(self._chunk_words)])
        self._chunk_lengths = np.concatenate([self._chunk_lengths, lengths])
        self._chunk_words = np.concatenate([self._chunk_words, words[words != 0]])

    def _number_words(self, groups: Iterable[Collection[str]]) -> tuple[Indices, Indices]:
        words, lengths, new = self._words.number(groups)
        traits = self._describe(new)
        self._traits = {name: np.concatenate([self._traits[name], trait]) for name, trait in traits.items()}
        return words, lengths

    def _describe(self, words: list[str]) -> dict[str, NDArray[Any]]:
        """Note how new words are written, and give their traits."""
        shapes = np.full(len(words), Shape.WORD, np.uint8)
        shapes[np.fromiter(map(str.isupper, words), bool, len(words))] = Shape.CAPITALS
        shapes[np.fromiter(map(str.isdigit, words), bool, len(words))] = Shape.NUMBER
        for index in np.flatnonzero(~np.fromiter(map(str.isalnum, words), bool, len(words))).tolist():
            if address := _ADDRESS.match(words[index]):
                words[index], shapes[index] = domain(address[1]), Shape.LINK
            elif len(words[index]) == 1:
                shapes[index] = Shape.SYMBOL
            words[index] = words[index].replace("\n", " ")
        self._written += words
        return {"keys": hashes(folded(words)), "shapes": shapes}


_local = threading.local()


def tokenize(messages: Sequence[Message]) -> Block:
    """The tokens of at most MOST_ROWS messages."""
    tokenizer = getattr(_local, "tokenizer", None) or _Tokenizer()
    _local.tokenizer = None  # so that one that fails halfway is not used again
    block = tokenizer.tokenize(messages)
    _local.tokenizer = tokenizer if len(tokenizer) < MOST_REMEMBERED else None
    return block
