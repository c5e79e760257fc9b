"""A linear support vector machine with squared hinge loss, solved one message at a time in its dual.

The method is that of Hsieh and others, "A Dual Coordinate Descent Method for Large-scale Linear SVM" (2008).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from nbdesk.arrays import Floats, Indices, Mask, Singles
from nbdesk.bayes.sampling import scrambled
from nbdesk.task import Task
from nbdesk.text.keys import Keys

PASSES_A_ROUND = 3  # the first visits every message, the others only those that are within a margin
MANY_ROWS = 8_000  # so many repeat one another, and do as well with a pass less in each round
BIAS = 0.1  # the square of a constant that every message holds


Vector = tuple[Indices, Singles]  # a message's terms, and their values


@dataclass(frozen=True)
class Problem:
    rows: Sequence[Vector]
    lots: Keys  # by row; they decide the order of visits
    costs: Floats  # by row: of its lying on the wrong side of its margin
    term_count: int
    rounds: int


def solve(problem: Problem, signs: Singles, task: Task) -> tuple[Singles, float, Mask]:
    """The weights and bias that part the rows by their signs, and which rows are within the margin.

    This is `solve_several` for one problem. It runs on Python's floats, in half the time that NumPy's scalars take.
    """
    weights, bias = np.zeros(problem.term_count, np.float32), 0.0
    duals, sign_of = [0.0] * len(signs), signs.tolist()
    slacks, curvatures = _slacks_and_curvatures(problem.rows, problem.costs)
    for row in _visits(problem, lambda row: duals[row] > 0, task):
        (terms, values), sign, dual = problem.rows[row], sign_of[row], duals[row]
        held = weights.take(terms)
        margin = sign * (float(values.dot(held)) + bias)
        duals[row] = max(dual + (1 - margin - slacks[row] * dual) / curvatures[row], 0.0)
        step = sign * (duals[row] - dual)
        if step:
            held += values * step
            weights[terms] = held
            bias += BIAS * step
    return weights, bias, np.array(duals) > 0


def solve_several(problem: Problem, signs: Singles, task: Task) -> tuple[Singles, Floats, Mask]:
    """Each column of `signs` is a problem of its own, and gets a column of weights and a bias."""
    weights, bias = np.zeros((problem.term_count, signs.shape[1]), np.float32), np.zeros(signs.shape[1], np.float32)
    duals = np.zeros_like(signs)
    slacks, curvatures = _slacks_and_curvatures(problem.rows, problem.costs)
    for row in _visits(problem, lambda row: bool(np.count_nonzero(duals[row])), task):
        (terms, values), sign, dual = problem.rows[row], signs[row], duals[row]
        held = weights.take(terms, axis=0)
        margin = sign * (values.dot(held) + bias)
        wanted = np.maximum(dual + (1 - margin - slacks[row] * dual) / curvatures[row], 0)
        step = sign * (wanted - dual)
        if np.count_nonzero(step):
            duals[row] = wanted
            held += np.multiply.outer(values, step)
            weights[terms] = held
            bias += BIAS * step
    return weights, bias.astype(np.float64), np.count_nonzero(duals, axis=1) > 0


def _slacks_and_curvatures(rows: Sequence[Vector], costs: Floats) -> tuple[list[float], list[float]]:
    """By row: the paper's D, and its Q."""
    slacks = (0.5 / costs).tolist()
    return slacks, [float(values.dot(values)) + BIAS + slack for (_, values), slack in zip(rows, slacks, strict=True)]


def _visits(problem: Problem, is_within_margin: Callable[[int], bool], task: Task) -> Iterator[int]:
    """Rows in an order drawn from their lots alone, so one more label, or renumbered classes, shuffle nothing."""
    passes = PASSES_A_ROUND if len(problem.rows) < MANY_ROWS else PASSES_A_ROUND - 1
    for turn in range(problem.rounds * passes):
        order = np.argsort(scrambled(problem.lots, turn), kind="stable").tolist()
        if turn % passes:
            order = list(filter(is_within_margin, order))
        for row in order:
            task.check()
            yield row
