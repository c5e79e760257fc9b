"""What can be told of a word from its spelling alone."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from nbdesk.mail.links import destination, is_wrapper
from nbdesk.text.block import Shape, Words
from nbdesk.text.disguises import ENCLOSED_LETTERS, INVISIBLE, ordinary, undisguised
from nbdesk.text.domains import domain
from nbdesk.text.keys import hashes

MOST_DIGITS = 14  # longer numbers all have one outline

_ADDRESS = re.compile(r"(?i:https?://|(?=www\.))(?:[^/?#@]*@)?([\w.-]*)")
_ENCLOSED_LETTER = re.compile(f"[{ENCLOSED_LETTERS}]")
_BEYOND_ASCII = rf"(?:[^\W\0-\x7f]|[\u0300-\u036f\u20d0-\u20f0{INVISIBLE}{ENCLOSED_LETTERS}])"
_WORD_BEYOND_ASCII = re.compile(rf"(?<![A-Za-z0-9])[A-Za-z0-9]*+{_BEYOND_ASCII}(?:[A-Za-z0-9]|{_BEYOND_ASCII})*+")


def folded(words: Sequence[str]) -> list[str]:
    """Each word in the spelling by which it is known: whatever its case, width, style or disguise."""
    return [word.lower() if word.isascii() else _folded(word) for word in words]


def with_folded_words(text: str) -> str:
    """For searching. Words in plain ASCII keep their case, and whatever is no word stays as it is."""
    return text if text.isascii() else _WORD_BEYOND_ASCII.sub(lambda word: _folded(word[0]), text)


@lru_cache(maxsize=1 << 14)
def _folded(word: str) -> str:
    word = word.replace("’", "'")
    # An address or a domain with a look-alike letter belongs to someone else, and must not share the real one's name.
    is_address = "." in word or "@" in word
    return (ordinary(word) if is_address else undisguised(word)).casefold()


def _domain_of(address: str, host: str) -> str:
    if is_wrapper(host.lower()):
        host, _ = destination(address)
    return domain(host)


def _ends_a_word(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" or bool(_ENCLOSED_LETTER.match(character))


def words_of(written: list[str]) -> Words:
    """A table of these words, in which a web address stands as its domain."""

    def each(test: Callable[[str], bool]) -> NDArray[np.bool_]:
        return np.frombuffer(bytes(map(test, written)), bool)

    written = written.copy()
    shapes = np.select([each(str.isdigit), each(str.isupper)], [Shape.NUMBER, Shape.CAPITALS]).astype(np.uint8)
    for index in np.flatnonzero(~each(str.isalnum)).tolist():
        word = written[index]
        if address := _ADDRESS.match(word):
            written[index], shapes[index] = _domain_of(word, address[1]), Shape.LINK
        elif not word or not _ends_a_word(word[-1]):
            shapes[index] = Shape.SYMBOL
    spelling = Words.spell(written)
    # An outline is a shape in the high four bits. The low four count a number's digits, or say how a word is written.
    digits = np.minimum(np.diff(np.flatnonzero(spelling == ord("\n")), prepend=-1) - 1, MOST_DIGITS)
    kinds = np.where(shapes == Shape.NUMBER, digits, each(str.istitle) + 2 * each(str.isalpha))
    return Words(spelling, hashes(folded(written)), shapes, (shapes << 4) | kinds.astype(np.uint8))
