"""What can be told of a word from its spelling alone."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from nbdesk.text.block import Shape, Words
from nbdesk.text.domains import domain
from nbdesk.text.keys import hashes

MOST_DIGITS = 14  # longer numbers all have one outline

_ADDRESS = re.compile(r"(?i:https?://|(?=www\.))(?:[^/?#@]*@)?([\w.-]*)")
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200d]")


def folded(words: Sequence[str]) -> list[str]:
    """Each word in the spelling by which it is known: whatever its case, width or style."""
    return [word.lower() if word.isascii() else _folded(word) for word in words]


def _folded(word: str) -> str:
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", word).replace("’", "'")).casefold()


def words_of(written: list[str]) -> Words:
    """A table of these words, in which a web address stands as its domain."""

    def each(test: Callable[[str], bool]) -> NDArray[np.bool_]:
        return np.frombuffer(bytes(map(test, written)), bool)

    written = written.copy()
    shapes = np.select([each(str.isdigit), each(str.isupper)], [Shape.NUMBER, Shape.CAPITALS]).astype(np.uint8)
    for index in np.flatnonzero(~each(str.isalnum)).tolist():
        if address := _ADDRESS.match(word := written[index]):
            written[index], shapes[index] = domain(address[1]), Shape.LINK
        elif not word or unicodedata.category(word[-1])[0] not in "LMN":
            shapes[index] = Shape.SYMBOL
    spelling = Words.spell(written)
    # An outline is a shape in the high four bits. The low four count a number's digits, or say how a word is written.
    digits = np.minimum(np.diff(np.flatnonzero(spelling == ord("\n")), prepend=-1) - 1, MOST_DIGITS)
    kinds = np.where(shapes == Shape.NUMBER, digits, each(str.istitle) + 2 * each(str.isalpha))
    return Words(spelling, hashes(folded(written)), shapes, (shapes << 4) | kinds.astype(np.uint8))
