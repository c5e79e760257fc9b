"""The cells of a wide table of counts, nearly all of which are "0". Cutting out every one is most of reading it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import overload

import numpy as np

ZERO = "0"


class SparseRow(Sequence[str]):
    """Workspaces store its attributes by name."""

    def __init__(self, width: int, indexes: list[int], others: list[str]) -> None:
        self.width = width
        self.indexes = indexes  # of the cells that are not "0", ascending
        self.others = others  # those cells

    @staticmethod
    def split(line: str, separator: str) -> "SparseRow":
        """The same cells as `line.split(separator)`, for a separator in ASCII."""
        data = np.frombuffer(f"{separator}{line}{separator}".encode(), np.uint8)
        is_separator = data == ord(separator)
        # Each cell is taken with the separator before it, so a "0" is two bytes.
        starts_zero = is_separator[:-2] & (data[1:-1] == ord(ZERO)) & is_separator[2:]
        is_dropped = np.zeros(len(data) - 1, bool)
        is_dropped[:-1] = starts_zero
        is_dropped[1:] |= starts_zero
        kept = np.flatnonzero(~is_dropped)
        starts = np.flatnonzero(is_separator.take(kept))  # of the other cells, among the kept bytes
        zeros_before = (kept.take(starts) - starts) // 2
        indexes = zeros_before + np.arange(len(starts))
        cells = data.take(kept).tobytes().decode().split(separator)[1:]
        return SparseRow(int(np.count_nonzero(is_separator)) - 1, indexes.tolist(), cells)

    def __len__(self) -> int:
        return self.width

    def __iter__(self) -> Iterator[str]:
        cells = [ZERO] * self.width
        for index, cell in zip(self.indexes, self.others, strict=True):
            cells[index] = cell
        return iter(cells)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return list(self)[index]
        wanted = range(self.width)[index]  # It may count from the end.
        place = bisect_left(self.indexes, wanted)
        return self.others[place] if place < len(self.indexes) and self.indexes[place] == wanted else ZERO
