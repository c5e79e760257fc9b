"""How often each term stands in each class. Learning adds to the counts, and unlearning subtracts."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Floats, Indices, Mask, inserted, ranges, run_starts, runs
from nbdesk.bayes.matrix import TermMatrix
from nbdesk.bayes.model import NO_LABEL, Labels, padded
from nbdesk.bayes.options import Options
from nbdesk.bayes.terms import terms
from nbdesk.task import Task
from nbdesk.text.block import Block, Corpus
from nbdesk.text.keys import SLOT_BITS, SLOTS, Keys, look_up

FEWEST_CELLS_TO_MERGE = 500_000


@dataclass(frozen=True)
class Counts:
    """Sparse: a cell exists for a term and a class only if a message of that class holds the term."""

    cells: Keys = field(default_factory=lambda: np.empty(0, np.uint64))  # key | class number, ascending
    occurrences: Floats = field(default_factory=lambda: np.empty(0))  # N[c,w]
    holders: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))  # D[c,w]
    messages: NDArray[np.int64] = field(default_factory=lambda: np.zeros(SLOTS, np.int64))  # D[c]

    @staticmethod
    def of(matrix: TermMatrix, values: Floats, labels: Labels, sign: int = 1) -> "Counts":
        """What these messages teach or, with a sign of -1, what takes it back."""
        classes, columns = np.unique(labels, return_inverse=True)
        places = matrix.terms * len(classes) + columns.take(matrix.rows)
        holders = np.bincount(places)
        filled = np.flatnonzero(holders)
        return Counts(
            matrix.keys[filled // len(classes)] | classes.astype(np.uint64)[filled % len(classes)],
            sign * np.bincount(places, values)[filled].astype(np.float64),
            sign * holders[filled].astype(np.int32),
            sign * np.bincount(labels, minlength=SLOTS),
        )

    def plus(self, changes: Iterable["Counts"]) -> "Counts":
        """Changes are merged in batches, so that many blocks cost neither quadratic time nor much memory."""
        total, waiting, size = self, [], 0
        for change in changes:
            waiting.append(change)
            size += len(change.cells)
            if size > max(FEWEST_CELLS_TO_MERGE, len(total.cells) // 4):
                total, waiting, size = total._merge(_summed(waiting)), [], 0
        return total._merge(_summed(waiting)) if waiting else total

    def _merge(self, change: "Counts") -> "Counts":
        new = ~look_up(self.cells, change.cells)[1]
        gaps = np.searchsorted(self.cells, change.cells[new])
        cells = inserted(self.cells, gaps, change.cells[new])
        occurrences, holders = inserted(self.occurrences, gaps, 0), inserted(self.holders, gaps, 0)
        places = np.searchsorted(cells, change.cells)
        occurrences[places] += change.occurrences
        holders[places] += change.holders
        merged = Counts(cells, occurrences, holders, self.messages + change.messages)
        return merged if holders[places].all() else merged.where(holders != 0)

    def where(self, kept: Mask | slice) -> "Counts":
        return Counts(self.cells[kept], self.occurrences[kept], self.holders[kept], self.messages)

    def frequent(self, fewest_messages: int) -> "Counts":
        """Without the terms that fewer messages hold."""
        if fewest_messages <= 1:
            return self
        starts, lengths = runs(self.cells & ~SLOT_BITS)
        return self.where(np.repeat(np.add.reduceat(self.holders, starts) >= fewest_messages, lengths))

    @cached_property
    def classes(self) -> Indices:
        return np.flatnonzero(self.messages)

    @cached_property
    def vocabulary_size(self) -> int:
        return len(run_starts(self.cells & ~SLOT_BITS))

    def class_sums(self, by_cell: Floats | NDArray[np.int32] | None) -> Floats:
        return np.bincount(self.cell_classes(), by_cell, SLOTS)[self.classes].astype(np.float64)

    def cell_classes(self) -> Indices:
        return (self.cells & SLOT_BITS).view(np.intp)

    def table(self, keys: Keys) -> tuple[Floats, Floats]:
        """Occurrences and holders of these terms, dense, by term and class."""
        starts = np.searchsorted(self.cells, keys)
        lengths = np.searchsorted(self.cells, keys | SLOT_BITS, "right") - starts
        found = ranges(starts, lengths)
        columns = np.cumsum(self.messages > 0)[self.cells[found] & SLOT_BITS] - 1
        occurrences, holders = np.zeros((2, len(keys), len(self.classes)))
        places = np.repeat(np.arange(len(keys)), lengths), columns
        occurrences[places], holders[places] = self.occurrences[found], self.holders[found]
        return occurrences, holders


def _summed(parts: list[Counts]) -> Counts:
    cells = np.concatenate([part.cells for part in parts])
    order = np.argsort(cells, kind="stable")
    cells = cells[order]
    starts = run_starts(cells)
    return Counts(
        cells[starts],
        np.add.reduceat(np.concatenate([part.occurrences for part in parts])[order], starts),
        np.add.reduceat(np.concatenate([part.holders for part in parts])[order], starts, dtype=np.int32),
        np.sum([part.messages for part in parts], axis=0),
    )


def matrix_of(block: Block, options: Options) -> TermMatrix:
    if len(block.values):
        block = block.only_positive()  # The rest would not be counted, and in a table of counts it is nearly all.
    return TermMatrix.of(block, terms(block, options))


def recount(
    counts: Counts,
    corpus: Corpus,
    before: Labels,
    after: Labels,
    options: Options,
    task: Task,
    weigh: Callable[[TermMatrix], Floats] = lambda matrix: matrix.counts,
) -> Counts:
    """Bring counts that were made from the labels `before` up to the labels `after`."""
    before = padded(before, len(after))

    def changes(labels: Labels, sign: int) -> Iterable[Counts]:
        changed = np.flatnonzero((before != after) & (labels != NO_LABEL))
        for ids, block in corpus(changed):
            task.report("Counting words", float(np.searchsorted(changed, ids[0]) / len(changed)))
            matrix = matrix_of(block, options)
            yield Counts.of(matrix, weigh(matrix), labels[ids], sign)

    return counts.plus(change for labels, sign in ((before, -1), (after, 1)) for change in changes(labels, sign))
