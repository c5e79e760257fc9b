"""Messages in, a block of tokens out."""

import threading
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from nbdesk.arrays import Indices, ranges, starts_of
from nbdesk.mail.message import Message
from nbdesk.text.block import Block, Words
from nbdesk.text.disguises import ENCLOSED_LETTERS, FILLERS, INVISIBLE
from nbdesk.text.evidence import FACTS, PROSE
from nbdesk.text.keys import Field
from nbdesk.text.spelling import words_of
from nbdesk.text.string_array import LINE_FEED, Numbering, StringArray, on_lines

VERSION = 5  # Raise it when tokens change: workspaces then tokenize their stored messages again.
MOST_REMEMBERED = 500_000  # chunks and words; bounds a worker's memory
MOST_BYTES_A_CALL = 500_000  # NLTK gives up on a call that takes five seconds

# These are patterns of the `regex` engine, which NLTK uses. [A--B] is the characters of A that are not in B.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}{ENCLOSED_LETTERS}]--[{_UNSPACED}{INVISIBLE}{FILLERS}]]"
_SIGN = r"[\p{Sc}!%\p{So}]"  # currency signs and emoji
_MARK = rf"[[\p{{P}}\p{{S}}]--{_SIGN}]"
_PATTERN = "(?V1)" + "|".join(
    [
        r"\n",  # parts the chunks when many are tokenized in one call
        r"(?:[hH][tT][tT][pP][sS]?://|www\.)[^\s\x00-\x1f<>\"']++",  # a web address
        r"[a-zA-Z0-9]++(?![^\x00-&(-\x7f])|[\u4e00-\u9fff](?!\p{M})",  # short cuts through the next two lines
        rf"{_LETTER}++(?:(?:['’]|[{INVISIBLE}]++){_LETTER}++)*+",
        rf"[{_UNSPACED}]\p{{M}}*+",  # scripts without spaces give a token a character
        _SIGN,
        rf"(?!(?<={_LETTER}).{_LETTER}){_MARK}++",  # punctuation, but for one mark within a word: "e-mail"
    ]
)
_ENDS_A_WORD = np.array([not bytes([byte]).isalnum() for byte in range(256)])
_IS_MARK = np.isin(np.arange(256), list(b".,:;?!)"))


@cache
def _nltk() -> Any:
    from nltk.tokenize.regexp import RegexpTokenizer

    return RegexpTokenizer(_PATTERN)


def spans(text: str) -> list[tuple[int, int]]:
    """Where each token of a prose field stands."""
    return [(start, end) for start, end in _nltk().span_tokenize(text) if text[start] != "\n"]


def _split(chunks: StringArray) -> tuple[StringArray, Indices]:
    """The words of these chunks, and how many there are up to each chunk's end."""
    turns = np.flatnonzero(np.diff(np.cumsum(chunks.lengths) // MOST_BYTES_A_CALL)) + 1
    parts = (chunks.take(part).as_lines().decode() for part in np.split(np.arange(len(chunks.starts)), turns))
    words, _ = StringArray.chunks([" ".join(_nltk().tokenize(part)).encode() for part in parts])
    return words, np.searchsorted(words.starts, np.flatnonzero(words.data == LINE_FEED))


def _facts(messages: Sequence[Message]) -> tuple[StringArray, list[int]]:
    """The facts, field by field and then message by message, and how many each of those has."""
    texts, lengths = [], []
    for read in FACTS.values():
        by_message = list(map(read, messages))
        texts.append(on_lines(chain.from_iterable(by_message)))
        lengths.extend([len(facts) for facts in by_message])
    return StringArray.lines(b"".join(texts)), lengths


class _Tokenizer:
    """Runs NLTK once for each distinct run of characters between spaces (a chunk), and remembers the result."""

    def __init__(self) -> None:
        self._chunk_numbers, self._word_numbers = Numbering(), Numbering()
        # The words of chunk `n` are `_chunk_lengths[n]` numbers in `_chunk_words`, from `_chunk_starts[n]` on.
        self._chunk_starts = self._chunk_lengths = self._chunk_words = np.empty(0, np.intp)
        self._tables: list[Words] = []  # of all words, in the order of their numbers

    def __len__(self) -> int:
        return len(self._chunk_numbers) + len(self._word_numbers)

    def tokenize(self, messages: Sequence[Message]) -> Block:
        prose, prose_lengths = self._cut([read(message).encode() for read in PROSE.values() for message in messages])
        facts, fact_lengths = _facts(messages)
        fact_words = self._number_words(facts)
        self._tables = [Words.join(self._tables)]
        return Block.of(
            self._tables[0],
            np.concatenate([prose, fact_words]),
            np.concatenate([prose_lengths, fact_lengths]).reshape(len(Field), len(messages)),
            np.fromiter(chain.from_iterable(message.numbers.values() for message in messages), np.float64),
        )

    def _cut(self, texts: list[bytes]) -> tuple[Indices, Indices]:
        """The numbers of all the texts' words in order, and how many each text has."""
        strings, text_ends = StringArray.chunks(texts)
        chunks, new = self._chunk_numbers.number(strings)
        if len(new.starts):
            self._learn(new)
        lengths = self._chunk_lengths.take(chunks)
        ends = np.concatenate([[0], np.cumsum(lengths)])[text_ends]
        return self._chunk_words.take(ranges(self._chunk_starts.take(chunks), lengths)), np.diff(ends, prepend=0)

    def _learn(self, chunks: StringArray) -> None:
        """Most chunks are ASCII letters and digits, with at most one mark after them, and need no more than a cut."""
        lines = StringArray.lines(chunks.as_lines())
        breaks = np.flatnonzero(_ENDS_A_WORD.take(lines.data))
        # How many ASCII letters and digits each chunk starts with.
        stems = breaks.take(np.searchsorted(breaks, lines.starts)) - lines.starts
        lasts = lines.starts + lines.lengths - 1
        is_word = stems == lines.lengths
        is_marked_word = (stems > 0) & (stems == lines.lengths - 1) & _IS_MARK.take(lines.data.take(lasts))
        is_plain = is_word | is_marked_word
        plain, marked, others = np.flatnonzero(is_plain), np.flatnonzero(is_marked_word), np.flatnonzero(~is_plain)
        words, ends = _split(lines.take(others))

        lengths = np.ones(len(stems), np.intp)  # in words
        lengths[marked] = 2
        lengths[others] = np.diff(ends, prepend=0)
        starts = starts_of(lengths)
        numbers = np.empty(lengths.sum(), np.intp)
        stems_then_marks = StringArray(
            lines.data, np.append(lines.starts[plain], lasts[marked]), np.append(stems[plain], np.ones_like(marked))
        )
        numbers[np.append(starts[plain], starts[marked] + 1)] = self._number_words(stems_then_marks)
        numbers[ranges(starts[others], lengths[others])] = self._number_words(words)
        self._chunk_starts = np.append(self._chunk_starts, starts + len(self._chunk_words))
        self._chunk_lengths = np.append(self._chunk_lengths, lengths)
        self._chunk_words = np.append(self._chunk_words, numbers)

    def _number_words(self, words: StringArray) -> Indices:
        numbers, new = self._word_numbers.number(words)
        self._tables.append(words_of(new.as_lines().decode().split("\n")[:-1]))
        return numbers


_local = threading.local()


def tokenize(messages: Sequence[Message]) -> Block:
    """The tokens of at most MOST_ROWS messages."""
    tokenizer = getattr(_local, "tokenizer", None) or _Tokenizer()
    _local.tokenizer = None  # so that one that fails halfway is not used again
    block = tokenizer.tokenize(messages)
    _local.tokenizer = tokenizer if len(tokenizer) < MOST_REMEMBERED else None
    return block
