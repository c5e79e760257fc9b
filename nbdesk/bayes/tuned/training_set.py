"""The terms of labelled messages, read once for any number of fits of the tuned model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, pieces, run_starts
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.terms import ignored_keys
from nbdesk.bayes.tuned.features import STEP_BITS, Entries, Features, kinds
from nbdesk.task import Task
from nbdesk.text.block import Block
from nbdesk.text.keys import Keys, Kind, look_up
from nbdesk.threads import in_parallel

# Beyond these, the rarest terms are left out.
MOST_TERMS = 500_000
MOST_WEIGHTS = 12_000_000  # terms × classes
BATCH = 250  # messages in one NumPy call

Row = NDArray[np.int32]  # a message's terms: each one's place among the keys, then STEP_BITS for its step


@dataclass(frozen=True)
class TrainingSet:
    examples: Examples
    ignored: Keys
    keys: Keys  # of the terms, ascending
    rows: dict[int, Row]  # by message id

    @staticmethod
    def read(examples: Examples, options: Options, task: Task) -> "TrainingSet":
        ignored, id_groups, blocks = ignored_keys(options), [], []

        def entries_of(block: Block) -> Entries:
            is_ignored = look_up(ignored, block.words.keys)[1]
            return Features.of(block, ~is_ignored, is_ignored).entries()

        for ids, entries in in_parallel(entries_of, examples.corpus(examples.ids)):
            task.report("Reading messages", float(np.searchsorted(examples.ids, ids[0]) / len(examples.ids)))
            id_groups.append(ids)
            blocks.append(entries)
        most_terms = min(MOST_TERMS, MOST_WEIGHTS // len(examples.classes))
        keys, places = _vocabulary(blocks, most_terms, examples.may_pair_words, task)
        rows: dict[int, Row] = {}
        for ids, entries, own_places in zip(id_groups, blocks, places, strict=True):
            task.check()
            rows.update(zip(ids.tolist(), _by_row(entries, own_places, len(ids)), strict=True))
        return TrainingSet(examples, ignored, keys, rows)

    def batches(self, ids: Indices, task: Task) -> Iterator[tuple[Row, Indices]]:
        """These messages' rows, laid end to end a few at a time, and their lengths."""
        for first in range(0, len(ids), BATCH):
            task.check()
            rows = list(map(self.rows.__getitem__, ids[first : first + BATCH].tolist()))
            yield np.concatenate(rows), np.fromiter(map(len, rows), np.intp, len(rows))


def _vocabulary(blocks: list[Entries], most: int, may_pair_words: bool, task: Task) -> tuple[Keys, Iterator[Indices]]:
    """The keys of the terms worth keeping, and block by block, the places of its terms among them, or -1."""
    keys = np.concatenate([entries.keys for entries in blocks])
    keys.sort()
    keys = keys.take(run_starts(keys))
    holders, found = np.zeros(len(keys), np.int32), []
    for entries in blocks:
        task.check()
        places = np.searchsorted(keys, entries.keys)
        holders[places] += entries.holders
        found.append(places.astype(np.int32))
    merits = 2 * holders - (kinds(keys) == Kind.PAIR)  # of equally rare terms, pairs are the least likely to recur
    if not may_pair_words:
        merits[kinds(keys) == Kind.PAIR] = 0
    is_kept = merits > (np.partition(merits, -most - 1)[-most - 1] if len(keys) > most else 0)
    renumbered = np.full(len(keys), -1, np.int32)
    renumbered[is_kept] = np.arange(np.count_nonzero(is_kept))
    return keys[is_kept], (renumbered.take(places).astype(np.intp) for places in found)


def _by_row(entries: Entries, places: Indices, row_count: int) -> list[Row]:
    """One sort of (row, place, step) turns the entries about. Those without a place are negative, and come first."""
    tags = entries.tags.astype(np.intp)
    packed = np.repeat(places << STEP_BITS, entries.holders)
    packed |= (tags >> STEP_BITS << 32) | (tags & (1 << STEP_BITS) - 1)
    packed.sort()
    bounds = np.searchsorted(packed, np.arange(row_count + 1) << 32)
    return pieces(packed[bounds[0] :].astype(np.int32), np.diff(bounds))
