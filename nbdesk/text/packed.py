"""Many short strings in one array of bytes, so that they are cut, hashed and numbered without a Python object each."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.text.runs import Indices, ranges, runs, starts_of

LINE_FEED = ord("\n")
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


@dataclass(frozen=True)
class Packed:
    data: NDArray[np.uint8]  # UTF-8
    starts: Indices
    lengths: Indices

    @staticmethod
    def of(strings: Sequence[str]) -> "Packed":
        """A line feed within a string becomes a space."""
        text = "\n".join([*strings, ""])
        if text.count("\n") > len(strings):
            text = "".join(string.replace("\n", " ") + "\n" for string in strings)
        return Packed.lines(text.encode())

    @staticmethod
    def lines(text: bytes) -> "Packed":
        data = np.frombuffer(text + _PADDING, np.uint8)
        ends = np.flatnonzero(data == LINE_FEED)
        lengths = np.diff(ends, prepend=-1) - 1
        return Packed(data, ends - lengths, lengths)

    @staticmethod
    def chunks(texts: Sequence[bytes]) -> tuple["Packed", Indices]:
        """The runs of bytes between spaces and control characters, and how many there are up to each text's end."""
        data = np.frombuffer(b" ".join([b"", *texts, _PADDING]), np.uint8)
        is_space = data <= ord(" ")
        edges = np.flatnonzero(is_space[1:] != is_space[:-1])
        starts = edges[::2] + 1
        text_ends = np.cumsum(np.fromiter(map(len, texts), np.intp, len(texts)) + 1)
        return Packed(data, starts, edges[1::2] - edges[::2]), np.searchsorted(starts, text_ends)

    def take(self, wanted: Indices) -> "Packed":
        return Packed(self.data, self.starts.take(wanted), self.lengths.take(wanted))

    def as_lines(self) -> bytes:
        joined = self.data.take(ranges(self.starts, self.lengths + 1))
        joined[np.cumsum(self.lengths + 1) - 1] = LINE_FEED
        return joined.tobytes()

    def hashes(self, seed: int = 0) -> NDArray[np.uint64]:
        """The same on every machine. Strings are read eight bytes at a time, and most need only one read."""
        eights: NDArray[np.uint64] = np.ndarray(len(self.data) - 7, "<u8", self.data, strides=1)

        def read(starts: Indices, lengths: Indices) -> NDArray[np.uint64]:
            salt = (lengths.astype(np.uint64) + np.uint64(seed)) * np.uint64(0x9E3779B97F4A7C15)
            return mixed((eights[starts] & _LOW_BYTES.take(lengths, mode="clip")) ^ salt)

        found = read(self.starts, self.lengths)
        long = np.flatnonzero(self.lengths > 8)
        counts = (self.lengths[long] - 1) // 8
        skipped = 8 * ranges(np.ones(len(long), np.intp), counts)
        rest = read(np.repeat(self.starts[long], counts) + skipped, np.repeat(self.lengths[long], counts) - skipped)
        found[long] += np.add.reduceat(rest, starts_of(counts))
        return found


class Numbering:
    """Gives each distinct string the next free number."""

    def __init__(self) -> None:
        self._seed = secrets.randbits(62)  # so that no sender can make one string pass for another
        self._hashes = np.array([np.iinfo(np.uint64).max])  # ascending; the last only ends the search
        self._numbers = np.zeros(1, np.intp)

    def __len__(self) -> int:
        return len(self._hashes) - 1

    def number(self, strings: Packed) -> tuple[Indices, Packed]:
        """The number of every string, and the new strings in the order of their numbers."""
        hashes = strings.hashes(self._seed)
        order = np.argsort(hashes)
        starts, repeats = runs(hashes := hashes.take(order))
        places = np.searchsorted(self._hashes, distinct := hashes.take(starts))
        new = np.flatnonzero(self._hashes.take(places) != distinct)
        numbers = self._numbers.take(places)
        numbers[new] = len(self) + np.arange(len(new))
        self._hashes = np.insert(self._hashes, places[new], distinct[new])
        self._numbers = np.insert(self._numbers, places[new], numbers[new])
        by_string = np.empty(len(order), np.intp)
        by_string[order] = np.repeat(numbers, repeats)
        return by_string, strings.take(order.take(starts[new]))
