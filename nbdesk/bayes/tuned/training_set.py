"""The terms of some messages, read once for any number of fits of the tuned model."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.arrays import Indices, pieces, run_starts
from nbdesk.bayes.model import Examples
from nbdesk.bayes.options import Options
from nbdesk.bayes.terms import ignored_keys
from nbdesk.bayes.tuned.date_words import date_keys
from nbdesk.bayes.tuned.features import STEP_BITS, Entries, Features, Reach, WordUse, kinds, stem_keys
from nbdesk.task import Task
from nbdesk.text.block import Block, Corpus
from nbdesk.text.keys import Keys, Kind, look_up
from nbdesk.threads import in_parallel

# Beyond these, the rarest terms are left out.
MOST_TERMS = 500_000
MOST_WEIGHTS = 12_000_000  # terms × classes
BATCH = 250  # messages in one NumPy call

Row = NDArray[np.int32]  # a message's terms: each one's place among the keys, then STEP_BITS for its step

_STEP_MASK = (1 << STEP_BITS) - 1
_ROW_SHIFT = 32  # above a `Row`'s bits


@dataclass(frozen=True)
class Limits:
    """Which terms a training set keeps."""

    most_terms: int
    fewest_holders: int = 1
    whole_words_only: bool = False


@dataclass(frozen=True)
class TrainingSet:
    ignored: Keys
    keys: Keys  # of the terms, ascending
    rows: dict[int, Row]  # by message id

    @staticmethod
    def labelled(examples: Examples, options: Options, task: Task) -> "TrainingSet":
        most_terms = min(MOST_TERMS, MOST_WEIGHTS // len(examples.classes))
        limits = Limits(most_terms, whole_words_only=not examples.may_pair_words)
        return TrainingSet.read(examples.corpus, examples.ids, options, limits, task)

    @staticmethod
    def read(corpus: Corpus, wanted: Indices, options: Options, limits: Limits, task: Task) -> "TrainingSet":
        ignored, id_groups, blocks = ignored_keys(options), [], []
        passed_over = np.union1d(ignored, date_keys())

        def entries_of(block: Block) -> Entries:
            is_ignored = look_up(passed_over, block.words.keys)[1]
            return Features.of(block, WordUse(~is_ignored, is_ignored, stem_keys(block.words)), Reach()).entries()

        for ids, entries in in_parallel(entries_of, corpus(wanted)):
            task.report("Reading messages", float(np.searchsorted(wanted, ids[0]) / len(wanted)))
            id_groups.append(ids)
            blocks.append(entries)
        keys, places = _vocabulary(blocks, limits, task)
        rows: dict[int, Row] = {}
        for ids, entries, own_places in zip(id_groups, blocks, places, strict=True):
            task.check()
            rows.update(zip(ids.tolist(), _by_row(entries, own_places, len(ids)), strict=True))
        return TrainingSet(ignored, keys, rows)

    def joined(self, ids: Indices) -> tuple[Row, Indices]:
        """These messages' rows, laid end to end, and their lengths."""
        rows = [self.rows[id_] for id_ in ids.tolist()]
        return np.concatenate(rows), np.fromiter(map(len, rows), np.intp, len(rows))

    def batches(self, ids: Indices, task: Task) -> Iterator[tuple[Indices, Row, Indices]]:
        """A few messages at a time: their ids, and what `joined` gives."""
        for first in range(0, len(ids), BATCH):
            task.check()
            some = ids[first : first + BATCH]
            terms, lengths = self.joined(some)
            yield some, terms, lengths

    def with_rows_of(self, other: "TrainingSet") -> "TrainingSet":
        """With the other's messages too, as far as they hold this one's terms."""
        places, is_shared = look_up(self.keys, other.keys)
        places, rows = places.astype(np.int32), dict(self.rows)
        for id_ in other.rows.keys() - rows.keys():
            row = other.rows[id_]
            row = row[is_shared.take(row >> STEP_BITS)]
            rows[id_] = places.take(row >> STEP_BITS) << STEP_BITS | row & _STEP_MASK
        return TrainingSet(self.ignored, self.keys, rows)


def _vocabulary(blocks: list[Entries], limits: Limits, task: Task) -> tuple[Keys, Iterator[Indices]]:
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
    merits[holders < limits.fewest_holders] = 0
    if limits.whole_words_only:
        merits[np.isin(kinds(keys), [Kind.PAIR, Kind.STEM])] = 0
    first_left_out = len(keys) - limits.most_terms - 1
    is_kept = merits > (np.partition(merits, first_left_out)[first_left_out] if first_left_out >= 0 else 0)
    renumbered = np.full(len(keys), -1, np.int32)
    renumbered[is_kept] = np.arange(np.count_nonzero(is_kept))
    return keys[is_kept], (renumbered.take(places).astype(np.intp) for places in found)


def _by_row(entries: Entries, places: Indices, row_count: int) -> list[Row]:
    """One sort of (row, place, step) turns the entries about. Those without a place are negative, and come first."""
    tags = entries.tags.astype(np.intp)
    packed = np.repeat(places << STEP_BITS, entries.holders)
    packed |= (tags >> STEP_BITS << _ROW_SHIFT) | (tags & _STEP_MASK)
    packed.sort()
    bounds = np.searchsorted(packed, np.arange(row_count + 1) << _ROW_SHIFT)
    return pieces(packed[bounds[0] :].astype(np.int32), np.diff(bounds))
