"""How the tuned model's weights are found: Naive Bayes evidence, plus a support vector machine on terms sized by it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nbdesk.bayes import svm
from nbdesk.bayes.model import Examples, Floats
from nbdesk.bayes.options import Options
from nbdesk.bayes.svm import Singles
from nbdesk.bayes.terms import ignored_keys
from nbdesk.bayes.tuned import LEAST_LENGTH, Tuned
from nbdesk.bayes.tuned_terms import Kind, Reading, kinds
from nbdesk.task import Task
from nbdesk.text.keys import Field, Keys, look_up
from nbdesk.text.runs import Indices, run_starts

ALPHA = 0.05
LEAST_EVIDENCE = 0.3
COST = 8.0
DOUBT = 1.5
NB = 1.0
MNB = 0.5
IDF = 0.5
NBI = 0.5
PW = 0.5
BAL = 1.0
MOST_WEIGHTS = 16_000_000  # terms × classes; beyond that, the rarest terms are left out
BATCH = 500  # messages in one NumPy call

# How much each kind of term is worth, where that is not 1.
WORTH = np.ones(max(Kind) + 1, np.float32)
WORTH[[Kind.PAIR, Kind.STYLE, Kind.SYMBOL]] = 0.5, 0.6, 0.7
WORTH[[Field.HIDDEN, Field.HEADER, Field.LAYOUT]] = 0.3, 0.5, 2


@dataclass(frozen=True)
class Lessons:
    """The terms of some labelled messages, read once for any number of fits."""

    examples: Examples
    ignored: Keys
    keys: Keys  # of the terms, ascending
    rows: dict[int, tuple[Indices, NDArray[np.float16]]]  # by id: places in `keys`, and strengths

    @staticmethod
    def read(examples: Examples, options: Options, task: Task) -> "Lessons":
        ignored, parts, votes = ignored_keys(options), [], []
        for ids, block in examples.corpus(examples.ids):
            task.report("Reading messages", float(np.searchsorted(examples.ids, ids[0]) / len(examples.ids)))
            is_ignored = look_up(ignored, block.words.keys)[1]
            matrix = Reading.of(block, ~is_ignored, is_ignored).matrix()
            order = np.argsort(matrix.rows.astype(np.uint16), kind="stable")
            ends = np.cumsum(np.bincount(matrix.rows, minlength=len(ids)))
            terms, strengths = matrix.terms.take(order).astype(np.int32), matrix.counts.take(order).astype(np.float32)
            parts.append((ids, matrix.keys, terms, strengths, ends))
            # Two votes admit a term. Most pairs stand in one message only, and are left out.
            votes += matrix.keys, matrix.keys[np.bincount(matrix.terms) >= _fewest_holders(matrix.keys)]
        keys = np.concatenate(votes)
        del votes
        keys.sort()
        keys = keys[1:][keys[1:] == keys[:-1]]
        keys = keys.take(run_starts(keys))
        rows = {}
        while parts:
            task.check()
            ids, own_keys, terms, strengths, ends = parts.pop()
            places, found = look_up(keys, own_keys)
            kept = np.flatnonzero(found.take(terms))
            terms, strengths, bounds = places.take(terms.take(kept)), strengths.take(kept), np.searchsorted(kept, ends)
            rows.update(
                zip(ids.tolist(), zip(_split(terms, bounds), _split(strengths, bounds), strict=True), strict=True)
            )
        return Lessons(examples, ignored, keys, rows)

    def fit(self, ids: Indices, task: Task) -> Tuned:
        """A model of these messages, among which is every class. They are taken in an order set by their content."""
        examples = self.examples
        ids = ids[np.lexsort((examples.prints[ids], examples.labels[ids]))]
        members = np.split(ids, run_starts(examples.labels[ids])[1:])
        holders = self._holders(ids, task)
        kept = _most_held(holders * (holders >= _fewest_holders(self.keys)), MOST_WEIGHTS // len(members))
        keys, holders = self.keys[kept], holders[kept]
        counts = np.stack([self._holders(some, task)[kept] for some in members], dtype=np.float32)
        telling, against = _evidence(counts, holders, task)
        rarity = np.log((len(ids) + 1) / holders.astype(np.float32)) + 0.5
        worth = WORTH.take(kinds(keys))
        sizes = worth * (telling + LEAST_EVIDENCE) ** PW * rarity**IDF
        # A term that few messages hold owes its size to their labels, so the machine is not let lean on it fully.
        trust = (holders / (holders + DOUBT)).astype(np.float32)
        against *= worth * rarity**NBI

        places, all_sizes = np.zeros(len(self.keys), np.intp), np.zeros(len(self.keys), np.float32)
        places[kept], all_sizes[kept] = np.arange(len(kept)), sizes
        rows, margins = [], np.zeros(len(members))
        for c, some in enumerate(members):
            for terms, strengths, ends in self._batches(some, task):
                values = strengths * all_sizes.take(terms)
                known = np.flatnonzero(values)
                terms, values, ends = places.take(terms.take(known)), values.take(known), np.searchsorted(known, ends)
                counts = np.diff(ends, prepend=0)
                squares = np.add.reduceat(np.append(values**2, np.float32(0)), ends - counts) * (counts > 0)
                values *= trust.take(terms) / np.repeat(np.sqrt(squares + LEAST_LENGTH**2), counts)
                margins[c] += values.dot((against[c] / sizes).take(terms)) / len(some)
                rows += zip(_split(terms, ends), _split(values, ends), strict=True)
        truth = np.repeat(np.arange(len(members)), list(map(len, members)))
        weights, prior = _machine(rows, truth, len(keys), task)
        weights *= sizes[:, None]
        K = len(members)
        if margins.mean() > 0:
            against *= NB * (K - 1) ** -MNB / (margins.mean() * K / (K - 1) / 2)
            weights += against.T
        return Tuned(examples.classes, prior, keys, holders.astype(np.int32), sizes, weights, self.ignored)

    def _holders(self, ids: Indices, task: Task) -> Indices:
        holders = np.zeros(len(self.keys), np.intp)
        for terms, _, _ in self._batches(ids, task):
            np.add.at(holders, terms, 1)
        return holders

    def _batches(self, ids: Indices, task: Task) -> Iterator[tuple[Indices, Singles, Indices]]:
        for first in range(0, len(ids), BATCH):
            task.check()
            terms, strengths = zip(*map(self.rows.__getitem__, ids[first : first + BATCH].tolist()), strict=True)
            yield np.concatenate(terms), np.concatenate(strengths), np.cumsum(list(map(len, terms)))


def _split(array, ends):
    stops = ends.tolist()
    return [array[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def _fewest_holders(keys: Keys) -> Indices:
    return 1 + (kinds(keys) == Kind.PAIR)


def _most_held(holders: Indices, most: int) -> Indices:
    """At most so many terms, none of them without a holder."""
    too_few = np.partition(holders, -most - 1)[-most - 1] if len(holders) > most else 0
    return np.flatnonzero(holders > too_few)


def _evidence(counts: Singles, holders: Indices, task: Task) -> tuple[Singles, Singles]:
    """How telling each term is, and by class and term, complement Naive Bayes's weight."""
    telling = np.zeros(len(holders), np.float32)
    everywhere = holders.astype(np.float32)
    for inside in counts:
        task.check()
        outside = _log_shares(everywhere - inside)
        telling += np.abs(_log_shares(inside) - outside) * inside / everywhere
        inside[:] = -outside
    counts -= counts.mean(axis=0)
    return telling, counts


def _log_shares(counts: Singles) -> Singles:
    smoothed = counts + ALPHA
    return np.log(smoothed / smoothed.sum())


def _machine(rows, truth: Indices, term_count: int, task: Task) -> tuple[Singles, Floats]:
    """Each class against the rest, all classes counting alike. Two classes are one problem."""
    sizes = np.bincount(truth)
    costs = (len(truth) / len(sizes) / sizes[truth]) ** BAL
    costs *= COST / costs.mean()
    signs = np.where(truth[:, None] == np.arange(len(sizes)), np.float32(1), np.float32(-1))
    if len(sizes) == 2:
        weights, bias = svm.solve(rows, signs[:, 1], costs, term_count, task)
        return np.stack([-weights, weights], axis=1), np.array([-bias, bias])
    weights, bias = svm.solve(rows, signs, costs, term_count, task)
    weights -= weights.mean(axis=1, keepdims=True)
    return weights, bias - bias.mean()
