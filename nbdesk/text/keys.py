"""Keys: the numbers by which tokens are known.

A key is a hash, so worker processes agree on it without sharing a vocabulary. From the top, its 64 bits hold the field
(4), the hash of the word (50), and room (10) for a row or a class. One sort then groups by token and by row or class.
"""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

Keys = NDArray[np.uint64]

SLOTS = 1 << 10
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
    HEADER = 5
    MARKUP = 6
    COLUMN = 7


PAIR = len(Field)  # the field bits of a pair of words


def hashes(words: Sequence[str]) -> Keys:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, words)), np.uint64, len(words)) & HASH_BITS


def in_field(keys: Keys, fields: NDArray[np.uint8] | int) -> Keys:
    return keys | (np.asarray(fields, np.uint64) << FIELD_SHIFT)


def paired(left: Keys, right: Keys) -> Keys:
    """The keys of pairs of words. Order matters, and so does the field."""
    mixed = (left >> np.uint64(10)) * np.uint64(0x9E3779B97F4A7C15) + (right >> np.uint64(10)) * np.uint64(
        0xC2B2AE3D27D4EB4F
    )
    return in_field((mixed >> np.uint64(4)) & HASH_BITS, PAIR)


def look_up(known: Keys, keys: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each key stands in the sorted array `known`, and whether it is there at all."""
    if not len(known):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), bool)
    places = np.minimum(np.searchsorted(known, keys), len(known) - 1)
    return places, known[places] == keys
