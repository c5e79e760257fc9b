"""Keys: the numbers by which tokens are known.

A key is a hash, so worker processes agree on it without sharing a vocabulary. From the top, its 64 bits hold the field
(4), the hash of the word (50), and room (10) for a row or a class. One sort then groups by token and by row or class.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from nbdesk.text.string_array import GOLDEN_RATIO, StringArray

Keys = NDArray[np.uint64]

SLOT_WIDTH = np.uint64(10)
_FIELD_WIDTH = np.uint64(4)
_LARGE_PRIME = np.uint64(0xC2B2AE3D27D4EB4F)
SLOTS = 1 << int(SLOT_WIDTH)
SLOT_BITS = np.uint64(SLOTS - 1)
FIELD_SHIFT = np.uint64(60)
HASH_BITS = np.uint64((1 << 60) - SLOTS)


class Field(IntEnum):
    """Where in a message a token stood."""

    BODY = 0
    SUBJECT = 1
    HIDDEN = 2
    SENDER = 3
    LINK = 4
    RECIPIENT = 5
    ADDRESS = 6  # the words within the sender's address
    ROUTE = 7
    HEADER = 8
    LAYOUT = 9
    MARKUP = 10
    COLUMN = 11


# How a message was addressed, sent and built, as against what it says. Only the tuned model reads these.
CIRCUMSTANCES = (Field.RECIPIENT, Field.ADDRESS, Field.ROUTE, Field.HEADER, Field.LAYOUT, Field.MARKUP)


class Kind(IntEnum):
    """The field bits of a term that is derived from tokens. Model files hold these numbers."""

    WORD = 0  # a word wherever it stands
    STEM = 11  # the first letters of a word. It shares the code of COLUMN, which no text has.
    PAIR = 12  # two words in a row
    SYMBOL = 13
    DIGITS = 14  # how long a number is
    STYLE = 15  # a pair of outlines or symbols, such as a word in capitals and "!"


if max(Field) >= Kind.PAIR:
    raise AssertionError(
        "Fields and kinds of term use up all 16 codes of a key. Put the new fact into an existing field with a prefix "
        "of its own, as LAYOUT does, or widen the field bits and convert older model files."
    )


def hashes(words: Sequence[str]) -> Keys:
    return StringArray.of(words).hashes() & HASH_BITS


def in_field(keys: Keys, fields: NDArray[np.uint8] | int) -> Keys:
    return keys | (np.asarray(fields, np.uint64) << FIELD_SHIFT)


def combined(left: Keys, right: Keys) -> Keys:
    """A hash, without a field, of two keys in this order."""
    mixed = (left >> SLOT_WIDTH) * GOLDEN_RATIO
    mixed += (right >> SLOT_WIDTH) * _LARGE_PRIME
    mixed >>= _FIELD_WIDTH
    mixed &= HASH_BITS
    return mixed


def paired(left: Keys, right: Keys) -> Keys:
    """The keys of pairs of words. Order matters, and so does the field."""
    return in_field(combined(left, right), Kind.PAIR)


def look_up(known: Keys, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each key stands in the sorted array `known`, and whether it is there at all."""
    if not len(known):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), bool)
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return places, known[places] == keys
