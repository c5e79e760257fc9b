"""The tuned model's weights: complement Naive Bayes, plus a support vector machine on terms sized by their evidence."""

from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, Singles, pieces, run_starts, run_sums, starts_of
from nbdesk.bayes.model import Examples
from nbdesk.bayes.tuned import svm
from nbdesk.bayes.tuned.features import STEP_BITS, kinds, strengths
from nbdesk.bayes.tuned.svm import Vector
from nbdesk.bayes.tuned.training_set import Row, TrainingSet
from nbdesk.bayes.tuned.tuned_model import LEAST_LENGTH, Tuned
from nbdesk.task import Task
from nbdesk.text.keys import Field, Kind

ALPHA = 0.1
LEAST_EVIDENCE = 0.3  # a term that tells nothing by itself may still do so beside others
LEAST_RARITY = 0.5
COST = 5.0  # of a message on the wrong side of its margin, against that of large weights
MOST_MEASURED = 300  # messages of a class, for the lead that Naive Bayes gives it
FEWEST_WITH_MARKUP = 5  # a few messages share a length or a way of starting lines by mere chance

# What each kind of term is worth, where that is not 1.
WORTH = np.ones(max(Kind) + 1, np.float32)
WORTH[[Kind.PAIR, Kind.STYLE, Kind.SYMBOL, Kind.STEM]] = 0.5, 0.6, 0.7, 0.7
WORTH[[Field.HIDDEN, Field.HEADER, Field.ROUTE, Field.LAYOUT]] = 0.3, 0.5, 0.8, 2


@dataclass(frozen=True)
class Recipe:
    doubt: float = 1.5  # messages; a term that few hold owes its size to their labels, so the machine sees less of it
    stress: int = 7  # further times that Naive Bayes counts a close call; by how close would favour wrong labels
    bayes_say: float = 1.0  # against the machine's
    rounds: int = 2  # of the machine's solver


FOR_LABELS = Recipe()


def fit_tuned(training_set: TrainingSet, taught: Examples, task: Task, recipe: Recipe = FOR_LABELS) -> Tuned:
    """A model of some messages of a training set, taken in an order that only their content and labels decide."""
    ids = taught.ids[np.lexsort((taught.fingerprints[taught.ids], taught.labels[taught.ids]))]
    members = np.split(ids, run_starts(taught.labels[ids])[1:])
    class_sizes = np.array(list(map(len, members)))
    counts, holders = _counts(training_set, members, taught, task)
    bayes, evidence = _naive_bayes(counts, task)
    rarity = np.log((len(ids) + 1) / np.maximum(holders, 1)) + LEAST_RARITY
    term_kinds = kinds(training_set.keys)
    is_used = holders >= np.where(term_kinds == Field.MARKUP, FEWEST_WITH_MARKUP, 1)
    worths = WORTH.take(term_kinds) * is_used
    sizes = worths * np.sqrt(rarity * (evidence + LEAST_EVIDENCE))
    trust = holders / (holders + recipe.doubt)

    rows: list[Vector] = []
    for _, row, lengths in training_set.batches(ids, task):
        terms, values = _vectors(row, lengths, sizes, trust)
        rows += zip(pieces(terms, lengths), pieces(values, lengths), strict=True)
    problem = svm.Problem(rows, taught.fingerprints[ids], _costs(taught, ids, class_sizes), len(sizes), recipe.rounds)
    weights, prior, is_close = _fit_svm(problem, class_sizes, task)
    weights *= sizes[:, None]

    if recipe.stress and len(members) == 2:  # among more classes, nearly every message is a close call
        are_close = pieces(is_close, class_sizes)
        close_calls = [some[close] for some, close in zip(members, are_close, strict=True)]
        counts += recipe.stress * _counts(training_set, close_calls, taught, task)[0]
        counts /= [[1 + recipe.stress * close.mean()] for close in are_close]
        bayes, _ = _naive_bayes(counts, task)
    bayes *= worths * rarity
    lead = _lead(bayes, sizes, rows, class_sizes)
    if lead > 0:
        # With two classes, a say of 1 is a lead of 1, like the machine's margin. It is weaker among more classes.
        bayes *= recipe.bayes_say * 2 * (len(members) - 1) ** 0.5 / len(members) / lead
        weights += bayes.T
    if len(members) == 2:
        weights[:, 0] = -weights[:, 1]  # to the last digit, since scoring sums only one of them
    used = np.flatnonzero(is_used)
    return Tuned(
        taught.classes,
        prior,
        training_set.keys.take(used),
        holders.take(used).astype(np.int32),
        sizes.take(used),
        weights.take(used, axis=0),
        training_set.ignored,
        is_earlier=np.array([False]),
    )


def _counts(training_set: TrainingSet, members: list[Indices], taught: Examples, task: Task) -> tuple[Singles, Singles]:
    """By class and term, the weight of the members that hold it; and by term, how many do."""
    counts = np.zeros((len(members), len(training_set.keys)), np.float32)
    holders = np.zeros(len(training_set.keys), np.float32)
    for own, some in zip(counts, members, strict=True):
        for ids, row, lengths in training_set.batches(some, task):
            terms = np.right_shift(row, STEP_BITS, dtype=np.intp)
            if taught.weights is None:
                np.add.at(own, terms, np.float32(1))
            else:
                np.add.at(own, terms, np.repeat(taught.weights[ids], lengths))
                np.add.at(holders, terms, np.float32(1))
    return counts, counts.sum(axis=0) if taught.weights is None else holders


def _naive_bayes(counts: Singles, task: Task) -> tuple[Singles, Singles]:
    """Complement Naive Bayes's weights by class and term, centred; and each term's evidence.

    Evidence is how far a term parts the classes that hold it from the rest: the mean size of its log ratios.
    """
    totals = counts.sum(axis=0)
    weights, evidence, smoothing = np.empty_like(counts), np.zeros_like(totals), ALPHA * np.count_nonzero(totals)

    def log_shares(some: Singles) -> Singles:
        return np.asarray(np.log((some + ALPHA) / (float(some.sum()) + smoothing or 1)))

    for own, own_weights in zip(counts, weights, strict=True):
        task.check()
        elsewhere = log_shares(totals - own)
        evidence += np.abs(log_shares(own) - elsewhere) * own
        own_weights[:] = -elsewhere
    weights -= weights.mean(axis=0)
    return weights, np.asarray(evidence / np.where(totals > 0, totals, 1))


def _lead(bayes: Singles, sizes: Singles, rows: list[Vector], class_sizes: Indices) -> float:
    """How far Naive Bayes puts a message's own class above the mean, as a mean over the classes."""
    leads, divisors = [], np.where(sizes > 0, sizes, 1)
    for own, first, count in zip(bayes, starts_of(class_sizes), np.minimum(class_sizes, MOST_MEASURED), strict=True):
        terms, values = map(np.concatenate, zip(*rows[first : first + count], strict=True))
        leads.append(float(values @ (own.take(terms) / divisors.take(terms))) / count)
    return float(np.mean(leads))


def _vectors(row: Row, lengths: Indices, sizes: Singles, trust: Singles) -> tuple[Indices, Singles]:
    """The terms of some messages, and the values that the machine sees."""
    terms = np.right_shift(row, STEP_BITS, dtype=np.intp)
    values = strengths(row) * sizes.take(terms)
    squares = run_sums(values**2, lengths, np.float32)
    values *= trust.take(terms)
    values /= np.repeat(np.sqrt(squares + LEAST_LENGTH**2), lengths)
    return terms, values


def _costs(taught: Examples, ids: Indices, class_sizes: Indices) -> Floats:
    """Every class has the same say, and within a class each message has its weight. The ids stand class by class."""
    weights = np.ones(len(ids)) if taught.weights is None else taught.weights[ids].astype(np.float64)
    class_weights = run_sums(weights, class_sizes, np.float64)
    return np.asarray(COST * weights * np.repeat(class_weights.mean() / class_weights, class_sizes))


def _fit_svm(problem: svm.Problem, class_sizes: Indices, task: Task) -> tuple[Singles, Floats, Mask]:
    """Each class against the rest, centred. Rows stand class by class."""
    signs = np.repeat(2 * np.eye(len(class_sizes), dtype=np.float32) - 1, class_sizes, axis=0)
    if len(class_sizes) == 2:  # two classes make one problem
        weights, bias, is_close = svm.solve(problem, signs[:, 1], task)
        return np.stack([-weights, weights], axis=1), np.array([-bias, bias]), is_close
    weights, biases, is_close = svm.solve_several(problem, signs, task)
    weights -= weights.mean(axis=1, keepdims=True)
    return weights, biases - biases.mean(), is_close
