"""The tuned model's weights: complement Naive Bayes, plus a support vector machine on terms sized by their evidence."""

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, Singles, pieces, run_starts, starts_of
from nbdesk.bayes.model import Examples
from nbdesk.bayes.tuned import svm
from nbdesk.bayes.tuned.features import STEP_BITS, kinds, strengths
from nbdesk.bayes.tuned.svm import Vector
from nbdesk.bayes.tuned.training_set import Row, TrainingSet
from nbdesk.bayes.tuned.tuned_model import LEAST_LENGTH, Tuned
from nbdesk.task import Task
from nbdesk.text.keys import Field, Keys, Kind

ALPHA = 0.05
LEAST_EVIDENCE = 0.3  # a term that tells nothing by itself may still do so beside others
LEAST_RARITY = 0.5
DOUBT = 1.5  # messages; a term that few hold owes its size to their labels, so the machine sees less of it
COST = 5.0  # of a message on the wrong side of its margin, against that of large weights
STRESS = 7  # further times that Naive Bayes counts a close call; not by how close, which would favour wrong labels
MOST_MEASURED = 300  # messages of a class, for the lead that Naive Bayes gives it


# What each kind of term is worth, where that is not 1.
WORTH = np.ones(max(Kind) + 1, np.float32)
WORTH[[Kind.PAIR, Kind.STYLE, Kind.SYMBOL]] = 0.5, 0.6, 0.7
WORTH[[Field.HIDDEN, Field.HEADER, Field.LAYOUT]] = 0.3, 0.5, 2


def fit_tuned(training_set: TrainingSet, taught: Examples, task: Task) -> Tuned:
    """A model of some of the training_set. They are taken in an order that only their content and labels decide."""
    ids = taught.ids[np.lexsort((taught.fingerprints[taught.ids], taught.labels[taught.ids]))]
    members = np.split(ids, run_starts(taught.labels[ids])[1:])
    bayes = _counts(training_set, members, task)  # counts, until `_evidence` has run
    holders = bayes.sum(axis=0)
    plain = bayes.copy() if len(members) == 2 else None  # among more classes, nearly every message is a close call
    evidence = _evidence(bayes, holders, task)
    rarity = np.log((len(ids) + 1) / np.maximum(holders, 1)) + LEAST_RARITY
    worths = WORTH.take(kinds(training_set.keys)) * (holders > 0)
    sizes, trust = worths * np.sqrt(rarity * (evidence + LEAST_EVIDENCE)), holders / (holders + DOUBT)

    rows: list[Vector] = []
    for row, lengths in training_set.batches(ids, task):
        terms, values = _vectors(row, lengths, sizes, trust)
        rows += zip(pieces(terms, lengths), pieces(values, lengths), strict=True)
    class_sizes = np.array(list(map(len, members)))
    weights, prior, is_close = _fit_svm(rows, taught.fingerprints[ids], class_sizes, len(sizes), task)
    weights *= sizes[:, None]

    if plain is not None:
        bayes = _stressed(plain, training_set, members, pieces(is_close, class_sizes), task)
    bayes *= worths * rarity
    lead = _lead(bayes, sizes, rows, class_sizes)
    if lead > 0:
        # With two classes, Naive Bayes has the machine's say: a lead of 1. It is the weaker the more classes there are.
        bayes *= 2 * (len(members) - 1) ** 0.5 / len(members) / lead
        weights += bayes.T
    holder_counts = holders.astype(np.int32)
    return Tuned(
        taught.classes, prior, training_set.keys, holder_counts, sizes, weights, training_set.ignored
    ).without_rare(1)


def _counts(training_set: TrainingSet, members: list[Indices], task: Task) -> Singles:
    """How many of each class's members hold each term."""
    table = np.zeros((len(members), len(training_set.keys)), np.float32)
    for counts, some in zip(table, members, strict=True):
        for row, _ in training_set.batches(some, task):
            np.add.at(counts, row >> STEP_BITS, np.float32(1))
    return table


def _stressed(
    table: Singles, training_set: TrainingSet, members: list[Indices], are_close: list[Mask], task: Task
) -> Singles:
    """Naive Bayes's weights from counts that stress the close calls: a class's bulk says little about its border."""
    table += STRESS * _counts(training_set, [some[close] for some, close in zip(members, are_close, strict=True)], task)
    table /= [[1 + STRESS * close.mean()] for close in are_close]
    _evidence(table, table.sum(axis=0), task)
    return table


def _lead(bayes: Singles, sizes: Singles, rows: list[Vector], class_sizes: Indices) -> float:
    """How far Naive Bayes puts a message's own class above the mean, as a mean over the classes."""
    leads = []
    for own, first, count in zip(bayes, starts_of(class_sizes), np.minimum(class_sizes, MOST_MEASURED), strict=True):
        terms, values = map(np.concatenate, zip(*rows[first : first + count], strict=True))
        leads.append(float(values @ (own.take(terms) / sizes.take(terms))) / count)
    return float(np.mean(leads))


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


def _fit_svm(
    rows: list[Vector], lots: Keys, class_sizes: Indices, term_count: int, task: Task
) -> tuple[Singles, Floats, Mask]:
    """Each class against the rest, centred. Rows stand class by class, and every class has the same say."""
    costs = np.repeat(COST * class_sizes.mean() / class_sizes, class_sizes)
    signs = np.repeat(2 * np.eye(len(class_sizes), dtype=np.float32) - 1, class_sizes, axis=0)
    if len(class_sizes) == 2:  # two classes make one problem
        weights, lean, is_close = svm.solve(rows, lots, signs[:, 1], costs, term_count, task)
        return np.stack([-weights, weights], axis=1), np.array([-lean, lean]), is_close
    weights, bias, is_close = svm.solve_several(rows, lots, signs, costs, term_count, task)
    weights -= weights.mean(axis=1, keepdims=True)
    return weights, bias - bias.mean(), is_close
