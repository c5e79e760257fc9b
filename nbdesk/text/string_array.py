"""Many short strings in one array of bytes, so that they are cut, hashed and numbered without a Python object each."""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, ranges, starts_of

LINE_FEED = ord("\n")
FULLEST = 0.5  # the share of its slots that a table may fill
NUMBERED_AT_ONCE = 32_768  # so that the arrays stay in the processor's cache
GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ ÷ φ: its multiples spread evenly over 64 bits
_FIRST_SLOTS = 1024
_TOP_BIT = np.uint64(1 << 63)  # set in every hash of a table, so that none is 0
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_PADDING = b" " * 8  # lets eight bytes be read from the start of any string


def mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Every bit made to depend on every other (the finisher of SplitMix64)."""
    numbers = numbers ^ (numbers >> np.uint64(30))
    numbers *= np.uint64(0xBF58476D1CE4E5B9)
    numbers ^= numbers >> np.uint64(27)
    numbers *= np.uint64(0x94D049BB133111EB)
    numbers ^= numbers >> np.uint64(31)
    return numbers


def on_lines(strings: Iterable[str]) -> bytes:
    """In UTF-8, each ending in a line feed. A line feed within a string becomes a space."""
    lines = [*strings, ""]
    text = "\n".join(lines)
    if text.count("\n") >= len(lines):
        text = "\n".join(line.replace("\n", " ") for line in lines)
    return text.encode()


@dataclass(frozen=True)
class StringArray:
    data: NDArray[np.uint8]  # UTF-8
    starts: Indices
    lengths: Indices

    @staticmethod
    def of(strings: Sequence[str]) -> "StringArray":
        return StringArray.lines(on_lines(strings))

    @staticmethod
    def lines(text: bytes) -> "StringArray":
        data = np.frombuffer(text + _PADDING, np.uint8)
        ends = np.flatnonzero(data == LINE_FEED)
        lengths = np.diff(ends, prepend=-1) - 1
        return StringArray(data, ends - lengths, lengths)

    @staticmethod
    def chunks(texts: Sequence[bytes]) -> tuple["StringArray", Indices]:
        """The runs of bytes between spaces and control characters, and how many there are up to each text's end."""
        data = np.frombuffer(b" ".join([b"", *texts, _PADDING]), np.uint8)
        is_space = data <= ord(" ")
        edges = np.flatnonzero(is_space[1:] != is_space[:-1])
        starts = edges[::2] + 1
        text_ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
        return StringArray(data, starts, edges[1::2] - edges[::2]), np.searchsorted(starts, text_ends)

    def take(self, wanted: Indices) -> "StringArray":
        return StringArray(self.data, self.starts.take(wanted), self.lengths.take(wanted))

    def as_lines(self) -> bytes:
        joined = self.data.take(ranges(self.starts, self.lengths + 1))
        joined[np.cumsum(self.lengths + 1) - 1] = LINE_FEED
        return joined.tobytes()

    def hashes(self, seed: int = 0) -> NDArray[np.uint64]:
        """The same on every machine. Strings are read eight bytes at a time, and most need only one read."""
        eights: NDArray[np.uint64] = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=1)

        def read(starts: Indices, lengths: Indices) -> NDArray[np.uint64]:
            salt = (lengths.astype(np.uint64) + np.uint64(seed)) * GOLDEN_RATIO
            return mixed((eights[starts] & _LOW_BYTES.take(lengths, mode="clip")) ^ salt)

        found = read(self.starts, self.lengths)
        long = np.flatnonzero(self.lengths > 8)
        counts = (self.lengths[long] - 1) // 8
        skipped = 8 * ranges(np.ones(len(long), np.intp), counts)
        rest = read(np.repeat(self.starts[long], counts) + skipped, np.repeat(self.lengths[long], counts) - skipped)
        found[long] += np.add.reduceat(rest, starts_of(counts))
        return found


class Numbering:
    """Gives each distinct string the next free number. It is a hash table that takes whole arrays at a time."""

    def __init__(self) -> None:
        self._seed = secrets.randbits(62)  # so that no sender can make one string pass for another
        self._hashes = np.zeros(_FIRST_SLOTS, np.uint64)  # by slot; 0 where that is free
        self._numbers = np.zeros(_FIRST_SLOTS, np.int32)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def number(self, strings: StringArray) -> tuple[Indices, StringArray]:
        """The number of every string, and the new strings in the order of their numbers."""
        numbers, new = np.empty(len(strings.starts), np.intp), [np.empty(0, np.intp)]
        for first in range(0, len(numbers), NUMBERED_AT_ONCE):
            part = slice(first, first + NUMBERED_AT_ONCE)
            hashes = StringArray(strings.data, strings.starts[part], strings.lengths[part]).hashes(self._seed)
            most = self._count + len(hashes)
            if most > FULLEST * len(self._hashes):
                self._grow(1 << (2 * most).bit_length())
            slots, winners = self._place(hashes | _TOP_BIT)
            self._numbers[slots.take(winners)] = self._count + np.arange(len(winners))
            self._count += len(winners)
            numbers[part] = self._numbers.take(slots)
            new.append(first + winners)
        return numbers, strings.take(np.concatenate(new))

    def _place(self, hashes: NDArray[np.uint64]) -> tuple[Indices, Indices]:
        """Each hash's slot, and the hashes that took a free one."""
        last = len(self._hashes) - 1
        slots = hashes.view(np.intp) & last
        waiting = np.flatnonzero(self._hashes.take(slots) != hashes)
        new = [waiting[:0]]
        while len(waiting):
            tried = slots.take(waiting)
            claims = waiting[self._hashes.take(tried) == 0]
            claimed = slots.take(claims)
            self._numbers[claimed] = claims  # of several claims to a slot, one stays
            winners = claims[self._numbers.take(claimed) == claims]
            new.append(winners)
            self._hashes[slots.take(winners)] = hashes.take(winners)
            waiting = waiting[self._hashes.take(tried) != hashes.take(waiting)]
            slots[waiting] = (slots.take(waiting) + 1) & last
        return slots, np.concatenate(new)

    def _grow(self, size: int) -> None:
        taken = np.flatnonzero(self._hashes)
        hashes, numbers = self._hashes[taken], self._numbers[taken]
        self._hashes, self._numbers = np.zeros(size, np.uint64), np.zeros(size, np.int32)
        self._numbers[self._place(hashes)[0]] = numbers
