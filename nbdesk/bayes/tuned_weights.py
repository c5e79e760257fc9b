"""The tuned model's weights: complement Naive Bayes, plus a support vector machine on terms sized by their evidence."""

import numpy as np

from nbdesk.bayes import svm
from nbdesk.bayes.model import Examples, Floats
from nbdesk.bayes.svm import Singles
from nbdesk.bayes.tuned import LEAST_LENGTH, Tuned
from nbdesk.bayes.tuned_lessons import Lessons, Row
from nbdesk.bayes.tuned_terms import STEP_BITS, Kind, kinds, strengths
from nbdesk.task import Task
from nbdesk.text.keys import Field, Keys
from nbdesk.text.runs import Indices, pieces, run_starts, starts_of

ALPHA = 0.05
LEAST_EVIDENCE = 0.3  # a term that tells nothing by itself may still do so beside others
LEAST_RARITY = 0.5
DOUBT = 1.5  # messages; a term that few hold owes its size to their labels, so the machine sees less of it
COST = 8.0  # of a message on the wrong side of its margin, against that of large weights

# What each kind of term is worth, where that is not 1.
WORTH = np.ones(max(Kind) + 1, np.float32)
WORTH[[Kind.PAIR, Kind.STYLE, Kind.SYMBOL]] = 0.5, 0.6, 0.7
WORTH[[Field.HIDDEN, Field.HEADER, Field.LAYOUT]] = 0.3, 0.5, 2


def weigh(lessons: Lessons, taught: Examples, task: Task) -> Tuned:
    """A model of some of the lessons. They are taken in an order that only their content and labels decide."""
    ids = taught.ids[np.lexsort((taught.prints[taught.ids], taught.labels[taught.ids]))]
    members = np.split(ids, run_starts(taught.labels[ids])[1:])
    bayes = np.zeros((len(members), len(lessons.keys)), np.float32)  # counts of holders, until `_evidence` has run
    for counts, some in zip(bayes, members, strict=True):
        for row, _ in lessons.batches(some, task):
            np.add.at(counts, row >> STEP_BITS, np.float32(1))
    holders = bayes.sum(axis=0)
    evidence = _evidence(bayes, holders, task)
    rarity = np.log((len(ids) + 1) / np.maximum(holders, 1)) + LEAST_RARITY
    scales = WORTH.take(kinds(lessons.keys)) * np.sqrt(rarity) * (holders > 0)
    roots = np.sqrt(evidence + LEAST_EVIDENCE)
    sizes, trust = scales * roots, holders / (holders + DOUBT)

    rows: list[tuple[Indices, Singles]] = []
    lead = 0.0  # how far Naive Bayes puts a message's own class above the mean, as a mean over the classes
    for own, some in zip(bayes, members, strict=True):
        per_size = own / roots
        for row, lengths in lessons.batches(some, task):
            terms, values = _vectors(row, lengths, sizes, trust)
            lead += float((values * per_size.take(terms)).sum()) / len(some) / len(members)
            rows += zip(pieces(terms, lengths), pieces(values, lengths), strict=True)
    weights, prior = _machine(rows, taught.prints[ids], np.array(list(map(len, members))), len(sizes), task)
    weights *= sizes[:, None]
    if lead > 0:
        # With two classes, Naive Bayes has the machine's say: a lead of 1. It is the weaker the more classes there are.
        bayes *= scales * (2 * (len(members) - 1) ** 0.5 / len(members) / lead)
        weights += bayes.T
    holder_counts = holders.astype(np.int32)
    return Tuned(taught.classes, prior, lessons.keys, holder_counts, sizes, weights, lessons.ignored).without_rare(1)


def _evidence(table: Singles, holders: Singles, task: Task) -> Singles:
    """How far each term parts the classes that hold it from the rest: the mean size of its log ratios.

    Turns the table, by class and term, from counts into complement Naive Bayes's weights, centred.
    """
    evidence, smoothing = np.zeros_like(holders), ALPHA * np.count_nonzero(holders)

    def log_shares(counts: Singles) -> Singles:
        return np.asarray(np.log((counts + ALPHA) / (float(counts.sum()) + smoothing or 1)))

    for counts in table:
        task.check()
        elsewhere = log_shares(holders - counts)
        evidence += np.abs(log_shares(counts) - elsewhere) * counts
        counts[:] = -elsewhere
    table -= table.mean(axis=0)
    return np.asarray(evidence / np.maximum(holders, 1))


def _vectors(row: Row, lengths: Indices, sizes: Singles, trust: Singles) -> tuple[Indices, Singles]:
    """The terms of some messages, and the values that the machine sees."""
    terms = np.right_shift(row, STEP_BITS, dtype=np.intp)
    values = strengths(row) * sizes.take(terms)
    squares = np.add.reduceat(values**2, starts_of(lengths)[lengths > 0])
    values *= trust.take(terms)
    values /= np.repeat(np.sqrt(squares + LEAST_LENGTH**2), lengths[lengths > 0])
    return terms, values


def _machine(
    rows: list[tuple[Indices, Singles]], lots: Keys, class_sizes: Indices, term_count: int, task: Task
) -> tuple[Singles, Floats]:
    """Each class against the rest, centred. Rows stand class by class, and every class has the same say."""
    costs = np.repeat(COST * class_sizes.mean() / class_sizes, class_sizes)
    signs = np.repeat(2 * np.eye(len(class_sizes), dtype=np.float32) - 1, class_sizes, axis=0)
    if len(class_sizes) == 2:  # two classes make one problem
        weights, bias = svm.solve(rows, lots, signs[:, 1], costs, term_count, task)
        return np.stack([-weights, weights], axis=1), np.array([-bias, bias])
    weights, bias = svm.solve(rows, lots, signs, costs, term_count, task)
    weights -= weights.mean(axis=1, keepdims=True)
    return weights, bias - bias.mean()
