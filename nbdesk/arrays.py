"""Names for the common kinds of array, and runs of neighbours in flat arrays."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]  # single precision
Mask = NDArray[np.bool_]

AT_ONCE = 500_000  # items, in a NumPy call that keeps Python's lock, so that the window can paint in between


def run_starts(values: NDArray[Any]) -> Indices:
    """The start of each run of equal values."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


def runs(values: NDArray[Any]) -> tuple[Indices, Indices]:
    """The start and the length of each run of equal values."""
    starts = run_starts(values)
    return starts, np.diff(starts, append=len(values))


def starts_of(lengths: NDArray[Any]) -> Indices:
    """Where runs of these lengths start when they are laid end to end."""
    return np.asarray(np.cumsum(lengths, dtype=np.intp) - lengths)


def run_sums(values: NDArray[Any], lengths: NDArray[Any], dtype: type[np.number]) -> NDArray[Any]:
    """The sums of runs that are laid end to end. `np.add.reduceat` alone is wrong for an empty run."""
    sums, is_filled = np.zeros(len(lengths), dtype), lengths > 0
    sums[is_filled] = np.add.reduceat(values, starts_of(lengths)[is_filled], dtype=dtype)
    return sums


def pieces(array: NDArray[Any], lengths: NDArray[Any]) -> list[NDArray[Any]]:
    """Views of runs that are laid end to end; several times as quick as `np.split`."""
    return [array[start:end] for start, end in pairwise([0, *np.cumsum(lengths).tolist()])]


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> Indices:
    """Every index from each start for its length, joined."""
    indices: Indices = np.repeat(starts - starts_of(lengths), lengths)
    indices += np.arange(len(indices))
    return indices


def inserted(array: NDArray[Any], places: Indices, values: NDArray[Any] | int) -> NDArray[Any]:
    """As `np.insert` for ascending places, but a part at a time."""
    values = np.broadcast_to(values, len(places))
    starts = range(0, len(array) + 1, AT_ONCE)
    bounds = pairwise([*np.searchsorted(places, starts).tolist(), len(places)])
    longer = np.empty(len(array) + len(places), array.dtype)
    for start, (first, last) in zip(starts, bounds, strict=True):
        part = np.insert(array[start : start + AT_ONCE], places[first:last] - start, values[first:last])
        longer[start + first : start + first + len(part)] = part
    return longer


def divided_up(count: int, size: int) -> int:
    """The quotient, rounded up."""
    return (count + size - 1) // size
