"""The choice of tokenizer: nbdesk's own pattern, or another of NLTK's that needs no download."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain

import numpy as np

from nbdesk.mail.message import Message
from nbdesk.text import tokenizer
from nbdesk.text.block import Block, Shape, Words
from nbdesk.text.evidence import FACTS, PROSE
from nbdesk.text.keys import Field
from nbdesk.text.spelling import words_of

STANDARD = "standard"


@dataclass(frozen=True)
class TokenizerKind:
    title: str
    nltk_class: str  # in `nltk.tokenize`
    habit: str  # what sets it apart


TOKENIZERS = {
    STANDARD: TokenizerKind("Standard", "RegexpTokenizer", "Keeps “don't” and web addresses whole. The fastest."),
    "treebank": TokenizerKind("Treebank", "TreebankWordTokenizer", "Cuts “don't” into “do” and “n't”."),
    "tweet": TokenizerKind("Tweet", "TweetTokenizer", "Keeps #tags, @names and phone numbers whole."),
    "wordpunct": TokenizerKind("WordPunct", "WordPunctTokenizer", "Cuts at every mark: “don”, “'”, “t”."),
    "whitespace": TokenizerKind("Whitespace", "WhitespaceTokenizer", "Cuts at spaces only, so “win!” is not “win”."),
}

_SPACES = re.compile(r"\s*")
_TREEBANK_QUOTES = ("``", "''")  # what it writes for an opening and a closing "
_HTML_ENTITY = r"&#?\w+;"  # the Tweet tokenizer writes the character that one stands for


def tokenize_with(name: str, messages: Sequence[Message]) -> Block:
    """The tokens of at most MOST_ROWS messages."""
    if name == STANDARD:
        return tokenizer.tokenize(messages)
    parts: list[Collection[str]] = [_tokens(name, read(message)) for read in PROSE.values() for message in messages]
    parts += [read(message) for read in FACTS.values() for message in messages]
    numbers: dict[str, int] = {}
    tokens = [numbers.setdefault(word, len(numbers)) for word in chain.from_iterable(parts)]
    return Block.of(
        _words([word.replace("\n", " ") for word in numbers]),
        np.array(tokens, np.intp),
        np.array(list(map(len, parts))).reshape(len(Field), len(messages)),
        np.fromiter(chain.from_iterable(message.numbers.values() for message in messages), np.float64),
    )


def spans_with(name: str, text: str) -> list[tuple[int, int]]:
    """Where each token of a prose field stands. One that cannot be found in the text has an empty span."""
    if name == STANDARD:
        return tokenizer.spans(text)
    spans, end = [], 0
    for token in _tokens(name, text):
        start, end = _find(token, text, end, reads_entities=name == "tweet")
        spans.append((start, end))
    return spans


@cache
def _nltk(name: str) -> Callable[[str], list[str]]:
    import nltk.tokenize

    cut: Callable[[str], list[str]] = getattr(nltk.tokenize, TOKENIZERS[name].nltk_class)().tokenize
    return cut


def _tokens(name: str, text: str) -> list[str]:
    if not text:
        return []
    try:
        return _nltk(name)(text)
    except TimeoutError:  # NLTK gives up after five seconds, and one hostile message must not stop all training.
        return text.split()


def _words(written: list[str]) -> Words:
    """These tokenizers leave marks on words, as in "win!". Only a token with no letter or digit is a symbol."""
    words = words_of(written)
    shapes = words.shapes.copy()
    for index in np.flatnonzero(shapes == Shape.SYMBOL).tolist():
        if any(map(str.isalnum, written[index])):
            shapes[index] = Shape.WORD
    return replace(words, shapes=shapes)


def _find(token: str, text: str, after: int, reads_entities: bool) -> tuple[int, int]:
    spaces = _SPACES.match(text, after)
    start = spaces.end() if spaces else after
    may_be_entity = reads_entities and token.endswith("&")
    if text.startswith(token, start) and not may_be_entity:
        return start, start + len(token)
    found = re.compile(_as_written(token)).search(text, start)
    return found.span() if found else (after, after)


def _as_written(token: str) -> str:
    """A pattern for what may have stood in the text, where the tokenizer rewrote it."""
    if token in _TREEBANK_QUOTES:
        return "\"|``|''"
    parts = []
    for character in token:
        if character.isascii() and character.isalnum():
            parts.append(character)
        else:
            parts.append(f"(?:{_HTML_ENTITY}|{re.escape(character)})")
    return "".join(parts)
