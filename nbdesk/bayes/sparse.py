"""A sparse matrix laid out for many products."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, Singles, starts_of

MOST_CELLS_IN_A_SLAB = 16_384
MOST_GATHERED = 100_000  # numbers at a time; keeps what a product gathers within the processor's cache
MOST_PADDING = 1.25


@dataclass(frozen=True)
class Sparse:
    """Entries stand in any order."""

    rows: NDArray[np.int32]
    columns: NDArray[np.int32]
    values: Singles
    shape: tuple[int, int]

    @cached_property
    def transposed(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.values, (self.shape[1], self.shape[0]))

    def __matmul__(self, dense: Singles) -> Singles:
        product = np.zeros((self.shape[0], dense.shape[1]), np.float32)
        for rows, columns, values in self._slabs:
            gathered_by_row = columns.shape[1] * max(dense.shape[1], 1)
            step = max(MOST_GATHERED // gathered_by_row, 1)
            for start in range(0, len(rows), step):
                some = slice(start, start + step)
                product[rows[some]] = (values[some] @ dense.take(columns[some], axis=0))[:, 0]
        return product

    def dense(self, rows: Indices) -> Singles:
        """These distinct rows in full, as columns, ready to be multiplied with."""
        places = np.full(self.shape[0], -1)
        places[rows] = np.arange(len(rows))
        entries = np.flatnonzero(places.take(self.rows) >= 0)
        table = np.zeros((self.shape[1], len(rows)), np.float32)
        table[self.columns[entries], places[self.rows[entries]]] = self.values[entries]
        return table

    @cached_property
    def _slabs(self) -> list[tuple[Indices, NDArray[np.int32], Singles]]:
        """Rows of like length, padded with zeros to one width, so that each slab is one dense product."""
        entries = np.argsort(self.rows.astype(np.min_scalar_type(self.shape[0])), kind="stable")
        lengths = np.bincount(self.rows, minlength=self.shape[0])
        starts, order = starts_of(lengths), np.argsort(lengths)
        widths, slabs = lengths[order], []
        first = int(np.searchsorted(widths, 1))
        while first < len(order):
            alike = int(np.searchsorted(widths, int(widths[first] * MOST_PADDING), "right"))
            rows = order[first : min(alike, first + 1 + MOST_CELLS_IN_A_SLAB // widths[first])]
            steps = np.arange(lengths[rows[-1]])
            places = entries.take(starts[rows, None] + steps, mode="clip")
            values = self.values[places] * (steps < lengths[rows, None])
            slabs.append((rows, self.columns[places], values[:, None]))
            first += len(rows)
        return slabs
